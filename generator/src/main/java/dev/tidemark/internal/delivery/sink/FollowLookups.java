package dev.tidemark.internal.delivery.sink;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.PartitionSet;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.LookupPlan;
import dev.tidemark.internal.delivery.rows.StageBatch;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.query.ComputedSteps;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.sql.Windows;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Works out again the target's columns that other tables give, when one of those has changed. It
 * goes by the target's own columns, so it needs nothing that the source may have lost.
 */
public record FollowLookups(Context context, LookupPlan plan, Delta delta) implements Operator {
  private static final String TABLE = "tidemark_followed";
  private static final String OLD = "tidemark_old";
  private static final String PLACE = "tidemark_place";
  private static final String ROWS = "tidemark_rows";
  private static final String MISFIT = "tidemark_misfit";
  private static final String DIGEST = Difference.DIGEST.sql();
  private static final Row FOLLOWED = new Row("tidemark_new");
  private static final Variable CHANGED = Variables.count("followers");

  private List<String> names() {
    return Column.names(plan.columns());
  }

  @Override
  public Statement apply() {
    Target target = context.target();
    Condition paired = digest().eq(FOLLOWED.column(DIGEST));
    Column place = context.consumer().place();
    PartitionSet places =
        PartitionSet.named("followed", place == null ? TypeKind.DATE : place.kind(), TypeKind.DATE);
    Map<Variable, Expr> figures =
        new LinkedHashMap<>(Map.of(CHANGED, Aggregates.sum(Sql.name(ROWS))));
    if (place != null) {
      figures.putAll(places.spanning(Sql.name(PLACE)));
    }
    if (!reported().isEmpty()) {
      figures.put(StageBatch.UNFIT, Aggregates.min(Sql.name(MISFIT)));
    }
    Condition near =
        place == null
            ? target.everything()
            : places.inRangeOrIsNull(target.row().column(place.name()));
    return Statement.section(
        "Follow " + plan.tables().stream().map(ObjectName::brief).collect(joining(" and ")) + ".",
        List.of(
            "After a change there, the rows whose "
                + Text.some(names(), " or ")
                + " would now differ are updated."),
        Statement.when(
            Variables.FOLLOWING.holds(),
            new Statement.Explained(
                differing().into(TABLE),
                Context.LOOKUP_HINT + ". Correct the other table, and call again."),
            Statement.setFrom(figures, From.named(TABLE)),
            Statement.when(
                CHANGED.isPositive(),
                delta.add(bothSides(paired).where(near)).onlyIf(!delta.views().isEmpty()),
                delta.inSlices(
                    Condition.NONE,
                    slice ->
                        Dml.updateFrom(
                            target.rows(),
                            names(),
                            FOLLOWED.of(TABLE),
                            FOLLOWED,
                            near,
                            slice.apply(target.row()),
                            paired)),
                Statement.comment("A row that changes counts as read, removed and written."),
                Statement.of(
                    Stream.of(Variables.REREAD, Variables.REMOVED, Variables.WRITTEN)
                        .map(each -> each.add(CHANGED))
                        .toList()))));
  }

  /** Rows that agree in all of these get the same update. */
  private Expr digest() {
    List<Column> columns =
        Stream.of(
                plan.inputs().stream().map(LookupPlan.Input::carrier),
                plan.columns().stream(),
                Stream.ofNullable(context.consumer().place()))
            .flatMap(each -> each)
            .map(column -> requireNonNull(column))
            .distinct()
            .toList();
    return Jsons.digest(
        Jsons.exactly(columns, column -> context.as().target().column(column.name())));
  }

  private Expr text(Row row) {
    return Jsons.jsonOf(Jsons.exactly(plan.columns(), column -> row.column(column.name())));
  }

  private Select differing() {
    Target target = context.target();
    Row row = Row.beside(context.consumer().target().columns());
    Map<String, Expr> held = new LinkedHashMap<>();
    plan.inputs()
        .forEach(
            input ->
                held.put(
                    input.column().name(),
                    target.row().column(requireNonNull(input.carrier()).name())));
    Map<String, Expr> helpers = new LinkedHashMap<>(Map.of(DIGEST, digest()));
    helpers.put(OLD, text(target.row()));
    if (context.consumer().place() != null) {
      helpers.put(PLACE, target.row().column(context.consumer().place().name()));
    }
    held.putAll(helpers);
    Steps steps =
        Steps.from(
            row.equals(Row.T) ? Row.beside(context.source().columns()) : row,
            "held",
            Select.of(
                    held.entrySet().stream()
                        .map(each -> target.row().select(each.getKey(), each.getValue()))
                        .toList())
                .from(target.rows())
                .where(target.everything()));
    new ComputedSteps(context.source(), steps)
        .add(plan.computed(), each -> Sql.value(context.pinned(each.sql())), reported()::contains);
    List<Expr> values = new ArrayList<>(row.columns(List.copyOf(helpers.keySet())));
    List<Expr> written = new ArrayList<>(FOLLOWED.columns(List.copyOf(helpers.keySet())));
    for (BoundConsumer.Assignment each : plan.reach().assignments()) {
      String name = each.name();
      values.add(
          row.select(
              name,
              each instanceof BoundConsumer.Computed own
                  ? Sql.value(context.pinned(own.sql()))
                  : row.column(((BoundConsumer.Copied) each).from().name())));
      written.add(FOLLOWED.select(name, target.asWritten(FOLLOWED, each.target())));
    }
    if (!reported().isEmpty()) {
      values.add(
          Choices.firstOf(
                  reported().stream()
                      .map(
                          each ->
                              Choices.only(
                                  Condition.all(
                                      row.column(each.column().name()).isNull(),
                                      row.column(ComputedSteps.unfitted(context.source(), each))
                                          .isNotNull()),
                                  Sql.string(each.column().name())))
                      .toList())
              .as(MISFIT));
      written.add(FOLLOWED.column(MISFIT));
    }
    steps.add("looked_up", Select.of(values).from(steps.input(row)));
    steps.add("as_written", Select.of(written).from(steps.input(FOLLOWED)));
    Expr digest = FOLLOWED.column(DIGEST);
    return steps
        .select(
            List.of(
                FOLLOWED.allExcept(List.of(OLD)),
                Windows.among(Aggregates.countRows(), digest).as(ROWS)))
        .from(steps.input(FOLLOWED))
        .where(
            Condition.any(
                text(FOLLOWED).ne(FOLLOWED.column(OLD)),
                FOLLOWED.column(MISFIT).isNotNull().onlyIf(!reported().isEmpty())))
        .qualify(Windows.numberAmong(digest).eq(1));
  }

  /**
   * The columns whose values may not fit. A check that reads the column says what a NULL there
   * means.
   */
  private List<ComputedColumn> reported() {
    return plan.computed().stream()
        .filter(
            each ->
                ComputedSteps.canMisfit(context.source(), each)
                    && context.consumer().spec().checks().stream()
                        .noneMatch(check -> check.sql().mayRead(each.column().name())))
        .toList();
  }

  private Select bothSides(Condition paired) {
    Row stored = context.as().target();
    List<Expr> values =
        delta.columns().stream()
            .map(
                column ->
                    plan.columns().contains(column)
                        ? Choices.choose(
                            Delta.COMES,
                            FOLLOWED.column(column.name()),
                            stored.column(column.name()))
                        : stored.column(column.name()))
            .toList();
    return Select.of(delta.unnamed(Delta.SIGN, values))
        .from(
            context
                .target()
                .rows()
                .join(FOLLOWED.of(TABLE))
                .on(paired)
                .crossJoin(
                    From.unnest(Lists.of(List.of(Sql.number(-1), Sql.ONE)), ChangeSteps.SIGN)));
  }
}
