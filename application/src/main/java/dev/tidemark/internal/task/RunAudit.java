package dev.tidemark.internal.task;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.delivery.plan.AuditScope;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.script.ConsumerSql;
import dev.tidemark.internal.engine.Flag;
import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.engine.Query;
import dev.tidemark.internal.engine.ReportFormat;
import dev.tidemark.internal.engine.Warehouse;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.output.Check;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Failure;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares a consumer's tables with their definitions, and repairs them on request. */
public final class RunAudit {
  /**
   * What to audit, as the user typed it.
   *
   * @param file where the result goes in its format, while it is printed as text
   */
  public record Request(
      String consumer,
      @Nullable String from,
      @Nullable String to,
      String maxBytes,
      ReportFormat format,
      @Nullable Path file,
      Repair repair) {}

  /** Nothing is changed unless a repair is both wanted and confirmed. */
  public record Repair(boolean wanted, boolean confirmed, boolean allowFewer) {}

  private final Build build;
  private final BoundConsumer consumer;
  private final ConsumerPlan plan;
  private final Request request;
  private final Warehouse warehouse;
  private final FrontEnd console;
  private final AuditRange range;

  private RunAudit(
      Build build,
      BoundConsumer consumer,
      Request request,
      AuditRange range,
      Warehouse warehouse,
      FrontEnd console) {
    this.build = build;
    this.consumer = consumer;
    this.plan = build.plans().of(consumer);
    this.request = request;
    this.range = range;
    this.warehouse = warehouse;
    this.console = console;
  }

  public static void run(Workspace workspace, Service service, Request request, FrontEnd console) {
    checkUsage(request, console);
    Build build = workspace.build(console);
    if (request.repair().confirmed()) {
      Check.reviewed(workspace, build, console);
    }
    BoundConsumer consumer =
        Inputs.parse("consumer", request.consumer(), build.project()::consumer);
    AuditRange range = AuditRange.of(build.plans().of(consumer), request.from(), request.to());
    boolean printsJson = request.format() == ReportFormat.JSON && request.file() == null;
    AuditResult result;
    try (Warehouse warehouse = service.open(build.project(), console)) {
      RunReplay.requireApplied(build.plans().of(consumer), warehouse);
      result =
          new RunAudit(
                  build,
                  consumer,
                  request,
                  range,
                  warehouse,
                  printsJson ? new Aside(console, console::progress) : console)
              .auditAndRepair();
    }
    if (request.file() != null) {
      StagedFiles.write(
          request.file(),
          (request.format() == ReportFormat.JSON ? result.json() : result.text()) + "\n");
    }
    if (printsJson) {
      console.info(result.json());
    }
    if (result.differs()) {
      throw Failure.toFix(
          "Rows differ from their definition in "
              + String.join(", ", result.differingTables())
              + "."
              + (request.repair().wanted()
                  ? ""
                  : " To see what would make them agree, add " + console.spell(Flag.REPAIR) + "."));
    }
  }

  private static void checkUsage(Request request, FrontEnd console) {
    if (request.format() == ReportFormat.MARKDOWN) {
      throw Failure.cannotRun("Wrong format: an audit is printed as text or json.");
    }
    Repair repair = request.repair();
    if (!repair.wanted() && (repair.confirmed() || repair.allowFewer())) {
      throw Failure.cannotRun(
          console.spell(repair.confirmed() ? Flag.YES : Flag.ALLOW_FEWER)
              + " is for a repair, so it needs "
              + console.spell(Flag.REPAIR)
              + ".");
    }
  }

  private AuditResult auditAndRepair() {
    AuditResult result = audit();
    if (!result.differs() || !request.repair().wanted()) {
      return result;
    }
    boolean rowsDiffer =
        Stream.concat(
                Stream.of(consumer.target().name(), plan.rejectedName()),
                Stream.ofNullable(consumer.history()).map(history -> history.table().name()))
            .map(ObjectName::brief)
            .anyMatch(result.differingTables()::contains);
    String summaries =
        Stream.of(
                consumer.sessions().isEmpty() ? null : "the sessions",
                consumer.rollups().isEmpty() ? null : "the rollups' periods")
            .filter(Objects::nonNull)
            .collect(joining(" and "));
    console.info(
        "\nThe repair "
            + (!rowsDiffer
                ? "works " + summaries + " out again from the target."
                : summaries.isEmpty()
                    ? "writes the rows that differ."
                    : "writes the rows that differ, and works " + summaries + " out again."));
    if (rowsDiffer) {
      repairRows(result);
    } else if (request.repair().confirmed()) {
      warehouse.rows(
          Query.of(new ConsumerSql(plan).rebuild().sql(), consumer.target().name().datasetName())
              .with(range.parameters()));
    } else {
      console.info("Nothing was changed. To do that, add " + console.spell(Flag.YES) + ".");
    }
    if (!request.repair().confirmed()) {
      return result;
    }
    console.info("");
    return audit();
  }

  private AuditResult audit() {
    Query query =
        Query.of(new ConsumerSql(plan).auditAsJson().sql(), consumer.target().name().datasetName())
            .with(range.parameters())
            .cappedAt(Inputs.bytes(request.maxBytes()));
    AuditResult result;
    try {
      result = AuditResult.of(plan, range, warehouse.objects(query));
    } catch (Failure failure) {
      int start = failure.getMessage().indexOf(AuditScope.REFUSED);
      throw start < 0
          ? failure
          : Failure.toFix(failure.getMessage().substring(start).lines().findFirst().orElseThrow());
    }
    if (result.differs()) {
      console.failingResult(result.text());
    } else {
      console.info(result.text());
    }
    return result;
  }

  /** A repair keeps to the rows that the audit has judged. */
  private void repairRows(AuditResult result) {
    Replay replay = plan.repair();
    Instant judged = result.judgedFrom();
    if (replay == null || (replay.time() == null && judged != null)) {
      throw Failure.toFix(
          consumer.address()
              + " can't be repaired: "
              + (replay == null
                  ? Replay.obstacle(consumer)
                  : "its target has no partitions by time, so a repair could not spare the rows"
                      + " that the audit can't judge")
              + ".");
    }

    ReplayRange rows =
        new ReplayRange(
            replay,
            judged != null && judged.isAfter(range.start()) ? judged : range.start(),
            range.end(),
            range.parameters());
    RunReplay run = new RunReplay(build, replay, warehouse, console);
    if (request.repair().confirmed()) {
      run.write(rows, request.repair().allowFewer());
    } else {
      run.preview(rows, request.repair().allowFewer());
    }
  }
}
