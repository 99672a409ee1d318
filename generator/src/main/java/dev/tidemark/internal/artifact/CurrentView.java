package dev.tidemark.internal.artifact;

import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.query.CurrentQuery;
import java.util.List;

/** A view of a change log's live rows, which needs no consumer. */
final class CurrentView implements Feature {
  @Override
  public List<Draft> drafts(Subject subject) {
    Descriptor source = subject.descriptor();
    if (!source.hasCurrentView()) {
      return List.of();
    }

    String description = "The current row of each live key of " + source.table().label() + ".";
    return List.of(
        Draft.view(subject, "current", description, CurrentQuery.columns(source), List.of())
            .noteAccess(source)
            .note(description)
            .note(
                "Each query reads the whole log. A consumer's target holds the same rows for less.")
            .with("query", CurrentQuery.of(source)));
  }
}
