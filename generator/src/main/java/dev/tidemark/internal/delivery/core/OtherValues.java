package dev.tidemark.internal.delivery.core;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.text.Text;
import java.util.List;
import java.util.function.Predicate;

/**
 * The values that a row loses if it is deleted and inserted again. The live table may have columns
 * that no descriptor names. A default fills its own again.
 */
public final class OtherValues {
  /** BigQuery refuses a star that stands for no column. */
  private static final From PADDING = From.unnest(Lists.of(List.of(Sql.NULL)), "tidemark_nothing");

  private OtherValues() {}

  /**
   * Fails a DELETE at a row that has such a value, and is true otherwise. That costs no statement
   * of its own.
   */
  public static Condition refuse(
      Table table, Predicate<String> isWritten, Row stored, Condition... when) {
    return Condition.all(Condition.all(when), exist(table, isWritten, stored))
        .fails(
            table.brief()
                + " has values in a column that its consumer does not write, and a changed row"
                + " would lose them. Declare that column again, or copy them aside and drop it.");
  }

  public static Condition exist(Table table, Predicate<String> isWritten, Row stored) {
    return Jsons.holdsAValue(
        Select.asStruct(List.of(Row.BARE.allExcept(filled(table, isWritten))))
            .from(From.unnest(Lists.of(List.of(stored.whole()))).crossJoin(PADDING))
            .value());
  }

  private static List<String> filled(Table table, Predicate<String> isWritten) {
    return table.columns().stream()
        .filter(column -> isWritten.test(column.name()) || column.defaultValue().value() != null)
        .map(Column::name)
        .toList();
  }

  /** True if the live table has no such column at all. It reads no row. */
  public static Condition areImpossible(Table table, Predicate<String> isWritten) {
    return Condition.exists(
            From.informationSchema(table.name(), "COLUMNS"),
            Sql.name("table_name").eq(Sql.string(table.name().name())),
            Sql.name("is_hidden").eq(Sql.string("NO")),
            Texts.lowerCase(Sql.name("column_name"))
                .isIn(
                    Lists.of(
                        filled(table, isWritten).stream()
                            .map(name -> Sql.string(Text.lower(name)))
                            .toList()))
                .not())
        .not();
  }
}
