package dev.tidemark.internal.sandbox;

import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.sandbox.storage.StoredTable;
import dev.tidemark.internal.sandbox.zeta.Types;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Works out in plain Java what a simulation's rollups and run log must hold. Each method returns
 * the faults.
 */
final class Audit {
  private static final ZoneId ZONE = ZoneId.of("Asia/Kolkata");

  private Audit() {}

  private static List<StoredTable.Row> rows(Database database, String table) {
    return database.table(table).rowsAfter(commit -> true);
  }

  static List<String> rollups(Database database) {
    Map<Long, List<StoredTable.Row>> days =
        rows(database, "mart.t").stream()
            .collect(
                Collectors.groupingBy(
                    row ->
                        Types.instant(row.cell("timestamp"))
                            .atZone(ZONE)
                            .toLocalDate()
                            .toEpochDay()));
    List<String> sums = new ArrayList<>();
    List<String> keys = new ArrayList<>();
    days.forEach(
        (day, rows) -> {
          LongSummaryStatistics numbers =
              rows.stream().mapToLong(row -> row.cell("n").getInt64Value()).summaryStatistics();
          sums.add(day + " " + numbers.getSum() + " " + numbers.getMax());
          keys.add(
              day
                  + " "
                  + rows.stream()
                      .map(row -> row.cell("id"))
                      .filter(id -> !Types.isNull(id))
                      .distinct()
                      .count()
                  + " "
                  + rows.size());
        });
    return Stream.concat(compare(database, "sums", sums), compare(database, "keys", keys)).toList();
  }

  private static Stream<String> compare(Database database, String rollup, List<String> expected) {
    List<String> actual =
        rows(database, "mart." + rollup).stream()
            .map(
                row ->
                    row.cell("period").getDateValue()
                        + " "
                        + row.cell("a").getInt64Value()
                        + " "
                        + row.cell("b").getInt64Value())
            .sorted()
            .toList();
    return actual.equals(expected.stream().sorted().toList())
        ? Stream.empty()
        : Stream.of(actual + " instead of " + expected + " in " + rollup);
  }

  static int replays(Database database) {
    return (int)
        rows(database, "mart.t_copy_runs").stream()
            .filter(row -> row.cell("kind").getStringValue().equals("replay"))
            .count();
  }

  /** The windows join, and count the commits inside them and the rows that were inserted. */
  static List<String> log(Database database, List<Instant> commits) {
    List<String> faults = new ArrayList<>();
    Instant previous = null;
    long written = 0;
    for (StoredTable.Row run : rows(database, "mart.t_copy_runs")) {
      String kind = run.cell("kind").getStringValue();
      Instant start = Types.instant(run.cell("window_start"));
      Instant end = Types.instant(run.cell("window_end"));
      written += run.cell("rows_written").getInt64Value();
      if (kind.equals("replay")) {
        continue;
      }
      if (previous != null && !previous.equals(start)) {
        faults.add("the window from " + start + " does not join the one to " + previous);
      }
      long read =
          commits.stream()
              .filter(time -> (start == null || !time.isBefore(start)) && time.isBefore(end))
              .count();
      if (!kind.equals("catch_up") && run.cell("rows_read").getInt64Value() != read) {
        faults.add("the window from " + start + " does not count its " + read + " rows");
      }
      previous = end;
    }
    long inserted =
        database.table("mart.t").commits().stream()
            .mapToLong(commit -> commit.write().appended().size())
            .sum();
    if (written != inserted
        || !Objects.equals(
            previous,
            Types.instant(rows(database, "mart.t_copy_watermark").get(0).cell("watermark")))) {
      faults.add("the log has " + written + " of " + inserted + " rows, and ends at " + previous);
    }
    return faults;
  }
}
