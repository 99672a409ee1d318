package dev.tidemark.internal.warehouse;

import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.warehouse.client.Client;
import dev.tidemark.internal.warehouse.client.ServiceError;
import dev.tidemark.internal.warehouse.plan.Change;
import dev.tidemark.internal.warehouse.plan.Operation;
import dev.tidemark.internal.warehouse.plan.Plan;
import dev.tidemark.internal.warehouse.plan.Refusal;
import dev.tidemark.internal.warehouse.plan.Step;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Has BigQuery dry-run each statement of a plan that depends on nothing that the plan has yet to
 * do.
 */
final class Validator {
  private static final Set<Change.Type> RESHAPING =
      Set.of(
          Change.Type.ADD_COLUMN,
          Change.Type.WIDEN_COLUMN,
          Change.Type.DEFINITION,
          Change.Type.VIEW_COLUMNS);

  private record Check(Step step, String sql) {}

  private Validator() {}

  static Plan validate(Plan plan, Client client, Workers workers) {
    Set<Name> pending = new HashSet<>();
    List<Check> checks = new ArrayList<>();
    List<Plan.Warning> unchecked = new ArrayList<>();
    for (Step step : plan.steps()) {
      Name awaited = step.after().stream().filter(pending::contains).findFirst().orElse(null);
      boolean reshapes =
          step.action() == Step.Action.CREATE
              || step.changes().stream().anyMatch(change -> RESHAPING.contains(change.type()));
      for (Operation operation : step.operations()) {
        String sql = sqlOf(operation);
        if (sql != null && awaited != null) {
          unchecked.add(
              new Plan.Warning(step.name(), "it needs " + awaited + " to be applied first"));
        } else if (sql != null && reshapes && !operation.equals(step.operations().get(0))) {
          unchecked.add(
              new Plan.Warning(step.name(), "a later statement builds on an earlier change to it"));
        } else if (sql != null) {
          checks.add(new Check(step, sql));
        }
      }
      if (reshapes) {
        pending.add(step.name());
      }
    }
    Map<Check, ServiceError> failures = workers.fetch(checks, check -> dryRun(check, client));
    List<Refusal> invalid = new ArrayList<>();
    failures.forEach(
        (check, error) -> {
          if (error.isDenied()) {
            unchecked.add(new Plan.Warning(check.step().name(), "this account may not run it"));
          } else {
            invalid.add(
                new Refusal(
                    check.step().name(),
                    Refusal.Reason.INVALID_SQL,
                    "BigQuery refuses its SQL: " + error.getMessage(),
                    "Correct the descriptor or the template that it comes from.",
                    ""));
          }
        });
    return plan.validated(
        new Plan.Validation(
            checks.size() - failures.size() + invalid.size(),
            unchecked.stream().distinct().toList()),
        invalid);
  }

  private static @Nullable String sqlOf(Operation operation) {
    return operation instanceof Operation.Statement statement
        ? statement.sql()
        : operation instanceof Operation.Transfer transfer
                && (transfer.name() == null || transfer.fields().contains("params"))
            ? transfer.config().child("params").text("query")
            : null;
  }

  private static @Nullable ServiceError dryRun(Check check, Client client) {
    try {
      client.jobs().dryRun(check.sql(), check.step().location());
      return null;
    } catch (ServiceError error) {
      if (error.isInvalid() || error.isDenied()) {
        return error;
      }
      throw error;
    }
  }
}
