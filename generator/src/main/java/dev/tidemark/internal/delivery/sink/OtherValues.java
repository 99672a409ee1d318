package dev.tidemark.internal.delivery.sink;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Lists;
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

  static Condition exist(Table table, Predicate<String> isWritten, Row stored, Condition chosen) {
    List<String> filled =
        table.columns().stream()
            .filter(
                column -> isWritten.test(column.name()) || column.defaultValue().value() != null)
            .map(Column::name)
            .toList();
    Row rest = new Row("tidemark_rest");
    // BigQuery refuses a star that stands for no column.
    From padded =
        stored
            .of(table.name())
            .crossJoin(From.unnest(Lists.of(List.of(Sql.NULL)), "tidemark_nothing"));
    return Condition.exists(
        rest.of(Select.of(Row.BARE.allExcept(filled)).from(padded).where(chosen).rows()),
        Jsons.holdsAValue(rest.whole()));
  }
}
