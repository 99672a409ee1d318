package dev.tidemark.internal.benchmark;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.delivery.plan.Thresholds;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.sandbox.billing.Bill;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The last days of a contest in the sandbox. The baselines run its last hour, from the same right
 * tables.
 *
 * @param daily the first call of a day, which packs the keys
 * @param weekly the first call of a week
 * @param stored a query of all that the consumer remembers
 * @param exact null if the contest has no such baseline
 */
record Trial(
    Bill usual,
    Bill daily,
    Bill weekly,
    Bill idle,
    Bill stored,
    Run baseline,
    @Nullable Run exact) {
  static final String CALL = "CALL raw.orders_facts()";

  /**
   * What a baseline has cost.
   *
   * @param wrong the share of the hour's rows that its last table gets wrong
   */
  record Run(Bill bill, double wrong) {}

  /** A procedure does some things only for many rows, and the sandbox has few at any size. */
  record Size(int days, boolean manyInBatch, boolean manyKeys) {
    static Size of(int days, double rowsPerDay) {
      Thresholds usual = Thresholds.DEFAULT;
      return new Size(
          days, rowsPerDay / 24 > usual.sliceSize(), rowsPerDay * days > usual.fewKeys());
    }

    Build build(Path folder) {
      Thresholds usual = Thresholds.DEFAULT;
      Thresholds.Packing packing = usual.packing();
      return Build.of(
          folder,
          null,
          new Problems(),
          unused -> {},
          new Thresholds(
              manyKeys ? 0 : usual.fewKeys(),
              usual.sliceSize(),
              usual.groupSize(),
              new Thresholds.Packing(24, packing.bucketSize(), packing.headBytes())));
    }

    /**
     * Its procedures act as they would at this size. Far less than a tenth of a log is replaced in
     * a week. A log's days are equally large, though their synthetic rows differ in number, so each
     * gets its own pack when many are packed at once.
     */
    Database database(Build build, Instant createdAt) {
      Database database = new Database(new Blueprint(build), createdAt);
      build.artifacts().stream()
          .filter(each -> each.kind() == Kind.PROCEDURE)
          .forEach(
              each ->
                  database.run(
                      each.sql()
                          .replaceAll(
                              "(read|removed|superseded) > " + Thresholds.DEFAULT.sliceSize(),
                              manyInBatch ? "$1 > 0" : "$0")
                          .replace("10 * tidemark_unsettled_keys", "0")
                          .replace(
                              "MAX(COUNT(*)) OVER ()",
                              each.sql().contains("tidemark_settles")
                                  ? "IF(tidemark_all_keys OR tidemark_settles, 1, MAX(COUNT(*))"
                                      + " OVER ())"
                                  : "MAX(COUNT(*)) OVER ()")));
      return database;
    }
  }

  /** The bill of an average call of the week. */
  double mebibytes(Scale scale) {
    return (161 * scale.mebibytes(usual) + 6 * scale.mebibytes(daily) + scale.mebibytes(weekly))
        / 168;
  }

  static Trial of(Contest contest, Size size, Path folder) {
    StagedFiles.write(folder.resolve("tidemark.yaml"), "project: acme-prod\n");
    StagedFiles.write(folder.resolve("tables/orders.yaml"), contest.descriptor());
    Build build = size.build(folder);
    // Only a large log does anything once a week.
    int played = contest.isLog() && size.manyKeys() ? 7 : 1;
    Instant start = Traffic.MIDNIGHT.minus(Duration.ofDays(played));
    Database database = size.database(build, start.minus(Duration.ofHours(1)));
    Traffic traffic = new Traffic(contest, start);
    insert(database, traffic.history(size.days()));
    database.advanceTo(start.plus(Duration.ofMinutes(10)));
    database.run(CALL);
    BiFunction<Instant, Integer, Bill> call =
        (time, repeatedDays) -> {
          database.advanceTo(time.minusSeconds(90));
          insert(database, traffic.until(time, repeatedDays));
          database.advanceTo(time);
          return database.billOf(CALL);
        };
    List<Bill> firsts = new ArrayList<>();
    for (int age = played - 1; age >= 0; age--) {
      Instant midnight = Traffic.MIDNIGHT.minus(Duration.ofDays(age));
      var unused = call.apply(midnight, Traffic.LATEST_DAYS);
      firsts.add(
          0,
          call.apply(
              midnight.plus(Duration.ofHours(1)),
              age < 2 ? contest.repeatedDays() : Traffic.LATEST_DAYS));
    }
    var unused = call.apply(Traffic.LAST_CALL, contest.repeatedDays());
    List.of("dbt", "exact")
        .forEach(
            dataset -> contest.results().forEach(table -> copy(build, database, table, dataset)));
    Bill usual = call.apply(Traffic.NOON, contest.repeatedDays());
    Run baseline = run(database, contest, "dbt", contest.baseline());
    Run exact = contest.exact() == null ? null : run(database, contest, "exact", contest.exact());
    database.advanceTo(Traffic.NOON.plus(Duration.ofHours(1)));
    Bill stored =
        database.billOf(
            build.plans().all().get(0).target().tables().stream()
                .map(table -> "SELECT * FROM `" + table.name() + "`;")
                .collect(joining()));
    return new Trial(
        usual,
        firsts.get(Math.min(1, played - 1)),
        firsts.get(0),
        database.billOf(CALL),
        stored,
        baseline,
        exact);
  }

  static void insert(Database database, List<String> rows) {
    database.run("INSERT raw.orders VALUES " + String.join(", ", rows));
  }

  /** A baseline has no use for the time of a row's commit. */
  private static void copy(Build build, Database database, String table, String dataset) {
    String ddl =
        build.artifacts().stream()
            .filter(each -> each.path().equals("mart/" + table + ".sql"))
            .findFirst()
            .orElseThrow()
            .sql();
    database.run(ddl.replace("acme-prod.mart.", "acme-prod." + dataset + "."));
    database.run(
        "INSERT %s.%s SELECT * %s FROM mart.%2$s"
            .formatted(
                dataset, table, table.equals("orders") ? "REPLACE (NULL AS committed_at)" : ""));
  }

  private static Run run(Database database, Contest contest, String dataset, String sql) {
    Bill bill = database.billOf(sql.replace("dbt.", dataset + "."));
    String table = contest.results().get(contest.results().size() - 1);
    String group =
        switch (table) {
          case "daily" -> "period, country";
          case "sessions" -> "user_id, started_at";
          default -> "id, lsn";
        };
    String difference =
        """
        SELECT CAST(SUM(ABS(off)) AS FLOAT64) FROM (
          SELECT SUM(total) AS off FROM (SELECT %1$s, total FROM mart.%2$s UNION ALL SELECT %1$s, -total FROM %3$s.%2$s) GROUP BY %1$s)
        """
            .formatted(group, table, dataset);
    return new Run(bill, database.run(difference).values().get(0).get(0).getDoubleValue());
  }
}
