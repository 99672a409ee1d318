package dev.tidemark.internal.delivery.sink;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.PartitionSet;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.ChangeLogPlan;
import dev.tidemark.internal.delivery.rows.RowFlags;
import dev.tidemark.internal.delivery.rows.RowSteps;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Variable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The keys that a commit works out again: those of its batch and of newly erased changes, or else
 * all.
 */
record TouchedKeys(ChangeTable changes) {
  /** The remembered changes of those keys. */
  static final Variable KNOWN = Variables.count("known_changes");

  private static final String TABLE = "tidemark_touched";
  private static final PartitionSet HASHES =
      PartitionSet.named("hash_value", TypeKind.INT64, TypeKind.INT64);
  private static final Expr HASH = Sql.name(ChangeLogPlan.HASH);

  /**
   * In a replay of a log, the key and the order of a change that the source has. It shares the
   * table, so that a call reads no other.
   */
  private static final Expr IN_SOURCE = Sql.name("tidemark_in_source");

  Context context() {
    return changes.context();
  }

  private ChangeLog log() {
    return changes.plan().log();
  }

  /** Finds them, and the partitions that have their remembered changes. */
  Statement find() {
    Map<Variable, Expr> figures = KeySearch.DAYS.spanning(KeyTable.DAY, KeyTable.DAY);
    figures.put(KNOWN, Aggregates.countRows());
    RowSteps source = RowSteps.passed(context(), null);
    boolean traces = context().replay() != null && !log().isInPlace();
    return Statement.of(
        Select.distinct(traces ? List.of(HASH, Texts.UNKNOWN.as(IN_SOURCE)) : List.of(HASH))
            .from(Context.BATCH)
            .into(TABLE),
        addErased(),
        context()
            .inReplay(
                unused ->
                    Dml.insert(
                        From.named(TABLE),
                        List.of(IN_SOURCE.sql()),
                        Select.of(
                                idOf(
                                    ChangeSteps.key(log(), source::stored),
                                    ChangeSteps.order(log(), source::stored)))
                            .from(source.row.of(RowFlags.TABLE))))
            .onlyIf(traces),
        Statement.comment(
            "A hash only chooses what to read. If two keys share one, both are worked out again."),
        HASHES.setFewFrom(HASH, From.named(TABLE), Variables.EVERY_KEY.holds().not()),
        Statement.setFrom(
            figures,
            From.table(changes.name()),
            Condition.any(Variables.WATERMARK.isNotNull(), Mode.CALL.holdsNot()),
            HASHES.mayHold(HASH),
            isAmong(HASH)));
  }

  private static Expr idOf(Expr key, Expr order) {
    return Jsons.json(Structs.tuple(List.of(key, order)));
  }

  /**
   * True in a replay for a change that the source has lost. One that a check now sets aside is not
   * lost.
   */
  Condition isLost(Row change) {
    return Condition.all(
        Mode.REPLAY.holds(),
        idOf(change.column(ChangeSteps.KEY), change.column(ChangeSteps.ORDER))
            .isIn(Select.of(IN_SOURCE).from(TABLE))
            .isNotTrue());
  }

  private Statement addErased() {
    Context context = context();
    if (!context.erases()) {
      return Statement.NOTHING;
    }
    ColumnRef key = context.erasureKey();
    Steps steps =
        RowFlags.of(context)
            .withComputed(Select.all(From.table(changes.name())), Set.of(key.root()));
    return Statement.when(
        Variables.ERASING.holds(),
        Dml.insert(
            From.named(TABLE),
            List.of(ChangeLogPlan.HASH),
            steps.last(HASH).where(context.isErased(steps.row().column(key)))));
  }

  private Condition isAmong(Expr hash) {
    return Condition.any(Variables.EVERY_KEY.holds(), hash.isIn(Select.of(HASH).from(TABLE)));
  }

  /** For a row of the table of changes. */
  Condition haveChange() {
    return Condition.all(KeySearch.DAYS.holds(KeyTable.DAY), HASHES.mayHold(HASH), isAmong(HASH));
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
                merged,
                Condition.any(
                        Variables.EVERY_KEY.holds(),
                        Variables.ERASING.holds().onlyIf(context().erases()))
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
    return ChangeSteps.key(log(), part -> context().target().column(row, part));
  }
}
