package dev.tidemark.internal.sql;

import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.syntax.Identifiers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The statements that write a table. */
public final class Dml {
  private Dml() {}

  private static Statement of(Condition chosen, Doc... clauses) {
    List<Doc> all = new ArrayList<>(List.of(clauses));
    if (!chosen.isAbsent()) {
      all.add(Doc.of("WHERE ", chosen));
    }
    return new Statement.Plain(Expr.of(Doc.items(Doc.Style.CLAUSES, all)));
  }

  private static Doc into(From table, List<String> columns) {
    Doc names = Doc.of("(", Doc.list(Sql.names(columns)), ")");
    Doc start = Doc.of("INSERT INTO ", table);
    return columns.isEmpty() ? start : Doc.of(start, " ", names);
  }

  /** Without columns, the rows must have all of the table's. */
  public static Statement insert(From table, List<String> columns, Select rows) {
    return of(Condition.NONE, into(table, columns), rows.doc());
  }

  public static Statement insert(ObjectName table, List<String> columns, Select rows) {
    return insert(From.table(table), columns, rows);
  }

  public static Statement delete(From rows, Condition... chosen) {
    return of(always(chosen), Doc.of("DELETE FROM ", rows));
  }

  public static Statement update(From rows, Map<String, Expr> values, Condition... chosen) {
    return of(always(chosen), setting(rows, values));
  }

  /** Sets columns from their namesakes in the other row that the conditions pair each row with. */
  public static Statement updateFrom(
      From rows, List<String> columns, From others, Row other, Condition... paired) {
    Map<String, Expr> values = new LinkedHashMap<>();
    columns.forEach(name -> values.put(name, other.column(name)));
    return of(always(paired), setting(rows, values), Doc.of("FROM ", others));
  }

  private static Doc setting(From rows, Map<String, Expr> values) {
    return Doc.of(
        "UPDATE ",
        rows,
        " SET ",
        Doc.list(
            values.entrySet().stream()
                .map(each -> Doc.of(Identifiers.quote(each.getKey()), " = ", each.getValue()))
                .toList()));
  }

  /**
   * Puts some of the new rows in place of some of a table's, in one statement. The conditions may
   * have no subquery.
   */
  public static Statement overwrite(
      From table, Condition replaced, From rows, Condition inserted, List<String> columns) {
    Doc names = Doc.of("(", Doc.list(Sql.names(columns)), ")");
    return of(
        Condition.NONE,
        Doc.of("MERGE ", table, " USING ", rows, " ON FALSE"),
        when("NOT MATCHED BY SOURCE", replaced, "DELETE"),
        Doc.items(Doc.Style.WORDS, when("NOT MATCHED", inserted, "INSERT"), Doc.of(names, " ROW")));
  }

  private static Doc when(String match, Condition chosen, String action) {
    return Doc.of(
        "WHEN " + match, chosen.isAbsent() ? "" : Doc.of(" AND ", chosen), " THEN " + action);
  }

  /** BigQuery insists on a WHERE. */
  private static Condition always(Condition... chosen) {
    Condition all = Condition.all(chosen);
    return all.isAbsent() ? Condition.TRUE : all;
  }

  public static Statement truncate(ObjectName table) {
    return of(Condition.NONE, Doc.of("TRUNCATE TABLE ", Identifiers.quote(table)));
  }
}
