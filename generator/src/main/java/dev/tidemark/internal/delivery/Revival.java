package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.query.DedupeSql;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the copies that an erased row had beaten. They are read from the source again, and take
 * part in the contest that they lost.
 */
record Revival(BoundConsumer consumer, KeyTable keys, Erasing erasing) {
  /** Adds them to a call's staged rows. */
  Statement recall(String staged) {
    return Statement.when(
        Condition.all(Erasing.IS_DUE, Variables.WATERMARK.value().isNotNull()),
        Statement.comment(
            "A copy that lost to an erased row wins now. Only the keys are read, unless there is"
                + " such a copy."),
        new Statement.Explained(
            Statement.when(
                Condition.exists(copies(row -> List.of(Sql.number(1)))),
                Dml.insert(
                    From.named(staged),
                    List.of(),
                    copies(row -> row.columns(new SourceRows(consumer).names()))),
                Variables.REREAD.add(Sql.ROW_COUNT)),
            SourceRows.NEW_COLUMN_HINT));
  }

  private Select copies(Function<Row, List<Expr>> columns) {
    SourceRows source = new SourceRows(consumer);
    Row row = source.row();
    Set<String> roots =
        Stream.concat(keys.values.dedupe.key().stream(), Stream.of(erasing.erasure().key()))
            .map(ColumnRef::root)
            .collect(Collectors.toSet());
    Steps steps = source.withComputed(source.snapshot(), roots);
    return steps
        .select(columns.apply(row))
        .from(steps.input())
        .where(
            erasing.isUnlisted(row.column(erasing.erasure().key())), hasErasedWinner(row::column));
  }

  /** Only the table of keys knows the winners that {@code where} left out. */
  Condition hasErasedWinner(Function<ColumnRef, Expr> key) {
    Target target = new Target(consumer);
    Row known = keys.aliases.known();
    boolean inKeys = consumer.leavesRowsOut();
    // BigQuery can join to a subquery that holds no other, so the list is applied in a step of its
    // own.
    Select erased =
        inKeys
            ? Select.of(Sql.STAR).from(keys.rows()).where(keys.isErased(erasing))
            : Select.of(Sql.STAR)
                .from(target.rows())
                .where(target.everything(), erasing.isListed(erasing.keyInTarget(target.row())));
    return Condition.exists(
        (inKeys ? known : target.row()).of(erased.rows()),
        DedupeSql.sameKey(
            keys.values.dedupe,
            inKeys ? keys.values.keyInKeys(known) : keys.values.keyInTarget(target.row()),
            key));
  }
}
