package dev.tidemark.internal.delivery.rows;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.plan.RowTime;
import dev.tidemark.internal.delivery.plan.Validation;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Times;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The entries of the table of the rows that a consumer has set aside. */
public record RejectedRows(Context context) {
  public static final Row ENTRY = new Row("entry");
  public static final Expr SOURCE_ROW = ENTRY.column(Validation.SOURCE_ROW);
  public static final Expr ROW_TIME = ENTRY.column(Validation.ROW_TIME);

  public From rows() {
    return ENTRY.of(context.plan().rejectedName());
  }

  Expr sourceRow(RowSteps rows) {
    return Jsons.jsonValueOf(rows.asStored(context.plan().validation().shown()));
  }

  /** The entries for the rows of this table that are held back and meet the condition. */
  public Select entries(String validated, Condition chosen) {
    RowFlags flags = RowFlags.of(context);
    RowSteps rows = RowSteps.passed(context, null);
    Map<Condition, String> names = new LinkedHashMap<>();
    flags
        .named(flags.rules(Validation.Check::isReason), flags.validation().unfollowed())
        .forEach((flag, name) -> names.put(Sql.flag(flag), name));
    RowTime time = RowTime.of(context.consumer());

    return Select.of(
            Lists.wordsThatHold(names).as(Validation.FAILED_CHECKS),
            sourceRow(rows).as(Validation.SOURCE_ROW),
            rows.row.column(Appends.COMMITTED_AT),
            // An expression of 'select' may fail on such a row.
            (time != null && time.isCopied()
                    ? Times.instant(
                        rows.value(time.assignment()), time.column().kind(), time.zone())
                    : Times.unknown())
                .as(Validation.ROW_TIME))
        .from(rows.row.of(validated))
        .where(chosen, flags.isHeldBack(), flags.isUnerased());
  }

  /**
   * What an entry is compared by. NULLs are left out, so that a column which the source gains
   * changes no entry.
   */
  public static Expr text() {
    return Jsons.jsonOf(
        List.of(
            ENTRY.column(Validation.FAILED_CHECKS),
            ROW_TIME,
            Jsons.withoutNulls(SOURCE_ROW).as(Validation.SOURCE_ROW)));
  }

  /** An entry's time as the target would store it. */
  public static Expr timeAsStored(RowTime time) {
    return Times.stored(ROW_TIME, time.column().kind(), time.zone());
  }

  public static Expr valueOf(ColumnRef column) {
    return Jsons.valueIn(SOURCE_ROW, column);
  }
}
