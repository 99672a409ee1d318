package dev.tidemark.internal.rules;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Health;
import dev.tidemark.internal.model.LateData;
import dev.tidemark.internal.model.Loader;
import dev.tidemark.internal.model.Lookback;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Risk;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;

/** Checks that a table's partitioning and history can keep the promises of its derived objects. */
record TimeRules(Descriptor descriptor, Duration timeTravel, Problems problems) {
  private static final int MAX_PARTITIONS = 10_000;

  void check() {
    Partition partition = descriptor.table().partition();
    if (partition != null
        && partition.range() == null
        && partition.shards() == null
        && descriptor.table().managed()) {
      checkPartitionCount(partition);
    }
    if (descriptor.lateData() != null) {
      checkLateData(descriptor.lateData());
    }
    descriptor.consumers().forEach(this::checkLag);
    if (descriptor.appends() != null) {
      checkAppends(descriptor.appends());
    }
    if (descriptor.changes() != null) {
      checkChanges(descriptor.changes());
    }
    if (descriptor.health() != null) {
      checkHealth(descriptor.health());
    }
  }

  private void checkPartitionCount(Partition partition) {
    Duration expiry = partition.expireAfter().value();
    if (expiry != null && expiry.dividedBy(partition.granularity().length()) >= MAX_PARTITIONS) {
      problems.warning(
          partition.at(),
          "keeping partitions for %s passes BigQuery's limit of 10,000"
              .formatted(Durations.brief(expiry)),
          "shorten expire_after, or use a coarser granularity");
    } else if (!partition.expireAfter().stated()
        && partition.granularity() == Partition.Granularity.HOUR) {
      problems.warning(
          partition.at(),
          "hourly partitions reach BigQuery's limit of 10,000 after 416 days",
          "set expire_after, or write expire_after: none to accept that");
    }
  }

  private void checkLateData(LateData late) {
    if (late.buffer() == null && descriptor.table().requiresFilter()) {
      problems.error(
          late.at(),
          "buffer: none drops the partition filter that this table requires",
          "give a buffer, or set require_filter: false");
    } else if (late.buffer() != null && descriptor.layout() == Descriptor.Layout.UNRELATED) {
      problems.error(
          late.at(),
          "a buffer needs a table that is partitioned by when its rows arrive",
          (descriptor.table().managed()
                  ? "partition by _PARTITIONTIME, the received column or the ingestion column"
                  : "say under 'partition' how it is partitioned, and if that column is a time of"
                      + " arrival, name it as ingestion_time or event_time.received")
              + "; or write late_data: {buffer: none}, which reads the whole table every time");
    }
  }

  private void checkLag(ConsumerSpec spec) {
    checkWithinTimeTravel("lag", spec.lag(), spec.at());
    if (spec.lag().isZero()) {
      problems.warning(
          spec.at(),
          "without a lag, a commit that is not yet visible could be missed",
          "keep a lag of at least 15s");
    }
  }

  private void checkAppends(Appends appends) {
    if (appends.lookback() != null) {
      checkWithinTimeTravel("lookback", appends.lookback().length(), appends.lookback().at());
    }
    Loader loader = descriptor.table().managed() ? null : Loader.of(descriptor.table().columns());
    String missed =
        loader == null
                || descriptor.isUpdatedInPlace()
                || (descriptor.changeLog() != null && loader.canOnlyAppend())
            ? null
            : loader.whyAppendsMisses(descriptor.table().columns());
    if (missed != null && !descriptor.consumers().isEmpty()) {
      descriptor
          .consumers()
          .forEach(
              spec ->
                  Risk.MERGED_SOURCE.refuse(
                      spec.accepted(),
                      problems,
                      spec.at(),
                      missed + ", so the target would keep old and deleted rows",
                      "have the loader only append, and write change_log; or query the table"
                          + " itself, without a consumer"));
    } else if (missed != null) {
      Risk.MERGED_SOURCE.warn(
          descriptor.accepted(),
          problems,
          appends.at(),
          missed,
          "read this table through a view, or have the loader only append");
    }
    warnOfRequiredFilter("APPENDS", appends.at());
  }

  private void checkChanges(Lookback lookback) {
    if (lookback.length().compareTo(Duration.ofDays(1)) > 0) {
      problems.error(
          lookback.at(),
          "CHANGES reads at most 1 day, not " + Durations.brief(lookback.length()),
          "shorten the lookback");
    }
    warnOfRequiredFilter("CHANGES", lookback.at());
  }

  private void checkHealth(Health health) {
    if (health.quietFor() != null && descriptor.arrivalClocks().isEmpty()) {
      checkWithinTimeTravel("quiet_for", health.quietFor(), health.at());
      warnOfRequiredFilter("APPENDS", health.at());
    }
    if (health.watermarkMargin() != null && !descriptor.consumers().isEmpty()) {
      checkWithinTimeTravel("watermark_margin", health.watermarkMargin(), health.at());
    }
  }

  private void checkWithinTimeTravel(String key, Duration length, Location at) {
    if (length.compareTo(timeTravel) >= 0) {
      problems.error(
          at,
          "a %s of %s is not shorter than the dataset's time travel of %s"
              .formatted(key, Durations.brief(length), Durations.brief(timeTravel)),
          "shorten it; BigQuery keeps no history beyond time travel");
    }
  }

  private void warnOfRequiredFilter(String function, Location at) {
    if (descriptor.table().requiresFilter()) {
      problems.warning(
          at,
          "it is unconfirmed whether %s can read a table that requires a partition filter"
              .formatted(function),
          "try the generated script once, or set require_filter: false");
    }
  }
}
