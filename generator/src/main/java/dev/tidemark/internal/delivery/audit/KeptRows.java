package dev.tidemark.internal.delivery.audit;

import static dev.tidemark.internal.value.Sequences.append;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Times;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The days on which a consumer's tables may differ from their definition, because it keeps rows.
 */
record KeptRows(Context context) {
  private boolean keepsRewrittenRows() {
    return context.plan().rewrites().rule() == ConsumerSpec.Rewrites.KEEP;
  }

  /** True if there can be such days. The summaries are then compared with the target as it is. */
  boolean exist() {
    return keepsRewrittenRows() || keepsOldRows();
  }

  boolean keepsOldRows() {
    return context.consumer().spec().oldRows() == ConsumerSpec.OldRows.KEEP;
  }

  /** Why a day of a table is not judged, or else NULL; null if there are no such days. */
  @Nullable Expr excuse(Expr table, Expr day, Condition hasSurplus) {
    Condition hasRows =
        table.isIn(
            Lists.of(
                append(
                        context.consumer().targetAndHistory().stream().map(Table::name).toList(),
                        context.plan().rejectedName())
                    .stream()
                    .map(name -> Sql.string(name.brief()))
                    .toList()));
    Map<Condition, Expr> reasons = new LinkedHashMap<>();
    if (keepsOldRows()) {
      // A day more allows for time zones, and for clocks that run ahead.
      Expr last = Times.date(Times.plus(Variables.REDEFINED, Duration.ofDays(1)), Zone.UTC);
      reasons.put(
          Condition.all(hasRows, Variables.REDEFINED.isNotNull(), day.le(last).isNotFalse()),
          Texts.joined(
              "The days up to ",
              Texts.of(last),
              " on which it differs, because the definition changed at ",
              Times.inUtc(Variables.REDEFINED),
              " and the consumer has old_rows: keep."));
    }
    if (keepsRewrittenRows()) {
      reasons.put(
          Condition.all(hasRows, hasSurplus),
          Sql.string(
              "The days on which it has rows that the source lacks, because the consumer has"
                  + " rewrites: keep."));
    }
    return reasons.isEmpty() ? null : Choices.firstThatHolds(reasons, Sql.NULL);
  }
}
