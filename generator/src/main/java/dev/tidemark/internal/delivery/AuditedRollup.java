package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Aggregates;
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
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An audit's comparison of a rollup with one GROUP BY. */
final class AuditedRollup {
  private final AuditedBasis basis;
  private final BoundConsumer consumer;
  private final RollupPlan plan;
  private final Rollup rollup;
  private final Periods periods;
  private final ComparedSummary compared;
  private final String expected;
  private final String reach;
  private final Span judged;

  AuditedRollup(AuditedBasis basis, RollupPlan plan) {
    this.basis = basis;
    this.consumer = plan.consumer();
    this.plan = plan;
    this.rollup = plan.rollup();
    this.periods = new Periods(consumer, rollup);
    this.compared = new ComparedSummary(rollup, Aliases.of(consumer), this::day);
    int position = consumer.summaries().indexOf(rollup) + 1;
    this.expected = "tidemark_expected_" + position;
    this.reach = "reach_" + position;
    this.judged =
        Span.named("period_" + position, rollup.isHourly() ? TypeKind.TIMESTAMP : TypeKind.DATE);
  }

  Audit.Part part() {
    List<Select> gaps = new ArrayList<>(compared.gaps());
    if (!AuditScope.judges(rollup)) {
      return new Audit.Part(Statement.NOTHING, List.of(), gaps);
    }
    ObjectName name = rollup.table().name();
    Expr whole = firstWholePeriod();
    if (whole != null) {
      gaps.add(
          Audit.gap(
              name,
              periods.of(Audit.START.value()).ge(whole).isNotTrue(),
              Texts.joined(
                  List.of(
                      Sql.string("The periods before "),
                      judged.kind() == TypeKind.DATE ? Texts.of(whole) : Times.inUtc(whole),
                      Sql.string(", because their rows expire.")))));
    }
    Statement preparation =
        Statement.section(
            "Work out the rows that "
                + name.brief()
                + " should have, "
                + (rollup.hasPeriods()
                    ? "for each period that the range touches."
                    : "whatever the range is."),
            rollup.hasPeriods() ? setPeriods(whole) : Statement.NOTHING,
            new Statement.Stage(expected, groups()));
    List<Select> sides =
        new ArrayList<>(compared.sides(expected, isJudged(Aliases.of(consumer).old())));
    Stream.ofNullable(plan.parts()).forEach(parts -> sides.addAll(sidesOf(parts)));
    return new Audit.Part(preparation, sides, gaps);
  }

  /** Null if no row expires. */
  private @Nullable Expr firstWholePeriod() {
    return Stream.of(consumer.retention(), rollup.table().expiry())
        .filter(Objects::nonNull)
        .min(Comparator.naturalOrder())
        .map(age -> after(periods.of(JudgedRows.safelyKept(age))))
        .orElse(null);
  }

  private Statement setPeriods(@Nullable Expr whole) {
    Expr first = periods.of(Audit.START.value());
    return Statement.of(
        judged.setOrOpen(
            whole == null ? first : Choices.greatest(whole, Choices.ifNull(first, whole)),
            periods.of(Times.justBefore(Audit.END.value()))),
        basis.setReach(
            reach,
            Times.instant(judged.from().value(), judged.kind(), rollup.zone()),
            Times.safeJustBefore(
                Times.instant(after(judged.through().value()), judged.kind(), rollup.zone()))));
  }

  /**
   * The next totals are made from the parts, so those must be right too, unless they are empty and
   * still to be filled.
   */
  private List<Select> sidesOf(Table parts) {
    Row part = Aliases.of(consumer).part();
    Row old = Aliases.of(consumer).old();
    List<String> names = parts.columns().stream().map(Column::name).toList();
    return List.of(
        Audit.side(
            parts.name(),
            1,
            day(part),
            compared.json(part, names, part::column),
            part.of(expected),
            Aggregates.rowsOf(From.table(parts.name())).gt(0)),
        Audit.side(
            parts.name(),
            -1,
            day(old),
            compared.json(old, names, old::column),
            old.of(parts.name()),
            periods.testStored(old, judged::holdsOrIsNull)));
  }

  private Expr after(Expr period) {
    return (rollup.isHourly()
        ? Times.safePlus(period, Duration.ofHours(1))
        : Times.next(rollup.spec().every().name(), period));
  }

  private Select groups() {
    Row row = Row.beside(rollup.basis().table().columns());
    List<Expr> columns = new ArrayList<>(periods.column(row));
    rollup.by().forEach(group -> columns.add(row.column(group)));
    columns.addAll(compared.measures());
    if (plan.parts() != null) {
      plan.sumsAndCounts()
          .forEach(
              (name, value) -> {
                if (!rollup.columnNames().contains(name)) {
                  columns.add(value.as(name));
                }
              });
    }
    UserSql where = rollup.where();
    return Periods.grouped(
        Select.of(columns.isEmpty() ? List.of(Aggregates.countRows().as(RollupPlan.ROWS)) : columns)
            .from(
                basis.rows(
                    row,
                    rollup.reads(AuditScope.compared(rollup)),
                    rollup.hasPeriods() ? basis.isInReach(reach, row) : basis.everyRow(row)))
            .where(
                periods.test(row, judged::holdsOrIsNull),
                where == null ? Condition.NONE : Sql.condition(where)),
        rollup.keyNames().size(),
        Condition.NONE);
  }

  private Condition isJudged(Row of) {
    Partition partition = rollup.table().partition();
    return Condition.all(
        periods.testStored(of, judged::holdsOrIsNull),
        partition == null
                || (rollup.hasPeriods() && partition.columnName().equalsIgnoreCase(Rollup.PERIOD))
            ? Condition.NONE
            : PartitionSql.ifRequired(rollup.table(), of));
  }

  private Expr day(Row of) {
    return !rollup.hasPeriods()
        ? Times.unknownDay()
        : rollup.isHourly()
            ? Times.safeDate(of.column(Rollup.PERIOD), rollup.zone())
            : of.column(Rollup.PERIOD);
  }
}
