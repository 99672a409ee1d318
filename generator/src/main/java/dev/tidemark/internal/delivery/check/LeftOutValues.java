package dev.tidemark.internal.delivery.check;

import static dev.tidemark.internal.value.Sequences.append;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.plan.ChangeLogPlan;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.KeyPlan;
import dev.tidemark.internal.delivery.plan.KeyValue;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Risk;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.model.Unnest;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.query.NeededValues;
import dev.tidemark.internal.syntax.Reads;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The rule for every table beside a target: outside the source's dataset, it may show no value that
 * the target leaves out. A row's times and its place in an order are no secret.
 */
record LeftOutValues(ConsumerPlan plan, Problems problems) {
  private BoundConsumer consumer() {
    return plan.consumer();
  }

  void check() {
    Descriptor source = consumer().source();
    if (plan.target() instanceof ChangeLogPlan changes) {
      // That table has more than the rejected one.
      NeededValues needed = NeededValues.ofDelete(source);
      check(
          Risk.REMEMBERED_CHANGES,
          changes.table().name(),
          ChangeSteps.content(source).stream()
              .filter(column -> !needed.touches(column))
              .map(ColumnRef::to));
      return;
    }
    if (plan.rejected() != null && !plan.validation().showsOnlyTarget()) {
      check(
          Risk.REJECTED_ROWS,
          plan.rejectedName(),
          plan.validation().shown().stream().map(ColumnRef::to).filter(column -> !isClock(column)));
    }
    if (plan.target() instanceof KeyPlan keys) {
      List<ColumnRef> shown =
          keys.stored().stream()
              .flatMap(
                  each ->
                      each.origin() instanceof KeyValue.Stored stored
                          ? Stream.of(stored.column())
                          : Stream.empty())
              .filter(
                  column ->
                      !isClock(column)
                          && !column.kind().isCalendar()
                          && (consumer().members().isEmpty()
                              || !column.root().equals(Union.SOURCE_TABLE)))
              .filter(column -> column.kind() != TypeKind.INT64 || isDisguised(column))
              .toList();
      if (!shown.isEmpty()) {
        check(Risk.REMEMBERED_KEYS, keys.table().name(), shown.stream());
      }
    }
  }

  private boolean isClock(ColumnRef column) {
    return consumer().source().clocks().stream().anyMatch(clock -> clock.reads(column));
  }

  /**
   * A whole number that orders copies is taken for a version, unless the target shows only what is
   * made from it.
   */
  private boolean isDisguised(ColumnRef column) {
    return consumer().inTarget(column) == null
        && consumer().assignments().stream()
            .anyMatch(
                each ->
                    each instanceof BoundConsumer.Computed
                        && Reads.column(
                            each,
                            requireNonNull(
                                Column.find(consumer().source().columns(), column.root()))));
  }

  /** The table holds these values of the source, whether or not a row passes {@code where}. */
  private void check(Risk risk, ObjectName table, Stream<ColumnRef> held) {
    if (consumer().sources().stream()
        .allMatch(source -> source.name().datasetName().equals(table.datasetName()))) {
      return;
    }
    List<String> names =
        held.filter(value -> !isUnnested(value.column())).flatMap(this::missing).toList();
    List<String> leftOut = new ArrayList<>(names.isEmpty() ? List.of() : List.of(Text.some(names)));
    if (consumer().spec().where() != null) {
      leftOut.add("the rows that fail 'where'");
    }
    if (!leftOut.isEmpty()) {
      risk.refuse(
          consumer().spec().accepted(),
          problems,
          consumer().spec().at(),
          "the target leaves out %s, but the readers of its dataset can see that in %s"
              .formatted(String.join(" and ", leftOut), table.brief()),
          "put the target into the source's dataset, and show it to others through a view");
    }
  }

  /** The value itself if the target lacks it, or else those of its fields that it lacks. */
  private Stream<String> missing(ColumnRef value) {
    return consumer().inTarget(value) == null
        ? Stream.of(value.toString())
        : value.column().fields().stream()
            .flatMap(
                field ->
                    missing(new ColumnRef(append(value.path(), field.name()), field, value.at())));
  }

  /** True if the target shows all of the column, an element at a time. */
  private boolean isUnnested(Column column) {
    Unnest unnest = consumer().unnest();
    return unnest != null
        && unnest.fillsHolder()
        && unnest.holder().column().equals(column)
        && consumer().carrierOf(unnest.item().name()) != null;
  }
}
