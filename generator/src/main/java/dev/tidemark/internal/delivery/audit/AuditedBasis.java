package dev.tidemark.internal.delivery.audit;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Span;
import dev.tidemark.internal.delivery.definition.RollupDefinition;
import dev.tidemark.internal.delivery.plan.AuditScope;
import dev.tidemark.internal.delivery.plan.RollupPlan;
import dev.tidemark.internal.delivery.plan.ViewPlan;
import dev.tidemark.internal.model.Basis;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Sessions;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The rows that an audit works the views of a table out from. They are the definition's where those
 * are judged, so that a fault of the basis is not laid at a view's door, and the stored ones
 * elsewhere.
 *
 * @param expected the temporary table of the definition's rows
 * @param defined the columns that it has; none if there is no such table
 * @param rangeTime the column that the range is of; null if every row is compared
 */
record AuditedBasis(
    Basis basis,
    String expected,
    List<Column> defined,
    Function<Row, Condition> isJudged,
    @Nullable String rangeTime,
    List<? extends ViewPlan> views) {
  private Row row() {
    return Row.beside(basis.table().columns());
  }

  private String table() {
    return isJudged.apply(row()).isAbsent() ? expected : expected.replace("expected", "basis");
  }

  private static List<Column> reads(Summary summary) {
    return summary.reads(summary.measures().stream().filter(AuditScope::compares).toList());
  }

  /**
   * True if the range leaves out some of the rows that the view's compared rows are made from; no
   * condition if it never does.
   */
  Condition reachesPastRange(ViewPlan view, Expr edge) {
    if (rangeTime == null) {
      return Condition.NONE;
    }
    return view.summary() instanceof Rollup rollup
            && rollup.hasPeriods()
            && requireNonNull(rollup.time()).isNamed(rangeTime)
        ? AuditedRollup.judged((RollupPlan) view).holds(new RollupDefinition(rollup).period(edge))
        : edge.isNotNull();
  }

  boolean isDefined(Summary summary) {
    List<Column> read = reads(summary);
    return defined.containsAll(read) && read.stream().noneMatch(Column::collates);
  }

  private List<Summary> judged() {
    return views.stream().map(ViewPlan::summary).filter(AuditScope::judges).toList();
  }

  /** Comes before the {@link #rows} of any view. */
  Statement stage() {
    List<Expr> columns =
        Sql.names(
            judged().stream()
                .filter(this::isDefined)
                .flatMap(summary -> reads(summary).stream())
                .map(Column::name)
                .distinct()
                .toList());
    return Statement.of(
        setReach(),
        columns.isEmpty() || table().equals(expected)
            ? Statement.NOTHING
            : Statement.of(
                Statement.comment(
                    "A view is worked out from the definition's rows where those are judged, and"
                        + " from the stored ones elsewhere."),
                Select.of(columns)
                    .from(row().of(expected))
                    .unionAll(stored(columns, isJudged.apply(row()).isNotTrue()))
                    .into(table())));
  }

  From rows(Summary summary) {
    return isDefined(summary)
        ? row().of(table())
        : row().of(stored(Sql.names(Column.names(reads(summary))), Condition.NONE).rows());
  }

  private Select stored(List<Expr> columns, Condition chosen) {
    return Select.of(columns).from(row().of(basis.table().name())).where(isInReach(), chosen);
  }

  /** Null if every partition is read. */
  private @Nullable Span reach() {
    if (!basis.isPartitionedByTime()
        || judged().isEmpty()
        || judged().stream()
            .anyMatch(each -> each instanceof Rollup rollup && !rollup.hasPeriods())) {
      return null;
    }
    TypeKind kind = requireNonNull(basis.table().partition()).kind();
    return Span.named(kind == TypeKind.TIMESTAMP ? "reach" : "reach_in_days", kind);
  }

  /**
   * The gap before the range shows which sessions began earlier. A session can be of any length, so
   * all later rows are read for those.
   */
  private Statement setReach() {
    Span reach = reach();
    if (reach == null) {
      return Statement.NOTHING;
    }
    Duration margin =
        judged().stream().map(AuditedBasis::marginOf).max(Comparator.naturalOrder()).orElseThrow();
    UnaryOperator<Expr> stored =
        time -> reach.kind() == TypeKind.DATE ? Times.safeDate(time, basis.zone()) : time;
    return reach.set(
        Choices.ifNull(stored.apply(Times.safeMinus(Audit.FIRST, margin)), reach.lowest()),
        judged().stream().anyMatch(Sessions.class::isInstance)
            ? reach.highest()
            : Choices.ifNull(stored.apply(Times.safePlus(Audit.LAST, margin)), reach.highest()));
  }

  /** A period is longer when the clocks change. */
  private static Duration marginOf(Summary summary) {
    return summary instanceof Sessions sessions
        ? sessions.spec().gap()
        : switch (((Rollup) summary).spec().every()) {
          case HOUR -> Duration.ofHours(2);
          case DAY -> Duration.ofDays(2);
          case WEEK -> Duration.ofDays(8);
          case MONTH, NONE -> Duration.ofDays(32);
        };
  }

  /**
   * In a zone other than UTC, a time on the first or last day of the calendar can have no period.
   */
  private Condition isInReach() {
    Span reach = reach();
    if (reach == null) {
      return PartitionSql.ifRequired(basis.table(), row());
    }
    Expr column = Sql.name(requireNonNull(basis.table().partition()).columnName());
    return Condition.any(
        reach.holdsOrIsNull(column),
        Condition.any(
                column.lt(Times.literal(LocalDate.of(1, 1, 2), reach.kind())),
                column.ge(Times.literal(LocalDate.of(9999, 12, 31), reach.kind())))
            .onlyIf(!basis.zone().equals(Zone.UTC)));
  }
}
