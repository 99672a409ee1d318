package dev.tidemark.internal.doctor;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.delivery.plan.AuditFigures;
import dev.tidemark.internal.delivery.plan.AuditScope;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.plan.Thresholds;
import dev.tidemark.internal.delivery.script.ConsumerSql;
import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.engine.Query;
import dev.tidemark.internal.engine.Warehouse;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.syntax.Identifiers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The one dataset in which questions are asked. In its SQL, {@code $.name} stands for a table of
 * that dataset.
 */
public final class Lab implements AutoCloseable {
  private static final Map<String, Instant> ALL_OF_HISTORY =
      Map.of(
          AuditScope.START_PARAMETER,
          Replay.START_OF_ALL,
          AuditScope.END_PARAMETER,
          Replay.END_OF_ALL,
          "replay_start",
          Replay.START_OF_ALL,
          "replay_end",
          Replay.END_OF_ALL);

  private final Warehouse warehouse;
  private final DatasetName dataset;
  private final String location;
  private final FrontEnd console;
  private final Thread hook = new Thread(this::dropAfterCtrlC, "tidemark-clean-up");
  private boolean mayExist;
  private volatile boolean stopping;

  public Lab(Warehouse warehouse, DatasetName dataset, String location, FrontEnd console) {
    this.warehouse = warehouse;
    this.dataset = dataset;
    this.location = location;
    this.console = console;
  }

  /** A name that no dataset has. */
  public static String newName() {
    return "tidemark_doctor_" + UUID.randomUUID().toString().replace("-", "");
  }

  /** From here on, Ctrl-C drops the dataset. */
  public synchronized void create() {
    Runtime.getRuntime().addShutdownHook(hook);
    mayExist = true;
    warehouse.executeIn(
        "CREATE SCHEMA "
            + Identifiers.quote(dataset)
            + " OPTIONS (description = 'Made by tidemark doctor, which drops it when it ends.')",
        location);
  }

  private synchronized boolean drop() {
    stopping = true;
    boolean interrupted = Thread.interrupted();
    try {
      if (mayExist) {
        mayExist = false;
        warehouse.executeIn(dropStatement(), location);
      }
      return true;
    } catch (Failure failure) {
      console.error(
          "The dataset could not be dropped: "
              + failure.getMessage()
              + "\nIf it exists, run: "
              + dropStatement());
      return false;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void dropAfterCtrlC() {
    if (drop()) {
      console.warn("Interrupted. The dataset was dropped.");
    }
  }

  private String dropStatement() {
    return "DROP SCHEMA IF EXISTS " + Identifiers.quote(dataset) + " CASCADE";
  }

  @Override
  public void close() {
    boolean dropped = drop();
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException shuttingDown) {
      // The hook is running already, and finds nothing left to do.
    }
    if (!dropped) {
      throw Failure.cannotRun(dataset + " may be left behind.");
    }
  }

  /** True once the dataset is being dropped, after which no answer means anything. */
  public boolean isStopping() {
    return stopping || Thread.currentThread().isInterrupted();
  }

  private String qualified(String sql) {
    return Pattern.compile("\\$\\.([\\w.*]+)")
        .matcher(sql)
        .replaceAll(
            name -> Matcher.quoteReplacement(Identifiers.backticks(dataset + "." + name.group(1))));
  }

  void run(String... statements) {
    Stream.of(statements).forEach(sql -> warehouse.execute(qualified(sql), dataset));
  }

  /** The first column of a query, or of a script's last one. */
  List<String> values(String sql) {
    return warehouse.rows(Query.of(qualified(sql), dataset)).stream()
        .map(row -> row.get(0))
        .toList();
  }

  boolean gives(String sql, String... expected) {
    return values(sql).equals(List.of(expected));
  }

  long bytesRead(String sql) {
    return warehouse.bytesRead(qualified(sql), dataset);
  }

  void stream(String table, Map<String, String> row) {
    warehouse.stream(dataset.object(table), row);
  }

  Resource table(String name) {
    return requireNonNullElse(warehouse.table(dataset.object(name)), Resource.EMPTY);
  }

  void pause(Duration length) {
    warehouse.pause(length);
  }

  /** Applies descriptors in which {@code $} stands for the dataset. */
  Build apply(String descriptors) {
    return apply(descriptors, Thresholds.DEFAULT);
  }

  Build apply(String descriptors, Thresholds thresholds) {
    Build build = build(descriptors, thresholds);
    Warehouse.Planned plan = plan(build);
    if (plan.refusals() > 0) {
      throw Failure.toFix(plan.summary());
    }
    plan.execute();
    return build;
  }

  Warehouse.Planned plan(Build build) {
    return warehouse.plan(
        build, PlanOptions.covering(List.of(), console).with(PlanOptions.Permit.WIDEN, true));
  }

  private Build build(String descriptors, Thresholds thresholds) {
    try {
      Path folder = Files.createTempDirectory("tidemark-doctor");
      Path settings = folder.resolve("tidemark.yaml");
      Path tables = folder.resolve("tables/tables.yaml");
      try {
        StagedFiles.write(
            settings,
            "{name: doctor, project: '" + dataset.project() + "', location: '" + location + "'}");
        StagedFiles.write(tables, descriptors.replace("$", dataset.dataset()));
        return Build.of(folder, null, new Problems(), unused -> {}, thresholds);
      } finally {
        Stream.of(settings, tables, folder.resolve("tables"), folder)
            .forEach(path -> path.toFile().delete());
      }
    } catch (IOException e) {
      throw Failure.io("create a temporary folder", e);
    }
  }

  /** The rows of a script whose parameters cover all of history. */
  List<List<String>> ofAllHistory(String sql) {
    return warehouse.rows(Query.of(qualified(sql), dataset).with(ALL_OF_HISTORY));
  }

  /** How many findings the consumer's audit of all history has. Its other rows name no table. */
  long findings(ConsumerPlan plan) {
    return ofAllHistory(new ConsumerSql(plan).auditAsJson().sql()).stream()
        .filter(
            row ->
                Resource.of(Documents.json("an audit's result", row.get(0)))
                        .text(AuditFigures.TABLE)
                    != null)
        .count();
  }

  /** Repairs all of the consumer's history, which is a replay. */
  void repair(ConsumerPlan plan) {
    ofAllHistory(new ConsumerSql(plan).replayInline(requireNonNull(plan.repair())).sql());
  }
}
