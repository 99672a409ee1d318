package dev.tidemark.internal.sql;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A query. Each clause gives a new one, so they must be added in the order in which they are
 * written.
 */
public final class Select extends Part {
  private static final Doc.Style STEPS = new Doc.Style(",", "", false, 0);

  /** The named queries before it. */
  final Map<String, Select> steps;

  private final Doc head;
  private final List<Doc> clauses;

  private Select(Map<String, Select> steps, Doc head, List<Doc> clauses) {
    this.steps = steps;
    this.head = head;
    this.clauses = clauses;
  }

  private static Select starting(String words, List<? extends Expr> values) {
    return new Select(Map.of(), Doc.of(words, Doc.list(values)), List.of());
  }

  public static Select of(Expr... values) {
    return of(Arrays.asList(values));
  }

  public static Select of(List<? extends Expr> values) {
    return starting("SELECT ", values);
  }

  public static Select distinct(List<? extends Expr> values) {
    return starting("SELECT DISTINCT ", values);
  }

  /** Each row is one STRUCT, as an array or several variables need it. */
  public static Select asStruct(List<? extends Expr> values) {
    return starting("SELECT AS STRUCT ", values);
  }

  /** All columns of these rows. */
  public static Select all(From rows) {
    return of(Sql.STAR).from(rows);
  }

  @Override
  Doc doc() {
    List<Doc> all = new ArrayList<>(3);
    if (hasSteps()) {
      List<Doc> named = new ArrayList<>();
      steps.forEach((name, query) -> named.add(Doc.of(name, " AS ", Doc.bracketed(query))));
      all.add(Doc.of("WITH ", Doc.items(STEPS, named)));
    }
    all.add(head);
    if (!clauses.isEmpty()) {
      all.add(Doc.items(Doc.Style.CLAUSES, clauses));
    }
    return Doc.items(Doc.Style.CLAUSES, all);
  }

  /** The same after these named queries, in place of its own. */
  Select with(Map<String, Select> named) {
    return new Select(new LinkedHashMap<>(named), head, clauses);
  }

  boolean hasSteps() {
    return !steps.isEmpty();
  }

  private Select clause(String words, Doc content) {
    List<Doc> more = new ArrayList<>(clauses);
    more.add(Doc.of(words, content));
    return new Select(steps, head, more);
  }

  private Select clause(String words, Condition... tests) {
    Condition all = Condition.all(tests);
    return all.isAbsent() ? this : clause(words, all.doc());
  }

  public Select from(From rows) {
    return clause("FROM ", rows.doc());
  }

  /** From a temporary table, or a step of the same query. */
  public Select from(String table) {
    return from(From.named(table));
  }

  public Select where(Condition... chosen) {
    return clause("WHERE ", chosen);
  }

  public Select groupBy(List<? extends Expr> groups) {
    return groups.isEmpty() ? this : clause("GROUP BY ", Doc.list(groups));
  }

  public Select groupBy(Expr... groups) {
    return groupBy(Arrays.asList(groups));
  }

  /** Groups by its first columns, which no alias can be mistaken for. */
  public Select groupBy(int columns) {
    return groupBy(Sql.positions(columns));
  }

  public Select having(Condition... chosen) {
    return clause("HAVING ", chosen);
  }

  public Select qualify(Condition... chosen) {
    return clause("QUALIFY ", chosen);
  }

  public Select orderBy(List<? extends Expr> order) {
    return clause("ORDER BY ", Doc.list(order));
  }

  public Select orderBy(Expr... order) {
    return orderBy(Arrays.asList(order));
  }

  public Select first() {
    return clause("LIMIT ", Doc.text("1"));
  }

  /** Its rows that the other lacks. */
  public Select except(Select other) {
    return new Select(
        Map.of(),
        Doc.items(new Doc.Style("", "EXCEPT DISTINCT ", false, 0), doc(), other.doc()),
        List.of());
  }

  public Select unionAll(Select other) {
    return union(List.of(this, other), false);
  }

  /**
   * The rows of these queries end to end. By name, a column that a query lacks is NULL in its rows.
   */
  public static Select union(List<Select> queries, boolean byName) {
    Doc.Style style =
        new Doc.Style("", byName ? "FULL OUTER UNION ALL BY NAME " : "UNION ALL ", false, 0);
    List<Doc> branches =
        queries.stream().map(each -> each.hasSteps() ? Doc.bracketed(each) : each.doc()).toList();
    return queries.size() == 1
        ? queries.get(0)
        : new Select(Map.of(), Doc.items(style, branches), List.of());
  }

  /** Fills a temporary table with its rows. */
  public Statement into(String table) {
    return new Statement.Stage(table, this);
  }

  /** Its rows, to select from. */
  public From rows() {
    return From.query(this);
  }

  /** Its one value, or NULL if it has no row. */
  public Expr value() {
    return Expr.of(Doc.bracketed(this));
  }

  /** Its one column as an array. */
  public Expr array() {
    return Expr.of("ARRAY", Doc.bracketed(this));
  }

  /** Gives its columns and no row, which bills nothing. */
  public Select none() {
    return clause("LIMIT ", Doc.text("0"));
  }
}
