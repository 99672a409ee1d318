package dev.tidemark.internal.artifact;

import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.query.EventQueries;
import java.util.ArrayList;
import java.util.List;

/** A view of every row with its event time. It has no window, so callers' filters still prune. */
final class CorrectedView implements Feature {
  @Override
  public List<Draft> drafts(Subject subject) {
    Descriptor descriptor = subject.descriptor();
    EventTime rule = descriptor.eventTime();
    if (rule == null) {
      return List.of();
    }
    Draft view =
        Draft.view(
                subject,
                "corrected",
                "Every row of " + descriptor.table().label() + ", with its event time.")
            .with("query", EventQueries.corrected(subject.descriptor()))
            .note(rule.names().time() + " = " + formula(rule));
    Partition partition = descriptor.table().partition();
    String filter =
        partition == null || partition.column() == null
            ? rule.names().partition()
            : partition.columnName();
    if (filter != null && !filter.equalsIgnoreCase(rule.names().time())) {
      view.note("Filter on " + filter + " to limit the bytes scanned.");
    }
    return List.of(view);
  }

  private static String formula(EventTime rule) {
    List<String> choices =
        new ArrayList<>(rule.prefer().stream().map(column -> "the stored " + column).toList());
    if (rule.original() != null && rule.sent() != null) {
      choices.add(rule.received() + " - (" + rule.sent() + " - " + rule.original() + ")");
    } else if (rule.original() != null && rule.withoutSent() == EventTime.WithoutSent.ORIGINAL) {
      choices.add(rule.original() + ", or else " + rule.received());
    } else {
      choices.add(rule.received().toString());
    }
    return String.join(", or else ", choices);
  }
}
