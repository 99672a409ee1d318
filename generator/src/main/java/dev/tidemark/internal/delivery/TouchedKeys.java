package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Functions;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * The keys that a commit works out again: those of its batch and of newly erased changes, or else
 * all.
 */
record TouchedKeys(Journal journal, Scope scope) {
  private static final String TABLE = "tidemark_touched";
  private static final Shortlist HASHES = Shortlist.named("hash_value", TypeKind.INT64);
  private static final Field<Object> HASH = Sql.name(Journal.HASH);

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
    List<Field<?>> figures = new ArrayList<>(Days.spanning(KeyTable.DAY, KeyTable.DAY));
    figures.add(Aggregates.countRows());
    return Statement.of(
        new Statement.Stage(TABLE, DSL.selectDistinct(HASH).from(Sql.named(TargetKind.BATCH))),
        addErased(),
        Statement.comment(
            "A hash only chooses what to read. If two keys share one, both are worked out again."),
        HASHES.setFrom(HASH, Sql.named(TABLE), Sql.not(Journal.EVERY_KEY.isTrue())),
        new Statement.Assign(
            variables,
            Functions.valueFrom(
                DSL.select(Functions.asStruct(figures))
                    .from(Sql.table(journal.name()))
                    .where(
                        Sql.clause(
                            Variables.WATERMARK.value().isNotNull(),
                            HASHES.mayHold(HASH),
                            isAmong(HASH))))));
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
            DSL.select(List.of(DSL.asterisk())).from(Sql.table(journal.name())),
            Set.of(key.root()));
    return Statement.when(
        Erasing.IS_DUE,
        Statement.run(
            DSL.insertInto(Sql.named(TABLE))
                .select(
                    steps
                        .select(List.of(HASH))
                        .from(steps.input())
                        .where(erasing.isListed(row.column(key))))));
  }

  private Condition isAmong(Field<?> hash) {
    return Sql.either(
        Journal.EVERY_KEY.isTrue(), Functions.isIn(hash, DSL.select(HASH).from(Sql.named(TABLE))));
  }

  /** For a row of the journal. */
  Condition haveChange() {
    return areAll()
        ? DSL.noCondition()
        : Sql.all(
            Sql.both(CopySearch.DAYS.inRange(KeyTable.DAY), CopySearch.DAYS.inList(KeyTable.DAY)),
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
  Statement shortlist(Row row, org.jooq.Table<?> changes) {
    ColumnRef part = clustered();
    return part == null
        ? Statement.NOTHING
        : keys(part)
            .setFrom(
                row.column(part),
                changes,
                Sql.not(
                    Sql.either(
                        Journal.EVERY_KEY.isTrue(),
                        journal.consumer().source().erasure() == null
                            ? DSL.noCondition()
                            : Erasing.IS_DUE)));
  }

  /** For a row with the target's columns. */
  Condition mayHave(Row row) {
    ColumnRef part = clustered();
    return part == null ? DSL.noCondition() : keys(part).mayHold(keyIn(row).apply(part));
  }

  Condition have(Row row) {
    return areAll() ? DSL.noCondition() : Sql.all(mayHave(row), isAmong(journal.hash(keyIn(row))));
  }

  Function<ColumnRef, Field<Object>> keyIn(Row row) {
    return part -> row.column(requireNonNull(journal.consumer().inTarget(part)));
  }
}
