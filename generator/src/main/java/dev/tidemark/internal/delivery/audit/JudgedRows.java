package dev.tidemark.internal.delivery.audit;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.ReportDifferences;
import dev.tidemark.internal.delivery.core.Span;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.plan.Arrival;
import dev.tidemark.internal.delivery.plan.AuditScope;
import dev.tidemark.internal.delivery.plan.KnownDifference;
import dev.tidemark.internal.delivery.plan.RowTime;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.delivery.rows.RejectedRows;
import dev.tidemark.internal.delivery.source.SourceOffsets;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.ChangeDoubts;
import dev.tidemark.internal.query.DedupeSql;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which of a target's rows an audit judges: those of its range, unless they expire or came before
 * the consumer's start.
 */
final class JudgedRows {
  static final Variable CUTOFF = Variable.of("tidemark_cutoff", TypeKind.TIMESTAMP);
  private static final String DOUBTFUL = "tidemark_doubtful";

  /** Allows for time zones, for clocks that run ahead, and for the time that an audit takes. */
  private static final Duration MARGIN = Duration.ofDays(1);

  final Span range;
  private final Context context;
  private final BoundConsumer consumer;
  private final AuditScope scope;
  private final @Nullable RowTime time;
  private final @Nullable Dedupe dedupe;
  private final @Nullable Arrival arrival;

  JudgedRows(Context context) {
    this.context = context;
    this.consumer = context.consumer();
    this.scope = context.plan().audit();
    RowTime ofRows = RowTime.of(consumer);
    this.time = scope.rangeTime();
    this.range = Span.named("range", ofRows == null ? TypeKind.TIMESTAMP : ofRows.column().kind());
    this.dedupe = consumer.source().dedupe();
    this.arrival = Arrival.of(consumer);
  }

  /** Comes after the definition is staged, and before {@link #has}. */
  Statement stageDoubtfulKeys() {
    return dedupe == null || !sourceIsPartial()
        ? Statement.NOTHING
        : Statement.of(
            Statement.comment(
                "A key with a copy from before the cutoff may have had another winner."),
            doubtfulKeys().into(DOUBTFUL));
  }

  /** The times before which the tables can't be judged, by their reasons. */
  Map<String, Expr> cutoffs() {
    Map<String, Expr> cutoffs = new LinkedHashMap<>();
    if (scope.obstacle() != null) {
      return cutoffs;
    }
    if (scope.startsNow()) {
      cutoffs.put(
          "the consumer has start: now",
          Times.plus(Sql.name(Watermark.CREATED_AT), isByArrival() ? Duration.ZERO : MARGIN));
    }
    if (scope.sourceExpiry() != null) {
      cutoffs.put("the source's partitions expire", safelyKept(scope.sourceExpiry()));
    }
    if (consumer.retention() != null) {
      cutoffs.put("the target's partitions expire", safelyKept(consumer.retention()));
    }
    return cutoffs;
  }

  static Expr safelyKept(Duration age) {
    return Times.plus(Times.minus(Times.now(), age), MARGIN);
  }

  private boolean isByArrival() {
    return time != null && arrival != null && time.column().equals(arrival.inTarget());
  }

  /**
   * True if the source has rows that the consumer was never given, or has lost rows that it was.
   */
  private boolean sourceIsPartial() {
    return scope.startsNow() || scope.sourceExpiry() != null;
  }

  /** NULL if no day is too early. */
  Expr judgedFrom() {
    return cutoffs().isEmpty() ? Times.unknown() : CUTOFF;
  }

  Statement setRange() {
    if (time == null) {
      return Statement.NOTHING;
    }
    Expr start =
        cutoffs().isEmpty()
            ? Audit.FIRST
            : Choices.greatest(CUTOFF, Choices.ifNull(Audit.FIRST, CUTOFF));
    return range.setOrOpen(
        stored(start),
        range.kind() == TypeKind.TIMESTAMP
            ? Audit.LAST
            : Times.previous(stored(Times.justAfter(Audit.LAST)), range.kind()));
  }

  /**
   * With {@code start: now} the source shows the earlier copies, and after an expiry only the
   * target does.
   */
  private Select doubtfulKeys() {
    Target target = context.target();
    Row row = target.row();
    List<Expr> key = new ArrayList<>();
    requireNonNull(dedupe)
        .key()
        .forEach(
            part ->
                key.add(
                    row.column(requireNonNull(consumer.inTarget(part)))
                        .as("tidemark_key_" + (key.size() + 1))));
    Expr column = row.column(requireNonNull(time).column().name());
    Condition early =
        Condition.all(
                column.ge(stored(CUTOFF)), arrivedLate(each -> row.column(each.inTarget().name())))
            .isNotTrue();
    Select keys = Select.of(key).from(row.of(AuditedTarget.DEFINED)).where(early);
    return scope.sourceExpiry() == null
        ? keys
        : keys.unionAll(Select.of(key).from(target.rows()).where(target.everything(), early));
  }

  private Condition arrivedLate(Function<Arrival, Expr> value) {
    return arrival == null || !sourceIsPartial() || isByArrival()
        ? Condition.NONE
        : value.apply(arrival).ge(Times.minus(CUTOFF, MARGIN)).isNotFalse();
  }

  Condition hasEntry() {
    Condition covered = SourceOffsets.of(context).covers(RejectedRows::valueOf);
    return time == null
        ? covered
        : Condition.all(
            covered,
            isInRange(RejectedRows.timeAsStored(time)),
            arrivedLate(each -> RejectedRows.valueOf(each.inSource())));
  }

  private Expr stored(Expr instant) {
    return Times.stored(instant, range.kind(), requireNonNull(time).zone());
  }

  /** What is not judged of a table's rows because of their time, which is in that column. */
  List<Audit.Gap> gapsOfTimes(ObjectName name, From rows, Condition everyPartition, String column) {
    List<Audit.Gap> gaps = new ArrayList<>();
    if (!cutoffs().isEmpty()) {
      gaps.add(
          new Audit.Gap(
              name,
              Audit.FIRST.ge(CUTOFF).isNotTrue(),
              Texts.joined(
                  "The rows from before ",
                  Times.inUtc(CUTOFF),
                  ", because " + String.join(" and ", cutoffs().keySet()) + ".")));
    }
    if (scope.startsNow()) {
      gaps.add(
          new Audit.Gap(
              name,
              Condition.exists(rows, everyPartition, Sql.name(column).isNull()),
              Sql.string("The rows without " + column + ", because the consumer has start: now.")));
    }
    return gaps;
  }

  /** For a row with the target's columns. */
  /** True if {@link #has} filters by a time. */
  boolean isRanged() {
    return time != null;
  }

  Condition has(Row of) {
    if (time == null) {
      return isCovered(of);
    }
    Row known = context.as().known();
    return Condition.all(
        isCovered(of),
        isInRange(),
        arrivedLate(each -> of.column(each.inTarget().name())),
        dedupe == null || !sourceIsPartial()
            ? Condition.NONE
            : Condition.exists(
                    known.of(DOUBTFUL),
                    DedupeSql.sameKey(
                        dedupe,
                        part -> known.column("tidemark_key_" + (dedupe.key().indexOf(part) + 1)),
                        part -> of.column(requireNonNull(consumer.inTarget(part)))))
                .not());
  }

  Condition isCovered(Row of) {
    return SourceOffsets.of(context).covers(column -> context.target().column(of, column));
  }

  Audit.Gap gapOfIdleConsumer(ObjectName table) {
    Table log = context.plan().runLog();
    Condition hasRead =
        log == null
            ? Condition.exists(From.named(AuditedTarget.EXPECTED))
            : Condition.exists(From.table(log.name()), Sql.name("rows_read").gt(0));
    return new Audit.Gap(
        table,
        Condition.all(hasRead.not(), Target.rowCount(consumer.target()).eq(0)),
        Sql.string("Its rows, because the consumer has delivered none yet."));
  }

  /** What is not judged of the target or the history, because of where the consumer stands. */
  List<Audit.Gap> gapsOfConsumer(ObjectName table) {
    List<Audit.Gap> gaps = new ArrayList<>(List.of(gapOfIdleConsumer(table)));
    Map<KnownDifference, String> doubts =
        Map.of(
            KnownDifference.RESTARTED_POSITIONS,
            ChangeDoubts.RESTART_CAUSE,
            KnownDifference.MISSING_FROM_SNAPSHOT,
            ChangeDoubts.SNAPSHOT_CAUSE);
    KnownDifference.of(context.plan()).stream()
        .filter(doubts::containsKey)
        .forEach(
            cause ->
                gaps.add(
                    new Audit.Gap(
                        table,
                        Condition.exists(context.watermark(), ReportDifferences.isStored(cause)),
                        Sql.string(
                            "Which change of a key is its latest, because " + doubts.get(cause)))));
    return gaps;
  }

  private Condition isInRange() {
    return time == null ? Condition.NONE : isInRange(Sql.name(time.column().name()));
  }

  /** For a table with the target's columns. */
  Stream<Audit.Gap> gapOfFormerMembers(Table table) {
    Row row = context.as().target();
    return Stream.of(isCovered(row))
        .filter(covered -> !covered.isAbsent())
        .map(
            covered ->
                new Audit.Gap(
                    table.name(),
                    Condition.exists(
                        row.of(table.name()),
                        PartitionSql.ifRequired(table, row),
                        isInRange(),
                        covered.holds().not()),
                    Sql.string(
                        consumer.shards() != null
                            ? "The rows of the days whose shards have gone, or have changed since"
                                + " the last call."
                            : "The rows of the tables that have left the union.")));
  }

  private Condition isInRange(Expr value) {
    return !scope.startsNow() ? range.holdsOrIsNull(value) : range.holds(value);
  }
}
