package dev.tidemark.internal.delivery.sink;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import java.util.List;
import java.util.function.Predicate;

/**
 * The values that a row loses if it is deleted and inserted again. The live table may have columns
 * that no descriptor names. A default fills its own again.
 */
final class OtherValues {
  private OtherValues() {}

  /** True if one of the chosen rows of the table has such a value. */
  static Condition exist(Table table, Predicate<String> isWritten, Row stored, Condition chosen) {
    List<String> filled =
        table.columns().stream()
            .filter(
                column -> isWritten.test(column.name()) || column.defaultValue().value() != null)
            .map(Column::name)
            .toList();
    Row rest = new Row("tidemark_rest");
    // BigQuery refuses a star that stands for no column.
    Select padded =
        Select.of(stored.all(), Sql.NULL.as("tidemark_nothing"))
            .from(stored.of(table.name()))
            .where(chosen);
    return Condition.exists(
        rest.of(Select.of(rest.allExcept(filled)).from(rest.of(padded.rows())).rows()),
        Jsons.holdsAValue(rest.whole()));
  }
}
