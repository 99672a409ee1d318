package dev.tidemark.internal.warehouse.plan;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.delivery.plan.CallCost;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.script.UsualCall;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.warehouse.live.Live;
import java.time.Duration;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Estimates what a consumer's calls bill, from the sizes that its tables have now. */
public final class CostEstimate {
  private static final long MINIMUM = 10L << 20;
  private static final double HEAD_BYTES = 4.4;
  private static final Duration USUAL_INTERVAL = Duration.ofHours(1);

  private final BoundConsumer consumer;
  private final Live live;
  private final CallCost cost;
  private final UsualCall usual;

  public CostEstimate(ConsumerPlan plan, Live live) {
    this.consumer = plan.consumer();
    this.live = live;
    this.cost = plan.cost();
    this.usual = UsualCall.of(plan);
  }

  /**
   * A replay of all history passes over the source as a first call does, and compares it with the
   * target.
   */
  public double replay() {
    return usual.minimums() * MINIMUM
        + (usual.passes() + 1) * ofSources(table -> figure(table, "numBytes"))
        + 2 * figure(live.table(consumer.target().name()), "numBytes");
  }

  Outlook.Call call() {
    Duration interval = requireNonNullElse(consumer.spec().schedule(), USUAL_INTERVAL);
    double arriving =
        ofSources(table -> figure(table, "numBytes") / days(table)) * interval.toSeconds() / 86_400;
    double bytes =
        usual.minimums() * MINIMUM
            + usual.passes() * arriving
            + cost.reads().stream().mapToDouble(this::bytes).sum();
    boolean backfills = !live.tables().containsKey(consumer.watermark()) && consumer.backfills();
    String before = live.routine(consumer.procedure()).text("description");
    return new Outlook.Call(
        consumer.address(),
        interval,
        Math.round(bytes),
        backfills ? Math.round(usual.passes() * ofSources(table -> figure(table, "numBytes"))) : 0,
        cost.reads().stream()
            .flatMap(
                read ->
                    Stream.ofNullable(read.growth())
                        .map(
                            growth ->
                                new Outlook.Growing(
                                    read.table().name(), growth, CallCost.isNew(growth, before))))
            .distinct()
            .toList());
  }

  /** A table that has yet to be filled is taken to get a row for each of the source's. */
  private double bytes(CallCost.Read read) {
    Resource table = live.table(read.table().name());
    double width = read.columns().isEmpty() ? HEAD_BYTES : width(read.columns());
    if (figure(table, "numBytes") == 0) {
      return read.growth() == CallCost.Growth.TOTALS
          ? 0
          : width * ofSources(source -> figure(source, "numRows") * share(read, source));
    }
    if (read.columns().isEmpty()) {
      return width * figure(table, "numRows");
    }
    double perRow = figure(table, "numBytes") / Math.max(1, figure(table, "numRows"));
    double fixed = read.table().columns().stream().mapToDouble(CostEstimate::fixedWidth).sum();
    double guessed = width(read.table().columns()) - fixed;
    // What the columns of fixed width leave of a row is shared among the others.
    double scale = guessed == 0 ? 0 : Math.max(0, perRow - fixed) / guessed;
    double readFixed = read.columns().stream().mapToDouble(CostEstimate::fixedWidth).sum();
    return (readFixed + scale * (width - readFixed))
        * figure(table, "numRows")
        * share(read, table);
  }

  private static double share(CallCost.Read read, Resource table) {
    return read.growth() != null ? 1 : Math.min(1, read.days() / days(table));
  }

  /** The days that its rows are spread over: its daily partitions, or else its age. */
  private static double days(Resource table) {
    double age = (figure(table, "lastModifiedTime") - figure(table, "creationTime")) / 86_400_000;
    boolean daily =
        "DAY".equals(table.child("timePartitioning").text("type"))
            && figure(table, "numPartitions") > 0;
    return Math.max(1, daily ? figure(table, "numPartitions") : age);
  }

  private double ofSources(ToDoubleFunction<Resource> figure) {
    return consumer.sources().stream()
        .map(source -> live.table(source.name()))
        .mapToDouble(figure)
        .sum();
  }

  private static double figure(Resource table, String key) {
    return table.count(key);
  }

  private static double width(List<Column> columns) {
    return columns.stream()
        .mapToDouble(
            column ->
                fixedWidth(column) > 0
                    ? fixedWidth(column)
                    : column.isRepeated() || column.kind() == TypeKind.JSON
                        ? 200
                        : Math.max(30, width(column.fields())))
        .sum();
  }

  /** Zero where only the values say. */
  private static double fixedWidth(Column column) {
    return column.isRepeated()
        ? 0
        : switch (column.kind()) {
          case BOOL -> 1;
          case INT64, FLOAT64, DATE, DATETIME, TIME, TIMESTAMP -> 8;
          case NUMERIC, INTERVAL, RANGE -> 16;
          case BIGNUMERIC -> 32;
          default -> 0;
        };
  }
}
