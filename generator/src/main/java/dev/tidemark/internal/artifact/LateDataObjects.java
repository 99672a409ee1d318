package dev.tidemark.internal.artifact;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.LateData;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.query.EventQueries;
import dev.tidemark.internal.query.LatenessQuery;
import dev.tidemark.internal.value.Durations;
import java.util.ArrayList;
import java.util.List;

/** The objects that read events by when they happened, and the one that measures their lateness. */
final class LateDataObjects implements Feature {
  @Override
  public List<Draft> drafts(Subject subject) {
    Descriptor descriptor = subject.descriptor();
    LateData late = descriptor.lateData();
    if (late == null) {
      return List.of();
    }
    List<Draft> drafts = new ArrayList<>();
    if (late.recent() != null) {
      String summary = events(descriptor, "the last " + Durations.words(late.recent()));
      drafts.add(
          Draft.view(subject, "recent", summary)
              .note(summary)
              .with("query", EventQueries.recent(subject.descriptor())));
    }
    String summary = events(descriptor, "[tidemark_start, tidemark_end)");
    drafts.add(
        Draft.function(subject, "between", summary)
            .note(summary)
            .note(reach(descriptor, late))
            .with("query", EventQueries.between(subject.descriptor())));
    Partition partition = descriptor.table().partition();
    if (late.buffer() != null && partition != null && partition.isByIngestionTime()) {
      drafts.forEach(
          draft -> draft.note("The NULL partition is read too: freshly streamed rows wait there."));
    }
    if (!late.lateness()) {
      return drafts;
    }
    String lateness =
        "How late the rows of [tidemark_start, tidemark_end) were, by UTC day of "
            + (descriptor.layout() == Descriptor.Layout.BY_EVENT_TIME ? "the event." : "arrival.");
    drafts.add(
        Draft.function(subject, "lateness", lateness)
            .note(lateness)
            .note("Delays are in seconds. A percentile is at most 2% or 1 ms above the exact one.")
            .with("query", LatenessQuery.of(subject.descriptor())));
    return drafts;
  }

  private static String events(Descriptor descriptor, String range) {
    Dedupe dedupe = descriptor.dedupe();
    String unique =
        dedupe == null
            ? ""
            : dedupe.key().stream()
                .map(ColumnRef::toString)
                .collect(joining(" and ", ", one row per ", ""));
    return "Events that happened in " + range + unique + ".";
  }

  private static String reach(Descriptor descriptor, LateData late) {
    if (late.buffer() == null) {
      return "Reads the whole table, so it finds rows however late they arrived.";
    }
    if (descriptor.shards() != null && descriptor.layout() == Descriptor.Layout.BY_EVENT_TIME) {
      return "A row joins the shard of its event's day however late it arrives."
          + (late.early().isZero()
              ? ""
              : " Its own time can lie up to "
                  + Durations.words(late.early())
                  + " after that day, so those earlier shards are read too.");
    }
    if (descriptor.layout() == Descriptor.Layout.BY_EVENT_TIME) {
      return "The table is partitioned by event time, so it finds rows however late they arrived.";
    }
    return "Finds rows that arrived up to "
        + Durations.words(late.buffer())
        + " late or "
        + Durations.words(late.early())
        + " early.";
  }
}
