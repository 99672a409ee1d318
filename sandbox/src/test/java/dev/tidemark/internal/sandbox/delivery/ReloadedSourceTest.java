package dev.tidemark.internal.sandbox.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.Timelines;
import dev.tidemark.internal.sandbox.script.Database;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A source that is overwritten stops its consumer, and one that is cleaned up does not. */
@NeedsEngine
class ReloadedSourceTest extends Timelines {
  private static final String DELIVERED =
      """
      - {at: 2025-05-01 10:00:00, insert: [{id: a, total: 20, paid_at: 2025-05-01 09:00:00}, {total: 3, paid_at: 2025-05-01 09:30:00}]}
      - {at: 2025-05-02 10:00:00, insert: {id: b, total: 5, paid_at: 2025-05-02 09:00:00}}
      - {at: 2025-05-02 11:00:00, run: c}
      """;

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          the same rows            | none      | TRUNCATE TABLE raw.t        | {id: a, total: 20, paid_at: 2025-05-01 09:00:00}
          corrected rows           | none      | TRUNCATE TABLE raw.t        | {id: z, total: 25, paid_at: 2025-05-01 09:00:00}
          one day                  | none      | DELETE raw.t WHERE id = 'a' | {id: a, total: 20, paid_at: 2025-05-01 09:00:00}
          one corrected row        | none      | DELETE raw.t WHERE id = 'a' | {id: a, total: 21, paid_at: 2025-05-01 09:00:00}
          a row that has no key    | {key: id} | DELETE raw.t WHERE TRUE     | {total: 3, paid_at: 2025-05-01 09:30:00}
          """)
  void aReloadStopsTheConsumerEvenIfACallComesBetween(
      String what, String dedupe, String removal, String row) {
    play(
        pipeline(dedupe, DAILY),
        DELIVERED
            + """
            - {at: 2025-05-03 12:00:00, query: "%s"}
            - {at: 2025-05-03 12:05:00, run: c, insert: %s}
            - {at: 2025-05-03 13:00:00, run: c, expect_error: its source was overwritten}
            - {query: SELECT SUM(revenue) AS n FROM mart.daily, expect: {n: 28}}
            - query: UPDATE `acme-prod.mart.t_c_watermark` SET source_checked_at = CURRENT_TIMESTAMP() WHERE TRUE
            - {at: 2025-05-03 14:00:00, run: c, query: SELECT COUNT(*) AS n FROM mart.t, expect: {n: 4}}
            """
                .formatted(removal, row));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          old rows go              | none      | DELETE raw.t WHERE ingested_at < '2025-05-02 00:00:00Z' | {id: c, total: 1, paid_at: 2025-05-01 09:00:01} | 29
          all rows go              | none      | DELETE raw.t WHERE TRUE     | {id: c, total: 1, paid_at: 2025-05-01 08:00:00} | 29
          a kept row comes again   | none      | DELETE raw.t WHERE id = 'a' | {id: b, total: 5, paid_at: 2025-05-02 09:00:00} | 33
          keys know a reloaded row | {key: id} | TRUNCATE TABLE raw.t        | {id: a, total: 20, paid_at: 2025-05-01 09:00:00} | 28
          """)
  void aCleanUpRaisesNoAlarm(String what, String dedupe, String removal, String row, int revenue) {
    play(
        pipeline(dedupe, DAILY),
        DELIVERED
            + """
            - {at: 2025-05-03 12:00:00, query: "%s"}
            - {insert: %s}
            - {at: 2025-05-03 13:00:00, run: c, query: SELECT SUM(revenue) AS n FROM mart.daily, expect: {n: %d}}
            """
                .formatted(removal, row, revenue));
  }

  @Test
  void expiryRaisesNoAlarmAndComparesNoRows() {
    Database database =
        Sandboxes.database(
            folder,
            pipeline("none", DAILY)
                .replace("by: ingested_at", "by: ingested_at, expire_after: 2d"));
    List<String> statements = new ArrayList<>();
    database.meterWith((sql, scope) -> statements.add(sql));
    for (int round = 0; round < 3; round++) {
      database.run("INSERT raw.t (id, paid_at) VALUES ('a', '2025-03-01 00:00:00Z')");
      database.advanceTo(database.now().plus(Duration.ofHours(1)));
      database.run("CALL raw.t_c()");
      database.advanceTo(database.now().plus(Duration.ofDays(4)));
    }
    assertThat(Sandboxes.strings(database, "SELECT id FROM mart.t")).hasSize(3);
    assertThat(statements)
        .anyMatch(sql -> sql.contains("tidemark_since"))
        .noneMatch(sql -> sql.contains("tidemark_likeness"));
  }

  @Test
  void aReloadIsNoticedAfterLiveRowsAndOnlyThenDoesAReplayMoveTheWatermark() {
    String all =
        "script: t_c_replay, parameters: {replay_start: 0001-01-01, replay_end: 9999-12-31}";
    play(
        pipeline("none", DAILY),
        DELIVERED
            + """
            - {at: 2025-05-03 12:00:00, query: TRUNCATE TABLE raw.t}
            - {insert: {id: live, total: 1, paid_at: 2025-05-03 12:00:00}}
            - {at: 2025-05-03 12:05:00, run: c}
            - at: 2025-05-03 12:10:00
              query: >
                INSERT raw.t (id, total, paid_at, ingested_at) VALUES ('a', 20, '2025-05-01 09:00:00Z', '2025-05-01 10:00:00Z'),
                (NULL, 3, '2025-05-01 09:30:00Z', '2025-05-01 10:00:00Z'), ('b', 5, '2025-05-02 09:00:00Z', '2025-05-02 10:00:00Z')
            - {at: 2025-05-03 13:00:00, run: c, expect_error: its source was overwritten}
            - {%1$s, expect: {rows_written: 0, rows_removed: 0}}
            - {at: 2025-05-03 14:00:00, run: c, insert: {id: x, total: 100, paid_at: 2025-05-03 14:00:00}}
            - {at: 2025-05-03 15:00:00, query: DELETE raw.t WHERE id = 'x'}
            - {at: 2025-05-03 16:00:00, %1$s}
            - {at: 2025-05-03 17:00:00, run: c, query: SELECT SUM(revenue) AS n FROM mart.daily, expect: {n: 129}}
            """
                .formatted(all));
  }

  @Test
  void anotherRowOfTheSameDayIsNoReload() {
    play(
        pipeline("none", DAILY)
            .replace("{name: paid_at, type: TIMESTAMP}", "{name: paid_at, type: DATE}"),
        """
        - {at: 2025-05-01 10:00:00, insert: {id: a, total: 20, paid_at: 2025-05-01}}
        - {at: 2025-05-01 11:00:00, run: c, query: TRUNCATE TABLE raw.t}
        - {insert: {id: b, total: 5, paid_at: 2025-05-01}}
        - {at: 2025-05-01 12:00:00, run: c, query: SELECT revenue FROM mart.daily, expect: {revenue: 25}}
        """);
  }

  @Test
  void oneTimeThatManyLostAndManyNewRowsShareIsChance() {
    String rows =
        "query: \"INSERT raw.t (id, total, paid_at) SELECT '%s', 1, TIMESTAMP_SECONDS(1746090000 +"
            + " %d + i) FROM UNNEST([0, 1, 2, 3, 4]) AS i\"";
    play(
        pipeline("none", DAILY),
        """
        - {at: 2025-05-01 10:00:00, %s}
        - {at: 2025-05-01 11:00:00, run: c, query: TRUNCATE TABLE raw.t}
        - {%s}
        - {at: 2025-05-01 12:00:00, run: c, query: SELECT revenue FROM mart.daily, expect: {revenue: 10}}
        """
            .formatted(rows.formatted("old", 0), rows.formatted("new", 4)));
  }

  @Test
  void aSourceThatIsTooLargeForTheEngineCanStillBeCounted() {
    Database database = Sandboxes.database(folder, pipeline("none", DAILY));
    for (int round = 0; round < 5; round++) {
      database.run(
          "INSERT raw.t (id) SELECT REPEAT('x', 10000) FROM UNNEST(GENERATE_ARRAY(1, 100))");
      database.advanceTo(database.now().plus(Duration.ofHours(1)));
      database.run("CALL raw.t_c()");
    }
    assertThat(Sandboxes.strings(database, "SELECT FORMAT('%d', orders) FROM mart.daily"))
        .containsExactly("500");
  }

  @ParameterizedTest
  @CsvSource({
    "'partition: {by: ingested_at}', 20",
    "'partition: {by: ingested_at}', 21",
    "'partition: {}', 20",
    "'', 20"
  })
  void aReloadIsNoticedHoweverManyLiveRowsCameSinceTheLoss(String partition, int total) {
    play(
        pipeline("none", DAILY).replace("partition: {by: ingested_at}", partition),
        DELIVERED
            + """
            - {at: 2025-05-03 12:00:00, query: DELETE raw.t WHERE id = 'a'}
            - {insert: &live [{id: x, total: 1}, {id: y, total: 1}, {id: z, total: 1}]}
            - {at: 2025-05-03 13:00:00, run: c, insert: *live}
            - {at: 2025-05-05 13:00:00, run: c, insert: {id: a, total: %d, paid_at: 2025-05-01 09:00:00}}
            - {at: 2025-05-05 14:00:00, run: c, expect_error: its source was overwritten}
            - {query: SELECT SUM(revenue) AS n FROM mart.daily, expect: {n: 34}}
            """
                .formatted(total));
  }

  @Test
  void aLossIsForgottenWithoutAlarmAsTimeTravelPassesIt() {
    play(
        pipeline("none", DAILY),
        DELIVERED
            + """
            - {at: 2025-05-03 12:00:00, query: DELETE raw.t WHERE id = 'a'}
            - {insert: &live {id: x, total: 1}}
            - {at: 2025-05-07 13:00:00, run: c, insert: *live}
            - {at: 2025-05-11 13:00:00, run: c, insert: *live}
            - {at: 2025-05-11 14:00:00, run: c, query: SELECT SUM(revenue) AS n FROM mart.daily, expect: {n: 31}}
            - {query: SELECT source_checked_at = watermark AS caught_up FROM mart.t_c_watermark, expect: {caught_up: true}}
            """);
  }
}
