package dev.tidemark.internal.delivery.sink;

import static dev.tidemark.internal.value.Sequences.append;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.Copies;
import dev.tidemark.internal.delivery.plan.KeyValue;
import dev.tidemark.internal.delivery.rows.RowSteps;
import dev.tidemark.internal.query.DedupeSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import java.util.List;

/**
 * Notices the first key that has copies in two shards. Until then, a shard that is delivered again
 * needs no search of the others.
 */
record CopiesAcrossShards(Copies copies) {
  Statement note() {
    Context context = copies.context();
    KeyValue part = copies.plan().part();
    if (part == null || !context.plan().rewrites().tracksCopies()) {
      return Statement.NOTHING;
    }
    RowSteps rows = RowSteps.passed(context, null);
    List<KeyValue> key =
        copies.plan().identity().key().stream().map(copies.plan()::partOfKey).toList();
    List<KeyValue> values = append(key, part);
    Select all =
        rows.select(
                values.stream()
                    .map(each -> copies.inSource(each, rows).as(each.column().name()))
                    .toList())
            .where(DedupeSql.hasKey(copies.dedupe(), rows::stored));
    Select known =
        Select.of(values.stream().map(each -> Sql.name(each.column().name())).toList())
            .from(new KeyTable(copies).rows());
    Select spanning =
        Select.of(Sql.ONE)
            .from(Select.all(all.rows()).unionAll(known).rows())
            .groupBy(key.stream().map(each -> Sql.name(each.column().name())).toList())
            .having(Aggregates.countDistinct(Sql.name(part.column().name())).gt(1));
    return Statement.when(
        Variables.COPIES_SPAN_SHARDS.isNotTrue(),
        Statement.comment(
            "Until a key has copies in two shards, a day that comes again needs no search of the"
                + " others."),
        Variables.COPIES_SPAN_SHARDS.set(Condition.exists(spanning)));
  }
}
