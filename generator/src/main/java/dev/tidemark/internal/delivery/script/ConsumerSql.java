package dev.tidemark.internal.delivery.script;

import static dev.tidemark.internal.value.Sequences.append;
import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.prepend;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.delivery.audit.Audit;
import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.Definitions;
import dev.tidemark.internal.delivery.definition.RevisionsDefinition;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.DefinitionFacts;
import dev.tidemark.internal.delivery.plan.Promise;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.plan.RollupPlan;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.delivery.protocol.Commit;
import dev.tidemark.internal.delivery.rows.SetAside;
import dev.tidemark.internal.delivery.sink.Differences;
import dev.tidemark.internal.delivery.source.ReplayRange;
import dev.tidemark.internal.delivery.source.ShardOffsets;
import dev.tidemark.internal.delivery.view.ViewState;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Script;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.text.Text;
import java.time.Duration;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The SQL of one consumer. Calls, catch-ups and replays all run one procedure, which opens its own
 * transaction.
 */
public record ConsumerSql(ConsumerPlan plan) {
  private static final Variable VERSION = Variables.text("version");
  private static final List<Variable> INPUTS =
      List.of(VERSION, Mode.PARAMETER, ReplayRange.START, ReplayRange.END, ReplayRange.ALLOW_FEWER);

  /** The statement that runs the consumer. */
  public static String callOf(BoundConsumer consumer) {
    return "CALL " + Identifiers.quote(consumer.procedure()) + "();";
  }

  /** The same replay, but it also removes the rows that the source has lost. */
  public static String allowingFewer(String script) {
    String setting = "SET " + ReplayRange.ALLOW_FEWER.name() + " = ";
    return script.replace(setting + "FALSE;", setting + "TRUE;");
  }

  /** What a replay has done, by the names of its result's columns. */
  private Map<String, Variable> counts() {
    Map<String, Variable> counts = new LinkedHashMap<>(Map.of("rows_removed", Variables.REMOVED));
    counts.put("rows_written", Variables.WRITTEN);
    counts.put("rows_changed", Variables.CHANGED);
    if (plan.consumer().history() != null) {
      counts.put("versions_removed", Variables.VERSIONS_REMOVED);
      counts.put("versions_written", Variables.VERSIONS_WRITTEN);
    }
    return counts;
  }

  /** Its type is the same for every consumer, so that a caller of another version is told so. */
  private static final Variable RESULT = Variable.arrayOf("tidemark_counts", TypeKind.INT64);

  /** The parameters of the commit procedure. */
  public static List<String> parameters() {
    return append(
        INPUTS.stream().map(each -> each.name() + " " + each.type()).toList(),
        "OUT " + RESULT.name() + " " + RESULT.type());
  }

  /**
   * The body of the commit procedure.
   *
   * @param replays false to leave the replay out
   */
  public Script commit(boolean replays) {
    Operators operators = Operators.of(plan, replays ? plan.replay() : null);
    Context context = operators.context();
    List<Expr> modes =
        Stream.of(Mode.values())
            .filter(
                mode ->
                    mode == Mode.CALL
                        || (mode == Mode.CATCH_UP
                            ? plan.target().catchesUp()
                            : context.replay() != null))
            .map(Mode::value)
            .toList();
    return Script.ofProcedure(
        Statement.of(
            Statement.raiseIf(
                Condition.all(
                        VERSION.eq(Sql.string(plan.mark().stamp())),
                        Mode.PARAMETER.isIn(Lists.of(modes)))
                    .isNotTrue(),
                context.stopped(
                    "its procedures and scripts are of different versions. Apply the project again,"
                        + " and use the scripts that it generates.")),
            new Commit(context, operators.all()).everyWindow(Operator::apply),
            context.inReplay(unused -> RESULT.set(Lists.of(List.copyOf(counts().values())))),
            Statement.when(
                    Condition.all(Mode.CALL.holds(), Variables.REDEFINED.isNotNull()),
                    Statement.comment("Any result tells the caller that a replay is due."),
                    RESULT.set(Lists.of(List.of(Sql.ONE))))
                .onlyIf(replaysOldRows())),
        append(INPUTS, RESULT));
  }

  private Statement callCommit(Mode mode, Expr start, Expr end, Expr allowFewer) {
    return new Statement.Call(
        plan.commitProcedure(),
        List.of(Sql.string(plan.mark().stamp()), mode.value(), start, end, allowFewer),
        RESULT);
  }

  /** The body of the consumer's own procedure. */
  public Script call() {
    Statement replay =
        new Statement.Explained(
            callCommit(
                Mode.REPLAY,
                Times.literal(Replay.START_OF_ALL),
                Times.literal(Replay.END_OF_ALL),
                Condition.FALSE),
            "This is the replay of 'old_rows: replay'. The new rows are delivered, but the earlier"
                + " ones may not agree with the changed definition. To see more, run: "
                + Replay.command(plan.consumer()));
    return Script.ofProcedure(
        Statement.of(
            callCommit(Mode.CALL, Sql.NULL, Sql.NULL, Condition.FALSE),
            Statement.when(
                    RESULT.hasAny(),
                    Statement.comment(
                        "The definition has changed, and the consumer has old_rows: replay."),
                    replay)
                .onlyIf(replaysOldRows())),
        List.of());
  }

  private boolean replaysOldRows() {
    return plan.consumer().spec().oldRows() == ConsumerSpec.OldRows.REPLAY;
  }

  public Script catchUp() {
    return Script.of(
        callCommit(Mode.CATCH_UP, Sql.NULL, Sql.NULL, Condition.FALSE),
        Select.of(Sql.ZERO.as("rows_without_key")));
  }

  /** The script of {@code @replay_start} and {@code @replay_end}. */
  public Script replay(Replay replay) {
    List<String> names = List.copyOf(counts().keySet());
    return Script.of(
        Statement.of(
            keepLostRows(),
            callCommit(Mode.REPLAY, startOf(replay), endOf(replay), ReplayRange.ALLOW_FEWER)),
        Select.of(
            IntStream.range(0, names.size())
                .mapToObj(i -> Lists.at(RESULT, Sql.number(i)).as(names.get(i)))
                .toList()));
  }

  /** The same without the commit procedure. A repair has the audit's parameters too. */
  public Script replayInline(Replay replay) {
    Operators operators = Operators.of(plan, replay);
    return Script.of(
        Statement.of(
            arguments(replay),
            new Commit(operators.context(), operators.all())
                .everyWindow(replay.repairs() ? Operator::repair : Operator::apply)),
        Select.of(
            counts().entrySet().stream().map(each -> each.getValue().as(each.getKey())).toList()));
  }

  /** Only reads, and gives the rows that {@link ReplayPreview} describes. */
  public Script preview(Replay replay) {
    Operators operators = Operators.of(plan, replay);
    Context context = operators.context();
    Variable result = Variables.texts("preview");
    return Script.ofPart(
        Statement.of(
            arguments(replay),
            new Commit(context, operators.ofPreview()).open(),
            Variables.END.set(Variables.STOP),
            operators.read().snapshot(),
            operators.read().count(),
            operators.batch().statements(),
            operators.target().preview(replay),
            plan.rejected() == null ? Statement.NOTHING : new SetAside(context).stageEntries(),
            result.set(
                new ReplayPreview(new Differences(context, replay, operators.delta()))
                    .query()
                    .array())),
        Select.of(Sql.name("line")).from(From.unnest(result, "line")),
        new Commit(context, operators.all()).everyWindow(Operator::apply));
  }

  /** Writes the periods from {@code @audit_start} to {@code @audit_end} again from the target. */
  public Script rebuild() {
    Operators operators = Operators.of(plan, null);
    Commit commit = new Commit(operators.context(), operators.ofViews());
    return Script.of(
        Statement.of(
            Statement.setAll(
                List.of(Mode.PARAMETER, Variables.BUSY),
                List.of(Mode.REPLAY.value(), Condition.FALSE)),
            operators.context().tally().reset(Sql.ZERO),
            commit.open(),
            commit.once(Operator::repair)),
        Select.of(ViewState.HELD.as("rows_in_target")));
  }

  private static Statement keepLostRows() {
    return Statement.of(
        Statement.comment(
            "TRUE also removes the rows that the source has lost, as --allow-fewer does."),
        ReplayRange.ALLOW_FEWER.set(Condition.FALSE));
  }

  private static Statement arguments(Replay replay) {
    return Statement.of(
        keepLostRows(),
        Statement.setAll(
            List.of(Mode.PARAMETER, ReplayRange.START, ReplayRange.END),
            List.of(Mode.REPLAY.value(), startOf(replay), endOf(replay))));
  }

  private static Expr startOf(Replay replay) {
    return replay.time() == null
        ? Times.literal(Replay.START_OF_ALL)
        : Sql.parameter("replay_start");
  }

  private static Expr endOf(Replay replay) {
    return replay.time() == null ? Times.literal(Replay.END_OF_ALL) : Sql.parameter("replay_end");
  }

  /** See {@link Audit#script}. */
  public Script audit() {
    return new Audit(Context.of(plan, null)).script();
  }

  /** See {@link Audit#asJson}. */
  public Script auditAsJson() {
    return new Audit(Context.of(plan, null)).asJson();
  }

  /** See {@link Audit#scheduled}. */
  public Script scheduledAudit(long days) {
    return new Audit(Context.of(plan, null)).scheduled(days);
  }

  /** One plain query for each table that it delivers, under its name and its exceptions. */
  public String definition() {
    return Definitions.of(Context.of(plan, null)).entrySet().stream()
        .map(
            each ->
                prepend(each.getKey().brief(), Promise.exceptions(plan, each.getKey())).stream()
                        .map(line -> "-- " + Text.oneLine(line) + "\n")
                        .collect(joining())
                    + each.getValue().sql()
                    + ";")
        .collect(joining("\n\n"));
  }

  /** The same queries one by one, by their tables. */
  public Map<Table, String> definitions() {
    Map<Table, String> queries = new LinkedHashMap<>();
    Definitions.of(Context.of(plan, null))
        .forEach((table, query) -> queries.put(table, query.sql()));
    return queries;
  }

  /** The query that gives a new watermark table its one row. */
  public String firstWatermark() {
    return Select.of(
            concat(
                List.of(Times.unknown().as(Watermark.COLUMN), Times.now().as(Watermark.CREATED_AT)),
                plan.watermarkColumns().stream()
                    .map(column -> Casts.nullOf(column).as(column.name()))
                    .toList()))
        .sql();
  }

  /** Lets the next call replace whatever a view's table has. */
  public String adoption(Table view) {
    return ViewState.adoption(requireNonNull(plan.viewState()), view);
  }

  /**
   * Tells the next call that the rows so far had another definition, unless it can see that itself.
   */
  public String unknownDefinition() {
    return Script.of(
            Dml.update(
                From.table(plan.consumer().watermark()),
                Map.of(
                    DefinitionFacts.STORED, Lists.of(List.of(Sql.string(DefinitionFacts.UNKNOWN)))),
                Lists.length(Sql.name(DefinitionFacts.STORED)).gt(0).isNotTrue()),
            null)
        .sql();
  }

  /** Counts the shards that the next call will deliver, and that can hold rows of this day. */
  public String pendingShards(LocalDate day) {
    Descriptor shards = requireNonNull(plan.consumer().shards());
    Duration late =
        shards.layout() == Descriptor.Layout.BY_EVENT_TIME
            ? Duration.ZERO
            : shards.effectiveBuffer();
    // A day more allows for time zones, and another for a buffer that is no whole day.
    return new ShardOffsets(Context.of(plan, null), shards)
        .pending(
            late == null
                ? LocalDate.of(9999, 12, 31)
                : day.plusDays(late.toDays() + (late.isZero() ? 1 : 2)))
        .sql();
  }

  /** The body of a rollup's table function {@code _as_of}. */
  public static String asOf(RollupPlan rollup) {
    return new RevisionsDefinition(rollup.rollup(), requireNonNull(rollup.revisions()))
        .asOf()
        .sql();
  }
}
