package dev.tidemark.internal.query;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** What the status command asks about a day. */
public final class StatusQueries {
  public static final String WATERMARK = "watermark";
  private static final Row RUN = new Row("tidemark_row");

  private StatusQueries() {}

  /** The day's row of the completeness view, if it has one. */
  public static String day(Descriptor table, LocalDate day) {
    return Select.of(Jsons.json(Row.T.whole()))
        .from(Row.T.of(table.stem().withSuffix("completeness")))
        .where(Row.T.column("event_date").eq(Times.literal(day, TypeKind.DATE)))
        .sql();
  }

  /**
   * Counts the rows of an event day that were committed to the table from {@code @watermark} on.
   */
  public static String waiting(Descriptor table, LocalDate day) {
    Row row = Row.beside(table.columns());
    Steps steps =
        new Steps(
            row,
            sinceWatermark(table.name(), row),
            row.columns(Column.names(table.columnsInUse())),
            Condition.NONE);
    Expr time = EventRows.measured(table, steps).time();
    return steps
        .last(Aggregates.countRows())
        .where(isOn(day, time, requireNonNull(table.eventTime()).zone()))
        .sql();
  }

  /**
   * The same further down, where a column holds the event time. Without one, any row may be of that
   * day.
   */
  public static String waiting(ObjectName table, @Nullable Column time, LocalDate day, Zone zone) {
    return Select.of(Aggregates.countRows())
        .from(sinceWatermark(table, RUN))
        .where(time == null ? Condition.NONE : isOn(day, RUN.column(time.name()), zone))
        .sql();
  }

  private static From sinceWatermark(ObjectName table, Row row) {
    return row.of(From.appends(table, Sql.parameter(WATERMARK), Times.unknown()));
  }

  private static Condition isOn(LocalDate day, Expr time, Zone zone) {
    return Times.safeDate(time, zone).eq(Times.literal(day, TypeKind.DATE));
  }
}
