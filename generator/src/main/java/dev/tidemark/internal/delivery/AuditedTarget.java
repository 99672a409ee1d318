package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.DedupeSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Functions;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.SelectList;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * An audit's comparison of the target, and of the rows that are set aside, with their definitions.
 */
final class AuditedTarget {
  /** The temporary table of the rows that the target should have, as far as they are judged. */
  static final String EXPECTED = "tidemark_expected";

  private static final String DEFINED = "tidemark_defined";
  private static final String STORED = "tidemark_stored";
  private static final String DOUBTFUL = "tidemark_doubtful";
  private static final Variable CUTOFF = Variable.of("tidemark_cutoff", TypeKind.TIMESTAMP);

  /** Allows for time zones, for clocks that run ahead, and for the time that an audit takes. */
  static final Duration MARGIN = Duration.ofDays(1);

  final BoundConsumer consumer;
  final AuditScope scope;
  private final @Nullable RowTime time;
  private final Span range;
  private final Target target;
  private final Row row;
  private final @Nullable Dedupe dedupe;

  AuditedTarget(BoundConsumer consumer) {
    this.consumer = consumer;
    this.scope = new AuditScope(consumer);
    this.time = RowTime.of(consumer);
    this.range = Span.named("range", time == null ? TypeKind.TIMESTAMP : time.column().kind());
    this.target = new Target(consumer);
    this.row = target.row();
    this.dedupe = consumer.source().dedupe();
  }

  /** The times before which the tables can't be judged, by their reasons. */
  private Map<String, Field<Instant>> cutoffs() {
    Map<String, Field<Instant>> cutoffs = new LinkedHashMap<>();
    if (scope.obstacle() != null) {
      return cutoffs;
    }
    if (scope.startsNow()) {
      cutoffs.put(
          "the consumer has start: now",
          Times.plus(
              Watermark.CREATED_AT.coerce(Instant.class), isByArrival() ? Duration.ZERO : MARGIN));
    }
    Stream.ofNullable(scope.sourceExpiry())
        .forEach(age -> cutoffs.put("the source's partitions expire", safelyKept(age)));
    Stream.ofNullable(consumer.retention())
        .forEach(age -> cutoffs.put("the target's partitions expire", safelyKept(age)));
    return cutoffs;
  }

  static Field<Instant> safelyKept(Duration age) {
    return Times.plus(Times.minus(Times.now(), age), MARGIN);
  }

  /** The target's TIMESTAMP that says when a row arrived, if it has one. */
  private @Nullable Column arrival() {
    return consumer.source().arrivalClocks().stream()
        .map(Clock::column)
        .filter(
            column ->
                !column.isNested()
                    && column.kind() == TypeKind.TIMESTAMP
                    && !consumer.source().isReplaced(column.root()))
        .map(column -> consumer.carrierOf(column.root()))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private boolean isByArrival() {
    return time != null && time.column().equals(arrival());
  }

  /**
   * True if the source has rows that the consumer was never given, or has lost rows that it was.
   */
  private boolean sourceIsPartial() {
    return scope.startsNow() || scope.sourceExpiry() != null;
  }

  /** NULL if no day is too early. */
  Field<?> judgedFrom() {
    return cutoffs().isEmpty() ? Times.unknown() : CUTOFF.value();
  }

  Statement readWatermark() {
    Map<Variable, Field<?>> values = new LinkedHashMap<>(Map.of(Variables.END, Watermark.COLUMN));
    if (!new Watches(consumer).isEmpty()) {
      values.put(
          Watches.LOOKED_UP, Functions.ifNull(Sql.timestamp(Watches.LOOKED_UP_AT), Times.now()));
    }
    cutoffs().values().stream()
        .reduce(Functions::greatest)
        .ifPresent(cutoff -> values.put(CUTOFF, cutoff));
    return Statement.of(
        Statement.setFrom(values, Sql.table(consumer.watermark())),
        Statement.require(
            Variables.END.value().isNotNull(),
            Audit.REFUSED + consumer.address() + " has not been called yet."));
  }

  Audit.Part part() {
    ObjectName name = consumer.target().name();
    Rejected rejected = new Rejected(consumer);
    boolean setsAside = Screening.of(consumer).setsAside();
    List<Select<org.jooq.Record>> gaps = new ArrayList<>();
    scope
        .gapsOfTarget()
        .forEach(gap -> gaps.add(Audit.gap(name, DSL.noCondition(), Sql.string(gap))));
    if (setsAside && !scope.judgesRejected()) {
      gaps.add(
          Audit.gap(
              rejected.name(),
              DSL.noCondition(),
              Sql.string(
                  "Its rows, because their checks can't be run again with the same outcome.")));
    }
    if (scope.obstacle() != null) {
      return new Audit.Part(Statement.NOTHING, List.of(), gaps);
    }
    if (!cutoffs().isEmpty()) {
      gaps.add(
          Audit.gap(
              name,
              Sql.holds(Functions.isNotTrue(Audit.START.time().ge(CUTOFF.time()))),
              Functions.joined(
                  List.of(
                      Sql.string("The rows from before "),
                      Times.inUtc(CUTOFF.time()),
                      Sql.string(", because " + String.join(" and ", cutoffs().keySet()) + ".")))));
    }
    if (!scope.judgesTimeless() && time != null) {
      gaps.add(
          Audit.gap(
              name,
              Sql.exists(
                  target.rows(), everyPartition(), row.column(time.column().name()).isNull()),
              Sql.string(
                  "The rows without "
                      + time.column().name()
                      + ", because the consumer has start: now.")));
    }
    List<Select<org.jooq.Record>> sides =
        new ArrayList<>(
            List.of(
                Audit.side(name, 1, day(row), text(row), row.of(Sql.named(EXPECTED))),
                Audit.side(name, -1, day(row), text(row), row.of(Sql.named(STORED)))));
    if (setsAside && scope.judgesRejected()) {
      Row entry = Rejected.ENTRY;
      Field<Instant> at = entry.timestamp(Rejected.ROW_TIME);
      Field<?> day = time == null ? Times.unknownDay() : dayOf(time.stored(at));
      Condition judged = time == null ? DSL.noCondition() : isInRange(time.stored(at));
      sides.add(
          Audit.side(
              rejected.name(),
              1,
              day,
              Rejected.text(entry),
              entry.of(rejected.entries(DSL.noCondition()).asTable()),
              judged));
      sides.add(
          Audit.side(rejected.name(), -1, day, Rejected.text(entry), rejected.rows(), judged));
    }
    return new Audit.Part(
        Statement.section(
            "Work out the rows that "
                + name.brief()
                + " should have, from the source as it was at the watermark.",
            setRange(),
            stage()),
        sides,
        gaps);
  }

  private Statement setRange() {
    if (time == null) {
      return Statement.NOTHING;
    }
    Field<Instant> start =
        cutoffs().isEmpty()
            ? Audit.START.time()
            : Functions.greatest(
                CUTOFF.time(), Functions.ifNull(Audit.START.time(), CUTOFF.time()));
    return range.setOrOpen(
        time.stored(start), Times.previous(time.stored(Audit.END.time()), range.kind()));
  }

  private Statement stage() {
    AuditedSource source = new AuditedSource(consumer, time, range);
    boolean screens = Screening.of(consumer).isNeeded();
    RowSteps rows = new RowSteps(consumer, source.snapshot());
    boolean doubts = dedupe != null && sourceIsPartial();
    return Statement.of(
        new Statement.Explained(
            Statement.of(
                source.findPartitions(),
                screens
                    ? new Statement.Stage(
                        Screening.TABLE,
                        RowSteps.unscreened(consumer, source.snapshot()).screened())
                    : Statement.NOTHING,
                new Statement.Stage(DEFINED, asWritten(TargetKind.of(consumer).definition(rows)))),
            "If a table has changed its columns or was made again since the watermark, or that is older than time travel, call the consumer first."),
        doubts
            ? Statement.of(
                Statement.comment(
                    "A key with a copy from before that time may have had another winner."),
                new Statement.Stage(DOUBTFUL, doubtfulKeys()))
            : Statement.NOTHING,
        new Statement.Stage(
            STORED,
            DSL.select(row.columns(names()))
                .from(target.rows())
                .where(Sql.clause(everyPartition(), isJudged(row)))),
        new Statement.Stage(EXPECTED, expected()));
  }

  private Condition everyPartition() {
    return RowTime.ofPartition(consumer) == null ? target.everything() : DSL.noCondition();
  }

  private List<String> names() {
    return scope.compared().stream().map(each -> each.target().name()).toList();
  }

  /** The definition's values in the target's types, with any further columns that it has. */
  private Select<?> asWritten(Select<?> definition) {
    SelectList changed = new SelectList(row);

    for (BoundConsumer.Assignment each : scope.compared()) {
      Field<Object> value = target.asWritten(row, each.target());
      if (value != null) {
        changed.add(each.target().name(), value);
      }
    }
    return changed.fields().isEmpty()
        ? definition
        : DSL.select(List.of(row.allReplacing(changed.fields())))
            .from(row.of(definition.asTable()));
  }

  private Select<?> expected() {
    org.jooq.Table<?> defined = row.of(Sql.named(DEFINED));
    if (dedupe == null) {
      return DSL.select(row.columns(names())).from(defined).where(Sql.clause(isJudged(row)));
    }
    Field<Object> held = Sql.name("tidemark_held");
    Condition counts = Sql.flag("tidemark_counts");
    Function<ColumnRef, Field<Object>> key = new CopyValues(consumer, dedupe).keyInBatch(row);
    Steps steps = new Steps(row, defined, List.of(), DSL.noCondition());
    steps.add(
        "candidates",
        DSL.select(
                row.allExcept(List.of()),
                held,
                Sql.as(
                    Functions.isTrue(
                        Sql.all(
                            consumer.spec().where() == null ? Sql.truth(true) : Fate.PASSES,
                            isJudged(row))),
                    "tidemark_counts"))
            .from(
                defined
                    .leftJoin(
                        Sql.derived(
                            DSL.selectDistinct(Sql.as(text(row), held.getName()))
                                .from(row.of(Sql.named(STORED)))))
                    .on(held.eq(text(row)))));
    Field<Long> choice =
        Aggregates.over(
            Aggregates.rowNumber(),
            dedupe.key().stream().map(key).toList(),
            List.of(Sql.truthOf(Sql.not(Sql.both(held.isNotNull(), counts))), Sql.truthOf(counts)));
    steps.add(
        "winners",
        DSL.select(List.of(row.allExcept(List.of())))
            .from(steps.input())
            .qualify(
                Sql.noted(
                    "Of copies that tie, any one is right. So the one that the target has is taken, or else one that it need not have.",
                    Sql.either(DedupeSql.keyless(dedupe, key), choice.eq(Sql.number(1))))));
    return steps.select(row.columns(names())).from(steps.input()).where(counts);
  }

  /**
   * With {@code start: now} the source shows the earlier copies, and after an expiry only the
   * target does.
   */
  private Select<?> doubtfulKeys() {
    List<Field<?>> key = new ArrayList<>();
    requireNonNull(dedupe)
        .key()
        .forEach(
            part ->
                key.add(
                    Sql.as(
                        row.column(requireNonNull(consumer.inTarget(part))),
                        "tidemark_key_" + (key.size() + 1))));
    Field<Object> column = row.column(requireNonNull(time).column().name());
    Condition early =
        Sql.holds(
            Functions.isNotTrue(Sql.all(column.ge(time.stored(CUTOFF.time())), arrivedLate(row))));
    Select<org.jooq.Record> keys = DSL.select(key).from(row.of(Sql.named(DEFINED))).where(early);
    return scope.sourceExpiry() == null
        ? keys
        : keys.unionAll(
            DSL.select(key).from(target.rows()).where(Sql.clause(target.everything(), early)));
  }

  private Condition arrivedLate(Row of) {
    Column arrival = arrival();
    return arrival == null || !sourceIsPartial() || isByArrival()
        ? DSL.noCondition()
        : Sql.holds(
            Functions.isNotFalse(
                Functions.outcome(
                    of.timestamp(arrival.name()).ge(Times.minus(CUTOFF.time(), MARGIN)))));
  }

  /** For a row with the target's columns. */
  Condition isJudged(Row of) {
    if (time == null) {
      return DSL.noCondition();
    }
    Row known = Aliases.of(consumer).known();
    return Sql.all(
        isInRange(of.column(time.column().name())),
        arrivedLate(of),
        dedupe == null || !sourceIsPartial()
            ? DSL.noCondition()
            : Sql.not(
                Sql.exists(
                    known.of(Sql.named(DOUBTFUL)),
                    DedupeSql.sameKey(
                        dedupe,
                        part -> known.column("tidemark_key_" + (dedupe.key().indexOf(part) + 1)),
                        part -> of.column(requireNonNull(consumer.inTarget(part)))))));
  }

  private Condition isInRange(Field<Object> value) {
    return scope.judgesTimeless() ? range.holdsOrIsNull(value) : range.holds(value);
  }

  private Field<?> day(Row of) {
    return time == null ? Times.unknownDay() : dayOf(of.column(time.column().name()));
  }

  private Field<?> dayOf(Field<Object> value) {
    return range.kind() == TypeKind.TIMESTAMP
        ? Times.safeDate(value.coerce(Instant.class), Audit.zoneOf(consumer))
        : Times.day(value, range.kind());
  }

  private Field<Object> text(Row of) {
    return Functions.jsonOf(names().stream().map(of::column).toList());
  }
}
