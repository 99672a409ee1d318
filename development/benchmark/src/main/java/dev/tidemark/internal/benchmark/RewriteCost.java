package dev.tidemark.internal.benchmark;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.sandbox.billing.Bill;
import dev.tidemark.internal.sandbox.script.Database;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Reports what following rewrites bills in the sandbox's model, with a year of history. */
final class RewriteCost {
  private static final int YEAR = 365;
  private static final Trial.Size LARGE = Trial.Size.of(YEAR, 1e8);

  private static final String SHARDS = "acme-prod.analytics_123456789.events_";
  private static final String CALL = "CALL analytics.events_flat()";

  /** The usual dbt model. Its partitions are replaced whole, which bills no DELETE. */
  private static final String THREE_DAYS =
      """
      CREATE TEMP TABLE flat AS
      SELECT TIMESTAMP_MICROS(event_timestamp) AS timestamp, event_name, user_pseudo_id,
        (SELECT ANY_VALUE(value.string_value) FROM UNNEST(event_params) WHERE key = 'page_location') AS page
      FROM `%s*` AS t WHERE _TABLE_SUFFIX >= '%s'
      QUALIFY ROW_NUMBER() OVER (PARTITION BY event_name, event_timestamp, user_pseudo_id, stream_id, batch_page_id,
        batch_ordering_id, batch_event_index, TO_JSON_STRING(event_params)) = 1;
      SELECT DATE(timestamp), COUNT(DISTINCT user_pseudo_id), COUNT(*) FROM flat GROUP BY 1;
      SELECT user_pseudo_id, MIN(timestamp), MAX(timestamp), COUNTIF(event_name = 'page_view') FROM flat GROUP BY 1;
      """;

  private RewriteCost() {}

  static void report(Path folder, Consumer<String> out) {
    reportShards(out);
    Contest.ALL.stream().limit(2).forEach(contest -> reportOverwrite(contest, folder, out));
  }

  private static void reportShards(Consumer<String> out) {
    Build build = LARGE.build(Path.of("samples/ga4/src/main/bigquery"));
    Database database = LARGE.database(build, Traffic.LAST_CALL);
    IntStream.rangeClosed(2, YEAR).forEach(age -> export(database, age));
    call(database, CALL);
    export(database, 1);
    Bill exported = call(database, CALL);
    Bill idle = call(database, CALL);
    database.run("DROP TABLE `" + SHARDS + suffix(1) + "`");
    export(database, 1);
    Bill again = call(database, CALL);
    Bill baseline = database.billOf(THREE_DAYS.formatted(SHARDS, suffix(3)));
    out.accept("The GA4 sample with hourly calls and one export a day, in MiB a day:");
    for (double rows : List.of(1e4, 1e6, 1e8)) {
      double ours = new Scale(rows).mebibytes(exported) + 23 * new Scale(rows).mebibytes(idle);
      out.accept(
          line(rows, ours, 24 * new Scale(rows).mebibytes(baseline))
              + String.format(
                  Locale.ROOT,
                  "; a call bills %,.0f idle, %,.0f for a new day and %,.0f for one that comes"
                      + " again",
                  new Scale(rows).mebibytes(idle),
                  new Scale(rows).mebibytes(exported),
                  new Scale(rows).mebibytes(again)));
    }
    Cost.profile(exported, new Scale(1e8), out);
  }

  private static String suffix(int age) {
    return LocalDate.ofInstant(Traffic.MIDNIGHT, ZoneOffset.UTC)
        .minusDays(age)
        .format(DateTimeFormatter.BASIC_ISO_DATE);
  }

  /** One user's four events, each with ten parameters. */
  private static void export(Database database, int age) {
    Instant noon = Share.OF_A_DAY.mark(Traffic.NOON.minus(Duration.ofDays(age)));
    database.tableOrNewShard(SHARDS + suffix(age));
    database.run(
        """
        INSERT `%s` (event_timestamp, event_name, event_params, user_pseudo_id, stream_id, batch_page_id, batch_ordering_id, batch_event_index)
        SELECT UNIX_MICROS(TIMESTAMP '%s') + 60000000 * i, 'page_view',
          ARRAY(SELECT AS STRUCT IF(p = 1, 'page_location', CONCAT('parameter_', p)),
            STRUCT(REPEAT('x', IF(p = 1, 60, 20)), CAST(NULL AS INT64), CAST(NULL AS FLOAT64), CAST(NULL AS FLOAT64))
            FROM UNNEST(GENERATE_ARRAY(1, 10)) AS p),
          '%010d.1700000000', '1234567890', 1, 1, i
        FROM UNNEST([1, 2, 3, 4]) AS i
        """
            .formatted(SHARDS + suffix(age), noon, age));
  }

  /** The baseline can't know which day has changed, so it reads the year's rows once. */
  private static void reportOverwrite(Contest contest, Path folder, Consumer<String> out) {
    StagedFiles.write(folder.resolve("tidemark.yaml"), "project: acme-prod\n");
    StagedFiles.write(
        folder.resolve("tables/orders.yaml"),
        contest.descriptor().replace("name: facts,", "name: facts, rewrites: follow,"));
    Build build = LARGE.build(folder);
    Database database = LARGE.database(build, Traffic.LAST_CALL);
    Trial.insert(database, new Traffic(contest, Traffic.MIDNIGHT).history(YEAR));
    call(database, Trial.CALL);
    database.run(
        """
        CREATE TEMP TABLE day AS SELECT * REPLACE (total + 1 AS total) FROM raw.orders WHERE DATE(received_at) = '%1$s';
        DELETE raw.orders WHERE DATE(received_at) = '%1$s';
        INSERT raw.orders SELECT * FROM day;
        """
            .formatted(LocalDate.ofInstant(Traffic.MIDNIGHT, ZoneOffset.UTC).minusDays(100)));
    Bill ours = call(database, Trial.CALL);
    Bill rebuild = database.billOf("SELECT * FROM raw.orders AS t");
    out.accept(contest.name() + ", in MiB for one overwritten day of a year:");
    for (double rows : List.of(1e4, 1e6, 1e8)) {
      out.accept(line(rows, new Scale(rows).mebibytes(ours), new Scale(rows).mebibytes(rebuild)));
    }
    Cost.profile(ours, new Scale(1e8), out);
  }

  private static Bill call(Database database, String call) {
    database.advanceTo(database.now().plus(Duration.ofHours(1)));
    return database.billOf(call);
  }

  private static String line(double rowsPerDay, double ours, double theirs) {
    return String.format(
        Locale.ROOT,
        "  %,.0f rows a day: %,.0f against %,.0f (%.1f times fewer)",
        rowsPerDay,
        ours,
        theirs,
        theirs / ours);
  }
}
