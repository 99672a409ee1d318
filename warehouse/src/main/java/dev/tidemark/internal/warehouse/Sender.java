package dev.tidemark.internal.warehouse;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.warehouse.client.Client;
import dev.tidemark.internal.warehouse.client.ServiceError;
import dev.tidemark.internal.warehouse.plan.Operation;
import dev.tidemark.internal.warehouse.plan.Step;
import dev.tidemark.internal.warehouse.planner.access.AccessEntries;
import dev.tidemark.internal.warehouse.planner.diff.ViewDescriptions;
import java.util.List;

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

  @Override
  public void describe(Operation.Describe operation) {
    client
        .metadata()
        .update(
            step.name(),
            view -> {
              Resource schema =
                  ViewDescriptions.applied(operation.descriptions(), view.child("schema"));
              return schema.equals(view.child("schema"))
                  ? Resource.EMPTY
                  : Resource.EMPTY.with("schema", schema);
            });
  }

  @Override
  public void access(Operation.Access operation) {
    client
        .metadata()
        .update(
            step.name(),
            dataset -> {
              // A patch replaces the whole list, so a list that BigQuery withheld must not be
              // treated as empty. That would remove everyone's access.
              if (!dataset.json().containsKey("access")) {
                throw ServiceError.of(
                    "Its access list can't be read, so it was left alone.\n  "
                        + AccessEntries.PERMISSIONS);
              }
              List<Resource> entries = AccessEntries.applied(operation, dataset.list("access"));
              return entries.equals(dataset.list("access"))
                  ? Resource.EMPTY
                  : Resource.EMPTY.with("access", entries);
            });
  }

  @Override
  public void transfer(Operation.Transfer operation) {
    if (operation.name() == null) {
      client
          .transfers()
          .create(step.location(), operation.config(), requireNonNull(operation.serviceAccount()));
    } else {
      client
          .transfers()
          .patch(
              operation.name(), operation.config(), operation.fields(), operation.serviceAccount());
    }
  }
}
