package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.DedupeSql;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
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
  private final BoundConsumer consumer;
  private final AuditScope scope;
  private final @Nullable RowTime time;
  private final @Nullable Dedupe dedupe;
  private final @Nullable Arrival arrival;

  JudgedRows(BoundConsumer consumer) {
    this.consumer = consumer;
    this.scope = new AuditScope(consumer);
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
            new Statement.Stage(DOUBTFUL, doubtfulKeys()));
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
          Times.plus(Watermark.CREATED_AT, isByArrival() ? Duration.ZERO : MARGIN));
    }
    Stream.ofNullable(scope.sourceExpiry())
        .forEach(age -> cutoffs.put("the source's partitions expire", safelyKept(age)));
    Stream.ofNullable(consumer.retention())
        .forEach(age -> cutoffs.put("the target's partitions expire", safelyKept(age)));
    return cutoffs;
  }

  static Expr safelyKept(Duration age) {
    return Times.plus(Times.minus(Times.now(), age), MARGIN);
  }

  private boolean isByArrival() {
    return time != null && arrival != null && time.column().equals(arrival.inTarget().target());
  }

  /**
   * True if the source has rows that the consumer was never given, or has lost rows that it was.
   */
  private boolean sourceIsPartial() {
    return scope.startsNow() || scope.sourceExpiry() != null;
  }

  /** NULL if no day is too early. */
  Expr judgedFrom() {
    return cutoffs().isEmpty() ? Times.unknown() : CUTOFF.value();
  }

  Statement setRange() {
    if (time == null) {
      return Statement.NOTHING;
    }
    Expr start =
        cutoffs().isEmpty()
            ? Audit.START.value()
            : Choices.greatest(CUTOFF.value(), Choices.ifNull(Audit.START.value(), CUTOFF.value()));
    return range.setOrOpen(
        time.stored(start), Times.previous(time.stored(Audit.END.value()), range.kind()));
  }

  /**
   * With {@code start: now} the source shows the earlier copies, and after an expiry only the
   * target does.
   */
  private Select doubtfulKeys() {
    Target target = new Target(consumer);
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
        Condition.all(column.ge(time.stored(CUTOFF.value())), arrivedLate(each -> each.inRow(row)))
            .isNotTrue();
    Select keys = Select.of(key).from(row.of(AuditedTarget.DEFINED)).where(early);
    return scope.sourceExpiry() == null
        ? keys
        : keys.unionAll(Select.of(key).from(target.rows()).where(target.everything(), early));
  }

  private Condition arrivedLate(Function<Arrival, Expr> value) {
    return arrival == null || !sourceIsPartial() || isByArrival()
        ? Condition.NONE
        : Arrival.isNotBefore(value.apply(arrival), Times.minus(CUTOFF.value(), MARGIN));
  }

  /** For a row of the rejected table. */
  Condition hasEntry(Row entry) {
    Condition covered =
        Standing.of(consumer)
            .covers(column -> Jsons.valueIn(entry.column(Rejected.SOURCE_ROW), column));
    return time == null
        ? covered
        : Condition.all(
            covered,
            isInRange(time.stored(entry.column(Rejected.ROW_TIME))),
            arrivedLate(each -> each.inEntry(entry)));
  }

  /** For a row with the target's columns. */
  Condition has(Row of) {
    if (time == null) {
      return isCovered(of);
    }
    Row known = Aliases.of(consumer).known();
    return Condition.all(
        isCovered(of),
        isInRange(of),
        arrivedLate(each -> each.inRow(of)),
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
    return Standing.of(consumer)
        .covers(column -> of.column(requireNonNull(consumer.inTarget(column))));
  }

  private Condition isInRange(Row of) {
    return time == null ? Condition.NONE : isInRange(of.column(time.column().name()));
  }

  /** For a table with the target's columns. */
  Stream<Select> gapOfFormerMembers(Table table) {
    Row row = Aliases.of(consumer).target();
    return Stream.of(isCovered(row))
        .filter(covered -> !covered.isAbsent())
        .map(
            covered ->
                Audit.gap(
                    table.name(),
                    Condition.exists(
                        row.of(table.name()),
                        PartitionSql.ifRequired(table, row),
                        isInRange(row),
                        covered.holds().not()),
                    Sql.string("The rows of the tables that have left the union.")));
  }

  private Condition isInRange(Expr value) {
    return scope.judgesTimeless() ? range.holdsOrIsNull(value) : range.holds(value);
  }
}
