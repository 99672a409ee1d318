package dev.tidemark.internal.warehouse;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.output.Console;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.client.Client;
import dev.tidemark.internal.warehouse.client.ServiceError;
import dev.tidemark.internal.warehouse.plan.Operation;
import dev.tidemark.internal.warehouse.plan.Plan;
import dev.tidemark.internal.warehouse.plan.Step;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Carries out a plan: independent steps at once, and none whose dependency has failed. */
final class Execution {
  private enum Outcome {
    DONE,
    FAILED,
    SKIPPED
  }

  private final Client client;
  private final Workers workers;
  private final Pacer pacer;
  private final Console console;
  private int ended;

  Execution(Client client, Workers workers, Pacer pacer, Console console) {
    this.client = client;
    this.workers = workers;
    this.pacer = pacer;
    this.console = console;
  }

  void run(Plan plan) {
    Map<Step, CompletableFuture<Outcome>> outcomes = new LinkedHashMap<>();
    Map<Name, CompletableFuture<Outcome>> byName = new HashMap<>();
    // A plan's steps come after those that they depend on.
    for (Step step : plan.steps()) {
      List<CompletableFuture<Outcome>> before =
          step.after().stream().map(byName::get).filter(Objects::nonNull).toList();
      CompletableFuture<Outcome> outcome =
          CompletableFuture.allOf(before.toArray(CompletableFuture[]::new))
              .thenApplyAsync(
                  unused ->
                      before.stream().allMatch(each -> each.join() == Outcome.DONE)
                          ? attempt(step, plan.steps().size())
                          : Outcome.SKIPPED,
                  workers.pool);
      outcomes.put(step, outcome);
      byName.put(step.name(), outcome);
    }
    Map<Outcome, List<String>> names = new EnumMap<>(Outcome.class);
    outcomes.forEach(
        (step, outcome) ->
            names.computeIfAbsent(outcome.join(), unused -> new ArrayList<>()).add(step.title()));
    summarise(
        names.getOrDefault(Outcome.DONE, List.of()).size(),
        names.getOrDefault(Outcome.FAILED, List.of()),
        names.getOrDefault(Outcome.SKIPPED, List.of()));
  }

  private Outcome attempt(Step step, int total) {
    int done = 0;
    try {
      for (Operation operation : step.operations()) {
        pacer.pace(step.name(), () -> send(step, operation));
        done++;
      }
    } catch (ServiceError error) {
      String partly =
          done == 0 ? "" : " (after " + done + " of its " + step.operations().size() + " calls)";
      report(console::error, total, "Could not " + step.title() + partly + ": " + error.explain());
      return Outcome.FAILED;
    }
    report(console::progress, total, "Done: " + step.title());
    return Outcome.DONE;
  }

  /** Counts and prints in one step, so that the numbers come in order. */
  private synchronized void report(Consumer<String> out, int total, String text) {
    ended++;
    out.accept("[" + ended + "/" + total + "] " + text);
  }

  private void send(Step step, Operation operation) {
    operation.match(new Sender(client, step));
  }

  private void summarise(int done, List<String> failed, List<String> skipped) {
    if (failed.isEmpty()) {
      if (done > 0) {
        console.info("Applied " + Text.count(done, "change") + ".");
      }
      return;
    }
    console.error(
        Stream.concat(
                failed.stream().map(title -> "failed:  " + title),
                skipped.stream().map(title -> "skipped: " + title))
            .collect(joining("\n")));
    throw Failure.cannotRun(
        "%s done, %s failed, %s skipped. Fix the cause and apply again to finish the rest."
            .formatted(done, failed.size(), skipped.size()));
  }
}
