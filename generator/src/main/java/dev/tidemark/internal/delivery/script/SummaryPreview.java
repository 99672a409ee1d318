package dev.tidemark.internal.delivery.script;

import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.definition.Definitions;
import dev.tidemark.internal.delivery.definition.RollupDefinition;
import dev.tidemark.internal.delivery.definition.SessionsDefinition;
import dev.tidemark.internal.delivery.plan.RollupPlan;
import dev.tidemark.internal.delivery.plan.SessionsPlan;
import dev.tidemark.internal.delivery.plan.ViewPlan;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Sessions;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Windows;
import dev.tidemark.internal.syntax.Measures;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The queries that say what a change of a table would do to the summaries that hang on it. Each
 * gives one row of {@link ReplayPreview}.
 *
 * @param change the rows that would come and go
 * @param revised the table as it would be
 */
record SummaryPreview(Context context, From change, Select revised) {
  private static final Row SIDE = new Row("tidemark_side");

  List<Select> of(List<? extends ViewPlan> views) {
    return views.stream()
        .flatMap(
            each ->
                each instanceof SessionsPlan plan
                    ? ofSessions(plan).stream()
                    : Stream.of(ofRollup((RollupPlan) each)))
        .toList();
  }

  /** The touched periods as they are, beside their GROUP BY over the revised rows. */
  private Select ofRollup(RollupPlan plan) {
    Rollup rollup = plan.rollup();
    RollupDefinition periods = new RollupDefinition(rollup);
    Row row = Row.beside(rollup.basis().table().columns());
    Function<Expr, Condition> touched =
        period ->
            Condition.all(
                periods.isWhole(period),
                Jsons.json(period)
                    .isIn(Select.of(Jsons.json(periods.period(SIDE))).from(SIDE.of(change))));
    Select after =
        periods.of(row.of(revised.rows()), periods.test(touched), Definitions.measures(rollup));
    return compare(
        rollup,
        rollup.keyNames(),
        sides(rollup, periods.testStored(context.as().old(), touched), after));
  }

  /** The same for all sessions of whoever has a row in the change. */
  private List<Select> ofSessions(SessionsPlan plan) {
    Sessions sessions = plan.sessions();
    SessionsDefinition definition = new SessionsDefinition(sessions);
    Row old = context.as().old();
    Function<List<Expr>, Condition> touched =
        groups ->
            Jsons.idOf(groups)
                .isIn(Select.of(Jsons.idOf(definition.groups())).from(definition.row().of(change)));
    Select after =
        definition.of(definition.row().of(revised.rows()), touched.apply(definition.groups()));
    Select sides = sides(sessions, touched.apply(definition.groupsIn(old)), after);
    List<Column> columns = sessions.table().columns();
    Select all =
        Select.of(old.columns(Column.names(columns)))
            .from(old.of(sessions.table().name()))
            .where(
                PartitionSql.ifRequired(sessions.table(), old),
                touched.apply(definition.groupsIn(old)).not())
            .unionAll(Select.of(definition.asStored(SIDE, columns)).from(SIDE.of(after.rows())));
    return prepend(
        compare(sessions, List.of(Sessions.ID), sides),
        new SummaryPreview(context, sides.rows(), all).of(plan.rollups()));
  }

  private Select sides(Summary summary, Condition touched, Select after) {
    Row old = context.as().old();
    return Select.of(signed(-1, old.columns(summary.columnNames())))
        .from(old.of(summary.table().name()))
        .where(PartitionSql.ifRequired(summary.table(), old), touched)
        .unionAll(Select.of(signed(1, List.of(SIDE.all()))).from(SIDE.of(after.rows())));
  }

  private static List<Expr> signed(int sign, List<Expr> columns) {
    return prepend(Sql.number(sign).as(Delta.SIGN), columns);
  }

  private static Select compare(Summary summary, List<String> key, Select sides) {
    Expr group = Jsons.digest(key.stream().map(SIDE::column).toList());
    Expr values = Jsons.digest(summary.columnNames().stream().map(SIDE::column).toList());
    Select matched =
        Select.of(
                SIDE.all(),
                Windows.among(Aggregates.countRows(), group).as("tidemark_of_group"),
                Windows.among(Aggregates.countRows(), values).as("tidemark_equal"))
            .from(SIDE.of(sides.rows()));
    Condition alone = Sql.name("tidemark_of_group").eq(1);
    Map<String, Expr> fields =
        new LinkedHashMap<>(Map.of("table", Sql.string(summary.table().brief())));
    fields.put("come", Aggregates.countIf(Condition.all(Delta.COMES, alone)));
    fields.put("go", Aggregates.countIf(Condition.all(Delta.GOES, alone)));
    fields.put(
        "change",
        Aggregates.countIf(
            Condition.all(
                Delta.GOES, Sql.name("tidemark_equal").lt(Sql.name("tidemark_of_group")))));
    List<Expr> totals =
        summary.measures().stream()
            .filter(measure -> summary instanceof Rollup && addsUp(measure))
            .map(SummaryPreview::total)
            .toList();
    if (!totals.isEmpty()) {
      fields.put("totals", Lists.of(totals));
    }
    return Select.of(Jsons.json(Structs.of(fields))).from(SIDE.of(matched.rows()));
  }

  private static boolean addsUp(ComputedColumn measure) {
    Measures.Call call = Measures.plainCall(measure.sql().text());
    return call != null
        && EnumSet.of(Measures.Aggregate.SUM, Measures.Aggregate.COUNT, Measures.Aggregate.COUNTIF)
            .contains(call.aggregate());
  }

  private static Expr total(ComputedColumn measure) {
    Expr value = SIDE.column(measure.column().name());
    Map<String, Expr> fields =
        new LinkedHashMap<>(Map.of("name", Sql.string(measure.column().name())));
    fields.put("before", Texts.of(Aggregates.sum(Choices.only(Delta.GOES, value))));
    fields.put("after", Texts.of(Aggregates.sum(Choices.only(Delta.COMES, value))));
    return Structs.of(fields);
  }
}
