package dev.tidemark.internal.warehouse;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.engine.Query;
import dev.tidemark.internal.engine.ReportFormat;
import dev.tidemark.internal.engine.Warehouse;
import dev.tidemark.internal.graph.ProjectGraph;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.client.Client;
import dev.tidemark.internal.warehouse.client.ServiceError;
import dev.tidemark.internal.warehouse.client.Ticker;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.Change;
import dev.tidemark.internal.warehouse.plan.Plan;
import dev.tidemark.internal.warehouse.plan.Step;
import dev.tidemark.internal.warehouse.planner.Planner;
import dev.tidemark.internal.warehouse.report.JsonPlan;
import dev.tidemark.internal.warehouse.report.MarkdownPlan;
import dev.tidemark.internal.warehouse.report.TextPlan;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Joins inspection, planning and execution, and turns the service's errors into messages. */
record BigQueryWarehouse(
    Client client, Workers workers, Ticker ticker, Pacer pacer, FrontEnd console)
    implements Warehouse {

  @Override
  public Planned plan(Build build, PlanOptions options) {
    Live live = explained(() -> new Inspector(client, workers, console).inspect(build));
    return planned(build, live, Planner.plan(build, live, options));
  }

  private Planned planned(Build build, Live live, Plan plan) {
    return new Planned() {
      @Override
      public Planned validated() {
        return planned(
            build, live, explained(() -> Validator.validate(plan, build, live, client, workers)));
      }

      @Override
      public String summary() {
        return TextPlan.summary(plan);
      }

      @Override
      public String render(ReportFormat format, boolean fullSql) {
        return switch (format) {
          case TEXT -> TextPlan.render(plan, fullSql);
          case MARKDOWN -> MarkdownPlan.render(plan, ProjectGraph.of(build), fullSql);
          case JSON -> JsonPlan.render(plan);
        };
      }

      @Override
      public boolean hasDrift() {
        return plan.hasDrift();
      }

      @Override
      public List<BoundConsumer> consumers() {
        return plan.consumers();
      }

      @Override
      public int refusals() {
        return plan.refusals().size();
      }

      @Override
      public void execute() {
        new Execution(client, workers, pacer, console).run(plan);
        if (!plan.steps().isEmpty()) {
          readBack(build, live, plan);
        }
      }
    };
  }

  @Override
  public void execute(String sql, DatasetName dataset) {
    executeIn(sql, explained(() -> location(dataset)));
  }

  @Override
  public void executeIn(String sql, String location) {
    explained(
        () -> {
          client.jobs().execute(sql, location);
          return true;
        });
  }

  @Override
  public long bytesRead(String sql, DatasetName dataset) {
    return explained(() -> client.jobs().bytesRead(sql, location(dataset)));
  }

  @Override
  public void stream(ObjectName table, Map<String, String> row) {
    explained(
        () -> {
          client.jobs().stream(table, row);
          return true;
        });
  }

  @Override
  public void pause(Duration length) {
    ticker.sleep(length);
  }

  @Override
  public boolean isRefusal(Failure failure) {
    return failure.getCause() instanceof ServiceError error
        && error.isInvalid()
        && !error.isNotFound();
  }

  @Override
  public long dryRun(String sql, DatasetName dataset) {
    return explained(() -> client.jobs().dryRun(sql, location(dataset)));
  }

  @Override
  public List<List<String>> rows(Query query) {
    return explained(() -> client.jobs().rows(query, location(query.dataset())));
  }

  @Override
  public @Nullable Resource table(ObjectName name) {
    return explained(() -> Optional.ofNullable(client.metadata().table(name))).orElse(null);
  }

  @Override
  public @Nullable Resource routine(ObjectName name) {
    return explained(() -> Optional.ofNullable(client.metadata().routine(name))).orElse(null);
  }

  @Override
  public List<String> tableResources(DatasetName dataset, UnaryOperator<List<String>> pick) {
    return explained(
        () -> {
          List<String> names =
              pick.apply(
                  client.metadata().tables(dataset).stream()
                      .map(entry -> String.valueOf(entry.child("tableReference").text("tableId")))
                      .toList());
          return workers
              .fetch(names.stream().map(dataset::object).toList(), client.metadata()::table)
              .values()
              .stream()
              .map(table -> Json.pretty(table.json()))
              .toList();
        });
  }

  @Override
  public Set<String> tableNames(DatasetName dataset) {
    return explained(
        () ->
            client.metadata().dataset(dataset) == null
                ? Set.of()
                : client.metadata().tables(dataset).stream()
                    .map(entry -> String.valueOf(entry.child("tableReference").text("tableId")))
                    .collect(Collectors.toSet()));
  }

  @Override
  public Map<ObjectName, Resource> schedules(Build build) {
    List<Artifact> wanted =
        build.artifacts().stream().filter(each -> each.kind() == Kind.SCHEDULE).toList();
    return wanted.isEmpty()
        ? Map.of()
        : explained(
            () -> {
              Map<DatasetName, Resource> datasets =
                  workers.fetch(
                      wanted.stream().map(each -> each.name().datasetName()).distinct().toList(),
                      client.metadata()::dataset);
              Map<ObjectName, List<Resource>> found =
                  requireNonNull(
                      new ScheduleReader(client, workers)
                          .read(
                              build.project(),
                              datasets.values().stream().map(dataset -> dataset.text("location"))));
              return workers.fetch(
                  found.keySet(),
                  name -> {
                    Resource config =
                        Collections.min(
                            requireNonNull(found.get(name)),
                            Comparator.comparing(each -> "true".equals(each.text("disabled"))));
                    return "FAILED".equals(config.text("state"))
                        ? config.with("lastFailure", client.transfers().lastFailure(config))
                        : config;
                  });
            });
  }

  @Override
  public <K, V> Map<K, V> concurrently(Collection<K> keys, Function<K, V> request) {
    return workers.fetch(keys, request);
  }

  private String location(DatasetName name) {
    Resource dataset = client.metadata().dataset(name);
    if (dataset == null) {
      throw Failure.toFix(
          "The dataset %s does not exist. Check the project and the environment, or apply first."
              .formatted(name));
    }
    return String.valueOf(dataset.text("location"));
  }

  private static <T> T explained(Supplier<T> request) {
    try {
      return request.get();
    } catch (ServiceError error) {
      throw Failure.cannotRun(error.explain(), error);
    }
  }

  @Override
  public void close() {
    workers.close();
    client.close();
  }

  /** A statement can succeed and change nothing, as CREATE IF NOT EXISTS does after a race. */
  private void readBack(Build build, Live before, Plan applied) {
    try {
      Live after =
          new Inspector(client, workers, console).refresh(build.project(), before, applied.steps());
      Plan left = Planner.remaining(build, after, applied.options());
      Set<Name> changed = applied.steps().stream().map(Step::name).collect(Collectors.toSet());
      for (Step step : left.steps()) {
        if (changed.contains(step.name())) {
          String how =
              step.changes().isEmpty()
                  ? "a plan would " + Text.lower(step.action().name()) + " it"
                  : step.changes().stream().map(Change::describe).collect(joining("; "));
          console.warn(
              Text.oneLine("warning: read back, " + step.name() + " still differs: " + how + "."));
        }
      }
      left.refusals().stream()
          .filter(refusal -> changed.contains(refusal.object()))
          .forEach(
              refusal ->
                  console.warn(
                      Text.oneLine(
                          "warning: read back, %s still differs. %s"
                              .formatted(refusal.object(), refusal.message()))));
    } catch (ServiceError error) {
      console.warn(
          "warning: the changes were made, but could not be read back: " + error.explain());
    }
  }
}
