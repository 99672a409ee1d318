package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.query.DedupeSql;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Statement;
import java.util.function.Function;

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
                    .map(part -> rows.stored(part).as(values.partOfKey(part).column().name()))
                    .toList())
            .where(chosen));
  }

  Condition lack(Function<ColumnRef, Expr> key) {
    Row spared = Aliases.of(consumer).rival();
    return apply()
        ? Condition.exists(
                spared.of(TABLE), DedupeSql.sameKey(values.dedupe, values.keyInKeys(spared), key))
            .not()
        : Condition.NONE;
  }
}
