package dev.tidemark.internal.query;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** What the status command asks about a day. */
public final class StatusQueries {
  public static final String WATERMARK = "watermark";
  private static final Row RUN = new Row("tidemark_row");

  private StatusQueries() {}

  /** The day's row of the completeness view, if it has one. */
  public static String day(Descriptor table, LocalDate day) {
    return Sql.render(
        DSL.select(Jsons.json(Row.T.whole()))
            .from(Row.T.of(Sql.table(table.stem().withSuffix("completeness"))))
            .where(Row.T.column("event_date").eq(Times.literal(day, TypeKind.DATE))));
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
            row.columns(table.columnsInUse().stream().map(Column::name).toList()),
            DSL.noCondition());
    Field<Instant> time = new EventRows(table, steps).time();
    return Sql.render(
        steps
            .select(List.of(Aggregates.countRows()))
            .from(steps.input())
            .where(isOn(day, time, requireNonNull(table.eventTime()).zone())));
  }

  /**
   * The same further down, where a column holds the event time. Without one, any row may be of that
   * day.
   */
  public static String waiting(ObjectName table, @Nullable Column time, LocalDate day, Zone zone) {
    return Sql.render(
        DSL.select(Aggregates.countRows())
            .from(sinceWatermark(table, RUN))
            .where(time == null ? DSL.noCondition() : isOn(day, RUN.timestamp(time.name()), zone)));
  }

  private static Table<?> sinceWatermark(ObjectName table, Row row) {
    return row.of(Sql.appends(table, Sql.parameter(WATERMARK), Times.unknown()));
  }

  private static Condition isOn(LocalDate day, Field<Instant> time, Zone zone) {
    return Times.safeDate(time, zone).coerce(Object.class).eq(Times.literal(day, TypeKind.DATE));
  }
}
