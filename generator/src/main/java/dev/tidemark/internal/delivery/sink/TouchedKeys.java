package dev.tidemark.internal.delivery.sink;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.PartitionSet;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.Traces;
import dev.tidemark.internal.delivery.plan.Bookkeeping;
import dev.tidemark.internal.delivery.plan.ChangeIndex;
import dev.tidemark.internal.delivery.plan.ChangeLogPlan;
import dev.tidemark.internal.delivery.rows.RowFlags;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys that a commit works out again: those of its batch and of newly erased changes, or else
 * all.
 */
record TouchedKeys(ChangeTable changes) {
  /** The remembered changes of those keys. */
  static final Variable KNOWN = Variables.count("known_changes");

  static final String TABLE = "tidemark_touched";
  private static final PartitionSet HASHES =
      PartitionSet.named("hash_value", TypeKind.INT64, TypeKind.INT64);
  static final Expr HASH = Sql.name(ChangeLogPlan.HASH);

  /** In a batch, true for a change that bears on every key. */
  static final String REACHES_ALL = "tidemark_reaches_all";

  private static final Variable ALL = Variables.flag("all_keys");

  Context context() {
    return changes.context();
  }

  private ChangeLog log() {
    return changes.plan().log();
  }

  /** Finds them, and the partitions that have their remembered changes. */
  Statement find(Delta delta) {
    IndexedChanges indexed = changes.indexed();
    Map<Variable, Expr> figures = ChangeTable.DAYS.spanning(ChangeTable.DAY, ChangeTable.DAY);
    figures.put(KNOWN, Aggregates.countRows());
    boolean reachesAll = log().reachesEveryKey();
    Select hashes = Select.distinct(List.of(HASH)).from(Context.BATCH);
    return Statement.of(
        ALL.set(
                Condition.any(
                    Variables.EVERY_KEY.holds(),
                    Variables.OUTLIVED.holds().onlyIf(log().doubtsSnapshots()),
                    Condition.exists(From.named(Context.BATCH), Sql.flag(REACHES_ALL))
                        .onlyIf(reachesAll),
                    indexed == null ? Condition.NONE : indexed.isDue()))
            .onlyIf(reachesAll || indexed != null),
        (reachesAll
                ? hashes.unionAll(
                    Select.of(
                        Sql.ZERO.noted(
                            "The changes that bear on every key are filed under this hash.")))
                : hashes)
            .into(TABLE),
        addErased(),
        changes.ifIndexed(each -> narrow(each.search(delta))),
        Statement.comment(
            "A hash only chooses what to read. If two keys share one, both are worked out again."),
        HASHES.setFewFrom(HASH, From.named(TABLE), areAll().not()),
        Statement.setFrom(
            figures,
            From.table(changes.name()),
            Condition.any(Variables.WATERMARK.isNotNull(), Mode.CALL.holdsNot()),
            ChangeTable.DAYS.inRange(ChangeTable.DAY).onlyIf(indexed != null),
            HASHES.mayHold(HASH),
            isAmong(HASH)));
  }

  private Statement narrow(Statement search) {
    return Statement.of(
        Statement.setAll(
            List.of(ChangeTable.DAYS.first(), ChangeTable.DAYS.last()),
            Stream.of(0, Bookkeeping.FOLDED_DAYS - 1)
                .map(day -> Times.literal(LocalDate.EPOCH.plusDays(day), TypeKind.DATE))
                .toList()),
        Statement.when(
            IndexedChanges.IS_SOUND.holds(),
            Statement.when(
                areAll().not(),
                Statement.comment(
                    "A large log has tables of keys, which say where the changes and the rows of"
                        + " these keys lie."),
                search)));
  }

  /** Comes before {@link #areUnplaced}, with a count of the rows that lie in the index's places. */
  Statement checkPlaces(Expr found) {
    return Statement.when(
            Condition.all(lackPlaces().not(), PromisedRows.COUNT.isPositive()),
            Statement.comment(
                "A row that is not where the tables of keys say may have been moved by hand."),
            PromisedRows.COUNT.set(PromisedRows.COUNT.minus(found)))
        .onlyIf(!lackPlaces().isAbsent());
  }

  /** True unless the index has given the places of all their rows in the target. */
  Condition areUnplaced() {
    return Condition.any(lackPlaces(), PromisedRows.COUNT.isPositive())
        .onlyIf(!lackPlaces().isAbsent());
  }

  private Condition lackPlaces() {
    ChangeIndex index = changes.plan().index();
    return Condition.any(areAll(), IndexedChanges.IS_SOUND.holds().not())
        .onlyIf(index != null && index.place() != null);
  }

  /** True if every key is touched. */
  Condition areAll() {
    return (log().reachesEveryKey() || changes.plan().index() != null ? ALL : Variables.EVERY_KEY)
        .holds();
  }

  private Statement addErased() {
    Context context = context();
    if (!context.erases()) {
      return Statement.NOTHING;
    }
    Steps steps =
        RowFlags.of(context)
            .withComputed(
                Select.all(From.table(changes.name()))
                    .where(Traces.isTrace(changes.plan(), Row.BARE).not()),
                context.source().erasureColumns());
    return Statement.when(
        Variables.ERASING.holds(),
        Dml.insert(
            From.named(TABLE),
            List.of(ChangeLogPlan.HASH),
            steps.last(HASH).where(context.isErased(steps.row()::column))));
  }

  private Condition isAmong(Expr hash) {
    return Condition.any(areAll(), hash.isIn(Select.of(HASH).from(TABLE)));
  }

  /** For a row of the table of changes. */
  Condition haveChange() {
    return Condition.all(
        ChangeTable.DAYS.holds(ChangeTable.DAY), HASHES.mayHold(HASH), isAmong(HASH));
  }

  private @Nullable ColumnRef clustered() {
    return log().key().stream()
        .filter(part -> !part.isNested() && part.kind().canCluster())
        .findFirst()
        .orElse(null);
  }

  private static PartitionSet keys(ColumnRef part) {
    return PartitionSet.named("key", part.kind(), part.kind());
  }

  /**
   * Comes once their changes are staged. Erased changes are not among those, so an erasure searches
   * every block.
   */
  Statement shortlist(Row row, From merged) {
    ColumnRef part = clustered();
    return part == null
        ? Statement.NOTHING
        : keys(part)
            .setFewFrom(
                row.column(part),
                changes.plan().hasTraces()
                    ? row.of(Select.all(merged).where(row.column(part).isNotNull()).rows())
                    : merged,
                Condition.any(areAll(), Variables.ERASING.holds().onlyIf(context().erases()))
                    .not());
  }

  /** For a row with the target's columns. */
  Condition mayHave(Row row) {
    ColumnRef part = clustered();
    return part == null ? Condition.NONE : keys(part).mayHold(context().target().column(row, part));
  }

  Condition have(Row row) {
    return Condition.all(mayHave(row), isAmong(Texts.fingerprint(keyOf(row))));
  }

  Expr keyOf(Row row) {
    return ChangeSteps.key(context().source(), part -> context().target().column(row, part));
  }
}
