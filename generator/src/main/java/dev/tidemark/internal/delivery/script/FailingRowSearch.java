package dev.tidemark.internal.delivery.script;

import static dev.tidemark.internal.delivery.script.Suspect.DELIVERED;
import static dev.tidemark.internal.value.Sequences.prepend;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.TargetDefinition;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.delivery.rows.RowFlags;
import dev.tidemark.internal.delivery.rows.RowSteps;
import dev.tidemark.internal.delivery.source.SourceRows;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Numbers;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Script;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.sql.Windows;
import dev.tidemark.internal.syntax.Expressions;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Finds a row on which the user's SQL fails, and the expression that does. BigQuery names neither,
 * and can't catch one row's error, so the rows are halved until one is left. It only reads.
 */
public final class FailingRowSearch {
  /** The fields of its one row of JSON. The first is a position among the {@link #suspects}. */
  public static final String CULPRIT = "culprit";

  public static final String ERROR = "error";
  public static final String EXAMPLES = "examples";

  /** Stands in the error of a search that has used up its bytes, as it does in BigQuery's own. */
  public static final String OVER_CAP = "bytes billed";

  /** An error that says nothing about a row. */
  private static final String OF_NO_ROW =
      "(?i)bytes billed|quota|rate limit|resources exceeded|access denied|not found|unrecognized"
          + " name";

  private static final String LEFT = "tidemark_left";

  private static final String TRIED = "tidemark_tried";
  private static final Expr LOT = Sql.name("tidemark_lot");
  private static final Variable LOW = Variables.count("low");
  private static final Variable HIGH = Variables.count("high");
  private static final Variable CUT = Variables.count("cut");
  private static final Variable FAILS = Variables.flag("fails");
  private static final Variable ANY_FAILED = Variables.flag("any_failed");
  private static final Variable FOUND = Variables.count(CULPRIT);
  private static final Variable MESSAGE = Variables.text(ERROR);
  private static final Variable ROWS = Variables.texts(EXAMPLES);
  private static final int LONGEST_EXAMPLE = 1000;
  private static final int MOST_EXAMPLES = 5;

  private final Context context;
  private final List<Suspect> suspects;

  public FailingRowSearch(ConsumerPlan plan) {
    this.context = Context.of(plan, null).unpinned();
    this.suspects = Suspect.of(context);
  }

  /** True if a call has marked its error as one of the user's SQL. */
  public static boolean mayExplain(String error) {
    return error.contains(Context.ROW_HINT) || error.contains(Context.LOOKUP_HINT);
  }

  private boolean isShown(String column) {
    return prepend(context.source(), context.consumer().sources()).stream()
        .allMatch(table -> table.expose().shows(column));
  }

  /** True if BigQuery's error could quote a value that is hidden. */
  public boolean hidesAny() {
    return !context.plan().read().stream().map(Column::name).allMatch(this::isShown);
  }

  public List<Suspect> suspects() {
    return suspects;
  }

  /** It tries the rows that wait for a call, and then all, since a lookup can fail on old ones. */
  public Script script(long maxBytes) {
    SourceRows source = SourceRows.of(context);
    BoundConsumer consumer = context.consumer();
    Variable isWhole = Variables.flag("is_whole");
    Variable isLast = Variables.flag("is_last");
    boolean hasWindow = consumer.shards() == null && !context.source().isUpdatedInPlace();
    Expr watermark = Sql.name(Watermark.COLUMN);
    Row row = source.row();
    Expr lot = Numbers.shifted(Texts.fingerprint(identity(row)), Sql.ONE);
    Statement whole = source.stage(each -> each.current(true));
    return Script.of(
        Statement.of(
            Statement.setFrom(
                Map.of(
                    Variables.START,
                    Aggregates.min(
                        consumer.backfills()
                            ? watermark
                            : Choices.ifNull(watermark, Sql.name(Watermark.CREATED_AT)))),
                context.watermark()),
            Statement.setAll(
                List.of(Variables.END, FOUND, MESSAGE, ROWS),
                List.of(Times.now(), Sql.NULL, Sql.NULL, ROWS.noElements())),
            isWhole.set(hasWindow ? Variables.START.isNull() : Condition.TRUE),
            new Statement.Loop(
                Condition.any(isLast.holds(), ANY_FAILED.holds()).isNotTrue(),
                Statement.of(
                    hasWindow
                        ? new Statement.Choice(
                            isWhole.holds(), whole, source.stage(SourceRows::committed))
                        : whole,
                    Select.of(row.all(), lot.as(LOT)).from(row.of(context.staged())).into(LEFT),
                    halve(maxBytes),
                    Statement.setAll(List.of(isLast, isWhole), List.of(isWhole, Condition.TRUE)))),
            Statement.when(LOW.isNotNull(), blame(), describe())),
        Select.of(Jsons.jsonOf(List.of(FOUND.as(CULPRIT), MESSAGE.as(ERROR), ROWS.as(EXAMPLES)))));
  }

  /** The rows of a key stay together, so that one which another replaces is not blamed. */
  private Expr identity(Row row) {
    Descriptor source = context.source();
    List<ColumnRef> key =
        source.dedupe() != null
            ? source.dedupe().key()
            : source.changeLog() != null ? source.changeLog().key() : List.of();
    Expr whole = Jsons.json(row.whole());
    List<Expr> parts = key.stream().map(row::column).toList();
    return key.isEmpty()
            || key.stream()
                .anyMatch(part -> Column.find(context.plan().read(), part.root()) == null)
        ? whole
        : Choices.choose(
            Condition.any(parts.stream().map(Expr::isNull).toList()),
            whole,
            Texts.hex(Jsons.shortDigest(parts)));
  }

  private static Select left(Condition... chosen) {
    return Select.of(Row.BARE.allExcept(List.of(LOT.sql()))).from(LEFT).where(chosen);
  }

  private static Statement attempt(Statement body, Statement onError) {
    return new Statement.Attempt(
        body,
        "",
        Statement.of(
            Statement.raiseIf(Texts.matches(Sql.ERROR_MESSAGE, OF_NO_ROW), Sql.ERROR_MESSAGE),
            onError));
  }

  /**
   * Leaves the rows of one key or one value that fail, or none. The first trial takes every row.
   */
  private Statement halve(long maxBytes) {
    // A ratio of totals can fail on a part of its group, so it is tried only if no row fails
    // sooner.
    Variable failsSooner = Variables.flag("fails_sooner");
    Variable isDelivered = Variables.flag("is_delivered");
    Select half = left(LOT.le(CUT));
    Statement trial =
        Statement.of(
            context.plan().validation().isNeeded()
                ? RowSteps.unvalidated(context, half).validated().into(RowFlags.TABLE)
                : Statement.NOTHING,
            TargetDefinition.of(context, RowSteps.passed(context, half), TargetDefinition.Ties.ANY)
                .into(DELIVERED),
            isDelivered.set(Condition.TRUE),
            Statement.when(
                failsSooner.holds().isNotTrue(),
                Statement.of(
                    Suspect.ofTarget(context.consumer()).stream()
                        .filter(
                            each ->
                                each.userSql()
                                    .anyMatch(sql -> Expressions.canFailOnARow(sql.text())))
                        .map(
                            each ->
                                Suspect.totals(each, From.named(DELIVERED), each.measures())
                                    .into(TRIED))
                        .toList())));
    Map<Variable, Expr> bounds = new LinkedHashMap<>(Map.of(LOW, Aggregates.min(LOT)));
    bounds.put(HIGH, Aggregates.max(LOT));
    return Statement.of(
        Statement.setAll(
            List.of(LOW, HIGH, CUT), List.of(Sql.ZERO, Sql.ONE, Sql.number(Long.MAX_VALUE))),
        new Statement.Loop(
            Condition.any(LOW.lt(HIGH), Condition.all(LOW.eq(HIGH), FAILS.holds().not())),
            Statement.of(
                Statement.raiseIf(
                    Sql.BYTES_BILLED.gt(maxBytes), "Query exceeded limit for " + OVER_CAP + "."),
                Statement.setAll(
                    List.of(FAILS, isDelivered), List.of(Condition.FALSE, Condition.FALSE)),
                attempt(
                    trial,
                    Statement.setAll(
                        List.of(FAILS, ANY_FAILED, failsSooner),
                        List.of(
                            Condition.TRUE,
                            Condition.TRUE,
                            Condition.any(failsSooner.holds(), isDelivered.holds().not())))),
                Select.all(From.named(LEFT)).where(FAILS.eq(LOT.le(CUT))).into(LEFT),
                Statement.setFrom(bounds, From.named(LEFT)),
                CUT.set(LOW.plus(Numbers.quotient(HIGH.minus(LOW), Sql.number(2)))))));
  }

  private Statement blame() {
    return Statement.of(
        IntStream.range(0, suspects.size())
            .filter(i -> suspects.get(i).trial() != null)
            .mapToObj(
                i ->
                    Statement.when(
                        FOUND.isNull(),
                        attempt(
                            requireNonNull(suspects.get(i).trial()).apply(left()).into(TRIED),
                            Statement.setAll(
                                List.of(FOUND, MESSAGE),
                                List.of(Sql.number(i), Sql.ERROR_MESSAGE)))))
            .toList());
  }

  /** It shows no hidden column, and no row that is erased or whose owner can't be worked out. */
  private Statement describe() {

    List<String> shown =
        context.plan().read().stream()
            .map(Column::name)
            .filter(this::isShown)
            // A long example is cut, so the likely causes come first.
            .sorted(
                Comparator.comparing(
                    name -> suspects.stream().noneMatch(each -> each.sql().mentions(name))))
            .toList();
    Steps steps = RowFlags.of(context).withComputed(left(), context.source().erasureColumns());
    Expr text = Texts.firstCharacters(Jsons.jsonOf(steps.row().columns(shown)), LONGEST_EXAMPLE);
    Condition noneIsErased =
        context.erases()
            ? Windows.any(context.isErased(steps.row()::column), List.of()).not()
            : Condition.NONE;
    Select examples =
        steps
            .last(text)
            .qualify(
                noneIsErased,
                Windows.number(
                        List.of(), List.of(steps.row().column(Appends.COMMITTED_AT).descending()))
                    .le(Sql.number(MOST_EXAMPLES)));
    return attempt(ROWS.set(examples.array()), Statement.NOTHING).onlyIf(!shown.isEmpty());
  }
}
