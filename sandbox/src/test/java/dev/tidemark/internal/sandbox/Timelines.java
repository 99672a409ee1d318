package dev.tidemark.internal.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.engine.EngineLaunch;
import dev.tidemark.internal.engine.SandboxEngine;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.task.RunTests;
import dev.tidemark.internal.timeline.TestResult;
import dev.tidemark.internal.timeline.Timeline;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.io.TempDir;

/** Plays timelines whose outcome doesn't depend on a project's default time zone. */
public abstract class Timelines {
  public static final String ORDERS =
      """
      table: raw.t
      columns: [{name: id, type: STRING}, {name: status, type: STRING}, {name: total, type: NUMERIC}, {name: paid_at, type: TIMESTAMP}]
      ingestion_time: ingested_at
      partition: {by: ingested_at}
      event_time: {original: paid_at, sent: none, received: ingested_at}
      """;
  public static final String DAILY =
      "rollups: {into: mart.daily, measures: [{name: orders, type: INT64, sql: COUNT(*)}, {name:"
          + " revenue, type: NUMERIC, sql: SUM(total)}]}";

  /** Many timelines share their descriptors, whose SQL needs to pass analysis only once. */
  private static final Set<String> ANALYSED = ConcurrentHashMap.newKeySet();

  private static final class Unanalysed implements SandboxEngine {
    private final LocalSandbox sandbox = new LocalSandbox();

    @Override
    public void start(EngineLaunch launch) {
      sandbox.start(launch);
    }

    @Override
    public void analyse(Build build, Problems problems, Consumer<String> activity) {}

    @Override
    public TestResult run(Build build, Timeline timeline, Zone zone) {
      return sandbox.run(build, timeline, zone);
    }

    @Override
    public List<String> query(String sql, int columns, List<List<String>> input) {
      return sandbox.query(sql, columns, input);
    }
  }

  @TempDir protected Path folder;

  protected String zone() {
    return "America/Los_Angeles";
  }

  /** Orders with the consumer c, which writes mart.t and has these further keys. */
  protected static String pipeline(String dedupe, String consumer) {
    return ORDERS
        + "dedupe: "
        + dedupe
        + "\nappends: {consumers: {name: c, into: mart.t, "
        + consumer
        + "}}\n";
  }

  /**
   * Analyses the descriptors' SQL, and plays one timeline on raw.t, which must pass. Returns what
   * was printed.
   */
  protected List<String> play(String descriptors, String steps) {
    Sandboxes.build(folder, descriptors);
    StagedFiles.write(
        folder.resolve("tests/t.yaml"),
        (descriptors.contains("table: raw.t") ? "table: raw.t\n" : "")
            + "tests:\n- name: the timeline\n  steps:\n"
            + steps.indent(2));
    Recorder console = new Recorder();
    try {
      RunTests.run(
          Workspace.of(folder, null, null),
          () -> ANALYSED.contains(descriptors) ? new Unanalysed() : new LocalSandbox(),
          new RunTests.Options(zone(), folder.resolve("report.xml"), false),
          console);
    } catch (Failure failure) {
      throw new AssertionError(console.toString(), failure);
    }
    assertThat(console.messages()).last().isEqualTo("1 passed, 0 failed");
    ANALYSED.add(descriptors);
    return console.messages();
  }

  /** A step that audits all of history, and expects these rows. */
  protected static String audit(String expected) {
    return "- {script: t_c_audit, parameters: {audit_start: 0001-01-01, audit_end: 9999-12-31},"
        + " expect: ["
        + expected
        + "]}\n";
  }

  /** The finding for a summary whose target could not be judged in full. */
  protected static String unjudged(String table) {
    return "{table_name: "
        + table
        + ", missing: null, unjudged: 'What it takes from rows of mart.t that were not found equal"
        + " to the source.'}";
  }

  /** A step that replays all of history, and expects these counts. */
  protected static String replayAll(String expected) {
    return "- {script: t_c_replay, parameters: {replay_start: 0001-01-01, replay_end: 9999-12-31},"
        + " expect: {"
        + expected
        + "}}\n";
  }
}
