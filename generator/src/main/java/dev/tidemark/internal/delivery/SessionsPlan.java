package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Sessions;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.SelectList;
import dev.tidemark.internal.sql.Statement;
import java.util.List;

/**
 * A table of sessions with its rollups, and the table that says which sessions of earlier days can
 * reach into a day.
 */
record SessionsPlan(BoundConsumer consumer, Sessions sessions, List<RollupPlan> rollups)
    implements Upkeep {
  static final String STARTED_ON = "started_on";
  static final String ENDED_ON = "ended_on";

  @Override
  public Summary summary() {
    return sessions;
  }

  @Override
  public Table workingTable() {
    return Bookkeeping.working(
        consumer,
        Bookkeeping.suffixFor(consumer, sessions, "spans"),
        "The pairs of days between which a session of "
            + sessions.spec().into().written().brief()
            + " has run. They tell "
            + consumer.address()
            + " where to look for the start of a long one.",
        List.of(
            Column.described(
                STARTED_ON, TypeKind.DATE, sessions.at(), "The day of a session's start, in UTC."),
            Column.described(
                ENDED_ON, TypeKind.DATE, sessions.at(), "A later day, on which it has ended.")),
        null);
  }

  @Override
  public List<Column> wanted() {
    return sessions.reads(List.of());
  }

  @Override
  public Statement section(Scope scope, Delta delta) {
    return new SessionsUpkeep(this, scope, delta).section();
  }

  @Override
  public String fingerprint(Table kept, Fingerprints hashes) {
    return hashes.of(sessions);
  }

  @Override
  public List<DerivedColumn> derivedColumns() {
    return List.of();
  }

  /** The columns of the sessions that their rollups want in the change. */
  List<Column> wantedByRollups() {
    return sessions.table().columns().stream()
        .filter(column -> rollups.stream().anyMatch(plan -> plan.wanted().contains(column)))
        .toList();
  }

  /** Columns of new sessions, in the types that the table gives them. */
  List<Expr> asStored(Row row, List<Column> columns) {
    SelectList list = new SelectList(row);
    columns.forEach(
        column ->
            list.add(
                column.name(),
                sessions.keyNames().stream().anyMatch(column::isNamed)
                    ? null
                    : sessions.columnNames().stream().anyMatch(column::isNamed)
                        ? Casts.coerced(row.column(column.name()), column)
                        : Casts.nullOf(column)));
    return list.fields();
  }
}
