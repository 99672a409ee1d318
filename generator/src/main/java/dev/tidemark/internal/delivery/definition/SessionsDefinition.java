package dev.tidemark.internal.delivery.definition;

import static dev.tidemark.internal.value.Sequences.append;

import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Sessions;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Windows;
import dev.tidemark.internal.value.Durations;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The definition of a table of sessions: one plain query over rows of the target. */
public record SessionsDefinition(Sessions sessions) {
  private static final String STARTS = "tidemark_starts";
  private static final String STARTED = "tidemark_started";

  /** The alias that the measures see. */
  public Row row() {
    return Row.beside(sessions.basis().table().columns());
  }

  public Expr time() {
    return row().column(sessions.time().name());
  }

  public List<Expr> groups() {
    return sessions.by().stream().map(row()::column).toList();
  }

  /** False for a row that is in no session. */
  public Condition counts() {
    return Condition.all(
        Stream.concat(groups().stream(), Stream.of(time()))
            .map(Expr::isNotNull)
            .toArray(Condition[]::new));
  }

  /** True if the later time is less than a gap after the earlier one. */
  public Condition areClose(Expr later, Expr earlier) {
    return Times.microsBetween(later, earlier).lt(Times.micros(sessions.spec().gap()));
  }

  public Select of(From rows, Condition chosen) {
    return of(
        rows,
        chosen,
        sessions.measures(),
        sessions.measures().stream()
            .map(each -> Sql.value(each.sql()).as(each.column().name()))
            .toList());
  }

  /**
   * The sessions of these rows, which must be all of their rows, with the values of these measures.
   */
  public Select of(From rows, Condition chosen, List<ComputedColumn> measures, List<Expr> values) {
    Row row = row();
    Steps steps =
        new Steps(
            row,
            rows,
            row.columns(Column.names(sessions.reads(measures))),
            Condition.all(counts(), chosen));
    steps.add(
        "marked",
        Map.of(
            STARTS,
            areClose(time(), Windows.previous(time(), groups()))
                .isNotTrue()
                .noted(
                    "A session starts unless the row before is less than "
                        + Durations.words(sessions.spec().gap())
                        + " away.")));
    steps.add(
        "placed",
        Map.of(
            STARTED,
            Windows.over(
                Aggregates.max(Choices.only(Sql.flag(STARTS), time())),
                groups(),
                List.of(time()))));
    List<Expr> columns = new ArrayList<>(groups());
    columns.add(id(groups(), row.column(STARTED)).as(Sessions.ID));
    columns.add(row.column(STARTED).as(Sessions.STARTED_AT));
    int keys = columns.size();
    columns.add(Aggregates.max(time()).as(Sessions.ENDED_AT));
    columns.addAll(values);
    return steps.last(columns).groupBy(keys);
  }

  public static Expr id(List<Expr> groups, Expr start) {
    return Jsons.idOf(append(groups, Times.epoch(start, Clock.Unit.MICROS)));
  }

  /** For rows with the columns of the sessions. */
  public List<Expr> groupsIn(Row of) {
    return sessions.groupNames().stream().map(of::column).toList();
  }

  /** Columns of new sessions, in the types that the table gives them. */
  public List<Expr> asStored(Row of, List<Column> columns) {
    return columns.stream()
        .map(
            column ->
                of.select(
                    column.name(),
                    sessions.keyNames().stream().anyMatch(column::isNamed)
                        ? null
                        : sessions.columnNames().stream().anyMatch(column::isNamed)
                            ? Casts.coerced(of.column(column.name()), column)
                            : Casts.nullOf(column)))
        .toList();
  }
}
