package dev.tidemark.internal.benchmark;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.sandbox.billing.Charge;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * One hour of a contest in the sandbox. Both sides start from the same right tables.
 *
 * @param wrong the share of the hour's rows that the baseline's last table gets wrong
 */
record Trial(List<Charge> ours, List<Charge> idle, List<Charge> baseline, double wrong) {
  private static final String CALL = "CALL raw.orders_facts()";

  /** A procedure does some things only for many rows, and the sandbox has few at any size. */
  record Size(int days, boolean manyInBatch, boolean manyKeys) {
    static Size of(int days, double rowsPerDay) {
      return new Size(days, rowsPerDay / 24 > 2_000, rowsPerDay * days > 250_000);
    }

    /** Replaces the procedures by those that act as they would at this size. */
    void redeploy(Build build, Database database) {
      build.artifacts().stream()
          .filter(each -> each.kind() == Kind.PROCEDURE)
          .forEach(each -> database.run(applyTo(each.sql())));
    }

    private String applyTo(String procedure) {
      return procedure
          .replaceAll("(?<!periods\\)) > 2000\\b", manyInBatch ? " > 0" : "$0")
          .replaceAll(" > 250000\\b", manyKeys ? " > 0" : "$0");
    }
  }

  static Trial of(Contest contest, Size size, Path folder) {
    StagedFiles.write(folder.resolve("tidemark.yaml"), "project: acme-prod\n");
    StagedFiles.write(folder.resolve("tables/orders.yaml"), contest.descriptor());
    Build build = Build.of(folder, null, new Problems());
    Database database =
        new Database(new Blueprint(build), Traffic.LAST_CALL.minus(Duration.ofHours(1)));
    Traffic traffic = new Traffic(size.days(), contest.isLog(), contest.repeatedDays());
    database.run("INSERT raw.orders VALUES " + String.join(", ", traffic.history));
    database.advanceTo(Traffic.LAST_CALL);
    database.run(CALL);
    size.redeploy(build, database);
    contest.results().forEach(table -> copyForBaseline(build, database, table));
    database.run("INSERT raw.orders VALUES " + String.join(", ", traffic.hour));
    database.advanceTo(Traffic.NOON);
    List<Charge> ours = charges(database, CALL);
    List<Charge> baseline = charges(database, contest.baseline());
    double wrong = difference(database, contest.results().get(contest.results().size() - 1));
    database.advanceTo(Traffic.NOON.plus(Duration.ofHours(1)));
    return new Trial(ours, charges(database, CALL), baseline, wrong);
  }

  /** The baseline has no use for the time of a row's commit. */
  private static void copyForBaseline(Build build, Database database, String table) {
    String ddl =
        build.artifacts().stream()
            .filter(each -> each.path().equals("mart/" + table + ".sql"))
            .findFirst()
            .orElseThrow()
            .sql();
    database.run(ddl.replace("acme-prod.mart.", "acme-prod.dbt."));
    database.run(
        "INSERT dbt."
            + table
            + " SELECT * "
            + (table.equals("orders") ? "REPLACE (NULL AS committed_at) " : "")
            + "FROM mart."
            + table);
  }

  static List<Charge> charges(Database database, String script) {
    List<Charge> charges = new ArrayList<>();
    database.billWith(charges::add);
    database.run(script);
    database.billWith(charge -> {});
    return charges;
  }

  private static double difference(Database database, String table) {
    String group =
        switch (table) {
          case "daily" -> "period, country";
          case "sessions" -> "user_id, started_at";
          default -> "id, lsn";
        };
    return database
        .run(
            """
            SELECT CAST(SUM(ABS(off)) AS FLOAT64) FROM (
              SELECT SUM(total) AS off FROM (SELECT %1$s, total FROM mart.%2$s UNION ALL SELECT %1$s, -total FROM dbt.%2$s) GROUP BY %1$s)
            """
                .formatted(group, table))
        .values()
        .get(0)
        .get(0)
        .getDoubleValue();
  }
}
