package dev.tidemark.internal.warehouse.planner.diff;

import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.rest.TableResource;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.value.Durations;
import dev.tidemark.internal.warehouse.plan.AlterTable;
import dev.tidemark.internal.warehouse.plan.Change;
import dev.tidemark.internal.warehouse.plan.Findings;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A new table takes its dataset's default expiry, which no descriptor asked for. */
final class InheritedExpiry {
  private InheritedExpiry() {}

  /**
   * For a table that is about to be created. A watermark, which has no model, must never expire.
   */
  static void check(ObjectName name, @Nullable Table table, Resource dataset, Findings findings) {
    Partition partition = table == null ? null : table.partition();
    Long partitionMillis = dataset.number("defaultPartitionExpirationMs");
    Long tableMillis = dataset.number("defaultTableExpirationMs");
    if (partition != null && partition.range() == null && partitionMillis != null) {
      resolve(
          name,
          partition.expireAfter(),
          "partition_expiration_days",
          "Its partitions",
          partitionMillis,
          "expire_after: none",
          findings);
    } else if (tableMillis != null) {
      resolve(
          name,
          table == null ? Setting.cleared() : table.options().expiresAt(),
          "expiration_timestamp",
          "It",
          tableMillis,
          "options: {expiration_timestamp: none}",
          findings);
    }
  }

  private static void resolve(
      ObjectName name,
      Setting<?> own,
      String option,
      String subject,
      long millis,
      String remedy,
      Findings findings) {
    if (!own.stated()) {
      findings.warn(
          String.format(
              "%s will be deleted after %s, the dataset's default. To prevent that, describe it"
                  + " with %s.",
              subject, Durations.brief(Duration.ofMillis(millis)), remedy));
    } else if (own.value() == null) {
      findings.statement(AlterTable.setOption(name, option, "NULL"));
    }
  }

  /** Removes the expiry of an object that must never have one; without a resource, of a new one. */
  static void clear(ObjectName name, String type, @Nullable Resource current, Findings findings) {
    Instant expiry = current == null ? null : new TableResource(current).expiresAt();
    if (expiry != null) {
      findings.change(Change.Type.OPTION, "expiration_timestamp", expiry, null);
    }
    if (current == null || expiry != null) {
      findings.statement(
          "ALTER %s %s SET OPTIONS (expiration_timestamp = NULL);"
              .formatted(type, Identifiers.quote(name)));
    }
  }
}
