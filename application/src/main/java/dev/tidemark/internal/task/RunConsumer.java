package dev.tidemark.internal.task;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.engine.Warehouse;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.syntax.Identifiers;

/** Calls a consumer in BigQuery. */
public final class RunConsumer {
  private RunConsumer() {}

  public static void run(Workspace workspace, Service service, String address, FrontEnd console) {
    Project project = workspace.build(console).project();
    BoundConsumer consumer = Inputs.parse("consumer", address, project::consumer);
    console.info("Calling " + consumer.address() + " in " + Service.target(project) + ".");
    try (Warehouse warehouse = service.open(project, console)) {
      warehouse.execute(
          "CALL " + Identifiers.quote(consumer.procedure()) + "();",
          consumer.procedure().datasetName());
    }
    console.info("Called " + consumer.procedure() + ".");
  }
}
