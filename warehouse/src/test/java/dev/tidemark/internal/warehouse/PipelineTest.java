package dev.tidemark.internal.warehouse;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.task.RunReplay;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Deploys a consumer with a rollup, calls it, changes it and replays it, through the real client.
 */
class PipelineTest extends DeploymentTest {
  private static final String ORDERS =
      """
      table: raw.t
      columns: [{name: id, type: STRING}, {name: country, type: STRING}, {name: total, type: INT64}, {name: paid_at, type: TIMESTAMP}]
      event_time: {original: none, sent: none, received: paid_at}
      appends:
        consumers:
          - name: c
            into: mart.t
            partition_by: event_time
            rollups:
              - {into: mart.daily, every: day, measures: [{name: revenue, type: INT64, sql: SUM(total)}]}
      """;
  private static final String KEEPING =
      ORDERS.replace(
          "into: mart.t\n", "into: mart.t\n      old_rows: keep\n      rewrites: keep\n");
  private static final String TARGET =
      """
      ---
      {table: mart.t, columns: [{name: total, type: INT64}, {name: timestamp, type: TIMESTAMP}], partition: {by: timestamp, expire_after: 30d}}
      """;

  private String call() {
    return deployment.call("c");
  }

  private String replay(boolean confirmed) {
    return deployment.replay(
        new RunReplay.Request("c", "2025-02-27", "2025-02-28", false, false, confirmed));
  }

  private List<String> rollup(String columns) {
    return server.sql("SELECT FORMAT('%t', (period, " + columns + ")) FROM `acme-prod.mart.daily`");
  }

  private void deployAndDeliver(String descriptors) {
    deployment.describe(descriptors).converge();
    server.sql(
        "INSERT `acme-prod.raw.t` (id, country, total, paid_at) VALUES ('a', 'US', 1, '2025-02-27"
            + " 10:00:00Z'), ('b', 'DE', 2, '2025-02-27 11:00:00Z'), ('c', 'DE', 4, '2025-02-28"
            + " 00:00:00Z')");
    assertThat(call())
        .contains(
            "backfill to 2025-03-01T00:59:00Z: 3 rows read, 3 written",
            "Delivered 3 rows in 1 window.");
  }

  @Test
  void aNewMeasureAndGroupDeployInPlaceAndTheNextCallRebuilds() {
    deployAndDeliver(ORDERS);
    deployment.describe(
        ORDERS.replace(
            "measures: [", "by: country, measures: [{name: orders, type: INT64, sql: COUNT(*)}, "));
    assertThat(deployment.plan())
        .contains("add column orders", "add column country", "the next call of raw.t:c rebuilds it")
        .doesNotContain("refused");
    deployment.converge();
    assertThat(call()).contains("Delivered 0 rows in 1 window.");
    assertThat(rollup("country, orders, revenue"))
        .containsExactlyInAnyOrder(
            "(2025-02-27, US, 1, 1)", "(2025-02-27, DE, 1, 2)", "(2025-02-28, DE, 1, 4)");
    assertThat(deployment.describe(ORDERS.replaceFirst("(?s) +rollups:.*", "")).plan())
        .contains("no longer keeps up mart.daily");
  }

  @Test
  void anotherKindOfPeriodIsRefusedWithItsMigrationAndADroppedRollupIsBuiltAgain() {
    deployAndDeliver(ORDERS);
    assertThat(deployment.describe(ORDERS.replace("every: day", "every: hour")).refused())
        .contains("RENAME TO `daily_old`");
    server.sql("DROP TABLE `acme-prod.mart.daily`");
    deployment.describe(ORDERS).converge();
    call();
    assertThat(rollup("revenue")).containsExactlyInAnyOrder("(2025-02-27, 3)", "(2025-02-28, 4)");
  }

  @Test
  void aReplayShowsItsRangeAndThenCorrectsTheTargetAndTheRollup() {
    deployAndDeliver(ORDERS);
    deployment.describe(
        ORDERS.replace("into: mart.t", "into: mart.t\n      where: country = 'DE'"));
    assertThat(deployment.plan())
        .contains("a replay is due once this is applied: tidemark replay raw.t:c --all");
    assertThatThrownBy(() -> replay(true)).hasMessageContaining("Apply them first");
    deployment.converge();
    assertThat(replay(false))
        .contains(
            "where timestamp is from 2025-02-27T00:00:00Z",
            "mart.t: 0 rows would be inserted, 1 deleted and 0 updated.",
            "mart.daily: 0 rows would be inserted, 0 deleted and 1 updated.",
            "The total of revenue in those periods would go from 3 to 2.",
            "Nothing was changed");
    assertThat(rollup("revenue")).containsExactlyInAnyOrder("(2025-02-27, 3)", "(2025-02-28, 4)");
    assertThat(replay(true)).contains("Inserted 0 rows, deleted 1 and updated 0.");
    assertThat(replay(true)).contains("No row differs.");
    assertThat(rollup("revenue")).containsExactlyInAnyOrder("(2025-02-27, 2)", "(2025-02-28, 4)");
  }

  @Test
  void aReplayFillsANewColumnForItsRangeAndWarnsOfConsumersDownstream() {
    deployAndDeliver(ORDERS + TARGET);
    deployment
        .describe(
            ORDERS
                + TARGET
                    .replace("[{", "[{name: country, type: STRING}, {")
                    .replace(
                        "30d}",
                        "30d}, appends: {consumers: {name: next, into: mart.u, rewrites: stop}}"))
        .converge();
    assertThat(replay(true))
        .contains("mart.t:next reads this table", "will stop at the rows that go or change");
    assertThat(server.sql("SELECT IFNULL(country, 'empty') FROM `acme-prod.mart.t` ORDER BY total"))
        .containsExactly("US", "DE", "empty");
  }

  @Test
  void anExpiryThatTheProcedureDoesNotKnowOfIsRefused() {
    deployAndDeliver(ORDERS + TARGET);
    assertThat(deployment.describe(ORDERS + TARGET.replace("30d", "none")).refused())
        .contains("can make their totals smaller");
    assertThat(deployment.describe(ORDERS + TARGET.replace(", expire_after: 30d", "")).refused())
        .contains("which its descriptor doesn't say");
  }

  @Test
  void aConsumerWithoutALogGainsItEvenIfOnlyProceduresAreAppliedButNeverTakesAnotherTable() {
    deployment.describe(ORDERS.replace("into: mart.t", "into: mart.t\n      log: none")).converge();
    assertThat(call()).contains("Called ").doesNotContain("Delivered");
    server.sql("CREATE TABLE `acme-prod.mart.t_c_runs` (theirs INT64)");
    assertThat(deployment.describe(ORDERS).refused()).contains("another table has it");
    server.sql("DROP TABLE `acme-prod.mart.t_c_runs`");
    deployment.converge("procedures");
    assertThat(call()).contains("append from 2025-03-01T00:59:00Z to 2025-03-01T01:59:00Z");
  }

  @Test
  void routinesAreReadFromTheirListUnlessItLacksTheirBodies() {
    deployment.describe("{table: raw.t, preset: pubsub}").converge();
    server.takeRequests();
    assertThat(deployment.plan()).contains("No changes");
    assertThat(server.takeRequests()).noneMatch(request -> request.route().endsWith("routines/?"));
    server.ignoreMasks();
    assertThat(deployment.plan()).contains("No changes");
  }

  @Test
  void otherPeriodsAreRefusedOnceTheOldOnesCannotBeWorkedOutAgain() {
    String expiring = ORDERS + TARGET.replace("30d", "90d");
    deployAndDeliver(expiring);
    String monthly = expiring.replace("every: day", "every: month");
    assertThat(deployment.describe(monthly).refused())
        .contains("Its periods change", "another table");
    assertThat(
            deployment
                .describe(expiring.replace("event_time: {", "event_time: {time_zone: Asia/Tokyo, "))
                .refused())
        .contains("Its periods change");
    deployment.describe(monthly.replace("mart.daily", "mart.monthly")).converge();
    call();
    assertThat(server.sql("SELECT revenue FROM `acme-prod.mart.monthly`")).containsExactly("7");
  }

  @Test
  void aReplayJustAfterANewSourceColumnMovesTheWatermarkFirst() {
    deployAndDeliver(KEEPING);
    deployment
        .describe(KEEPING.replace("columns: [", "columns: [{name: note, type: STRING}, "))
        .converge();
    server.sql("UPDATE `acme-prod.raw.t` SET note = 'filled' WHERE TRUE");
    assertThatThrownBy(() -> replay(true)).hasMessageContaining("wait for the lag");
    server.state.rows.advanceTo(server.state.rows.now().plusSeconds(61));
    assertThat(replay(true))
        .contains("is called first", "Inserted 0 rows, deleted 0 and updated 2.");
    assertThat(server.sql("SELECT id FROM `acme-prod.mart.t` WHERE note = 'filled'"))
        .containsExactlyInAnyOrder("a", "b");
  }

  private void insert(String rows) {
    server.sql("INSERT `acme-prod.raw.t` (id, country, total, paid_at) VALUES " + rows);
  }

  @Test
  void dedupeCanBeAddedChangedAndTakenAwayOnARunningConsumer() {
    deployAndDeliver(KEEPING);
    deployment.describe(KEEPING + "dedupe: {key: id}").converge();
    insert("('a', 'US', 8, '2025-02-28 01:00:00Z')");
    assertThat(call()).contains("1 row read, 0 written");
    deployment.describe(KEEPING).converge();
    insert("('d', 'US', 16, '2025-02-28 02:00:00Z')");
    call();
    deployment.describe(KEEPING + "dedupe: {key: id}").converge("procedures");
    insert("('d', 'US', 32, '2025-02-28 03:00:00Z')");
    assertThat(call()).contains("1 row read, 0 written");
    deployment
        .describe(KEEPING + "dedupe: {key: [id, country], keep: last, order_by: total}")
        .converge("procedures");
    insert("('b', 'DE', 64, '2025-02-28 04:00:00Z'), ('b', 'US', 128, '2025-02-28 04:00:00Z')");
    call();
    assertThat(rollup("revenue")).containsExactlyInAnyOrder("(2025-02-27, 1)", "(2025-02-28, 212)");
  }

  @Test
  void aWorkingTableThatCannotChangeInPlaceIsDroppedAndFilledAgainButNeverTakesAnotherTable() {
    String daily = ORDERS + "dedupe: {key: id, keep: last}";
    deployment.describe(daily).converge("datasets");
    server.sql("CREATE TABLE `acme-prod.mart.t_c_keys` (id STRING) PARTITION BY _PARTITIONDATE");
    assertThat(deployment.refused()).contains("another table has it");
    server.sql("DROP TABLE `acme-prod.mart.t_c_keys`");
    deployAndDeliver(daily);
    assertThat(deployment.describe(daily.replace("every: day", "every: hour")).refused())
        .contains("DROP TABLE `acme-prod.mart.t_c_daily_parts`;");
    server.sql("DROP TABLE `acme-prod.mart.t_c_daily_parts`; DROP TABLE `acme-prod.mart.t_c_keys`");
    deployment.describe(daily).converge();
    insert("('b', 'DE', 8, '2025-02-28 01:00:00Z')");
    call();
    assertThat(rollup("revenue")).containsExactlyInAnyOrder("(2025-02-27, 1)", "(2025-02-28, 12)");
  }

  @Test
  void aReplayWithDedupeMovesARowWhoseEventTimeHasChangedOutOfItsRange() {
    String keyed =
        KEEPING.replace("{name: paid_at,", "{name: seen_at, type: TIMESTAMP}, {name: paid_at,")
            + "dedupe: {key: id}";
    deployAndDeliver(keyed);
    server.sql(
        "UPDATE `acme-prod.raw.t` SET seen_at = IF(id = 'a', TIMESTAMP '2025-02-20 00:00:00Z',"
            + " paid_at) WHERE TRUE");
    deployment.describe(keyed.replace("original: none", "original: seen_at")).converge();
    call();
    replay(true);
    assertThat(rollup("revenue"))
        .containsExactlyInAnyOrder("(2025-02-20, 1)", "(2025-02-27, 2)", "(2025-02-28, 4)");
  }

  /** With start: now, the source can't give that key back. */
  @Test
  void aKeyThatWasLeftOutOutlastsAChangeOfWithinZoneOrWhere() {
    String plain =
        KEEPING.replace("into: mart.t\n", "into: mart.t\n      start: now\n")
            + "dedupe: {key: id, keep: last}";
    String filtered = plain.replace("start: now", "start: now\n      where: total > 0");
    deployment.describe(filtered.replace("keep: last", "keep: last, within: 30d")).converge();
    call();
    insert("('a', 'US', -1, '2025-02-28 05:00:00Z')");
    assertThat(call()).contains("1 row read, 0 written");
    for (String changed :
        List.of(
            filtered,
            filtered.replace("sent: none", "sent: none, time_zone: Asia/Tokyo"),
            plain,
            filtered)) {
      deployment.describe(changed).converge("procedures");
      insert("('a', 'US', 7, '2025-02-28 02:00:00Z')");
      assertThat(call()).as(changed).contains("1 row read, 0 written");
    }
  }

  @Test
  void aBareDateIsADayInTheDescriptorsZone() {
    String newYork = ORDERS.replace("event_time: {", "event_time: {time_zone: America/New_York, ");
    deployAndDeliver(newYork);
    deployment
        .describe(newYork.replace("into: mart.t", "into: mart.t\n      where: total < 4"))
        .converge();

    assertThat(replay(true)).contains("to before 2025-02-28T05:00:00Z", "deleted 1");
    assertThat(rollup("revenue")).containsExactly("(2025-02-27, 3)");
  }

  @Test
  void rowsThatTheSourceHasLostGoOnlyWithAllowFewer() {
    deployAndDeliver(KEEPING);
    server.sql("DELETE `acme-prod.raw.t` WHERE id = 'c'");
    call();

    assertThat(deployment.replay(new RunReplay.Request("c", null, null, true, false, false)))
        .contains(
            "mart.daily: 0 rows would be inserted, 1 deleted",
            "from 4 to nothing",
            "no longer has 1 of the rows");
    assertThatThrownBy(
            () -> deployment.replay(new RunReplay.Request("c", null, null, true, false, true)))
        .hasMessageStartingWith("The replay is refused")
        .hasMessageContaining("--allow-fewer");
    assertThat(rollup("revenue")).hasSize(2);

    deployment.replay(new RunReplay.Request("c", null, null, true, true, true));
    assertThat(rollup("revenue")).containsExactly("(2025-02-27, 3)");
  }

  @Test
  void aRollupThatMissedAReplayIsRebuiltWhenItComesBack() {
    deployAndDeliver(ORDERS);
    String german = ORDERS.replace("into: mart.t", "into: mart.t\n      where: country = 'DE'");
    deployment.describe(german.replaceFirst("(?s) +rollups:.*", "")).converge();
    replay(true);
    deployment.describe(german).converge();
    deployment.callChanged("c");

    assertThat(rollup("revenue")).containsExactlyInAnyOrder("(2025-02-27, 2)", "(2025-02-28, 4)");
  }

  @Test
  void theMigrationOfATargetKeepsItsConsumerOutUntilTheNextApply() {
    String declared = ORDERS + TARGET.replace(", expire_after: 30d", "");
    deployAndDeliver(declared);
    String refusal =
        deployment
            .describe(declared.replace("by: timestamp", "by: timestamp, granularity: month"))
            .refused();
    insert("('d', 'US', 8, '2025-02-28 01:00:00Z')");

    String migration =
        refusal
            .lines()
            .filter(line -> line.startsWith("  | "))
            .map(line -> line.substring(4))
            .collect(joining("\n"));
    // The test server can't rename a table, so a copy stands in.
    server.sql("CREATE TABLE `acme-prod.mart.t_old` AS SELECT * FROM `acme-prod.mart.t`");
    Stream.of(
            migration
                .replace(
                    "ALTER TABLE `acme-prod.mart.t` RENAME TO `t_old`",
                    "DROP TABLE `acme-prod.mart.t`")
                .split(";\n"))
        .forEach(server::sql);
    assertThatThrownBy(this::call).isInstanceOf(Failure.class);

    deployment.converge();
    call();
    assertThat(rollup("revenue")).containsExactlyInAnyOrder("(2025-02-27, 3)", "(2025-02-28, 12)");
  }
}
