package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Functions;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.SelectList;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * An audit's comparison of a rollup with one GROUP BY. That reads the definition's rows where those
 * are judged, so that a fault of the target is not laid at the rollup's door, and the target's own
 * elsewhere.
 */
final class AuditedRollup {
  private final AuditedTarget target;
  private final BoundConsumer consumer;
  private final Rollup rollup;
  private final Periods periods;
  private final Row row;
  private final Row old;
  private final String expected;
  private final Span judged;
  private final int position;
  private final RollupPlan plan;

  AuditedRollup(AuditedTarget target, RollupPlan plan) {
    this.plan = plan;
    this.target = target;
    this.consumer = target.consumer;
    this.rollup = plan.rollup();
    this.periods = new Periods(consumer, rollup);
    this.row = Row.beside(consumer.target().columns());
    this.old = Aliases.of(consumer).old();
    this.position = consumer.rollups().indexOf(rollup) + 1;
    this.expected = "tidemark_expected_" + position;
    this.judged =
        Span.named("period_" + position, rollup.isHourly() ? TypeKind.TIMESTAMP : TypeKind.DATE);
  }

  Audit.Part part() {
    ObjectName name = rollup.table().name();
    List<Select<org.jooq.Record>> gaps = new ArrayList<>();
    AuditScope.gapsOf(rollup)
        .forEach(gap -> gaps.add(Audit.gap(name, DSL.noCondition(), Sql.string(gap))));
    if (!AuditScope.judges(rollup)) {
      return new Audit.Part(Statement.NOTHING, List.of(), gaps);
    }
    Field<Object> first = periods.of(Audit.START.time());
    Duration age = shortestExpiry();
    if (age != null) {
      Field<Object> whole = after(periods.of(JudgedRows.safelyKept(age)));
      gaps.add(
          Audit.gap(
              name,
              Sql.holds(Functions.isNotTrue(first.ge(whole))),
              Functions.joined(
                  List.of(
                      Sql.string("The periods before "),
                      judged.kind() == TypeKind.DATE
                          ? Functions.text(whole)
                          : Times.inUtc(whole.coerce(Instant.class)),
                      Sql.string(", because their rows expire.")))));
      first = Functions.greatest(whole, Functions.ifNull(first, whole));
    }
    Statement preparation =
        Statement.section(
            "Work out the rows that "
                + name.brief()
                + " should have, for each period that the range touches.",
            judged.setOrOpen(first, periods.of(Times.justBefore(Audit.END.time()))),
            consumer.isPartitionedByEventTime() ? setReach() : Statement.NOTHING,
            new Statement.Stage(expected, groups()));
    List<Select<org.jooq.Record>> sides =
        new ArrayList<>(
            List.of(
                expectedSide(),
                Audit.side(name, -1, day(old), text(old, old::column), stored(), isJudged(old))));
    Stream.ofNullable(plan.parts()).forEach(parts -> sides.addAll(sidesOf(parts)));
    return new Audit.Part(preparation, sides, gaps);
  }

  /**
   * The next totals are made from the parts, so those must be right too, unless they are empty and
   * still to be filled.
   */
  private List<Select<org.jooq.Record>> sidesOf(Table parts) {
    Row part = Aliases.of(consumer).part();
    List<String> names = parts.columns().stream().map(Column::name).toList();
    return List.of(
        Audit.side(
            parts.name(),
            1,
            day(part),
            json(part, names, part::column),
            part.of(Sql.named(expected)),
            Aggregates.rowsOf(parts.name()).gt(Sql.number(0))),
        Audit.side(
            parts.name(),
            -1,
            day(old),
            json(old, names, old::column),
            old.of(Sql.table(parts.name())),
            judged.holdsOrIsNull(old.column(Rollup.PERIOD))));
  }

  private @Nullable Duration shortestExpiry() {
    Partition own = rollup.table().partition();
    return Stream.of(consumer.retention(), own == null ? null : own.expireAfter().value())
        .filter(Objects::nonNull)
        .min(Comparator.naturalOrder())
        .orElse(null);
  }

  private Field<Object> after(Field<Object> period) {
    return (rollup.isHourly()
            ? Times.safePlus(period.coerce(Instant.class), Duration.ofHours(1))
            : Times.next(rollup.spec().every().name(), period.coerce(LocalDate.class)))
        .coerce(Object.class);
  }

  private Span reach() {
    return Span.named("reach_" + position, requireNonNull(consumer.target().partition()).kind());
  }

  private Statement setReach() {
    Function<Field<Instant>, Field<Object>> stored =
        time ->
            (reach().kind() == TypeKind.DATE ? Times.safeDate(time, rollup.zone()) : time)
                .coerce(Object.class);
    return reach()
        .setOrOpen(
            stored.apply(Times.instant(judged.from().value(), judged.kind(), rollup.zone())),
            stored.apply(
                Times.safeJustBefore(
                    Times.instant(after(judged.through().value()), judged.kind(), rollup.zone()))));
  }

  /**
   * In a zone other than UTC, a time on the first or last day of the calendar can have no period.
   */
  private Condition isInReach() {
    if (!consumer.isPartitionedByEventTime()) {
      return PartitionSql.ifRequired(consumer.target(), row);
    }
    Field<Object> column = row.column(requireNonNull(consumer.target().partition()).columnName());
    return Sql.any(
        reach().holdsOrIsNull(column),
        rollup.zone().equals(Zone.UTC)
            ? DSL.noCondition()
            : Sql.either(
                column.lt(Times.literal(LocalDate.of(1, 1, 2), reach().kind())),
                column.ge(Times.literal(LocalDate.of(9999, 12, 31), reach().kind()))));
  }

  private Select<?> groups() {
    List<ComputedColumn> measures = AuditScope.compared(rollup);
    List<Column> read = WayChoice.columnsRead(consumer, rollup, measures);
    List<Field<?>> inputs = row.columns(read.stream().map(Column::name).toList());
    List<Column> defined =
        target.scope.compared().stream().map(BoundConsumer.Assignment::target).toList();
    boolean byDefinition =
        target.scope.obstacle() == null
            && defined.containsAll(read)
            && read.stream().noneMatch(WayChoice::collates);
    Condition judgedRow = target.judged.has(row);
    Select<org.jooq.Record> fromDefinition =
        DSL.select(inputs).from(row.of(Sql.named(AuditedTarget.EXPECTED)));
    Select<org.jooq.Record> fromTarget =
        DSL.select(inputs)
            .from(new Target(consumer, row).rows())
            .where(
                Sql.clause(
                    isInReach(),
                    byDefinition ? Sql.holds(Functions.isNotTrue(judgedRow)) : DSL.noCondition()));
    List<Field<?>> columns = new ArrayList<>(List.of(Sql.as(periods.of(row), Rollup.PERIOD)));
    rollup.by().forEach(group -> columns.add(row.column(group)));
    measures.forEach(measure -> columns.add(Sql.as(asWritten(measure), measure.column().name())));
    if (plan.parts() != null) {
      plan.sumsAndCounts()
          .forEach(
              (name, value) -> {
                if (!rollup.columnNames().contains(name)) {
                  columns.add(Sql.as(value, name));
                }
              });
    }
    UserSql where = rollup.spec().where();
    return DSL.select(columns)
        .from(
            row.of(
                (!byDefinition
                        ? fromTarget
                        : Sql.isAbsent(judgedRow)
                            ? fromDefinition
                            : fromDefinition.unionAll(fromTarget))
                    .asTable()))
        .where(
            Sql.clause(
                judged.holdsOrIsNull(periods.of(row)),
                where == null ? DSL.noCondition() : Sql.condition(where)))
        .groupBy(Sql.positions(rollup.keyNames().size()));
  }

  private Field<Object> asWritten(ComputedColumn measure) {
    Column column =
        requireNonNullElse(rollup.table().column(measure.column().name()), measure.column());
    Field<Object> value = Functions.as(column, Sql.value(measure.sql()));
    return column.kind().isDecimal()
            && !column.type().parameters().isEmpty()
            && !column.isRepeated()
        ? Functions.rounded(
            value,
            column.type().scale(),
            column.rounding() != null
                ? column.rounding()
                : rollup.table().options().rounding().value())
        : value;
  }

  private List<String> floats() {
    return AuditScope.compared(rollup).stream()
        .map(ComputedColumn::column)
        .filter(column -> column.kind() == TypeKind.FLOAT64 && !column.isRepeated())
        .map(Column::name)
        .toList();
  }

  /**
   * A FLOAT64 depends on the order of its additions, so a stored one that is close enough stands in
   * for it.
   */
  private Select<org.jooq.Record> expectedSide() {
    Row part = Aliases.of(consumer).part();
    org.jooq.Table<?> rows = part.of(Sql.named(expected));
    if (floats().isEmpty()) {
      return Audit.side(rollup.table().name(), 1, day(part), text(part, part::column), rows);
    }
    List<Field<?>> columns = new ArrayList<>(List.of(Sql.as(group(old), "tidemark_group")));
    floats().forEach(name -> columns.add(Sql.as(Aggregates.min(old.column(name)), name)));
    Select<?> near =
        DSL.select(columns)
            .from(stored())
            .where(Sql.clause(isJudged(old)))
            .groupBy(Sql.positions(1));
    return Audit.side(
        rollup.table().name(),
        1,
        day(part),
        Sql.noted(
            "A FLOAT64 depends on the order of its additions, so a stored one that agrees in nine"
                + " digits is right.",
            text(
                part,
                name ->
                    floats().contains(name)
                        ? Functions.choose(
                            Functions.isClose(part.column(name), old.column(name)),
                            old.column(name),
                            part.column(name))
                        : part.column(name))),
        rows.leftJoin(old.of(near.asTable())).on(old.column("tidemark_group").eq(group(part))));
  }

  private org.jooq.Table<?> stored() {
    return old.of(Sql.table(rollup.table().name()));
  }

  private Condition isJudged(Row of) {
    Partition partition = rollup.table().partition();
    return Sql.all(
        judged.holdsOrIsNull(of.column(Rollup.PERIOD)),
        partition == null || partition.columnName().equalsIgnoreCase(Rollup.PERIOD)
            ? DSL.noCondition()
            : PartitionSql.ifRequired(rollup.table(), of));
  }

  private Field<?> day(Row of) {
    return rollup.isHourly()
        ? Times.safeDate(of.timestamp(Rollup.PERIOD), rollup.zone())
        : of.column(Rollup.PERIOD);
  }

  private Field<Object> group(Row of) {
    return json(of, rollup.keyNames(), of::column);
  }

  private Field<Object> text(Row of, Function<String, Field<Object>> value) {
    return json(
        of,
        Stream.concat(
                rollup.keyNames().stream(),
                AuditScope.compared(rollup).stream().map(each -> each.column().name()))
            .toList(),
        value);
  }

  /** Any spelling can stand for a group that ignores case. */
  private Field<Object> json(Row of, List<String> names, Function<String, Field<Object>> value) {
    SelectList fields = new SelectList(of);
    for (String name : names) {
      boolean folds =
          rollup.by().stream()
              .anyMatch(
                  group -> group.column().isNamed(name) && group.column().collation() != null);
      fields.add(
          name,
          folds
              ? Functions.lowerCase(of.column(name))
              : value.apply(name).equals(of.column(name)) ? null : value.apply(name));
    }
    return Jsons.jsonTextOf(fields.fields());
  }
}
