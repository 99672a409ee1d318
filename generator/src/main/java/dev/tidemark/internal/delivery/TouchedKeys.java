package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.TypeKind;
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
import dev.tidemark.internal.sql.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The keys that a commit works out again: those of its batch and of newly erased changes, or else
 * all.
 */
record TouchedKeys(Journal journal, Scope scope) {
  private static final String TABLE = "tidemark_touched";
  private static final Shortlist HASHES = Shortlist.named("hash_value", TypeKind.INT64);
  private static final Expr HASH = Sql.name(Journal.HASH);

  /** The changes of those keys that the journal has. */
  static final Variable KNOWN = Variable.of("tidemark_known_changes", TypeKind.INT64);

  private boolean areAll() {
    return !(scope instanceof Scope.Window);
  }

  /** Finds them, and the journal's partitions that have their changes. */
  Statement find() {
    if (areAll()) {
      return Statement.NOTHING;
    }
    List<Variable> variables = new ArrayList<>(CopySearch.DAYS.variables());
    variables.add(KNOWN);
    List<Expr> figures = new ArrayList<>(Days.spanning(KeyTable.DAY, KeyTable.DAY));
    figures.add(Aggregates.countRows());
    return Statement.of(
        new Statement.Stage(
            TABLE, Select.distinct(List.of(HASH)).from(From.named(TargetKind.BATCH))),
        addErased(),
        Statement.comment(
            "A hash only chooses what to read. If two keys share one, both are worked out again."),
        HASHES.setFrom(HASH, From.named(TABLE), Journal.EVERY_KEY.isTrue().not()),
        new Statement.Assign(
            variables,
            Select.asStruct(figures)
                .from(From.table(journal.name()))
                .where(Variables.WATERMARK.value().isNotNull(), HASHES.mayHold(HASH), isAmong(HASH))
                .value()));
  }

  private Statement addErased() {
    BoundConsumer consumer = journal.consumer();
    Erasing erasing = Erasing.of(consumer);
    if (erasing == null) {
      return Statement.NOTHING;
    }
    SourceRows source = new SourceRows(consumer);
    Row row = source.row();
    ColumnRef key = erasing.erasure().key();
    Steps steps =
        source.withComputed(
            Select.of(Sql.STAR).from(From.table(journal.name())), Set.of(key.root()));
    return Statement.when(
        Erasing.IS_DUE,
        Dml.insert(
            From.named(TABLE),
            List.of(),
            steps
                .select(List.of(HASH))
                .from(steps.input())
                .where(erasing.isListed(row.column(key)))));
  }

  private Condition isAmong(Expr hash) {
    return Condition.any(
        Journal.EVERY_KEY.isTrue(), hash.isIn(Select.of(HASH).from(From.named(TABLE))));
  }

  /** For a row of the journal. */
  Condition haveChange() {
    return areAll()
        ? Condition.NONE
        : Condition.all(
            Condition.all(
                CopySearch.DAYS.inRange(KeyTable.DAY), CopySearch.DAYS.inList(KeyTable.DAY)),
            HASHES.mayHold(HASH),
            isAmong(HASH));
  }

  private @Nullable ColumnRef clustered() {
    return areAll()
        ? null
        : journal.log().key().stream()
            .filter(part -> !part.isNested() && part.kind().canCluster())
            .findFirst()
            .orElse(null);
  }

  private static Shortlist keys(ColumnRef part) {
    return Shortlist.named("key", part.kind());
  }

  /**
   * Comes once their changes are staged. Erased changes are not among those, so an erasure searches
   * every block.
   */
  Statement shortlist(Row row, From changes) {
    ColumnRef part = clustered();
    return part == null
        ? Statement.NOTHING
        : keys(part)
            .setFrom(
                row.column(part),
                changes,
                Condition.any(
                        Journal.EVERY_KEY.isTrue(),
                        journal.consumer().source().erasure() == null
                            ? Condition.NONE
                            : Erasing.IS_DUE)
                    .not());
  }

  /** For a row with the target's columns. */
  Condition mayHave(Row row) {
    ColumnRef part = clustered();
    return part == null ? Condition.NONE : keys(part).mayHold(keyIn(row).apply(part));
  }

  Condition have(Row row) {
    return areAll()
        ? Condition.NONE
        : Condition.all(mayHave(row), isAmong(journal.hash(keyIn(row))));
  }

  Function<ColumnRef, Expr> keyIn(Row row) {
    return part -> row.column(requireNonNull(journal.consumer().inTarget(part)));
  }
}
