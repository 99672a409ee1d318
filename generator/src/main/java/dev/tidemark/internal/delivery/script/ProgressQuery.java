package dev.tidemark.internal.delivery.script;

import static dev.tidemark.internal.value.Sequences.concat;

import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.KnownDifference;
import dev.tidemark.internal.delivery.plan.RunLog;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.sql.Times;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Asks how far consumers have got. It gives rows of JSON. */
public final class ProgressQuery {
  private static final Row MARK = new Row("tidemark_mark");
  private static final Row RUN = new Row("tidemark_row");

  private ProgressQuery() {}

  /**
   * One row for each consumer, in one query.
   *
   * @param exists says whether a table that Tidemark keeps beside the watermark is deployed
   */
  public static String of(List<ConsumerPlan> consumers, Predicate<ObjectName> exists) {
    return consumers.stream()
        .map(consumer -> of(consumer, exists))
        .reduce(Select::unionAll)
        .orElseThrow()
        .sql();
  }

  /** The windows that were delivered since the time in a variable, oldest first. */
  public static String since(ObjectName log, String variable) {
    return Select.of(Jsons.json(Row.T.whole()))
        .from(Row.T.of(log))
        .where(Row.T.column("delivered_at").ge(Sql.name(variable)))
        .orderBy(Row.T.column("window_end"))
        .sql();
  }

  private static Select of(ConsumerPlan plan, Predicate<ObjectName> exists) {
    BoundConsumer consumer = plan.consumer();
    Map<String, Expr> fields =
        new LinkedHashMap<>(Map.of("consumer", Sql.string(consumer.watermark().toString())));
    fields.put("now", Times.now());
    Stream.of("watermark", "created_at").forEach(name -> fields.put(name, MARK.column(name)));
    // A watermark that an earlier release made lacks this column until the next apply.
    fields.put(
        KnownDifference.COLUMN,
        Jsons.member(Jsons.toJson(MARK.whole()), List.of(KnownDifference.COLUMN)));
    Watermark.ofMembers(consumer)
        .forEach(column -> fields.put(column.name(), MARK.column(column.name())));
    var log = plan.runLog();
    if (log != null && exists.test(log.name())) {
      Expr delivered = RUN.column("delivered_at");
      Map<String, Expr> figures =
          new LinkedHashMap<>(Map.of("last_delivery", Aggregates.max(delivered)));
      // A log that an earlier release wrote lacks some columns until the next apply, so they are
      // read by name.
      for (String column : concat(List.of("rows_read", "rows_written"), RunLog.OUTCOMES)) {
        figures.put(
            column,
            Aggregates.sum(
                Choices.only(
                    delivered.ge(Times.minus(Times.now(), Duration.ofDays(1))),
                    Jsons.countIn(RUN.whole(), column))));
      }
      // A replay delivers nothing new, but it is billed like any other commit.
      fields.put(
          RunLog.BILLED,
          Select.of(Aggregates.sum(Jsons.countIn(RUN.whole(), RunLog.BILLED)))
              .from(RUN.of(log.name()))
              .where(delivered.ge(Times.minus(Times.now(), Duration.ofDays(1))))
              .value());
      fields.put(
          "log",
          Select.of(Structs.of(figures))
              .from(RUN.of(log.name()))
              .where(RUN.column("kind").ne(Sql.string("replay")))
              .value());
    }
    var state = plan.viewState();
    if (state != null && exists.test(state.name())) {
      fields.put("rollups", Select.of(RUN.whole()).from(RUN.of(state.name())).array());
    }
    return Select.of(Jsons.json(Structs.of(fields))).from(MARK.of(consumer.watermark()));
  }
}
