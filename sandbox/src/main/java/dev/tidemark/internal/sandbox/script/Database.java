package dev.tidemark.internal.sandbox.script;

import static dev.tidemark.internal.value.Sequences.onlyIf;

import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sandbox.billing.Bill;
import dev.tidemark.internal.sandbox.billing.Charge;
import dev.tidemark.internal.sandbox.storage.StoredTable;
import dev.tidemark.internal.sandbox.zeta.Rows;
import dev.tidemark.internal.sandbox.zeta.Scope;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.sandbox.zeta.Tree;
import dev.tidemark.internal.sandbox.zeta.Zeta;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A clock and the objects that exist. A project's own are created when they are first named. */
public final class Database {
  /** A view, table function or procedure, as its parsed CREATE statement. */
  private final Map<String, Tree> definitions = new HashMap<>();

  private final Map<String, StoredTable> tables = new HashMap<>();
  private final Set<String> looked = new HashSet<>();
  final Set<String> madeExact = new HashSet<>();

  /** The procedures that have passed an analysis since a script last ran. */
  final Set<String> soundProcedures = new HashSet<>();

  private final Blueprint blueprint;
  private final Instant createdAt;
  private Instant now;
  private long counter;
  private BiConsumer<String, Scope> meter = (sql, scope) -> {};
  private Consumer<Charge> biller = charge -> {};

  public Database(Blueprint blueprint, Instant createdAt) {
    this.blueprint = blueprint;
    this.createdAt = createdAt;
    this.now = createdAt;
  }

  public Instant now() {
    return now;
  }

  /** The estimating functions that have given exact results so far. */
  public Set<String> madeExact() {
    return Set.copyOf(madeExact);
  }

  public void advanceTo(Instant time) {
    if (time.isBefore(now)) {
      throw new IllegalArgumentException("The clock can't go back from " + now + " to " + time);
    }
    now = time;
  }

  /** Runs a script in a session of its own, and returns its last query's rows. */
  public Rows run(String script) {
    return run(script, Map.of(), statement -> {});
  }

  /** The observer is told after each statement and condition, and may throw to make it fail. */
  public Rows run(String script, Map<String, Instant> parameters, Observer observer) {
    soundProcedures.clear();
    return new Interpreter(new Session(this, Session.Mode.RUN, parameters), observer).run(script);
  }

  /** Analyses every statement of a script, on every branch, and evaluates none. */
  public void analyse(String script) {
    new Analyser(new Session(this, Session.Mode.ANALYSE, Map.of())).analyse(script);
  }

  /** The columns that a CREATE VIEW statement gives, without reading its tables. */
  public Rows columnsOfView(Tree statement) {
    Binder binder = new Binder(new Session(this, Session.Mode.ANALYSE, Map.of()));
    String sql = binder.bind(statement.child("query"));
    return Rows.emptyResultOf(Zeta.analyse(sql, binder.scope).get());
  }

  /** Sees a script's progress. */
  public interface Observer {
    void after(Tree statement);
  }

  /** A number above all earlier ones, for commits and row ids. */
  long next() {
    return ++counter;
  }

  String qualify(String name) {
    return blueprint.qualify(name);
  }

  Duration timeTravel(StoredTable table) {
    return blueprint.timeTravel(table.name);
  }

  public @Nullable StoredTable table(String name) {
    return tables.get(resolve(name));
  }

  @Nullable Tree definition(String name) {
    return definitions.get(resolve(name));
  }

  /** When each table of a dataset was created, those that have not been named yet included. */
  Map<String, Instant> creationTimes(String dataset) {
    Map<String, Instant> times = new TreeMap<>();
    blueprint.tablesIn(dataset).stream()
        .filter(name -> !looked.contains(name.toString()))
        .forEach(name -> times.put(name.name(), createdAt));
    tables.values().stream()
        .filter(table -> table.name.startsWith(dataset + "."))
        .forEach(table -> times.put(table.name.substring(dataset.length() + 1), table.createdAt));
    return times;
  }

  /** Null for a table that nothing has named yet, and that is therefore empty. */
  @Nullable StoredTable ifNamed(String name) {
    return tables.get(name);
  }

  void put(StoredTable table) {
    looked.add(table.name);
    tables.put(table.name, table);
  }

  void put(String name, Tree definition) {
    looked.add(qualify(name));
    definitions.put(qualify(name), definition);
  }

  boolean drop(String name) {
    return tables.remove(resolve(name)) != null || definitions.remove(resolve(name)) != null;
  }

  private String resolve(String name) {
    String full = qualify(name);
    String sql = looked.add(full) ? blueprint.sqlOf(full) : null;
    if (sql != null) {
      Instant present = now;
      now = createdAt;
      try {
        new Interpreter(new Session(this, Session.Mode.INSTALL, Map.of()), statement -> {})
            .run(sql);
      } catch (SqlError e) {
        looked.remove(full);
        throw new SqlError("Creating " + full + " failed: " + e.getMessage());
      } finally {
        now = present;
      }
    }
    return full;
  }

  Zone zone() {
    return blueprint.zone();
  }

  /** The tables that a wildcard with this prefix matches. One matching view fails it. */
  List<StoredTable> tablesStartingWith(String prefix) {
    blueprint.namesStartingWith(prefix).forEach(this::resolve);
    definitions.forEach(
        (name, definition) -> {
          if (name.startsWith(prefix) && definition.is("CreateViewStatement")) {
            throw new SqlError("Views cannot be queried through prefix. First view " + name);
          }
        });
    return tables.values().stream()
        .filter(table -> table.name.startsWith(prefix) && !table.name.endsWith("*"))
        .sorted(Comparator.comparing(table -> table.name))
        .toList();
  }

  /** The empty table with the declared columns of the shards that this name belongs to, if any. */
  @Nullable StoredTable patternOf(String name) {
    String wildcard = blueprint.wildcardOver(name);
    return wildcard == null ? null : table(wildcard);
  }

  /** The table to insert into. A shard is created by its first rows. */
  public @Nullable StoredTable tableOrNewShard(String name) {
    StoredTable pattern = table(name) == null ? patternOf(name) : null;
    if (pattern != null) {
      put(new StoredTable(name, pattern.schema, now));
    }
    return table(name);
  }

  /**
   * The meter sees each statement just before it is evaluated, with the tables and variables that
   * it names.
   */
  public void meterWith(BiConsumer<String, Scope> chosen) {
    meter = chosen;
  }

  void meter(String sql, Scope scope) {
    meter.accept(sql, scope);
  }

  /** The biller sees each statement that has read a table. */
  public void billWith(Consumer<Charge> chosen) {
    biller = chosen;
  }

  void bill(Charge charge) {
    biller.accept(charge);
  }

  /** A copy that holds the same objects now, so that a statement can be tried without effect. */
  public Database fork() {
    Database copy = new Database(blueprint, createdAt);
    copy.now = now;
    copy.definitions.putAll(definitions);
    copy.tables.putAll(tables);
    copy.looked.addAll(looked);
    return copy;
  }

  /** Runs a script, and says what it has cost. */
  public Bill billOf(String script) {
    List<Charge> charges = new ArrayList<>();
    List<String> jobs = new ArrayList<>();
    biller = charges::add;
    try {
      run(
          script,
          Map.of(),
          statement -> jobs.addAll(onlyIf(Bill.isJob(statement), statement.text())));
    } finally {
      biller = charge -> {};
    }
    return new Bill(charges, jobs);
  }
}
