package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.query.DedupeSql;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import java.util.function.Function;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/**
 * The keys that a repair with {@code start: now} leaves alone: their best copy lies outside its
 * range, and may be from before the start.
 */
record SparedKeys(BoundConsumer consumer, CopyValues values, Scope scope) {
  private static final String TABLE = "tidemark_spared";

  boolean apply() {
    return scope instanceof Scope.Range range
        && range.repairs()
        && range.replay().time() != null
        && consumer.spec().start() == ConsumerSpec.Start.NOW;
  }

  /** Stages the keys of those of the rows that meet the condition. */
  Statement stage(RowSteps rows, Condition chosen) {
    return new Statement.Stage(
        TABLE,
        rows.select(
                values.dedupe.key().stream()
                    .distinct()
                    .<Field<?>>map(
                        part -> Sql.as(rows.stored(part), values.partOfKey(part).column().name()))
                    .toList())
            .where(Sql.clause(chosen)));
  }

  Condition lack(Function<ColumnRef, Field<Object>> key) {
    Row spared = Aliases.of(consumer).rival();
    return apply()
        ? Sql.not(
            Sql.exists(
                spared.of(Sql.named(TABLE)),
                DedupeSql.sameKey(values.dedupe, values.keyInKeys(spared), key)))
        : DSL.noCondition();
  }
}
