package dev.tidemark.internal.artifact;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Durations;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Says in words what a consumer does to a row, for the comment that opens its file. */
final class RowStory {
  private RowStory() {}

  static List<String> of(BoundConsumer consumer) {
    Descriptor source = consumer.source();
    List<String> steps = new ArrayList<>();
    if (!source.computed().isEmpty()) {
      steps.add(
          "It gains the computed "
              + columns(source.computed().stream().map(each -> each.column().name()).toList())
              + ".");
    }
    EventTime rule = source.eventTime();
    if (rule != null) {
      steps.add(
          "It gains the event time "
              + rule.names().time()
              + ", as in "
              + source.stem().withSuffix("corrected").name()
              + ".");
    }
    if (consumer.spec().where() != null) {
      steps.add("It is dropped unless it passes the consumer's 'where'.");
    }
    Dedupe dedupe = source.dedupe();
    if (dedupe != null) {
      String key = dedupe.key().stream().map(ColumnRef::toString).collect(joining(" and "));
      steps.add(
          dedupe.keep() == Dedupe.Keep.FIRST
              ? "It is dropped if a row with its " + key + " was delivered before it."
              : "It replaces an earlier row with its "
                  + key
                  + ", and is dropped if there is a later one.");
      if (consumer.searchesNearby()) {
        steps.add(
            steps.remove(steps.size() - 1)
                + "\nSuch a row is found only if its "
                + requireNonNull(consumer.target().partition()).columnName()
                + " is within "
                + Durations.words(requireNonNull(dedupe.within()))
                + " of this one's.");
      }
    }
    List<String> selected =
        consumer.assignments().stream()
            .filter(BoundConsumer.Computed.class::isInstance)
            .map(each -> each.target().name())
            .toList();
    steps.add(
        "It is written to "
            + consumer.target().name().brief()
            + (selected.isEmpty() ? "." : ", with the " + columns(selected) + " from 'select'."));
    return steps.size() == 1
        ? List.of()
        : IntStream.range(0, steps.size())
            .mapToObj(i -> "  " + (i + 1) + ". " + steps.get(i).replace("\n", "\n     "))
            .flatMap(String::lines)
            .toList();
  }

  private static String columns(List<String> names) {
    return (names.size() == 1 ? "column " : "columns ")
        + Text.abbreviate(String.join(", ", names), 200);
  }
}
