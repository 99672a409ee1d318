package dev.tidemark.internal.task;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.RunLog;
import dev.tidemark.internal.delivery.script.ConsumerSql;
import dev.tidemark.internal.delivery.script.ProgressQuery;
import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.engine.Query;
import dev.tidemark.internal.engine.Warehouse;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.status.RowCounts;
import dev.tidemark.internal.text.Text;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;

/** Calls a consumer in BigQuery, and says what it delivered. */
public final class RunConsumer {
  private static final int MAX_WINDOWS_SHOWN = 20;

  private RunConsumer() {}

  /**
   * Calls it once.
   *
   * @param maxBytes caps the search for a row that makes the call fail, and not the call itself
   */
  public static void run(
      Workspace workspace, Service service, String address, String maxBytes, FrontEnd console) {
    long cap = Inputs.bytes(maxBytes);
    Build build = workspace.build(console);
    Project project = build.project();
    BoundConsumer consumer = Inputs.parse("consumer", address, project::consumer);
    console.info("Calling " + consumer.address() + " in " + Service.target(project) + ".");
    ConsumerPlan plan = build.plans().of(consumer);
    try (Warehouse warehouse = service.open(project, console)) {
      try {
        call(plan, warehouse, console);
      } catch (Failure failure) {
        throw FailedCall.explained(plan, failure, warehouse, cap, console);
      }
    }
    console.info("Called " + consumer.procedure() + ".");
  }

  private static void call(ConsumerPlan plan, Warehouse warehouse, FrontEnd console) {
    String call = ConsumerSql.callOf(plan.consumer());
    DatasetName dataset = plan.consumer().procedure().datasetName();
    Table log = plan.runLog();
    if (log == null || warehouse.table(log.name()) == null) {
      warehouse.execute(call, dataset);
    } else {
      String script =
          "DECLARE tidemark_called TIMESTAMP DEFAULT CURRENT_TIMESTAMP();\n"
              + call
              + "\n"
              + ProgressQuery.since(log.name(), "tidemark_called");
      show(plan, warehouse.objects(Query.of(script, dataset)), console);
    }
  }

  private static void show(ConsumerPlan plan, List<Resource> windows, FrontEnd console) {
    for (Resource window :
        windows.subList(Math.max(0, windows.size() - MAX_WINDOWS_SHOWN), windows.size())) {
      String from =
          window.text("window_start") == null ? "" : " from " + window.text("window_start");
      console.info(
          "  %s%s to %s: ".formatted(window.text("kind"), from, window.text("window_end"))
              + Text.count(window.count("rows_read"), "row")
              + " read, %s written".formatted(Text.number(window.count("rows_written")))
              + RowCounts.others(window::count));
    }
    long uncounted = windows.stream().mapToLong(window -> window.count(RunLog.UNCOUNTED)).sum();
    if (uncounted > 0) {
      console.warn(
          "warning: A rollup could not count "
              + Text.count(uncounted, "row")
              + " in full, because their period has expired from the target.");
    }
    // A replay counts again what the call before it has set aside.
    long rejected =
        Collections.max(
            windows.stream()
                .collect(
                    Collectors.partitioningBy(
                        window -> "replay".equals(window.text("kind")),
                        Collectors.summingLong(window -> window.count(RunLog.REJECTED))))
                .values());
    if (rejected > 0) {
      console.warn(
          "warning: The call set %s aside in %s."
              .formatted(Text.count(rejected, "row"), plan.rejectedName().brief()));
    }
    console.info(
        windows.isEmpty()
            ? "Nothing was delivered yet. A consumer reads a row only once it is older than the"
                + " consumer's 'lag'."
            : "Delivered "
                + Text.count(
                    windows.stream().mapToLong(window -> window.count("rows_written")).sum(), "row")
                + " in "
                + Text.count(windows.size(), "window")
                + ".");
  }
}
