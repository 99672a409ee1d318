package dev.tidemark.internal.delivery.script;

import static dev.tidemark.internal.value.Sequences.append;
import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.optional;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.definition.Definitions;
import dev.tidemark.internal.delivery.plan.RollupPlan;
import dev.tidemark.internal.delivery.plan.Validation;
import dev.tidemark.internal.delivery.rows.RowFlags;
import dev.tidemark.internal.delivery.rows.RowSteps;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.syntax.Measures;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One of the user's expressions that can fail on a row.
 *
 * @param name what a message calls its key
 * @param trial runs it on some rows of the source, and no later expression; null if it reads
 *     sessions
 * @param isOfOneRow false if it may fail on a group's totals, for which no one row is to blame
 */
public record Suspect(
    String name, UserSql sql, @Nullable UnaryOperator<Select> trial, boolean isOfOneRow) {
  /** The temporary table of what the rows that failed last would give the target. */
  static final String DELIVERED = "tidemark_delivered";

  private Suspect(String name, UserSql sql, UnaryOperator<Select> trial) {
    this(name, sql, trial, true);
  }

  /** In the order in which a row meets them, so the first that fails on it is the one to blame. */
  static List<Suspect> of(Context context) {
    BoundConsumer consumer = context.consumer();
    Map<Boolean, List<Suspect>> checks =
        context.plan().validation().checks().stream()
            .filter(
                check ->
                    consumer.spec().checks().stream()
                        .anyMatch(own -> own.name().equals(check.rule().name())))
            .collect(
                Collectors.partitioningBy(
                    Validation.Check::isEarly,
                    Collectors.mapping(check -> ofCheck(context, check), Collectors.toList())));
    List<Suspect> all = new ArrayList<>(checks.getOrDefault(true, List.of()));
    for (ComputedColumn computed : context.source().computed()) {
      String name = computed.column().name();
      all.add(
          new Suspect(
              "the computed column " + name,
              computed.sql(),
              rows -> RowFlags.of(context).withComputed(rows, Set.of(name)).last(Sql.name(name))));
    }
    all.addAll(checks.getOrDefault(false, List.of()));
    optional(consumer.spec().where())
        .forEach(where -> all.add(ofValue(context, "the consumer's 'where'", where)));
    optional(consumer.unnest())
        .forEach(unnest -> all.add(ofValue(context, "the array of 'unnest'", unnest.array())));
    for (BoundConsumer.Assignment assignment : consumer.assignments()) {
      if (assignment instanceof BoundConsumer.Computed computed) {
        all.add(
            new Suspect(
                "the column " + computed.name() + " of 'select'",
                computed.sql(),
                rows -> {
                  RowSteps steps = RowSteps.unchecked(context, rows);
                  steps.unnest(Condition.NONE, Condition.NONE);
                  return steps.select(List.of(named(steps.value(computed))));
                }));
      }
    }
    consumer.summaries().forEach(summary -> all.addAll(ofSummary(context, summary)));
    // A plain sum can overflow.
    all.removeIf(
        each ->
            !Expressions.canFailOnARow(each.sql().text())
                && !each.sql().text().matches("(?is)(SUM|AVG)\\(.*"));
    return all;
  }

  private static List<Suspect> ofSummary(Context context, Summary summary) {
    Function<List<ComputedColumn>, @Nullable UnaryOperator<Select>> trial =
        measures ->
            ofTarget(context.consumer()).contains(summary)
                ? rows -> totals(summary, From.named(DELIVERED), measures)
                : null;
    String table = summary.table().brief();
    return concat(
        optional(summary.where()).stream()
            .map(
                where ->
                    new Suspect("the 'where' of " + table, where, trial.apply(List.of()), true))
            .toList(),
        summary.measures().stream()
            .map(
                measure ->
                    new Suspect(
                        "the measure " + measure.column().name() + " of " + table,
                        measure.sql(),
                        trial.apply(List.of(measure)),
                        Measures.plainCall(
                                measure.sql().text().replaceFirst("(?i)\\(\\s*DISTINCT\\b", "("))
                            != null))
            .toList());
  }

  private static Suspect ofCheck(Context context, Validation.Check check) {
    String name = "the check " + check.rule().name();
    UserSql sql = check.rule().sql();
    return check.isEarly()
        ? new Suspect(
            name,
            sql,
            rows ->
                Select.of(named(Sql.value(sql)))
                    .from(Row.beside(context.source().columns()).of(rows.rows())))
        : ofValue(context, name, sql);
  }

  private static Suspect ofValue(Context context, String name, UserSql sql) {
    return new Suspect(
        name,
        sql,
        rows -> RowSteps.unchecked(context, rows).select(List.of(named(Sql.value(sql)))));
  }

  private static Expr named(Expr value) {
    return value.as("tidemark_value");
  }

  static List<Summary> ofTarget(BoundConsumer consumer) {
    return consumer.summaries().stream()
        .filter(each -> each.basis().table().equals(consumer.target()))
        .toList();
  }

  /** These measures of some rows of the target. */
  static Select totals(Summary summary, From rows, List<ComputedColumn> measures) {
    Row row = Row.beside(summary.basis().table().columns());
    return Select.of(
            append(
                Definitions.measures(summary, measures, unused -> false),
                Aggregates.countRows().as(RollupPlan.ROWS)))
        .from(row.of(rows))
        .where(summary.where() == null ? Condition.NONE : Sql.condition(summary.where()))
        .groupBy(summary.by().stream().map(row::column).toList());
  }
}
