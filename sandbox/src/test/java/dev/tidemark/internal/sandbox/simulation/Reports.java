package dev.tidemark.internal.sandbox.simulation;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.sandbox.script.Database;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** What each rollup with revisions held after each commit, which its function must give again. */
final class Reports {
  private record Report(Rollup rollup, Instant at, List<String> rows) {}

  private final List<Report> reports = new ArrayList<>();

  /** The clock then moves on, so that the next commit has another time. */
  void take(Database database, BoundConsumer consumer) {
    List<Rollup> rollups =
        consumer.rollups().stream().filter(each -> each.spec().revisions()).toList();
    for (Rollup rollup : rollups) {
      String[] columns = rollup.columnNames().toArray(String[]::new);
      reports.add(
          new Report(
              rollup, database.now(), Oracle.cells(database, rollup.table().brief(), columns)));
    }
    if (!rollups.isEmpty()) {
      database.advanceTo(database.now().plusNanos(1000));
    }
  }

  boolean exist() {
    return !reports.isEmpty();
  }

  List<String> faults(Database database) {
    List<String> faults = new ArrayList<>();
    for (Report report : reports) {
      String call = "%s_as_of('%s')".formatted(report.rollup().table().brief(), report.at());
      List<String> rows =
          database.run("SELECT * FROM " + call).values().stream()
              .map(row -> Oracle.line(row.stream().map(Oracle::value).toArray()))
              .toList();
      Oracle.compare(call, rows, report.rows(), faults);
    }
    return faults;
  }
}
