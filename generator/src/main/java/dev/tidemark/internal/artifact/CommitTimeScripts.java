package dev.tidemark.internal.artifact;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Lookback;
import dev.tidemark.internal.query.CommitTimeQueries;
import dev.tidemark.internal.syntax.Literals;
import dev.tidemark.internal.value.Durations;
import java.util.ArrayList;
import java.util.List;

/** The scripts that read a table by commit time. */
final class CommitTimeScripts implements Feature {
  @Override
  public List<Draft> drafts(Subject subject) {
    Descriptor descriptor = subject.descriptor();
    List<Draft> drafts = new ArrayList<>();
    Appends appends = descriptor.shards() == null ? descriptor.appends() : null;
    String appended = appends == null ? "" : CommitTimeQueries.appends(subject.descriptor());
    if (appends != null) {
      drafts.add(
          Draft.script(descriptor, "appends_window")
              .note(
                  "Rows committed in [@window_start, @window_end). Use each end as the next start.")
              .note("The end must not lie in the future, nor the start before time travel.")
              .with("query", CommitTimeQueries.inWindow(appended, descriptor.name())));
    }
    Lookback lookback = appends == null ? null : appends.lookback();
    if (lookback != null) {
      drafts.add(
          lookingBack(descriptor, "appends", lookback)
              .note(
                  "Rows committed in the last "
                      + Durations.words(lookback.length())
                      + ", whatever their own timestamps say.")
              .with("query", appended));
    }
    ColumnRef ingestion = descriptor.ingestionColumn();
    if (lookback != null && ingestion != null) {
      drafts.add(
          lookingBack(descriptor, "commit_delay", lookback)
              .note(
                  "How long after "
                      + ingestion
                      + " the rows of the last "
                      + Durations.words(lookback.length())
                      + " became visible, in seconds.")
              .note("A filter on " + ingestion + " misses rows unless it waits at least this long.")
              .with("query", CommitTimeQueries.commitDelay(subject.descriptor())));
    }
    Lookback changes = descriptor.changes();
    if (changes != null) {
      drafts.add(
          lookingBack(descriptor, "changes", changes)
              .note(
                  "Rows inserted, updated or deleted in the last "
                      + Durations.words(changes.length())
                      + ".")
              .note(
                  "An update gives a DELETE row with the old values and an UPDATE row with the"
                      + " new.")
              .with("query", CommitTimeQueries.changes(descriptor)));
    }
    return drafts;
  }

  private static Draft lookingBack(Descriptor descriptor, String suffix, Lookback lookback) {
    return Draft.script(descriptor, suffix).with("lookback", Literals.interval(lookback.length()));
  }
}
