package dev.tidemark.internal.query;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Replay;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Clocks;
import dev.tidemark.internal.sql.Functions;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jooq.CaseConditionStep;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Record1;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The statements that write a staged batch to a consumer's target. */
public final class WriteQueries {
  // In a subquery, a column hides an outer alias of its name, so these have the reserved prefix.
  static final Row TARGET = new Row("tidemark_target");
  static final Row BATCH = new Row("tidemark_batch");

  private static final int MAX_DAYS_LISTED = 31;

  /** Where a batch comes from. */
  public enum Origin {
    /** Rows that were never delivered. */
    WINDOW,
    /**
     * The whole source. It is compared with the whole target, and only rows with a key are written.
     */
    CATCH_UP,
    /**
     * A range of the source, which takes the place of that range of the target. It is compared with
     * the rest of the target.
     */
    REPLAY
  }

  private final BoundConsumer consumer;
  private final @Nullable Dedupe dedupe;
  private final Origin origin;

  public WriteQueries(BoundConsumer consumer, Origin origin) {
    this.consumer = consumer;
    this.dedupe = consumer.source().dedupe();
    this.origin = origin;
  }

  public Origin origin() {
    return origin;
  }

  /** The target's rows that a first call would double; null if there is no telling. */
  public @Nullable String earlierRows() {
    Condition overlap = DSL.noCondition();
    if (consumer.spec().start() == ConsumerSpec.Start.NOW) {
      Column committedAt = consumer.carrierOf(Appends.COMMITTED_AT);
      if (committedAt == null) {
        return null;
      }
      overlap = TARGET.timestamp(committedAt.name()).ge(EventQueries.START);
    }
    return Sql.render(
        Sql.anyRow(targetRows(), PartitionSql.everything(consumer.target(), TARGET), overlap));
  }

  /**
   * The range of the target's partitions that can hold the batch's keys; null if none is needed.
   */
  public @Nullable String searchRange() {
    ColumnRef column = consumer.clockPartition();
    Duration within = within();
    if (column == null || within == null || searchesByDay()) {
      return null;
    }
    // The search is widened because a DATE loses the time of day, and a local time can be off by an
    // hour or so at a clock change.
    Duration margin = column.kind() == TypeKind.TIMESTAMP ? within : within.plusDays(1);
    // A row without that time counts as arriving now, and a mad clock must not overflow.
    Field<Instant> time =
        Functions.ifNull(
            Times.instant(BATCH.column(column), column.kind(), Zone.UTC), EventQueries.END);
    Table<?> extremes =
        Sql.derived(
            DSL.select(
                    Sql.as(Functions.ifNull(Functions.min(time), EventQueries.END), "earliest"),
                    Sql.as(Functions.ifNull(Functions.max(time), EventQueries.END), "latest"))
                .from(batchRows()));
    return Sql.render(
        DSL.select(
                Functions.asStruct(
                    List.of(
                        Functions.ifNull(
                            Times.safeMinus(Sql.timestamp("earliest"), margin),
                            Times.literal(Times.FIRST)),
                        Functions.ifNull(
                            Times.safePlus(Sql.timestamp("latest"), margin),
                            Times.literal(Times.LAST)))))
            .from(extremes));
  }

  /**
   * The days of the target's partitions that can hold the batch's keys; null if a range is searched
   * instead.
   */
  public @Nullable String searchDays() {
    if (!searchesByDay()) {
      return null;
    }
    Duration within = requireNonNull(within());
    Field<Instant> time =
        Functions.ifNull(
            BATCH.timestamp(requireNonNull(consumer.eventTimeInTarget()).name()), EventQueries.END);
    Select<?> spans =
        DSL.selectDistinct(
                Sql.as(Times.date(Times.minus(time, within), Zone.UTC), "first_day"),
                Sql.as(Times.date(Times.plus(time, within), Zone.UTC), "last_day"))
            .from(batchRows())
            .where(DaysSql.needsDays(time, TypeKind.TIMESTAMP));
    return Sql.render(
        DaysSql.spanning(
            spans, Sql.name("first_day", LocalDate.class), Sql.name("last_day", LocalDate.class)));
  }

  /** By event time, one late row would stretch a range over every partition since its day. */
  private boolean searchesByDay() {
    Duration within = within();
    return within != null
        && within.toDays() <= MAX_DAYS_LISTED
        && consumer.targetIsGenerated()
        && consumer.spec().partitionBy() == ConsumerSpec.PartitionBy.EVENT_TIME;
  }

  /**
   * Removes a replay's range, or else the rows that the batch has a later copy of; null if no row
   * goes.
   */
  public @Nullable String delete() {
    Condition removed = removed();
    return removed == null ? null : Sql.render(DSL.deleteFrom(targetRows()).where(removed));
  }

  /**
   * The event times of the rows that are removed or written; null if the batch itself has them all.
   */
  public @Nullable String changedTimes() {
    Condition removed = removed();
    if (removed == null || consumer.rollups().isEmpty()) {
      return null;
    }
    String time = consumer.rollups().get(0).time().name();
    Select<Record1<Object>> times =
        DSL.select(TARGET.column(time)).from(targetRows()).where(removed);
    Condition superseded = supersededByReplay();
    if (superseded != null) {
      times = times.unionAll(DSL.select(TARGET.column(time)).from(targetRows()).where(superseded));
    }
    return Sql.render(times.unionAll(DSL.select(BATCH.column(time)).from(batchRows())));
  }

  /**
   * Removes the rows outside a replay's range that it brings a later copy of; null unless the last
   * copy is kept.
   */
  public @Nullable String deleteSuperseded() {
    Condition superseded = supersededByReplay();
    return superseded == null ? null : Sql.render(DSL.deleteFrom(targetRows()).where(superseded));
  }

  private @Nullable Condition supersededByReplay() {
    return origin == Origin.REPLAY && dedupe != null && dedupe.keep() == Dedupe.Keep.LAST
        ? replaced(dedupe)
        : null;
  }

  /**
   * Leaves in the batch only the rows that will be written; null unless a rollup is to add them up.
   */
  public @Nullable String dropCopies() {
    return dedupe == null || !addsUpBatch()
        ? null
        : Sql.render(DSL.deleteFrom(batchRows()).where(isDelivered(dedupe)));
  }

  private boolean addsUpBatch() {
    return origin == Origin.WINDOW && consumer.rollups().stream().anyMatch(Rollup::isAdditive);
  }

  private Condition isDelivered(Dedupe rule) {
    return DSL.exists(Sql.anyRow(targetRows(), searched(), sameKey(rule)));
  }

  private @Nullable Condition removed() {
    if (origin == Origin.REPLAY) {
      return Sql.clause(new ReplayQueries(requireNonNull(Replay.of(consumer))).isReplaced());
    }
    return dedupe == null || dedupe.keep() != Dedupe.Keep.LAST ? null : replaced(dedupe);
  }

  private Condition replaced(Dedupe rule) {
    return Sql.clause(
        searched(), DSL.exists(Sql.anyRow(batchRows(), sameKey(rule), batchIsLater())));
  }

  public String insert() {
    List<Field<?>> columns =
        Sql.names(consumer.assignments().stream().map(each -> each.target().name()).toList());
    return Sql.render(
        DSL.insertInto(Sql.table(consumer.target().name()), columns)
            .select(DSL.select(List.of(DSL.asterisk())).from(batchRows()).where(isNew())));
  }

  private Condition isNew() {
    return dedupe == null || addsUpBatch()
        ? DSL.noCondition()
        : Sql.clause(
            origin == Origin.CATCH_UP ? DedupeSql.hasKey(dedupe, in(BATCH)) : DSL.noCondition(),
            DSL.notExists(Sql.anyRow(targetRows(), searched(), sameKey(dedupe))));
  }

  /** Counts the batch's rows that have no key. */
  public String keylessRows() {
    return Sql.render(
        DSL.select(Sql.as(Functions.countRows(), "rows_without_key"))
            .from(batchRows())
            .where(Sql.clause(DedupeSql.keyless(requireNonNull(dedupe), in(BATCH)))));
  }

  private @Nullable Duration within() {
    return dedupe == null || origin != Origin.WINDOW ? null : dedupe.within();
  }

  private Condition searched() {
    Partition partition = consumer.target().partition();
    Duration within = within();
    if (partition == null || within == null || !consumer.searchesNearby()) {
      return PartitionSql.everything(consumer.target(), TARGET);
    }
    if (searchesByDay()) {
      return new DaysSql(partition, Sql.name("tidemark_near")).selects(TARGET);
    }
    PartitionSql filter = new PartitionSql(partition, TARGET);
    // A copy is written after it is committed to the source, never before.
    return partition.isByIngestionTime()
        ? filter.covering(Times.minus(EventQueries.START, within), null)
        : filter.through(Sql.timestamp("tidemark_from"), Sql.timestamp("tidemark_to"));
  }

  private Condition sameKey(Dedupe rule) {
    return DedupeSql.sameKey(rule, in(TARGET), in(BATCH));
  }

  /** Compares in the order of the batch's own de-duplication. */
  private Condition batchIsLater() {
    CaseConditionStep<Object> decision = null;
    for (Function<Row, Field<Object>> value : carriedOrder()) {
      Field<Object> fresh = value.apply(BATCH);
      Field<Object> old = value.apply(TARGET);
      Field<Object> later = Functions.outcome(Sql.any(old.isNull(), fresh.gt(old)));
      decision =
          decision == null
              ? DSL.when(fresh.isDistinctFrom(old), later)
              : decision.when(fresh.isDistinctFrom(old), later);
    }
    // On a tie the later commit wins, but a catch-up or replay meets rows that were delivered
    // already.
    Condition tie = Sql.truth(origin == Origin.WINDOW);
    return decision == null ? tie : Sql.holds(decision.otherwise(tie.coerce(Object.class)));
  }

  /** The order ends at the first value that the target lacks, since that one would have decided. */
  private List<Function<Row, Field<Object>>> carriedOrder() {
    Descriptor source = consumer.source();
    List<Function<Row, Field<Object>>> order = new ArrayList<>();
    for (Dedupe.SortKey key : source.copyOrder()) {
      ColumnRef carried = consumer.inTarget(key.column());
      Clock clock = key.clock();
      if (carried == null) {
        return order;
      }
      order.add(
          row ->
              clock == null
                  ? row.column(carried)
                  : Clocks.read(clock.in(carried), row.column(carried)).coerce(Object.class));
    }
    Column time = consumer.eventTimeInTarget();
    if (time != null) {
      order.add(row -> row.column(time.name()));
    }
    if (requireNonNull(dedupe).tieBreak() == Dedupe.TieBreak.ROW
        && (time != null || source.eventTime() == null)
        && consumer.carriesWholeRow()) {
      order.add(row -> DedupeSql.hash(source, in(row)).coerce(Object.class));
    }
    return order;
  }

  /** Finds a column of the source in the target, or in the batch, which has the target's shape. */
  private Function<ColumnRef, Field<Object>> in(Row row) {
    return column -> row.column(requireNonNull(consumer.inTarget(column)));
  }

  private Table<?> targetRows() {
    return TARGET.of(Sql.table(consumer.target().name()));
  }

  private static Table<?> batchRows() {
    return Sql.named(BATCH.alias());
  }
}
