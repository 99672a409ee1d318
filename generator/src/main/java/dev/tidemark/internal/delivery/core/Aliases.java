package dev.tidemark.internal.delivery.core;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.text.Text;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The aliases of a consumer's tables in its SQL. In a subquery a column hides an outer alias of its
 * name, so one that a column has gets the reserved prefix.
 */
public record Aliases(
    Row target,
    Row batch,
    Row known,
    Row rival,
    Row winner,
    Row old,
    Row part,
    Row side,
    Row pack,
    Row hit) {
  static Aliases of(BoundConsumer consumer) {
    Set<String> columns =
        Stream.concat(
                consumer.source().columns().stream(),
                consumer.results().stream().flatMap(table -> table.columns().stream()))
            .map(column -> Text.lower(column.name()))
            .collect(Collectors.toSet());
    Function<String, Row> free =
        name -> new Row(columns.contains(name) ? "tidemark_" + name + "_row" : name);
    return new Aliases(
        free.apply("target"),
        free.apply("batch"),
        free.apply("known"),
        free.apply("rival"),
        free.apply("winner"),
        free.apply("old"),
        free.apply("part"),
        free.apply("side"),
        free.apply("pack"),
        free.apply("hit"));
  }
}
