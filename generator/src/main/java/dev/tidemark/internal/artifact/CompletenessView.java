package dev.tidemark.internal.artifact;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Columns;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.LateData;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.query.CompletenessQuery;
import dev.tidemark.internal.text.Text;
import java.util.List;

/** The view that says which recent days have all but a small share of their rows. */
final class CompletenessView implements Feature {
  @Override
  public List<Draft> drafts(Subject subject) {
    Descriptor source = subject.descriptor();
    LateData late = source.lateData();
    if (late == null || late.completeness() == null) {
      return List.of();
    }

    String summary =
        "An estimate of whether "
            + Text.percent(late.completeness())
            + " of each day's events have arrived, by day in "
            + requireNonNull(source.eventTime()).zone()
            + ".";
    return List.of(
        Draft.view(subject, "completeness", summary, columns(late.at()), List.of())
            .note(summary)
            .note("The expected share of a day is the share that earlier days had at the same age.")
            .noteAccess(source)
            .with("query", CompletenessQuery.of(source)));
  }

  private static List<Column> columns(Location at) {
    return new Columns(at)
        .add("event_date", TypeKind.DATE, "The day of the events.")
        .count("row_count", "The events of that day that have arrived.")
        .add(
            "expected_share",
            TypeKind.FLOAT64,
            "The share of their events that earlier days had at the same age; NULL with too little"
                + " history.")
        .add(
            "is_complete",
            TypeKind.BOOL,
            "True if nearly all of the day's events are expected to have arrived.")
        .list();
  }
}
