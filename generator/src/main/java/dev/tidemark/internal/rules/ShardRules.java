package dev.tidemark.internal.rules;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Health;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import java.util.stream.Stream;

/** What BigQuery can and can't do with a wildcard table. */
final class ShardRules {
  private ShardRules() {}

  /** False after an error, when the other rules would only add errors with the same cause. */
  static boolean check(Descriptor descriptor, Problems problems) {
    ObjectName name = descriptor.name();
    if (!name.isWildcard()) {
      if (descriptor.shards() != null) {
        problems.error(
            descriptor.at(),
            name.brief() + " is one table, so it has no _TABLE_SUFFIX",
            "name its shards with a wildcard, such as " + name.dataset() + ".events_*");
      }
      return descriptor.shards() == null;
    }
    if (descriptor.table().managed() || descriptor.shards() == null) {
      problems.error(
          descriptor.at(),
          "a wildcard stands for daily shards that someone else creates",
          "write "
              + Stream.of(
                      descriptor.table().managed() ? "managed: false" : "",
                      descriptor.shards() == null ? "partition: {by: _TABLE_SUFFIX}" : "")
                  .filter(each -> !each.isEmpty())
                  .collect(joining(" and ")));
      return false;
    }
    Location history =
        descriptor.appends() != null && descriptor.appends().lookback() != null
            ? descriptor.appends().at()
            : descriptor.isUpdatedInPlace()
                ? descriptor.at()
                : descriptor.changes() != null ? descriptor.changes().at() : null;
    Health health = descriptor.health();
    if (history != null) {
      problems.error(
          history,
          "BigQuery's APPENDS and CHANGES can't read a wildcard table",
          "remove 'changes' and 'appends.lookback'; shards can have appends.consumers");
    } else if (health != null
        && health.quietFor() != null
        && descriptor.arrivalClocks().isEmpty()) {
      problems.error(
          health.at(),
          "quiet_for would need APPENDS, which can't read a wildcard table",
          "add event_time, so that rows say when they were received");
    } else if ((descriptor.eventTime() != null || !descriptor.consumers().isEmpty())
        && descriptor.stem().datasetName().equals(name.datasetName())) {
      problems.error(
          descriptor.at(),
          "the views of shards must be in another dataset: one view that matches a wildcard fails"
              + " every query on it",
          "name that dataset with views_in");
    } else {
      return true;
    }
    return false;
  }
}
