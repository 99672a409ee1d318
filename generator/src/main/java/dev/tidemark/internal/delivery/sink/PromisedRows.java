package dev.tidemark.internal.delivery.sink;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;
import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.ChangeIndex;
import dev.tidemark.internal.delivery.plan.KeyStore;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.sql.Windows;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * How many of some keys have a row, by their latest entries in a {@link ChangeIndex}. If fewer rows
 * lie where the index says, someone may have moved them, and so the whole target is searched.
 */
record PromisedRows(Context context, ChangeIndex index) {
  static final Variable COUNT = Variables.count("promised");

  /** The temporary table of the touched keys, under their digests. */
  static final String SOUGHT = "tidemark_touched_keys";

  /** The columns that this needs of an entry. */
  List<String> columns() {
    return index.place() == null
        ? List.of()
        : concat(
            List.of(ChangeIndex.NOTED_AT, ChangeIndex.ROWLESS),
            onlyIf(context.consumer().retention() != null, KeyStore.PLACE));
  }

  /** The hash and these columns of the chosen entries, once their packs are chosen. */
  Select entries(List<String> columns, Condition chosen) {
    PackedKeys packs = new PackedKeys(context, index.store());
    Row known = context.as().known();
    return Select.of(
            prepend(
                TouchedKeys.HASH,
                columns.stream().map(name -> packs.value(name).as(name)).toList()))
        .from(packs.withBuckets())
        .where(packs.areChosen(), chosen)
        .unionAll(
            Select.of(prepend(TouchedKeys.HASH, known.columns(columns)))
                .from(
                    known
                        .of(index.store().loose().name())
                        .join(packs.hit().of(SOUGHT))
                        .using(PackedKeys.KEY))
                .where(chosen));
  }

  /** Sets the count, and these other figures, from entries with the {@link #columns}. */
  Statement count(Select entries, Map<Variable, Expr> others) {
    if (index.place() == null) {
      return Statement.setFrom(others, entries.rows());
    }
    Condition isGone =
        Condition.any(
            Sql.flag(ChangeIndex.ROWLESS),
            context.consumer().retention() == null
                ? Condition.NONE
                : context.target().hasExpired(Sql.name(KeyStore.PLACE)));
    Condition lacksRow = Sql.flag("tidemark_lacks_row");
    Map<Variable, Expr> figures = new LinkedHashMap<>(others);
    figures.put(
        COUNT, Aggregates.countDistinct(Choices.only(lacksRow.isNotTrue(), TouchedKeys.HASH)));
    Expr latest =
        Windows.firstBy(isGone, TouchedKeys.HASH, Sql.name(ChangeIndex.NOTED_AT).nullsLast(true));
    return Statement.setFrom(
        figures, Select.of(Row.BARE.all(), latest.as(lacksRow)).from(entries.rows()).rows());
  }
}
