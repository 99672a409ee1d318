package dev.tidemark.internal.delivery.check;

import static dev.tidemark.internal.value.Sequences.append;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Risk;
import dev.tidemark.internal.model.Unnest;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Keeps what a target leaves out from being shown by a table of source rows beside it. */
record LeftOutValues(BoundConsumer consumer, Problems problems) {
  /** The table holds these columns of the source, whether or not a row passes {@code where}. */
  void check(Risk risk, ObjectName table, Stream<Column> held) {
    if (consumer.sources().stream()
        .allMatch(source -> source.name().datasetName().equals(table.datasetName()))) {
      return;
    }
    List<String> names =
        held.filter(column -> !isUnnested(column))
            .flatMap(column -> missing(ColumnRef.to(column)))
            .toList();
    List<String> leftOut = new ArrayList<>(names.isEmpty() ? List.of() : List.of(Text.some(names)));
    if (consumer.spec().where() != null) {
      leftOut.add("the rows that fail 'where'");
    }
    if (!leftOut.isEmpty()) {
      risk.refuse(
          consumer.spec().accepted(),
          problems,
          consumer.spec().at(),
          "the target leaves out %s, but the readers of its dataset can see that in %s"
              .formatted(String.join(" and ", leftOut), table.brief()),
          "put the target into the source's dataset, and show it to others through a view");
    }
  }

  /** The value itself if the target lacks it, or else those of its fields that it lacks. */
  private Stream<String> missing(ColumnRef value) {
    return consumer.inTarget(value) == null
        ? Stream.of(value.toString())
        : value.column().fields().stream()
            .flatMap(
                field ->
                    missing(new ColumnRef(append(value.path(), field.name()), field, value.at())));
  }

  /** True if the target shows all of the column, an element at a time. */
  private boolean isUnnested(Column column) {
    Unnest unnest = consumer.unnest();
    return unnest != null
        && unnest.fillsHolder()
        && unnest.holder().column().equals(column)
        && consumer.carrierOf(unnest.item().name()) != null;
  }
}
