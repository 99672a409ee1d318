package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.History;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.ChangeSteps;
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
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.text.Text;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a commit does for a change log: it works the touched keys out again from all their changes,
 * and writes what differs.
 */
final class LogCommit {
  static final String HISTORY_CHANGE = "tidemark_history_change";
  static final Variable VERSIONS_COME = Variable.of("tidemark_versions_written", TypeKind.INT64);
  static final Variable VERSIONS_GO = Variable.of("tidemark_versions_removed", TypeKind.INT64);
  private static final String STATES = "tidemark_states";

  private final Journal journal;
  private final BoundConsumer consumer;
  private final Scope scope;
  private final TouchedKeys touched;
  private final MergedChanges merged;
  private final LogRows definition;
  private final KeyedRows target;
  private final @Nullable KeyedRows history;

  LogCommit(Journal journal, Scope scope) {
    this.journal = journal;
    this.consumer = journal.consumer();
    this.scope = scope;
    this.touched = new TouchedKeys(journal, scope);
    this.merged = new MergedChanges(journal, scope);
    this.definition = new LogRows(consumer);
    List<String> columns = names(consumer.assignments());
    List<String> compared =
        names(
            scope instanceof Scope.Range range
                ? range.replay().compared()
                : consumer.assignments().stream()
                    .filter(each -> !Replay.readsCommitTime(each))
                    .toList());
    this.target =
        new KeyedRows(
            touched,
            consumer.target(),
            "row",
            Target.CHANGE,
            columns,
            compared,
            Variables.WRITTEN,
            Variables.REMOVED);
    History versions = consumer.history();
    this.history =
        versions == null
            ? null
            : new KeyedRows(
                touched,
                versions.table(),
                "version",
                HISTORY_CHANGE,
                withBounds(columns),
                withBounds(compared),
                VERSIONS_COME,
                VERSIONS_GO);
  }

  private static List<String> names(List<BoundConsumer.Assignment> assignments) {
    return assignments.stream().map(each -> each.target().name()).toList();
  }

  static List<String> withBounds(List<String> columns) {
    return Stream.concat(columns.stream(), Stream.of(History.VALID_FROM, History.VALID_TO))
        .toList();
  }

  Statement statements() {
    return Statement.when(
        scope.hasRows(),
        new Statement.Section(
            "Put the batch's changes in order with the earlier ones of their keys, from "
                + journal.name().brief()
                + ".",
            scope instanceof Scope.Window
                ? List.of(
                    "That reads an 8-byte hash of each remembered change, and then the days that"
                        + " have those keys.",
                    journal.forgets()
                        ? "A change is forgotten once it can never count again."
                        : "Every change is remembered.")
                : List.of(),
            Statement.of(
                merged.stage(),
                merged.count(),
                new Rescreening(journal, scope).setAside(),
                merged.write())),
        Statement.section("Work out the rows of those keys.", stageStates(), tally()),
        new Statement.Section(
            new Target(consumer).title(),
            List.of("A row that differs is deleted, and its successor inserted."),
            Statement.of(stageTarget(), refuseLosses(target), target.write())),
        history == null
            ? Statement.NOTHING
            : new Statement.Section(
                "Write " + history.table().name().brief() + ".",
                List.of("A new version starts with a change of " + tracked() + "."),
                Statement.of(stageHistory(history), refuseLosses(history), history.write())),
        scope instanceof Scope.Range ? finishReplay() : Statement.NOTHING,
        journal.record());
  }

  private String tracked() {
    List<String> names =
        requireNonNull(consumer.history()).tracked().stream().map(Column::name).toList();
    return names.isEmpty() ? "no column" : Text.abbreviate(String.join(" or ", names), 200);
  }

  /** Stages the changes of both tables, and writes nothing. */
  Statement preview() {
    return Statement.of(
        merged.stage(),
        merged.count(),
        stageStates(),
        stageTarget(),
        history == null ? Statement.NOTHING : stageHistory(history));
  }

  private Statement stageStates() {
    return new Statement.Stage(STATES, definition.statesOfMerged());
  }

  private Statement stageTarget() {
    return target.stage(definition.current(From.named(STATES)), row -> isLost(row, false));
  }

  private Statement stageHistory(KeyedRows versions) {
    return versions.stage(definition.versions(From.named(STATES)), row -> isLost(row, true));
  }

  private Statement tally() {
    Expr keys = MergedChanges.KEYS.value();

    Select live =
        history == null
            ? Select.of(Aggregates.countRows()).from(From.named(STATES))
            : Select.of(Aggregates.countRows())
                .from(
                    Select.of(Sql.number(1))
                        .from(From.named(STATES))
                        .qualify(LogRows.isCurrent(Sql::name))
                        .rows());
    return Statement.of(
        Statement.comment(
            "A key that is left without a row counts as filtered, and one without a new change as"
                + " read."),
        new Tally(consumer).countElements(STATES),
        Variables.FILTERED.add(new Tally(consumer).withElements(keys).minus(live.value())),
        Variables.REREAD.add(
            Choices.greatest(
                Sql.number(0),
                keys.minus(
                    Select.of(Aggregates.countRows())
                        .from(From.named(TargetKind.BATCH))
                        .value()))));
  }

  /**
   * While the journal is whole, it accounts for every row. Otherwise only the source can, as far as
   * it keeps its past.
   */
  private Condition isLost(Row row, boolean ofHistory) {
    Descriptor source = consumer.source();
    if (source.isUpdatedInPlace() && !ofHistory) {
      return Condition.NONE;
    }
    Erasing erasing = Erasing.of(consumer);
    return Condition.all(
        Journal.BROKEN.isTrue(),
        erasing == null ? Condition.NONE : erasing.isUnlisted(erasing.keyInTarget(row)),
        source.isUpdatedInPlace() || source.expires()
            ? Condition.NONE
            : ChangeSteps.key(journal.log(), touched.keyIn(row))
                .isIn(Select.of(Sql.name(ChangeSteps.KEY)).from(From.named(MergedChanges.TABLE)))
                .not());
  }

  private Statement refuseLosses(KeyedRows rows) {
    if (scope instanceof Scope.Window) {
      return Statement.NOTHING;
    }
    return refuse(
        rows.count(Differences.Outcome.LOST).gt(0),
        Sql.string(
            "neither the source nor "
                + journal.name().brief()
                + " accounts for some rows of "
                + rows.table().name().brief()
                + "."),
        Sql.string(" Copy aside any that you must keep, and replay with --allow-fewer."));
  }

  private Statement refuse(Condition test, Expr... reason) {
    boolean replays = scope instanceof Scope.Range;
    return Statement.when(
        Condition.all(test, replays ? Replay.ALLOW_FEWER.isTrue().not() : Condition.NONE),
        Statement.raise(
            Stream.concat(
                    Stream.of(
                        Sql.string(replays ? Replay.REFUSED : new Watermark(consumer).stopped(""))),
                    Stream.of(reason))
                .toArray(Expr[]::new)));
  }

  /**
   * Changes are meant to leave a source that expires, and so stay in the journal without a word.
   */
  private Statement finishReplay() {
    return Statement.of(
        Revision.CHANGED.set(Sql.number(0)),
        Revision.REWRITTEN.set(target.count(Differences.Outcome.REWRITE)),
        consumer.source().isUpdatedInPlace() || consumer.source().expires()
            ? Statement.NOTHING
            : refuse(
                MergedChanges.LOST.isPositive(),
                Sql.string("the source no longer has "),
                Texts.of(MergedChanges.LOST.value()),
                Sql.string(
                    " of the changes that were delivered. If they still count, give the source's"
                        + " partition its expire_after. If not, give --allow-fewer.")));
  }
}
