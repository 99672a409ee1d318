package dev.tidemark.internal.sandbox.views;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.Timelines;
import dev.tidemark.internal.sandbox.script.Database;
import org.junit.jupiter.api.Test;

/** BigQuery's limits on partitions, and rows whose times are all over the calendar. */
@NeedsEngine
class WrongClocksTest extends Timelines {
  private static String days(int count) {
    return "TIMESTAMP_ADD(TIMESTAMP '1980-01-01 00:00:00Z', INTERVAL i DAY) FROM"
        + " UNNEST(GENERATE_ARRAY(1, "
        + count
        + ")) AS i";
  }

  @Test
  void theSandboxHoldsTheLimitsOfAStatementAndOfATable() {
    Database database =
        Sandboxes.database(
            folder, "{table: raw.t, columns: {name: day, type: TIMESTAMP}, partition: {by: day}}");
    String insert = "INSERT INTO raw.t SELECT ";
    assertThatThrownBy(() -> database.run(insert + days(4001)))
        .hasMessageContaining("allowed 4000");
    database.run(insert + days(4000));
    database.run(insert + days(8000) + " WHERE i > 4000");
    assertThatThrownBy(() -> database.run("DELETE FROM raw.t WHERE TRUE"))
        .hasMessageContaining("allowed 4000");
    assertThatThrownBy(() -> database.run(insert + days(10_001) + " WHERE i > 8000"))
        .hasMessageContaining("allowed number of partitions, 10000");
  }

  @Test
  void aCommitOverMoreThan4000DaysIsDeliveredAndCounted() {
    play(
        pipeline("none", "partition_by: event_time, " + DAILY),
        """
        - {at: 2025-05-01 09:00:00, run: c, query: "INSERT INTO raw.t (total, paid_at) SELECT 2, %s"}
        - at: 2025-05-01 11:00:00
          run: c
          query: SELECT COUNT(*) AS days, SUM(revenue) AS revenue, (SELECT COUNT(*) FROM mart.t) AS delivered FROM mart.daily
          expect: {days: 4101, revenue: 8202, delivered: 4101}
        - {at: 2025-05-01 12:00:00, query: "DELETE FROM mart.daily WHERE period = '1980-01-02'"}
        - {run: c, query: SELECT SUM(revenue) AS revenue FROM mart.daily, expect: {revenue: 8202}}
        """
            .formatted(days(4101)));
  }

  @Test
  void aTimeBeforeMaxPastCountsAsNone() {
    play(
        ORDERS.replace("sent: none", "sent: none, max_past: 365d"),
        """
        - {at: 2025-05-01 09:00:00, insert: [{id: a, paid_at: 2024-05-01 09:00:00}, {id: b, paid_at: 2024-05-01 08:59:59}]}
        - query: SELECT id, timestamp, timestamp_source FROM raw.t_corrected
          expect:
            - {id: a, timestamp: 2024-05-01 09:00:00, timestamp_source: original}
            - {id: b, timestamp: 2025-05-01 09:00:00, timestamp_source: received}
        """);
  }
}
