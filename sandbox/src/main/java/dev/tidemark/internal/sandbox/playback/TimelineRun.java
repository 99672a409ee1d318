package dev.tidemark.internal.sandbox.playback;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.sandbox.storage.StoredTable;
import dev.tidemark.internal.sandbox.zeta.NotModelled;
import dev.tidemark.internal.sandbox.zeta.Rows;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.sandbox.zeta.TableSchema;
import dev.tidemark.internal.sandbox.zeta.Types;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.timeline.TestResult;
import dev.tidemark.internal.timeline.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Plays one timeline on a database of its own. */
public final class TimelineRun {
  /** The clock of a timeline that never sets it. */
  private static final Instant DEFAULT_START = Instant.parse("2025-01-01T00:00:00Z");

  private final Timeline timeline;
  final Database database;

  public TimelineRun(Blueprint blueprint, Timeline timeline) {
    Instant start =
        timeline.steps().stream()
            .map(Timeline.Step::time)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(DEFAULT_START);
    this.timeline = timeline;
    this.database = new Database(blueprint, start.minus(Duration.ofDays(1)));
    database.advanceTo(start);
  }

  public TestResult play() {
    long began = System.nanoTime();
    TestResult.Fault fault = null;
    try {
      timeline.steps().forEach(this::play);
    } catch (Mismatch mismatch) {
      fault = mismatch.fault();
    }
    return new TestResult(
        timeline, Duration.ofNanos(System.nanoTime() - began), fault, database.madeExact());
  }

  private void play(Timeline.Step step) {
    if (step.time() != null) {
      database.advanceTo(step.time());
    }
    String expectedError = step.expectedError();
    Location at = step.at();
    try {
      Rows result = Rows.NONE;
      for (Timeline.Action action : step.actions()) {
        at = action.at();
        result =
            action instanceof Timeline.Execute execute
                ? database.run(execute.sql(), execute.parameters(), statement -> {})
                : insert((Timeline.Insert) action);
      }
      if (expectedError != null) {
        throw new Mismatch(
            at, "this step succeeded, but should fail with: " + expectedError, List.of());
      }
      if (step.expected() != null) {
        RowComparison.check(result, step.expected());
      }
    } catch (SqlError error) {
      if (expectedError == null || !error.getMessage().contains(expectedError)) {
        throw new Mismatch(
            at,
            error.getMessage(),
            expectedError == null
                ? List.of()
                : List.of("expected an error with: " + expectedError));
      }
    } catch (NotModelled e) {
      throw new Mismatch(at, String.valueOf(e.getMessage()), List.of());
    }
  }

  /**
   * One INSERT, so one commit. A column that only some rows give takes its default in the others.
   */
  private Rows insert(Timeline.Insert insert) {
    StoredTable table = database.tableOrNewShard(insert.table().toString());
    if (table == null) {
      throw new SqlError("Not found: Table " + insert.table());
    }
    List<TableSchema.Definition> columns = new ArrayList<>(table.schema.columns());
    if (table.schema.isByIngestionTime()) {
      columns.add(
          new TableSchema.Definition(
              Partition.PSEUDO_COLUMN,
              Types.TIMESTAMP,
              null,
              insert.streaming() ? null : "CURRENT_TIMESTAMP()"));
    }
    List<String> names = columns.stream().map(TableSchema.Definition::name).toList();
    List<String> rows = new ArrayList<>();
    for (Node.Mapping row : insert.rows()) {
      Map<String, Node> given = RowLiterals.byName(row, names);
      rows.add(
          columns.stream()
              .map(
                  column ->
                      column.defaultSql() != null && !given.containsKey(column.name())
                          ? column.defaultSql()
                          : RowLiterals.of(given.get(column.name()), column.type()))
              .collect(joining(", ", "(", ")")));
    }
    return rows.isEmpty()
        ? Rows.NONE
        : database.run(
            "INSERT INTO %s (%s) VALUES %s"
                .formatted(
                    Identifiers.quote(insert.table()),
                    Identifiers.list(names),
                    String.join(",\n", rows)));
  }
}
