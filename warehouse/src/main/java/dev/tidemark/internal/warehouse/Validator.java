package dev.tidemark.internal.warehouse;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.warehouse.client.Client;
import dev.tidemark.internal.warehouse.client.ServiceError;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.Change;
import dev.tidemark.internal.warehouse.plan.Expected;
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
 * Has BigQuery dry-run each statement of a plan, and each query of its consumers' definitions, that
 * depends on nothing that the plan has yet to do.
 */
final class Validator {
  private static final Set<Change.Type> RESHAPING =
      Set.of(
          Change.Type.ADD_COLUMN,
          Change.Type.RENAME_COLUMN,
          Change.Type.WIDEN_COLUMN,
          Change.Type.DEFINITION,
          Change.Type.VIEW_COLUMNS);

  private record Check(Name object, String what, String sql, String location) {}

  private Validator() {}

  static Plan validate(Plan plan, Build build, Live live, Client client, Workers workers) {
    Set<Name> pending = new HashSet<>();
    List<Check> checks = new ArrayList<>();
    List<Plan.Warning> unchecked = new ArrayList<>();
    for (Step step : plan.steps()) {
      Name awaited = step.after().stream().filter(pending::contains).findFirst().orElse(null);
      boolean reshapes =
          step.action() == Step.Action.CREATE
              || step.changes().stream().anyMatch(Validator::reshapes);
      for (Operation operation : step.operations()) {
        String sql = sqlOf(operation);
        if (sql != null && awaited != null) {
          unchecked.add(
              new Plan.Warning(step.name(), "it needs " + awaited + " to be applied first"));
        } else if (sql != null && reshapes && !operation.equals(step.operations().get(0))) {
          unchecked.add(
              new Plan.Warning(step.name(), "a later statement builds on an earlier change to it"));
        } else if (sql != null) {
          checks.add(new Check(step.name(), "its SQL", sql, step.location()));
        }
      }
      if (reshapes) {
        pending.add(step.name());
      }
    }
    // A dry run of a procedure checks nothing behind its control flow, where the user's SQL is.
    Expected expected = new Expected(build.project(), build.plans(), live);
    for (BoundConsumer consumer : plan.consumers()) {
      for (DefinitionQuery query : DefinitionQuery.of(build.plans().of(consumer))) {
        Name awaited = query.reads().stream().filter(pending::contains).findFirst().orElse(null);
        if (awaited == null) {
          checks.add(
              new Check(
                  query.table(),
                  "the query that defines it",
                  query.sql(),
                  expected.location(query.reads().get(0))));
        } else {
          unchecked.add(
              new Plan.Warning(
                  query.table(),
                  "the query that defines it needs " + awaited + " to be applied first"));
        }
      }
    }
    Map<Check, ServiceError> failures = workers.fetch(checks, check -> dryRun(check, client));
    List<Refusal> invalid = new ArrayList<>();
    failures.forEach(
        (check, error) -> {
          if (error.isDenied()) {
            unchecked.add(new Plan.Warning(check.object(), "this account may not run it"));
          } else {
            invalid.add(
                new Refusal(
                    check.object(),
                    Refusal.Reason.INVALID_SQL,
                    "BigQuery refuses " + check.what() + ": " + error.getMessage(),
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

  /** True if SQL that is written for the changed object could be refused until then. */
  private static boolean reshapes(Change change) {
    return RESHAPING.contains(change.type())
        || (change.type() == Change.Type.OPTION && change.subject().equals("require_filter"));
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
      client.jobs().dryRun(check.sql(), check.location());
      return null;
    } catch (ServiceError error) {
      if (error.isInvalid() || error.isDenied()) {
        return error;
      }
      throw error;
    }
  }
}
