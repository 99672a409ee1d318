package dev.tidemark.internal.task;

import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.delivery.plan.AuditFigures;
import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.text.Text;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The rows and totals on both sides of an audit, from the rows of {@link AuditFigures}. */
record Compared(BoundConsumer consumer, List<Resource> figures) {
  private static final int DEFINED = 1;
  private static final int STORED = -1;

  static Compared of(BoundConsumer consumer, List<Resource> rows) {
    return new Compared(
        consumer,
        rows.stream()
            .flatMap(row -> Stream.ofNullable(row.text(AuditFigures.COLUMN)))
            .map(json -> Resource.of(Documents.json("an audit's totals", json)))
            .toList());
  }

  /** A side without rows has no figures. */
  private Optional<Resource> figure(Table table, long side, long place) {
    return figures.stream()
        .filter(
            each ->
                table.brief().equals(each.text(AuditFigures.TABLE))
                    && each.count(AuditFigures.SIDE) == side
                    && each.count(AuditFigures.PLACE) == place)
        .findFirst();
  }

  private long rows(Table table, int side) {
    return figure(table, side, 0).map(each -> each.count(AuditFigures.ROWS)).orElse(0L);
  }

  /** It is text, since a reader of JSON may round a long number. */
  private String total(Table table, int side, int place) {
    return figure(table, side, place).map(each -> each.text(AuditFigures.TOTAL)).orElse("0");
  }

  private <T> List<T> eachTotal(Table table, BiFunction<String, IntFunction<String>, T> shown) {
    List<Column> measures =
        consumer.summaries().stream()
            .filter(each -> each.table().name().equals(table.name()))
            .flatMap(each -> AuditFigures.summed(each).stream())
            .toList();
    return IntStream.range(0, measures.size())
        .mapToObj(i -> shown.apply(measures.get(i).name(), side -> total(table, side, i)))
        .toList();
  }

  List<String> lines(Table table) {
    String both = "%s in the table, %s by its definition";
    return prepend(
        "Rows compared: "
            + both.formatted(Text.number(rows(table, STORED)), Text.number(rows(table, DEFINED))),
        eachTotal(
            table,
            (name, total) ->
                "Total of "
                    + name
                    + ": "
                    + both.formatted(total.apply(STORED), total.apply(DEFINED))));
  }

  Object rowsAsJson(Table table) {
    return Json.object("table", rows(table, STORED)).with("definition", rows(table, DEFINED));
  }

  List<Object> totalsAsJson(Table table) {
    return eachTotal(
        table,
        (name, total) ->
            Json.object("measure", name)
                .with("table", total.apply(STORED))
                .with("definition", total.apply(DEFINED)));
  }
}
