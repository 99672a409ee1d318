package dev.tidemark.internal.sql;

import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.syntax.Identifiers;
import java.util.ArrayList;
import java.util.List;

/** Rows to select from. */
public final class From extends Part {
  /** The first table, and then each that is joined to it. */
  private final List<Doc> joined;

  private From(List<Doc> joined) {
    this.joined = joined;
  }

  private static From of(Object... pieces) {
    return new From(List.of(Doc.of(pieces)));
  }

  @Override
  Doc doc() {
    return Doc.items(Doc.Style.WORDS, joined);
  }

  public static From table(ObjectName name) {
    return of(Identifiers.quote(name));
  }

  /** A step of the same query, or a temporary table. */
  public static From named(String name) {
    return of(name);
  }

  /** The rows appended to a table in {@code [start, end)}. */
  public static From appends(ObjectName table, Expr start, Expr end) {
    return of(Expr.call("APPENDS", "TABLE " + Identifiers.quote(table), start, end));
  }

  public static From changes(ObjectName table, Expr start, Expr end) {
    return of(Expr.call("CHANGES", "TABLE " + Identifiers.quote(table), start, end));
  }

  /** A table as it was at a time, under an alias. */
  public static From asOf(ObjectName table, Row row, Expr time) {
    return new From(List.of(row.of(table(table)).doc(), Doc.of("FOR SYSTEM_TIME AS OF ", time)));
  }

  /** The rows of a table function for a range. */
  public static From call(ObjectName function, Expr start, Expr end) {
    return of(Expr.call(Identifiers.quote(function), start, end));
  }

  /** A view of the INFORMATION_SCHEMA of the table's dataset. */
  public static From informationSchema(ObjectName table, String view) {
    return of(Identifiers.backticks(table.datasetName() + ".INFORMATION_SCHEMA." + view));
  }

  public static From unnest(Expr array) {
    return of(Expr.call("UNNEST", array));
  }

  /** The elements of an array, under a name. */
  public static From unnest(Expr array, String name) {
    return unnest(array).as(Identifiers.quote(name));
  }

  /** The elements of an array, each with its position. */
  public static From numbered(Expr array, String name, String position) {
    return of(unnest(array, name), " WITH OFFSET AS ", Identifiers.quote(position));
  }

  /** The rows of a query that is given as text. */
  public static From query(UserSql query) {
    return of(Doc.bracketed(Expr.of(Doc.text(query.text()))));
  }

  static From query(Select query) {
    return of(Doc.bracketed(query));
  }

  /** Its bracket closes on a line of its own, so that a query that joins changes no other line. */
  public static From growingUnion(List<Select> queries, boolean byName) {
    return of(
        Doc.lines(
            List.of(
                Doc.nested(Doc.text("("), Select.union(queries, byName).doc(), ""),
                Doc.text(")"))));
  }

  From as(String alias) {
    return of(this, " AS ", alias);
  }

  private From with(Object... pieces) {
    List<Doc> more = new ArrayList<>(joined);
    more.add(Doc.of(pieces));
    return new From(more);
  }

  public From join(From other) {
    return with("JOIN ", other);
  }

  public From leftJoin(From other) {
    return with("LEFT JOIN ", other);
  }

  public From crossJoin(From other) {
    return with("CROSS JOIN ", other);
  }

  public From on(Condition... paired) {
    return with("ON ", Condition.all(paired));
  }

  public From using(Expr... columns) {
    return with("USING (", Doc.list(List.of(columns)), ")");
  }
}
