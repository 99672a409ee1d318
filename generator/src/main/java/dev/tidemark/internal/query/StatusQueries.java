package dev.tidemark.internal.query;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Bookkeeping;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Functions;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Record1;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** What the status command asks. Each query gives rows of JSON. */
public final class StatusQueries {
  public static final String WATERMARK = "watermark";
  private static final Row MARK = new Row("tidemark_mark");
  private static final Row RUN = new Row("tidemark_row");

  private StatusQueries() {}

  /**
   * One row for each consumer, in one query.
   *
   * @param exists says whether a table that Tidemark keeps beside the watermark is deployed
   */
  public static String of(List<BoundConsumer> consumers, Predicate<ObjectName> exists) {
    return Sql.render(
        consumers.stream()
            .map(consumer -> of(consumer, exists))
            .reduce(Select::unionAll)
            .orElseThrow());
  }

  private static Select<Record1<String>> of(BoundConsumer consumer, Predicate<ObjectName> exists) {
    Map<String, Field<?>> fields =
        new LinkedHashMap<>(Map.of("consumer", Sql.string(consumer.watermark().toString())));
    fields.put("now", Times.now());
    Stream.of(WATERMARK, "created_at").forEach(name -> fields.put(name, MARK.column(name)));
    var log = Bookkeeping.runLog(consumer);
    if (log != null && exists.test(log.name())) {
      Field<Instant> delivered = RUN.timestamp("delivered_at");
      Map<String, Field<?>> figures =
          new LinkedHashMap<>(Map.of("last_delivery", Functions.max(delivered)));
      figures.put(
          "rows_last_day",
          Functions.ifNull(
              Functions.sum(
                  Functions.only(
                      delivered.ge(Times.minus(Times.now(), Duration.ofDays(1))),
                      RUN.column("rows_written", Long.class))),
              Sql.number(0)));
      fields.put(
          "log",
          Functions.valueFrom(
              DSL.select(Functions.struct(figures))
                  .from(RUN.of(Sql.table(log.name())))
                  .where(RUN.column("kind", String.class).ne(Sql.string("replay")))));
    }
    var state = Bookkeeping.rollupState(consumer);
    if (state != null && exists.test(state.name())) {
      fields.put(
          "rollups",
          Functions.arrayFrom(DSL.select(RUN.whole()).from(RUN.of(Sql.table(state.name())))));
    }
    return DSL.select(Functions.json(Functions.struct(fields)))
        .from(MARK.of(Sql.table(consumer.watermark())));
  }

  /** The day's row of the completeness view, if it has one. */
  public static String day(Descriptor table, LocalDate day) {
    return Sql.render(
        DSL.select(Functions.json(Row.T.whole()))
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
            .select(List.of(Functions.countRows()))
            .from(steps.input())
            .where(isOn(day, time, requireNonNull(table.eventTime()).zone())));
  }

  /**
   * The same further down, where a column holds the event time. Without one, any row may be of that
   * day.
   */
  public static String waiting(ObjectName table, @Nullable Column time, LocalDate day, Zone zone) {
    return Sql.render(
        DSL.select(Functions.countRows())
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
