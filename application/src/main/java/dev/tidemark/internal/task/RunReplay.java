package dev.tidemark.internal.task;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.delivery.plan.ConsumerMark;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.KnownDifference;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.script.ConsumerSql;
import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.engine.Flag;
import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.engine.Query;
import dev.tidemark.internal.engine.Warehouse;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.History;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.output.Check;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.text.Text;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a consumer's target agree with its descriptor again, or shows what that would change. */
public final class RunReplay {
  private final Build build;
  private final Replay replay;
  private final ConsumerPlan plan;
  private final BoundConsumer consumer;
  private final Warehouse warehouse;
  private final FrontEnd console;

  /** What to replay, as the user typed it. Nothing is changed unless it is confirmed. */
  public record Request(
      String consumer,
      @Nullable String from,
      @Nullable String to,
      boolean all,
      boolean allowFewer,
      boolean confirmed) {}

  RunReplay(Build build, Replay replay, Warehouse warehouse, FrontEnd console) {
    this.build = build;
    this.replay = replay;
    this.consumer = replay.consumer();
    this.plan = build.plans().of(consumer);
    this.warehouse = warehouse;
    this.console = console;
  }

  public static void run(Workspace workspace, Service service, Request request, FrontEnd console) {
    Build build = Check.reviewed(workspace, workspace.build(console), console);
    BoundConsumer consumer =
        Inputs.parse("consumer", request.consumer(), build.project()::consumer);
    Replay replay = build.plans().of(consumer).replay();
    if (replay == null) {
      throw Failure.toFix(
          "%s can't be replayed: %s. Add a consumer with a new target instead."
              .formatted(consumer.address(), Replay.obstacle(consumer)));
    }
    ReplayRange range = ReplayRange.of(request, replay, console);
    try (Warehouse warehouse = service.open(build.project(), console)) {
      RunReplay run = new RunReplay(build, replay, warehouse, console);
      requireApplied(run.plan, warehouse, run.plan.commitProcedure());
      console.info(
          "Comparing " + consumer.target().name() + " with its source, " + range.words() + ".");
      if (request.confirmed()) {
        run.write(range, request.allowFewer());
      } else {
        run.preview(range, request.allowFewer());
      }
    }
  }

  /**
   * Otherwise the range would hold other rows than later calls deliver, or leave a rollup behind.
   */
  static void requireApplied(ConsumerPlan plan, Warehouse warehouse, ObjectName... others) {
    BoundConsumer consumer = plan.consumer();
    Resource procedure =
        requireNonNullElse(warehouse.routine(consumer.procedure()), Resource.EMPTY);
    if (!plan.mark().equals(ConsumerMark.read(procedure.text("description")))
        || Stream.of(others).anyMatch(name -> warehouse.routine(name) == null)) {
      throw Failure.toFix(
          "BigQuery does not have %s as the descriptors describe it. Apply them first."
              .formatted(consumer.address()));
    }
  }

  void preview(ReplayRange range, boolean allowFewer) {
    String script = new ConsumerSql(plan).preview(replay).sql();
    List<Resource> tables =
        rows(allowFewer ? ConsumerSql.allowingFewer(script) : script, range).stream()
            .map(row -> Resource.of(Documents.json("the preview", row.get(0))))
            .toList();
    new ReplayReport(plan, build.project(), console).preview(tables, allowFewer);
  }

  private String reviewedScript() {
    return build.artifacts().stream()
        .filter(each -> each.kind() == Kind.SCRIPT && each.name().equals(plan.script("replay")))
        .findFirst()
        .orElseThrow()
        .sql();
  }

  void write(ReplayRange range, boolean allowFewer) {
    String reviewed =
        replay.repairs() ? new ConsumerSql(plan).replayInline(replay).sql() : reviewedScript();
    String script = allowFewer ? ConsumerSql.allowingFewer(reviewed) : reviewed;
    List<String> result;
    try {
      result = rows(script, range).get(0);
    } catch (Failure failure) {
      // A source that has just gained a column can be read only once the watermark has passed that
      // moment.
      if (!failure.getMessage().contains(Replay.NEW_COLUMN_HINT)) {
        throw failure;
      }
      console.info(
          "The source can't be read as it was at the watermark, so %s is called first."
              .formatted(consumer.address()));
      call(consumer);
      result = rows(script, range).get(0);
    }
    long changed = Long.parseLong(result.get(2));
    new ReplayReport(plan, build.project(), console)
        .written(
            Long.parseLong(result.get(1)) - changed,
            Long.parseLong(result.get(0)) - changed,
            changed);
    History history = consumer.history();
    if (history != null) {
      console.info(
          "In %s, %s came and %s went."
              .formatted(
                  history.table().brief(),
                  Text.count(Long.parseLong(result.get(4)), "version"),
                  Text.number(Long.parseLong(result.get(3)))));
    }
  }

  /** A difference that the call reports is what the replay is there to mend. */
  private void call(BoundConsumer consumer) {
    try {
      warehouse.execute(ConsumerSql.callOf(consumer), consumer.procedure().datasetName());
    } catch (Failure failure) {
      if (Stream.of(KnownDifference.values())
          .noneMatch(each -> failure.getMessage().contains(each.sentences(consumer).get(0)))) {
        throw failure;
      }
    }
  }

  /** A refusal is the user's to fix, so it gets their status, and their way to spell an option. */
  private List<List<String>> rows(String script, ReplayRange range) {
    try {
      return warehouse.rows(
          Query.of(script, consumer.target().name().datasetName()).with(range.parameters()));
    } catch (Failure failure) {
      int start = failure.getMessage().indexOf(Replay.REFUSED);
      if (start < 0) {
        throw failure;
      }
      throw Failure.toFix(
          failure
              .getMessage()
              .substring(start)
              .lines()
              .findFirst()
              .orElseThrow()
              .replace("--allow-fewer", console.spell(Flag.ALLOW_FEWER))
              .replace("--all.", console.spell(Flag.ALL) + ".")
              .replace(
                  Replay.REFUSED, replay.repairs() ? "The repair is refused: " : Replay.REFUSED));
    }
  }
}
