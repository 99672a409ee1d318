package dev.tidemark.internal.sandbox.script;

import static java.util.stream.Collectors.joining;

import com.google.zetasql.ZetaSQLValue.ValueProto;
import dev.tidemark.internal.sandbox.billing.TableUse;
import dev.tidemark.internal.sandbox.storage.StoredTable;
import dev.tidemark.internal.sandbox.zeta.Rows;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.sandbox.zeta.TableSchema;
import dev.tidemark.internal.sandbox.zeta.Tree;
import dev.tidemark.internal.sandbox.zeta.Types;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Literals;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** A table's past, from its commit log: APPENDS, CHANGES, time travel, and its creation time. */
record TablePast(Session session, StoredTable table) {
  private static final String COMMIT_TIME = "_CHANGE_TIMESTAMP";

  /** A subquery for APPENDS or CHANGES. ZetaSQL applies the window, which is [start, end). */
  String window(String function, List<Tree> bounds, Binder binder) {
    session.refuseInTransaction(function);
    boolean changes = function.equals("CHANGES");
    List<Optional<Instant>> times =
        session.mode == Session.Mode.ANALYSE ? List.of() : times(bounds);
    Instant start =
        session.mode == Session.Mode.ANALYSE ? Instant.MIN : checkedStart(function, times);
    List<Rows.Heading> own = table.schema.headings();
    List<Rows.Heading> headings = new ArrayList<>(own);
    headings.add(new Rows.Heading("_CHANGE_TYPE", Types.STRING));
    headings.add(new Rows.Heading(COMMIT_TIME, Types.TIMESTAMP));
    if (changes) {
      headings.add(new Rows.Heading("_CHANGE_IS_FOR_UPDATE", Types.BOOL));
    }
    List<List<ValueProto>> rows = new ArrayList<>();
    List<List<ValueProto>> billed = new ArrayList<>();
    List<StoredTable.Row> before = List.of();
    for (StoredTable.Commit commit : table.commits()) {
      StoredTable.Write write = commit.write();
      BiConsumer<String, List<StoredTable.Row>> add =
          (type, some) ->
              some.forEach(
                  row -> {
                    List<ValueProto> cells = new ArrayList<>(row.cells(own));
                    if (commit.time().isBefore(end(times))) {
                      billed.add(row.cells(own));
                    }
                    cells.addAll(List.of(Types.of(type), Types.of(commit.time())));
                    if (changes) {
                      cells.add(
                          ValueProto.newBuilder()
                              .setBoolValue(type.equals("DELETE") && !write.updated().isEmpty())
                              .build());
                    }
                    rows.add(cells);
                  });
      if (!commit.time().isBefore(start)) {
        add.accept("INSERT", write.appended());
        if (changes) {
          add.accept(
              "DELETE", before.stream().filter(row -> write.removed().contains(row.id())).toList());
          add.accept("UPDATE", write.updated());
        }
      }
      before = commit.rowsAfter();
    }
    List<String> limits =
        new ArrayList<>(
            List.of(Literals.timestamp(table.createdAt), Literals.timestamp(session.now())));
    for (int i = 0; i < bounds.size(); i++) {
      limits.set(i, "IFNULL(" + binder.bind(constant(bounds.get(i))) + ", " + limits.get(i) + ")");
    }
    return "(SELECT * FROM "
        + binder.add(
            new Rows(headings, rows), table.name, TableUse.Way.WHOLE, new Rows(own, billed))
        + " WHERE "
        + COMMIT_TIME
        + " >= "
        + limits.get(0)
        + " AND "
        + COMMIT_TIME
        + " < "
        + limits.get(1)
        + ")";
  }

  private Instant checkedStart(String function, List<Optional<Instant>> bounds) {
    Instant start = bounds.stream().findFirst().flatMap(bound -> bound).orElse(table.createdAt);
    Instant end = end(bounds);
    if (end.isAfter(session.now())) {
      throw new SqlError("The end of " + function + ", " + end + ", is in the future");
    }
    if (start.isAfter(end)) {
      throw new SqlError("The start of " + function + ", " + start + ", is after its end");
    }
    checkTimeTravel(start.isBefore(table.createdAt) ? table.createdAt : start);
    if (function.equals("CHANGES")) {
      checkChanges(start, end);
    }
    return start;
  }

  private Instant end(List<Optional<Instant>> bounds) {
    return bounds.stream().skip(1).findFirst().flatMap(bound -> bound).orElse(session.now());
  }

  private void checkChanges(Instant start, Instant end) {
    if (Duration.between(start, end).compareTo(Duration.ofDays(1)) > 0) {
      throw new SqlError("CHANGES reads at most one day, and not from " + start + " to " + end);
    }
    if (table.commits().stream()
        .anyMatch(
            commit ->
                commit.inTransaction()
                    && !commit.time().isBefore(start)
                    && commit.time().isBefore(end))) {
      throw new SqlError(
          "CHANGES can't read "
              + table.name
              + ", because a multi-statement transaction was committed to it in that window");
    }
  }

  /** A table for FOR SYSTEM_TIME AS OF, which includes a commit at that very instant. */
  String snapshot(Tree expression, Binder binder) {
    Optional<Instant> asOf =
        times(List.of(constant(expression))).stream().findFirst().flatMap(time -> time);
    Instant time = asOf.orElse(session.now());
    if (time.isBefore(table.createdAt) && table.replaced != null) {
      return new TablePast(session, table.replaced).snapshot(expression, binder);
    }
    if (time.isAfter(session.now()) || time.isBefore(table.createdAt)) {
      throw new SqlError(
          "Invalid snapshot time %s for table %s, which was created at %s"
              .formatted(time, table.name, table.createdAt));
    }
    checkTimeTravel(time);
    String name = table.name + "@" + binder.scope.freshName();
    TableSchema schema = table.schemaAt(time);
    binder.scope.add(name, schema, StoredTable.content(schema, table.rowsAt(time)));
    binder.use(table.name, name);
    return Identifiers.backticks(name);
  }

  private void checkTimeTravel(Instant time) {
    Instant oldest = session.now().minus(session.database.timeTravel(table));
    if (time.isBefore(oldest)) {
      throw new SqlError(
          "Cannot read %s at %s: its time travel reaches back to %s"
              .formatted(table.name, time, oldest));
    }
  }

  private static Tree constant(Tree bound) {
    if (bound.descendants().anyMatch(node -> node.is("Query"))) {
      throw new SqlError(
          "A bound on a table's history must be a constant expression, not a subquery");
    }
    return bound;
  }

  /** The bounds' values; none when only analysing. */
  private List<Optional<Instant>> times(List<Tree> bounds) {
    if (bounds.isEmpty()) {
      return List.of();
    }
    Binder binder = new Binder(session);
    String sql =
        bounds.stream()
            .map(bound -> Assignments.coerced(binder.bindExpression(constant(bound)), "TIMESTAMP"))
            .collect(joining(", ", "SELECT ", ""));
    return session.query(sql, binder).values().stream()
        .flatMap(List::stream)
        .map(value -> Optional.ofNullable(Types.instant(value)))
        .toList();
  }
}
