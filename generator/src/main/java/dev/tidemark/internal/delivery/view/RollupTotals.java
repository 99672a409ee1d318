package dev.tidemark.internal.delivery.view;

import static dev.tidemark.internal.value.Sequences.concat;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Aliases;
import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.definition.Definitions;
import dev.tidemark.internal.delivery.definition.RollupDefinition;
import dev.tidemark.internal.delivery.plan.AggregateStrategy;
import dev.tidemark.internal.delivery.plan.RollupPlan;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.syntax.Measures;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The query that gives a rollup's new totals. It has a branch for each place that values come from,
 * and each branch has NULL for the others' columns.
 */
final class RollupTotals {
  /** The totals of some rows, by column, and the query that a select list makes of them. */
  record Branch(
      Map<String, Expr> values,
      boolean isSigned,
      BiFunction<List<Expr>, List<Expr>, Select> query) {}

  private final RollupPlan plan;
  private final RollupDefinition definition;
  private final RollupWrite writer;
  private final Function<Expr, Condition> covers;
  private final Aliases as;

  /**
   * @param covers says which periods it counts rows of
   */
  RollupTotals(
      Context context, RollupPlan plan, RollupWrite writer, Function<Expr, Condition> covers) {
    this.plan = plan;
    this.definition = new RollupDefinition(plan.rollup());
    this.writer = writer;
    this.covers = covers;
    this.as = context.as();
  }

  /** The rollup's own rows, by their definition. */
  Select recomputed(From rows, Condition chosen) {
    return definition.of(
        rows,
        Condition.all(chosen, definition.test(covers)),
        Definitions.measures(plan.rollup(), plan.rollup().measures(), unused -> false));
  }

  /**
   * The sums and counts of a change and the stored ones, and perhaps the change's merged measures.
   */
  List<Branch> added(From change, Condition chosen, boolean withMerged) {
    Map<String, Expr> sums = RollupDefinition.sumsAndCounts(plan);
    Map<String, Expr> values = new LinkedHashMap<>(sums);
    plan.subtracted().stream()
        .filter(RollupTotals::canOverflow)
        .forEach(
            each ->
                values.put(
                    each.total(),
                    Aggregates.sum(
                        Casts.number(
                            Sql.value(
                                new UserSql(each.call().argument(), each.measure().sql().at())),
                            TypeKind.NUMERIC))));
    values.putAll(ownSql(withMerged ? plan.merged() : List.of()));
    Table parts = plan.parts();
    return concat(
        aggregated(values, true, change, chosen),
        parts == null ? List.of() : stored(parts, sums.keySet(), Condition.NONE));
  }

  /** The new rows of the table of parts. */
  Select ofParts(From change, Condition chosen) {
    return of(plan.subtracted(), added(change, chosen, false));
  }

  /** The sums and counts that the table of parts has for these periods. */
  List<Branch> inParts(Condition periods) {
    Map<String, Expr> values = new LinkedHashMap<>();
    RollupDefinition.sumsAndCounts(plan).keySet().forEach(name -> values.put(name, Sql.name(name)));
    return List.of(
        new Branch(
            values,
            false,
            (unused, list) ->
                Select.of(concat(Sql.names(plan.rollup().keyNames()), list))
                    .from(as.old().of(requireNonNull(plan.parts()).name()))
                    .where(periods)));
  }

  /** These measures of some rows. */
  List<Branch> from(List<? extends AggregateStrategy> measures, From rows, Condition chosen) {
    return aggregated(ownSql(measures), false, rows, chosen);
  }

  /** Their stored values in the touched periods. */
  List<Branch> stored(List<? extends AggregateStrategy> measures, Condition chosen) {
    return stored(plan.rollup().table(), ownSql(measures).keySet(), chosen);
  }

  private List<Branch> aggregated(
      Map<String, Expr> values, boolean isSigned, From rows, Condition chosen) {
    return values.isEmpty()
        ? List.of()
        : List.of(
            new Branch(
                values,
                isSigned,
                (finer, list) ->
                    definition.of(
                        rows, Condition.all(chosen, definition.test(covers)), finer, list)));
  }

  private List<Branch> stored(Table table, Set<String> names, Condition chosen) {
    Row old = Row.BARE;
    Map<String, Expr> values = new LinkedHashMap<>();
    names.forEach(name -> values.put(name, old.column(name)));
    return names.isEmpty()
        ? List.of()
        : List.of(
            new Branch(
                values,
                false,
                (unused, list) ->
                    Select.of(concat(old.columns(plan.rollup().keyNames()), list))
                        .from(as.old().of(table.name()))
                        .where(chosen, writer.isTouched(table))));
  }

  private static Map<String, Expr> ownSql(List<? extends AggregateStrategy> measures) {
    Map<String, Expr> values = new LinkedHashMap<>();
    measures.forEach(
        each -> values.put(each.measure().column().name(), Sql.value(each.measure().sql())));
    return values;
  }

  @SafeVarargs
  @SuppressWarnings("varargs") // The array is only read.
  final Select of(List<Branch>... groups) {
    return of(plan.strategies(), Stream.of(groups).flatMap(List::stream).toList());
  }

  private Select of(List<? extends AggregateStrategy> strategies, List<Branch> branches) {
    boolean signs = plan.parts() != null && branches.stream().anyMatch(Branch::isSigned);
    UnaryOperator<Expr> net = value -> Aggregates.sum(signs ? Delta.SIGN.times(value) : value);
    Map<String, Expr> combined = combined(strategies, name -> net.apply(Row.BARE.column(name)));
    Map<String, Expr> nulls = typedNulls();
    List<Select> queries = new ArrayList<>();
    for (Branch branch : branches) {
      List<Expr> list = new ArrayList<>(signs && !branch.isSigned() ? List.of(Sql.ONE) : List.of());
      for (String name : combined.keySet()) {
        Expr value =
            branch.values().getOrDefault(name, nulls.getOrDefault(Text.lower(name), Sql.NULL));
        list.add(queries.isEmpty() ? Row.BARE.select(name, value) : value);
      }
      queries.add(
          branch.query().apply(signs && branch.isSigned() ? List.of(Delta.SIGN) : List.of(), list));
    }
    List<Expr> columns = new ArrayList<>(Row.BARE.columns(plan.rollup().keyNames()));
    combined.forEach((name, value) -> columns.add(value.as(name)));
    Steps steps = Steps.from(as.part(), "parts", Select.union(queries, false));
    return RollupDefinition.grouped(
        steps.last(columns),
        plan.rollup().keyNames().size(),
        net.apply(as.part().column(RollupPlan.ROWS)).gt(0).onlyIf(plan.parts() != null));
  }

  /** What makes one value of the branches' values, for each column after the groups. */
  private Map<String, Expr> combined(
      List<? extends AggregateStrategy> strategies, Function<String, Expr> net) {
    Map<String, Expr> combined =
        new LinkedHashMap<>(
            plan.parts() == null ? Map.of() : Map.of(RollupPlan.ROWS, net.apply(RollupPlan.ROWS)));
    for (AggregateStrategy strategy : strategies) {
      Column column = strategy.measure().column();
      Expr value = Row.BARE.column(column.name());
      if (strategy instanceof AggregateStrategy.Subtracted each) {
        String count = each.count();
        combined.put(
            each.total(),
            Choices.only(
                count == null ? Condition.NONE : net.apply(count).gt(0),
                canOverflow(each)
                    ? Casts.number(net.apply(each.total()), TypeKind.INT64)
                    : net.apply(each.total())));
        if (count != null) {
          combined.put(count, net.apply(count));
        }
      } else if (strategy instanceof AggregateStrategy.Merged each) {
        combined.put(column.name(), merged(each, Row.BARE));
      } else {
        combined.put(
            column.name(),
            column.kind().canOrder() && !column.isRepeated()
                ? Aggregates.max(value)
                : Aggregates.present(value));
      }
    }
    return combined;
  }

  /** One value from those that parts of a group have. */
  static Expr merged(AggregateStrategy.Merged measure, Row part) {
    Expr value = part.column(measure.measure().column().name());
    return switch (measure.aggregate()) {
      case MIN -> Aggregates.min(value);
      case MAX -> Aggregates.max(value);
      case SKETCH -> Aggregates.mergedSketch(value);
      default -> Aggregates.sum(value);
    };
  }

  /** The sum of the rows that go, or its negative, need not fit where the total does. */
  private static boolean canOverflow(AggregateStrategy.Subtracted measure) {
    return measure.call().aggregate() == Measures.Aggregate.SUM
        && measure.measure().column().kind() == TypeKind.INT64;
  }

  /** A bare NULL is an INT64 wherever a branch wraps its select list, so other types are stated. */
  private Map<String, Expr> typedNulls() {
    Map<String, Expr> nulls = new HashMap<>();
    Stream.of(plan.rollup().table(), plan.parts())
        .filter(Objects::nonNull)
        .flatMap(table -> table.columns().stream())
        .forEach(
            column ->
                nulls.put(
                    Text.lower(column.name()),
                    column.kind() == TypeKind.INT64 && !column.isRepeated()
                        ? Sql.NULL
                        : Casts.nullOf(column)));
    return nulls;
  }
}
