package dev.tidemark.internal.warehouse;

import dev.tidemark.internal.warehouse.client.Client;
import dev.tidemark.internal.warehouse.plan.Operation;
import dev.tidemark.internal.warehouse.plan.Step;

/** Carries out the operations of one step. */
record Sender(Client client, Step step) implements Operation.Cases {
  @Override
  public void statement(Operation.Statement operation) {
    client.jobs().execute(operation.sql(), step.location());
  }

  @Override
  public void patch(Operation.Patch operation) {
    client.metadata().patch(step.name(), operation.inspected(), operation.changes());
  }
}
