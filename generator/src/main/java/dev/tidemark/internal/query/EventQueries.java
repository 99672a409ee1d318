package dev.tidemark.internal.query;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.LateData;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Times;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The queries of the corrected view, the recent view and the range function. */
public final class EventQueries {
  static final Expr START = Sql.name("tidemark_start");
  static final Expr END = Sql.name("tidemark_end");

  private EventQueries() {}

  public static String corrected(Descriptor descriptor) {
    return fromTable(descriptor, row -> ShardSql.all(descriptor, row)).query();
  }

  public static String recent(Descriptor descriptor) {
    Duration recent = requireNonNull(requireNonNull(descriptor.lateData()).recent());
    return events(descriptor, margin -> Times.minus(Times.now(), recent.plus(margin)), null);
  }

  public static String between(Descriptor descriptor) {
    return events(descriptor, margin -> Times.minus(START, margin), END);
  }

  private static Projection fromTable(Descriptor descriptor, Function<Row, Condition> filter) {
    String partition = requireNonNull(descriptor.eventTime()).names().partition();
    return new Projection(
        descriptor,
        From.table(descriptor.name()),
        filter,
        partition == null
            ? Map.of()
            : Map.of(
                partition,
                row ->
                    descriptor.shards() == null
                        ? row.column(Partition.PSEUDO_COLUMN)
                        : new ShardSql(descriptor, row).day()),
        List.of());
  }

  /** Filters partitions, then de-duplicates, and only then filters on the event time. */
  private static String events(
      Descriptor descriptor, Function<Duration, Expr> startLess, @Nullable Expr end) {
    Projection projection =
        fromTable(descriptor, row -> partitions(descriptor, row, startLess, end));
    Steps steps = projection.steps;
    steps.add(
        "arrived",
        steps
            .next(projection.columns())
            .where(steps.filter())
            .qualify(winner(descriptor, projection.rows, steps.row())));
    Expr time = steps.row().column(requireNonNull(descriptor.eventTime()).names().time());
    return steps
        .before(
            Select.of(Sql.STAR)
                .from(steps.input())
                .where(
                    time.ge(startLess.apply(Duration.ZERO)),
                    end == null ? Condition.NONE : time.lt(end)))
        .sql();
  }

  static Condition winner(Descriptor descriptor, EventRows rows, Row row) {
    Dedupe dedupe = descriptor.dedupe();
    if (dedupe == null) {
      return Condition.NONE;
    }
    List<Expr> order = new ArrayList<>();
    descriptor
        .copyOrder()
        .forEach(
            key ->
                order.add(
                    key.clock() == null ? row.column(key.column()) : rows.clock(key.clock())));
    order.add(rows.time());
    if (dedupe.tieBreak() == Dedupe.TieBreak.ROW) {
      // A consumer sees only the declared columns, so those decide first.
      if (!descriptor.consumers().isEmpty()) {
        order.add(DedupeSql.hash(descriptor, row::column));
      }
      order.add(Texts.fingerprint(Jsons.json(row.whole())));
    }
    return DedupeSql.winner(dedupe, row::column, order);
  }

  /** The partitions that can hold the events of a range. */
  static Condition partitions(
      Descriptor descriptor, Row row, Function<Duration, Expr> startLess, @Nullable Expr end) {
    LateData late = requireNonNull(descriptor.lateData());
    if (late.buffer() == null || descriptor.table().partition() == null) {
      return ShardSql.all(descriptor, row);
    }
    boolean margins = descriptor.layout() == Descriptor.Layout.BY_ARRIVAL;
    return PartitionSql.covering(
        descriptor,
        row,
        startLess.apply(descriptor.effectiveEarly()),
        end == null ? null : Times.plus(end, margins ? late.buffer() : Duration.ZERO));
  }
}
