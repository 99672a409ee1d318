package dev.tidemark.internal.sql;

import static dev.tidemark.internal.value.Sequences.prepend;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Builds a query in named steps, so that each value is worked out once and then used by name. */
public final class Steps {
  private final Map<String, Select> steps = new LinkedHashMap<>();
  private final Map<String, Expr> carried = new LinkedHashMap<>();
  private final List<String> helpers = new ArrayList<>();
  private final Row row;
  private final From source;
  private final List<Expr> sourceColumns;
  private final Condition sourceFilter;
  private @Nullable From latest;

  /**
   * The source has the row's alias. The first step takes the given columns from it, and applies the
   * filter there, where BigQuery can prune by it.
   */
  public Steps(Row row, From source, List<Expr> sourceColumns, Condition sourceFilter) {
    this.row = row;
    this.source = source;
    this.sourceColumns = sourceColumns;
    this.sourceFilter = sourceFilter;
  }

  /** Starts from every row and column of a temporary table. */
  public static Steps from(Row row, String table) {
    return new Steps(row, row.of(table), List.of(row.all()), Condition.NONE);
  }

  /** Starts with a step that is this query, after the steps that it has itself. */
  public static Steps from(Row row, String step, Select first) {
    Steps steps = from(row, step);
    steps.steps.putAll(first.steps);
    steps.add(step, first.with(Map.of()));
    return steps;
  }

  public Row row() {
    return row;
  }

  /** True while the next query would read the source itself. */
  public boolean isEmpty() {
    return latest == null;
  }

  /** The columns that the steps have added for their own use. */
  public List<String> helpers() {
    return List.copyOf(helpers);
  }

  /** Keeps a value that only the source has, such as a pseudo-column, in reach of later steps. */
  public Supplier<Expr> carry(String helper, Expr value) {
    carried.put(helper, value);
    return () -> isEmpty() ? value : row.column(helper);
  }

  /** Adds a step that passes its rows on with more columns, unless there are none to add. */
  public void add(String step, Map<String, Expr> added) {
    if (!added.isEmpty()) {
      pass(step, added, Condition.NONE);
    }
  }

  /** Adds a step that passes on only the rows that meet the condition. */
  public void narrow(String step, Condition chosen) {
    pass(step, Map.of(), chosen);
  }

  private void pass(String step, Map<String, Expr> added, Condition chosen) {
    List<Expr> columns = new ArrayList<>(isEmpty() ? sourceColumns : List.of(row.all()));
    Map<String, Expr> named = new LinkedHashMap<>(isEmpty() ? carried : Map.of());
    named.putAll(added);
    named.forEach((name, value) -> columns.add(value.as(name)));
    named.keySet().stream().filter(name -> name.startsWith("tidemark_")).forEach(helpers::add);
    add(step, Select.of(columns).from(input()).where(filter(chosen)));
  }

  /** Adds a step that later ones read from. */
  public From add(String name, Select query) {
    String step = name;
    while (steps.putIfAbsent(step, query) != null) {
      step += "_again";
    }
    latest = From.named(step);
    return latest;
  }

  public From add(String name, Expr... columns) {
    return add(name, next(List.of(columns)));
  }

  /** The next step's query, which passes every column on and has these too. */
  public Select passing(Expr... added) {
    return next(prepend(row.all(), List.of(added)));
  }

  /** What the next query reads, under the row's alias. */
  public From input() {
    return input(row);
  }

  public From input(Row alias) {
    return latest == null ? source : alias.of(latest);
  }

  /** The WHERE of the next query: these conditions, and the source's filter if it is still due. */
  public Condition filter(Condition... more) {
    return Condition.all(sourceFilter.onlyIf(isEmpty()), Condition.all(more));
  }

  /** The next step's query. */
  public Select next(List<? extends Expr> columns) {
    return Select.of(columns).from(input());
  }

  /** The last query, with all steps in front of it. */
  public Select last(List<? extends Expr> columns) {
    return before(next(columns));
  }

  public Select last(Expr... columns) {
    return last(List.of(columns));
  }

  /** True if a row that the steps give meets the condition. */
  public Condition any(Condition chosen) {
    return Condition.exists(last(Sql.ONE).where(chosen));
  }

  /** Starts a last query that reads something else. */
  public Select select(List<? extends Expr> columns) {
    return before(Select.of(columns));
  }

  public Select before(Select last) {
    return last.with(steps);
  }
}
