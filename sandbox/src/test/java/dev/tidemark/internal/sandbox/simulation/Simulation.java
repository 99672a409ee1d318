package dev.tidemark.internal.sandbox.simulation;

import static dev.tidemark.internal.value.Sequences.concat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.KeyPlan;
import dev.tidemark.internal.delivery.plan.KeyStore;
import dev.tidemark.internal.delivery.plan.KeyValue;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.script.ConsumerSql;
import dev.tidemark.internal.delivery.script.KeyMigration;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.sandbox.zeta.Types;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Drives one seeded history of a consumer: calls, crashes, races and its scripts. After every
 * commit, each table is compared with an oracle in plain Java.
 *
 * <p>If the last release's procedure for the same descriptor is on file, it makes the first calls,
 * and an upgrade follows.
 */
abstract class Simulation {
  static final Map<String, Instant> ALL =
      Map.of(
          "replay_start",
          Replay.START_OF_ALL,
          "replay_end",
          Replay.END_OF_ALL,
          "audit_start",
          Replay.START_OF_ALL,
          "audit_end",
          Replay.END_OF_ALL);

  private static final Map<String, String> RELEASED = released();

  final Random random;
  final Database database;
  final List<String> faults = new ArrayList<>();

  /** What the history has been through. */
  final Set<String> seen = new HashSet<>();

  Build build;
  int commitsChecked;

  private final Random turns;
  private final Reports reports = new Reports();

  /** How many more calls the release makes; negative once it has been upgraded. */
  private int releaseCalls = -1;

  /** The most statements that a script has taken so far. */
  private int longest = 90;

  Simulation(Build build, long seed) {
    this.random = Sandboxes.random(seed);
    this.turns = Sandboxes.random(~seed);
    this.database =
        new Database(
            new Blueprint(
                build, new Zone(turns.nextBoolean() ? "Asia/Kolkata" : "America/Los_Angeles")),
            Sandboxes.START);
    this.build = build;
    deployRelease();
  }

  /** Commits some rows to the source. */
  abstract void commit();

  /** What is wrong with the tables after a commit. */
  abstract List<String> compare();

  /** Plays a random history, and returns what went wrong. */
  abstract List<String> play();

  /**
   * Plays this many histories, or as many as tidemark.histories says, and returns all that they
   * have been through.
   */
  static Set<String> playAll(int usual, IntFunction<Simulation> history) {
    int histories = Integer.getInteger("tidemark.histories", usual);
    AtomicInteger commits = new AtomicInteger();
    Set<String> seen =
        IntStream.range(0, histories)
            .parallel()
            .boxed()
            .flatMap(
                seed -> {
                  Simulation simulation = history.apply(seed);
                  assertThatCode(() -> assertThat(simulation.play()).isEmpty())
                      .as("seed %d\n%s", seed, simulation.yaml())
                      .doesNotThrowAnyException();
                  assertThat(simulation.reports.faults(simulation.database))
                      .as("seed %d", seed)
                      .isEmpty();
                  if (simulation.reports.exist()) {
                    simulation.seen.add("revisions");
                  }
                  commits.addAndGet(simulation.commitsChecked);
                  return simulation.seen.stream();
                })
            .collect(Collectors.toSet());
    assertThat(commits.get()).isGreaterThan(5 * histories);
    return seen;
  }

  /**
   * The same consumer without the count of its source, which would stop some planted faults before
   * they show.
   */
  static String unguarded(String yaml) {
    return yaml.replace("into: mart.t,", "into: mart.t, rewrites: keep,");
  }

  /** The same with revisions of its first rollup, unless the release is to make the first calls. */
  static String revised(String yaml) {
    return RELEASED.containsKey(yaml)
        ? yaml
        : yaml.replaceAll("(rollups: \\[?\\{)", "$1revisions: true, ")
            .replace("accept: rejected_rows", "accept: [rejected_rows]")
            .replace("rejected_rows]", "rejected_rows, revised_text]");
  }

  /** True if one of thirty histories shows a fault that starts so. */
  static boolean shows(String symptom, IntFunction<Simulation> history) {
    return IntStream.range(0, 30)
        .mapToObj(history)
        .anyMatch(
            simulation -> {
              // A fault may well make a later script stop.
              var unused = catchThrowable(simulation::play);
              return simulation.faults.stream().anyMatch(fault -> fault.startsWith(symptom));
            });
  }

  private static Map<String, String> released() {
    try (Stream<Path> folders =
        Files.list(Path.of("../development/compatibility/0.3.0/simulated"))) {
      Map<String, String> procedures = new HashMap<>();
      for (Path folder : folders.toList()) {
        procedures.put(
            Files.readString(folder.resolve("t.yaml")),
            Files.readString(folder.resolve("procedure.sql")));
      }
      return procedures;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String yaml() {
    return plan().consumer().spec().at().source().text();
  }

  private void deployRelease() {
    String released = RELEASED.get(yaml());
    if (released == null) {
      return;
    }
    releaseCalls = 1 + turns.nextInt(3);
    // An upgrade leaves this column of the release in place.
    database.run(
        "ALTER TABLE `%s` ADD COLUMN source_checked_at TIMESTAMP"
            .formatted(plan().consumer().watermark()));
    if (plan().target() instanceof KeyPlan keys) {
      plainKeys(keys)
          .forEach(
              column ->
                  database.run(
                      "ALTER TABLE `%s` ADD COLUMN %s %s"
                          .formatted(keys.table().name(), column.name(), column.kind())));
    }
    database.run(
        released.replace(
            plan().consumer().procedure() + "`()", plan().consumer().procedure() + "_released`()"));
  }

  /** The columns that the release has in its table of keys, and that today's lacks. */
  private static List<Column> plainKeys(KeyPlan keys) {
    Location at = keys.table().id().at();
    Column place = keys.consumer().place();
    return concat(
        keys.stored().stream()
            .flatMap(
                each ->
                    each.origin() instanceof KeyValue.Digest digest
                        ? digest.parts().stream()
                        : Stream.empty())
            .map(KeyValue::column)
            .filter(column -> keys.table().column(column.name()) == null)
            .distinct()
            .toList(),
        List.of(Column.of("tidemark_hash", TypeKind.INT64, at)),
        place == null || keys.table().column(KeyStore.PLACE) != null
            ? List.of()
            : List.of(Column.of(KeyStore.PLACE, place.kind(), at)));
  }

  /** Does what apply does, before any of today's SQL runs. */
  private void upgrade() {
    if (releaseCalls >= 0 && plan().target() instanceof KeyPlan keys) {
      new KeyMigration(plan(), keys, plainKeys(keys)).statements(plan()).forEach(database::run);
    }
    releaseCalls = -1;
  }

  /** Replaces the procedures with those of another version of the project. */
  void deploy(Build next) {
    upgrade();
    build = next;
    next.deployed().stream()
        .filter(each -> each.kind() == Kind.PROCEDURE)
        .forEach(procedure -> database.run(procedure.sql()));
  }

  ConsumerPlan plan() {
    return build.plans().all().get(0);
  }

  void pass(Duration duration) {
    database.advanceTo(database.now().plus(duration));
  }

  /** The statement of the next call. */
  String nextCall() {
    upgrade();
    return "CALL `" + plan().consumer().procedure() + "`()";
  }

  String script(String suffix) {
    upgrade();
    return Sandboxes.script(
        build, plan().script(suffix).dataset() + "/" + plan().script(suffix).name());
  }

  String repair(boolean ofRows) {
    upgrade();
    ConsumerSql sql = new ConsumerSql(plan());
    return (ofRows ? sql.replayInline(plan().repair()) : sql.rebuild()).sql();
  }

  void call() {
    if (releaseCalls > 0) {
      // What the release gets wrong must have come right by the first commit after the upgrade.
      releaseCalls--;
      seen.add("the release");
      database.run("CALL `" + plan().consumer().procedure() + "_released`()");
    } else {
      run(nextCall());
    }
  }

  void run(String script) {
    run(script, ALL, statement -> {});
  }

  void run(String script, Map<String, Instant> parameters, Database.Observer observer) {
    AtomicInteger statements = new AtomicInteger();
    database.run(
        script,
        parameters,
        statement -> {
          if (statement.is("CommitStatement")) {
            faults.addAll(compare());
            commitsChecked++;
            reports.take(database, plan().consumer());
            longest = Math.max(longest, Math.min(statements.get() + 5, 200));
          }
          statements.incrementAndGet();
          observer.after(statement);
        });
  }

  /** A place in a script at which to disturb it. */
  int anyStatement() {
    return random.nextInt(longest);
  }

  /** Ends a script after so many statements, by an error or by a crash. True if it got that far. */
  boolean fail(String script, Map<String, Instant> parameters, int statements, boolean crashes) {
    boolean reached =
        Crash.after(observer -> run(script, parameters, observer), statements, crashes);
    if (crashes) {
      // A script that dies can't end its hold, so this stands for the wait.
      database.run(
          "UPDATE `%s` SET held_until = CURRENT_TIMESTAMP() WHERE held_until > CURRENT_TIMESTAMP()"
              .formatted(plan().consumer().watermark()));
    }
    return reached;
  }

  boolean fail(String script) {
    return fail(script, ALL, anyStatement(), random.nextBoolean());
  }

  /**
   * Pauses one script, then another that starts later, then lets them end in that order. True if
   * the first got as far as its pause.
   */
  boolean race(String script, int pause, String rival, int rivalsPause) {
    PausedScript first = new PausedScript(pause, observer -> run(script, ALL, observer));
    pass(Duration.ofSeconds(90));
    commit();
    PausedScript second = new PausedScript(rivalsPause, observer -> run(rival, ALL, observer));
    boolean reached = first.finish();
    second.finish();
    return reached;
  }

  void raceACall(String rival) {
    race(nextCall(), anyStatement(), rival, anyStatement());
  }

  List<String> audit(Map<String, Instant> range) {
    return Oracle.differences(database, script("audit"), range);
  }

  void expectNoFindings(Map<String, Instant> range) {
    audit(range).forEach(finding -> faults.add("the audit finds " + finding));
  }

  /** A time in the watermark's row. */
  Instant stored(String column) {
    return Types.instant(
        Oracle.rows(database, plan().consumer().watermark().brief()).get(0).cell(column));
  }
}
