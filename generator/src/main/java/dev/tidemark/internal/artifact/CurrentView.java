package dev.tidemark.internal.artifact;

import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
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
    ObjectName name = source.stem().withSuffix("current");
    String description = "The current row of each live key of " + source.table().label() + ".";
    return List.of(
        new Draft(
                name,
                "current",
                source.at(),
                file ->
                    new Artifact.View(
                        name,
                        List.of(source),
                        source.tablesRead(),
                        description,
                        CurrentQuery.columns(source),
                        List.of(),
                        file))
            .on(source)
            .with("options", Ownership.ofView(subject.project(), description))
            .noteAccess(source)
            .note(description)
            .note(
                "Each query reads the whole log. A consumer's target holds the same rows for less.")
            .with("query", CurrentQuery.of(source)));
  }
}
