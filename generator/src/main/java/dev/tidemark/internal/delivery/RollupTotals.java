package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Rollup;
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
import dev.tidemark.internal.sql.SelectList;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.syntax.Measures;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The queries that give a rollup's new totals. Each measure stands in the branch of its way. */
final class RollupTotals {
  private final RollupPlan plan;
  private final Rollup rollup;
  private final Periods periods;
  private final Function<Expr, Condition> covers;
  private final Row row;
  private final Aliases as;

  /** What makes one value of the branches' values, for each column after the groups. */
  private final Map<String, Expr> combined = new LinkedHashMap<>();

  RollupTotals(RollupPlan plan, Periods periods, Function<Expr, Condition> covers) {
    this.covers = covers;
    this.plan = plan;
    this.rollup = plan.rollup();
    this.periods = periods;
    this.as = Aliases.of(plan.consumer());
    this.row = Row.beside(rollup.basis().table().columns());
    if (plan.parts() != null) {
      combined.put(RollupPlan.ROWS, net(RollupPlan.ROWS));
    }
    for (Way way : plan.ways()) {
      Column column = way.measure().column();
      Expr value = as.part().column(column.name());
      if (way instanceof Way.Subtracted each) {
        boolean counted = each.call().aggregate().canBeNull();
        Expr total = net(plan.totalOf(each));
        combined.put(
            plan.totalOf(each),
            counted ? Choices.only(net(plan.countOf(each)).gt(0), total) : total);
        if (counted) {
          combined.put(plan.countOf(each), net(plan.countOf(each)));
        }
      } else if (way instanceof Way.Merged each) {
        combined.put(
            column.name(),
            switch (each.aggregate()) {
              case MIN -> Aggregates.min(value);
              case MAX -> Aggregates.max(value);
              case SKETCH -> Aggregates.mergedSketch(value);
              default -> Aggregates.sum(value);
            });
      } else {
        combined.put(
            column.name(),
            column.kind().canOrder() && !column.isRepeated()
                ? Aggregates.max(value)
                : Aggregates.present(value));
      }
    }
  }

  private Expr net(String column) {
    return Aggregates.sum(as.part().column(Delta.SIGN).times(as.part().column(column)));
  }

  /** The totals of these rows alone, with the same columns as {@link #all} has. */
  Select plain(From from, Condition read) {
    Map<String, Expr> values =
        new LinkedHashMap<>(plan.parts() == null ? Map.of() : plan.sumsAndCounts());
    values.putAll(
        ownSql(plan.ways().stream().filter(way -> !(way instanceof Way.Subtracted)).toList()));
    return named(values, from, read);
  }

  private Select named(Map<String, Expr> values, From from, Condition read) {
    return aggregated(
        values.entrySet().stream().map(each -> each.getValue().as(each.getKey())).toList(),
        from,
        read,
        false);
  }

  /** The rollup's own rows by their definition. */
  Select recomputed(From from, Condition read) {
    return named(ownSql(plan.ways()), from, read);
  }

  /**
   * @param toMerge the rows that the merged measures gain
   * @param old selects a table's stored rows of the touched periods
   * @param keepsMerged false if the merged measures have been read again from the target
   * @param read selects the target's rows of the touched periods
   */
  Select all(
      Delta delta,
      From toMerge,
      Function<dev.tidemark.internal.model.Table, Condition> old,
      Condition keepsMerged,
      Condition read) {
    List<Select> branches = counted(delta.rows().apply(row), delta.removes(), old);
    branches.addAll(
        merged(toMerge, Condition.NONE, Condition.all(keepsMerged, old.apply(rollup.table()))));
    Map<String, Expr> recomputed = ownSql(plan.of(Way.Recomputed.class));
    if (!recomputed.isEmpty()) {
      branches.add(aggregated(padded(Sql.number(1), recomputed), target(), read, false));
    }
    return combining(branches);
  }

  /**
   * The totals from a change alone. A recomputed measure keeps its value.
   *
   * @param change its rows, each with a sign
   * @param isAll true if the change has all rows of its periods; null if it never has
   */
  Select withoutTarget(
      From change,
      Function<dev.tidemark.internal.model.Table, Condition> old,
      @Nullable Condition isAll) {
    List<Select> branches = counted(change, true, old);
    Condition comes = row.column(Delta.SIGN).gt(0);
    branches.addAll(merged(change, comes, old.apply(rollup.table())));
    Map<String, Expr> recomputed = ownSql(plan.of(Way.Recomputed.class));
    if (!recomputed.isEmpty()) {
      if (isAll != null) {
        branches.add(aggregated(padded(Sql.number(1), recomputed), change, isAll, false));
      }
      branches.add(stored(rollup.table().name(), recomputed.keySet(), old.apply(rollup.table())));
    }
    return combining(branches);
  }

  private List<Select> counted(
      From change, boolean isSigned, Function<dev.tidemark.internal.model.Table, Condition> old) {
    List<Select> branches = new ArrayList<>();
    var parts = plan.parts();
    if (parts != null) {
      Map<String, Expr> sums = plan.sumsAndCounts();
      branches.add(
          aggregated(
              padded(isSigned ? null : Sql.number(1), sums), change, Condition.NONE, isSigned));
      branches.add(stored(parts.name(), sums.keySet(), old.apply(parts)));
    }
    return branches;
  }

  private List<Select> merged(From rows, Condition chosen, Condition old) {
    Map<String, Expr> merged = ownSql(plan.of(Way.Merged.class));
    return merged.isEmpty()
        ? List.of()
        : List.of(
            aggregated(padded(Sql.number(1), merged), rows, chosen, false),
            stored(rollup.table().name(), merged.keySet(), old));
  }

  private Select combining(List<Select> branches) {
    List<Expr> columns = new ArrayList<>(as.part().columns(rollup.keyNames()));
    combined.forEach((name, value) -> columns.add(value.as(name)));
    Steps steps = new Steps(as.part(), target(), List.of(), Condition.NONE);
    steps.add("parts", branches.stream().reduce(Select::unionAll).orElseThrow());
    return Periods.grouped(
        steps.select(columns).from(steps.input()),
        rollup.keyNames().size(),
        plan.parts() == null ? Condition.NONE : net(RollupPlan.ROWS).gt(0));
  }

  /** The rollup's columns, from a row of {@link #all}. */
  List<Expr> finished(Row totals) {
    SelectList list = new SelectList(totals);
    rollup.keyNames().forEach(name -> list.add(name, null));
    for (Way way : plan.ways()) {
      list.add(
          way.measure().column().name(),
          way instanceof Way.Subtracted each && each.call().aggregate() == Measures.Aggregate.AVG
              ? average(each, totals)
              : null);
    }
    return list.fields();
  }

  /** AVG gives a FLOAT64 for whole numbers, and otherwise the type of its values. */
  private Expr average(Way.Subtracted way, Row totals) {
    return Casts.number(
            totals.column(plan.totalOf(way)).dividedBy(totals.column(plan.countOf(way))),
            way.averaged() == TypeKind.INT64 ? TypeKind.FLOAT64 : way.averaged())
        .noted("This is " + Expressions.compact(way.measure().sql().text()) + ".");
  }

  private static Map<String, Expr> ownSql(List<? extends Way> ways) {
    Map<String, Expr> values = new LinkedHashMap<>();
    ways.forEach(way -> values.put(way.measure().column().name(), Sql.value(way.measure().sql())));
    return values;
  }

  /** A branch's values, with NULL for those of the other branches. */
  private List<Expr> padded(@Nullable Expr sign, Map<String, Expr> values) {
    SelectList list = new SelectList(row);
    if (plan.parts() != null) {
      list.add(Delta.SIGN, sign);
    }
    for (String name : combined.keySet()) {
      if (values.containsKey(name)) {
        list.add(name, values.get(name));
      } else {
        list.add(name, Sql.NULL);
      }
    }
    return list.fields();
  }

  private Select aggregated(List<Expr> values, From from, Condition filter, boolean bySign) {
    List<Expr> columns = new ArrayList<>(periods.column(row));
    rollup.by().forEach(group -> columns.add(row.column(group)));
    columns.addAll(values);
    UserSql where = rollup.spec().where();
    return Periods.grouped(
        Select.of(columns)
            .from(from)
            .where(
                filter,
                periods.test(row, covers),
                where == null ? Condition.NONE : Sql.condition(where)),
        rollup.keyNames().size() + (bySign ? 1 : 0),
        Condition.NONE);
  }

  private Select stored(ObjectName table, Set<String> names, Condition chosen) {
    Row old = as.old();
    List<Expr> columns = new ArrayList<>(rollup.keyNames().stream().map(old::column).toList());
    if (plan.parts() != null) {
      columns.add(Sql.number(1));
    }
    combined
        .keySet()
        .forEach(name -> columns.add(names.contains(name) ? old.column(name) : Sql.NULL));
    return Select.of(columns).from(old.of(table)).where(chosen);
  }

  private From target() {
    return row.of(rollup.basis().table().name());
  }
}
