package dev.tidemark.internal.delivery.audit;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Span;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.definition.RollupDefinition;
import dev.tidemark.internal.delivery.plan.AuditScope;
import dev.tidemark.internal.delivery.plan.RollupPlan;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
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
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An audit's comparison of a rollup with its definition. */
final class AuditedRollup {
  private final Context context;
  private final AuditedBasis basis;
  private final RollupPlan plan;
  private final Rollup rollup;
  private final RollupDefinition definition;
  private final ComparedSummary compared;
  private final String expected;

  private final Span judged;

  AuditedRollup(Context context, AuditedBasis basis, RollupPlan plan) {
    this.context = context;
    this.basis = basis;
    this.plan = plan;
    this.rollup = plan.rollup();
    this.definition = new RollupDefinition(rollup);
    this.compared = new ComparedSummary(rollup, context.as(), this::day);
    this.expected = "tidemark_expected_" + plan.position();

    this.judged = judged(plan);
  }

  /** The periods that are compared. */
  static Span judged(RollupPlan plan) {
    return Span.named(
        "period_" + plan.position(), new RollupDefinition(plan.rollup()).periodKind());
  }

  Audit.Part part() {
    List<Audit.Gap> gaps = new ArrayList<>(compared.gaps());
    if (!AuditScope.judges(rollup)) {
      return new Audit.Part(Statement.NOTHING, List.of(), gaps);
    }
    ObjectName name = rollup.table().name();
    Expr whole = firstWholePeriod();
    if (whole != null) {
      gaps.add(
          new Audit.Gap(
              name,
              definition.period(Audit.FIRST).ge(whole).isNotTrue(),
              Texts.joined(
                  "The periods before ",
                  judged.kind() == TypeKind.DATE ? Texts.of(whole) : Times.inUtc(whole),
                  ", because their rows expire.")));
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
            groups().into(expected));
    Condition inPeriods = definition.testStored(Row.BARE, judged::holdsOrIsNull);
    List<Audit.Side> sides =
        new ArrayList<>(
            compared.sides(
                expected,
                Condition.all(
                    inPeriods,
                    PartitionSql.ifRequired(rollup.table(), context.as().old())
                        .onlyIf(!plan.isByPeriod(rollup.table())))));
    Table parts = plan.parts();
    if (parts != null) {
      // The next totals are made from the parts, so those must be right too, unless they are empty
      // and still to be filled.
      List<String> names = Column.names(parts.columns());
      sides.add(
          compared.side(
              parts.name(),
              1,
              names,
              Sql::name,
              From.named(expected),
              Target.rowCount(parts).gt(0)));
      sides.add(
          compared.side(
              parts.name(), -1, names, Sql::name, context.as().old().of(parts.name()), inPeriods));
    }
    return new Audit.Part(preparation, sides, gaps);
  }

  /** Null if no row expires. */
  private @Nullable Expr firstWholePeriod() {
    return Stream.of(context.consumer().retention(), rollup.table().expiry())
        .filter(Objects::nonNull)
        .min(Comparator.naturalOrder())
        .map(age -> definition.next(definition.period(JudgedRows.safelyKept(age))))
        .orElse(null);
  }

  private Statement setPeriods(@Nullable Expr whole) {
    Expr first = definition.period(Audit.FIRST);
    return judged.setOrOpen(
        whole == null ? first : Choices.greatest(whole, Choices.ifNull(first, whole)),
        definition.period(Audit.LAST));
  }

  private Select groups() {

    List<Expr> values = new ArrayList<>(compared.values());
    Set<String> own = Set.copyOf(rollup.columnNames());
    RollupDefinition.sumsAndCounts(plan)
        .forEach(
            (name, value) -> {
              if (!own.contains(name)) {
                values.add(value.as(name));
              }
            });
    // BigQuery may refuse an alias that is also the name of a column.
    boolean isHidden = rollup.basis().table().column(Rollup.PERIOD) != null;
    Select all =
        definition.of(
            basis.rows(rollup),
            definition.test(judged::holdsOrIsNull).onlyIf(isHidden),
            values.isEmpty() ? List.of(Aggregates.countRows().as(RollupPlan.ROWS)) : values);
    return rollup.hasPeriods() && !isHidden
        ? all.having(judged.holdsOrIsNull(Sql.name(Rollup.PERIOD)))
        : all;
  }

  private Expr day(Row of) {
    return !rollup.hasPeriods()
        ? Times.unknownDay()
        : rollup.isHourly()
            ? Times.safeDate(of.column(Rollup.PERIOD), rollup.zone())
            : of.column(Rollup.PERIOD);
  }
}
