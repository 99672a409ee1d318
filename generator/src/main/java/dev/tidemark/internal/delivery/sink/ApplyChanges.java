package dev.tidemark.internal.delivery.sink;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.optional;
import static dev.tidemark.internal.value.Sequences.prepend;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.LogDefinition;
import dev.tidemark.internal.delivery.plan.ChangeLogPlan;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.rows.RowFlags;
import dev.tidemark.internal.delivery.rows.RowSteps;
import dev.tidemark.internal.delivery.rows.StageBatch;
import dev.tidemark.internal.delivery.source.ReplayRange;
import dev.tidemark.internal.delivery.source.SourceRows;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.History;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.ChangeDoubts;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Clocks;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * For a change log, works the touched keys out again from all their changes, and writes what
 * differs. A catch-up or a replay touches every key.
 */
public record ApplyChanges(Context context, ChangeLogPlan plan, Delta delta)
    implements TargetOperator {
  /**
   * The temporary table of the versions that a replay would change, each with its {@link
   * Difference}.
   */
  public static final String HISTORY_DIFFERENCES = "tidemark_history_differences";

  /** The remembered changes that the source no longer has. */
  public static final Variable LOST_CHANGES = Variables.count("lost_changes");

  private static final String STATES = "tidemark_states";

  private ChangeTable changes() {
    return new ChangeTable(context, plan);
  }

  @Override
  public Operator memory() {
    return changes();
  }

  @Override
  public Statement recall() {
    Condition goesOn = Condition.all(Mode.CALL.holds(), Variables.WATERMARK.isNotNull());
    return Statement.of(
        Statement.when(
            Condition.all(goesOn, ChangeTable.BROKEN.holds()),
            context.markStopped(),
            Statement.raise(
                context.stopped(
                    plan.table().brief()
                        + " is new or was changed"
                        + (context.consumer().history() == null
                            ? "."
                            : ", or the history has rows that it can't account for.")),
                " To work every key out again from the source, run: "
                    + Replay.command(context.consumer()))),
        Statement.when(
                Condition.all(goesOn, Variables.EVERY_KEY.holds()),
                Statement.comment(
                    "The definition or the history has changed, so every key is worked out again,"
                        + " from the whole source too."),
                new Statement.Explained(
                    Statement.of(
                        SourceRows.of(context).recall(), Variables.REREAD.add(Sql.ROW_COUNT)),
                    Replay.NEW_COLUMN_HINT))
            .onlyIf(!plan.log().isInPlace()),
        changes().ifIndexed(IndexedChanges::decide));
  }

  @Override
  public String story() {
    ChangeLog log = plan.log();
    return "Of the changes with one "
        + log.key().stream().map(ColumnRef::toString).collect(joining(" and "))
        + ", the last by "
        + (log.isInPlace()
            ? "commit"
            : log.orderBy().stream().map(Object::toString).collect(joining(", ")))
        + " decides.";
  }

  /**
   * The changes as the source stores them, since they can be worked out only together with the
   * earlier ones.
   */
  @Override
  public Statement batch() {
    RowSteps rows = RowSteps.passed(context, null);
    RowFlags flags = RowFlags.of(context);
    ChangeLog log = plan.log();
    Expr committed =
        Choices.ifNull(rows.row.column(Appends.COMMITTED_AT), Times.justBefore(Variables.END));
    Clock changedAt = plan.log().changedAt();
    Expr time =
        context.source().eventTime() != null
            ? rows.eventTime()
            : changedAt != null
                ? Clocks.read(changedAt, rows.stored(changedAt.column()))
                : committed;
    List<Expr> columns = new ArrayList<>(rows.asStaged());
    columns.add(changes().hash(rows::stored).as(ChangeLogPlan.HASH));
    columns.add(ChangeTable.filed(Times.dayNumber(time, TypeKind.TIMESTAMP)).as(ChangeTable.FILED));
    if (plan.log().isInPlace()) {
      columns.addAll(
          List.of(
              rows.row.column(ChangeSteps.SIGN),
              committed.as(ChangeSteps.ORDER),
              flags.isHeldBack().as(MergedChanges.HELD_BACK)));
    }
    optional(changes().indexed()).forEach(each -> columns.addAll(each.superseded().inBatch(rows)));
    if (plan.setsAside()) {
      columns.add(flags.isSetAside().as(ChangeSteps.SET_ASIDE));
    }
    if (log.doubtsPositions()) {
      columns.add(
          Choices.firstOf(
                  concat(
                      Stream.ofNullable(context.source().ingestionColumn())
                          .filter(column -> column.kind() == TypeKind.TIMESTAMP)
                          .map(rows::stored)
                          .toList(),
                      List.of(rows.row.column(Appends.COMMITTED_AT), Variables.END)))
              .as(ChangeDoubts.SEEN));
    }
    if (log.reachesEveryKey()) {
      columns.add(
          Condition.any(
                  concat(optional(log.truncatedWhen()), optional(log.snapshotEndsWhen())).stream()
                      .map(Sql::condition)
                      .toList())
              .as(TouchedKeys.REACHES_ALL));
    }
    return StageBatch.stage(
        context,
        Context.BATCH,
        Select.of(columns)
            .from(rows.row.of(RowFlags.TABLE))
            .where(
                Condition.any(flags.isDropped().not(), Delta.GOES.onlyIf(plan.log().isInPlace()))));
  }

  private KeyedRows target() {
    return new KeyedRows(new TouchedKeys(changes()), delta, "row", List.of());
  }

  private @Nullable KeyedRows history() {
    History history = context.consumer().history();
    if (history == null) {
      return null;
    }
    Table table = history.table();
    Partition partition = table.partition();
    List<String> bounds = List.of(History.VALID_FROM, History.VALID_TO);
    Column place =
        partition != null
                && (context.consumer().writes(partition.columnName())
                    || bounds.stream().anyMatch(partition.columnName()::equalsIgnoreCase))
            ? table.column(partition.columnName())
            : null;
    return new KeyedRows(
        new TouchedKeys(changes()),
        Delta.of(
            context.plan(),
            table,
            "tidemark_history_change",
            place,
            List.of(),
            Variables.VERSIONS_WRITTEN,
            Variables.VERSIONS_REMOVED),
        "version",
        bounds);
  }

  @Override
  public Statement apply() {
    MergedChanges merged = new MergedChanges(changes());
    LogDefinition definition = new LogDefinition(context);
    KeyedRows target = target();
    KeyedRows history = history();
    Condition busy = Variables.BUSY.holds();
    IndexedChanges indexed = changes().indexed();
    return Statement.of(
        Statement.section(
            "Put the batch's changes in order with the earlier ones of their keys, from "
                + plan.table().brief()
                + ".",
            List.of(
                "That reads a hash of each remembered change, and then the days that have those"
                    + " keys.",
                plan.forgets()
                    ? "A change is forgotten once it can never count again."
                    : "Every change is remembered."),
            Statement.when(
                busy, merged.stage(delta), new Revalidation(changes()).setAside(), merged.write())),
        Statement.section(
            "Work out the rows of those keys.",
            Statement.when(
                busy, StageBatch.stage(context, STATES, definition.statesOfMerged()), tally())),
        Statement.section(
            context.target().title(),
            prepend(
                "A row that differs is deleted, and its successor inserted.",
                delta.slices().story()),
            Statement.when(
                busy,
                target.stage(definition.current(STATES)),
                refuseLosses(target),
                context.inReplay(unused -> finishReplay(target)),
                changes().ifIndexed(each -> each.superseded().addTo(delta))),
            delta.cut(
                context,
                Condition.all(
                    busy,
                    Condition.any(
                        target.areMany(),
                        indexed == null ? Condition.NONE : indexed.superseded().areMany()))),
            Statement.when(
                busy, target.write(), changes().ifIndexed(each -> each.superseded().count()))),
        changes().ifIndexed(each -> each.write(merged, definition.current(STATES))),
        history == null
            ? Statement.NOTHING
            : Statement.section(
                "Write " + history.delta().basis().brief() + ".",
                List.of("A new version starts with a change of " + tracked() + "."),
                Statement.when(
                    busy,
                    history.stage(definition.versions(STATES)),
                    refuseLosses(history),
                    history.delta().cut(history.areMany(), Condition.NONE),
                    history.write())));
  }

  private String tracked() {
    List<String> names = Column.names(requireNonNull(context.consumer().history()).tracked());
    return names.isEmpty() ? "no column" : Text.some(names, " or ");
  }

  private Statement tally() {
    Expr keys = MergedChanges.KEYS;
    From states = From.named(STATES);
    Expr live =
        Aggregates.rowsOf(
            context.consumer().history() == null
                ? states
                : Select.of(Sql.ONE)
                    .from(states)
                    .qualify(LogDefinition.isCurrent(Sql::name))
                    .rows());
    return Statement.of(
        Statement.comment(
            "A key that is left without a row counts as filtered, and one without a new change as"
                + " read."),
        context.tally().countElements(STATES),
        Variables.FILTERED.add(context.tally().withElements(keys).minus(live)),
        Variables.REREAD.add(
            Choices.greatest(
                Sql.ZERO,
                keys.minus(
                    Aggregates.rowsOf(
                        From.named(Context.BATCH),
                        Sql.flag(ChangeSteps.SET_ASIDE).not().onlyIf(plan.setsAside()))))));
  }

  private Condition minds() {
    return ReplayRange.ALLOW_FEWER.isNotTrue().onlyIf(context.replay() != null);
  }

  private Statement refuseLosses(KeyedRows rows) {
    return rows.isLost().isAbsent()
        ? Statement.NOTHING
        : Statement.when(
            Condition.all(Mode.CALL.holdsNot(), ChangeTable.BROKEN.holds(), minds()),
            Statement.raiseIf(
                rows.hasLost(),
                context.stoppedOrRefused(),
                "neither the source nor "
                    + plan.table().brief()
                    + " accounts for some rows of "
                    + rows.delta().basis().brief()
                    + ".",
                " Copy aside any that you must keep, and replay with --allow-fewer."));
  }

  /**
   * Changes are meant to leave a source that expires, and so stay in their table without a word.
   */
  private Statement finishReplay(KeyedRows target) {
    return Statement.of(
        Variables.CHANGED.set(target.countRewritten()),
        delta.doubtIfRowsGo(),
        ReplayRange.refuse(
                Condition.all(LOST_CHANGES.isPositive(), minds()),
                Sql.string("the source no longer has "),
                Texts.of(LOST_CHANGES),
                Sql.string(
                    " of the changes that were delivered. If they still count, give the source's"
                        + " partition its expire_after. If not, give --allow-fewer."))
            .onlyIf(!plan.log().isInPlace() && !context.source().expires()));
  }

  @Override
  public Statement onFailure() {
    return Statement.when(
            Condition.all(Mode.CALL.holds(), MergedChanges.TWIN.isNotNull()), context.markStopped())
        .onlyIf(plan.log().isInPlace());
  }

  @Override
  public Statement preview(Replay replay) {
    if (plan.index() != null) {
      return new ApplyChanges(context, plan.withoutIndex(), delta).preview(replay);
    }
    LogDefinition definition = new LogDefinition(context);
    KeyedRows history = history();
    return Statement.of(
        new MergedChanges(changes()).stage(delta),
        definition.statesOfMerged().into(STATES),
        target().stage(definition.current(STATES)),
        target().differences().into(Differences.TABLE),
        history == null
            ? Statement.NOTHING
            : Statement.of(
                history.stage(definition.versions(STATES)),
                history.differences().into(HISTORY_DIFFERENCES)));
  }
}
