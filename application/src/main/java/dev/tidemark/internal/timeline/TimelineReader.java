package dev.tidemark.internal.timeline;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.delivery.script.ConsumerSql;
import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.files.FileNames;
import dev.tidemark.internal.keys.Fields;
import dev.tidemark.internal.keys.TestKeys;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.rules.NameRules;
import dev.tidemark.internal.text.Suggestions;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Values;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the files under {@code tests/}. */
public final class TimelineReader {
  private final Build build;
  private final Problems problems;
  private final Map<String, ObjectName> tables = new TreeMap<>();

  private TimelineReader(Build build, Problems problems) {
    this.build = build;
    this.problems = problems;
    for (Table table : build.plans().tables()) {
      tables.put(table.label(), table.name());
    }
  }

  public static List<Timeline> read(Path folder, Build build, Problems problems) {
    TimelineReader reader = new TimelineReader(build, problems);
    List<Timeline> timelines = new ArrayList<>();
    FileNames.listYaml(folder.resolve("tests"))
        .forEach(
            (name, file) -> {
              for (Node document : Documents.read(file, "tests/" + name, problems)) {
                Fields fields = Fields.of(document, TestKeys.FILE, problems);
                if (fields != null) {
                  timelines.addAll(reader.file(fields));
                }
              }
            });
    return timelines;
  }

  private List<Timeline> file(Fields file) {
    if (file.list("tests").isEmpty()) {
      file.error("tests", "a test file needs 'tests'", "write tests: [{name: ..., steps: [...]}]");
    }
    List<Timeline> timelines = new ArrayList<>();
    for (Node node : file.list("tests")) {
      Fields test = Fields.of(node, TestKeys.TEST, problems);
      if (test != null) {
        timelines.add(test(test, test.has("table") ? test.scalar("table") : file.scalar("table")));
      }
    }
    return timelines;
  }

  private Timeline test(Fields test, Node.@Nullable Scalar table) {
    Node.Scalar name = test.required("name", "say what the test shows");
    if (test.list("steps").isEmpty()) {
      test.error(
          "steps",
          "a test needs 'steps'",
          "write steps: [{at: 2025-05-04 10:00:00, insert: [...]}]");
    }
    List<Timeline.Step> steps = new ArrayList<>();
    Instant clock = Instant.MIN;
    for (Node node : test.list("steps")) {
      Fields fields = Fields.of(node, TestKeys.STEP, problems);
      if (fields == null) {
        continue;
      }
      Timeline.Step step = step(fields, fields.has("table") ? fields.scalar("table") : table);
      if (step.time() != null && step.time().isBefore(clock)) {
        fields.error(
            "at",
            "this step is earlier than the one before it",
            "the clock only moves forward; reorder the steps");
      }
      clock = requireNonNullElse(step.time(), clock);
      steps.add(step);
    }
    return new Timeline(name == null ? "" : name.text(), List.copyOf(steps), test.at());
  }

  private Timeline.Step step(Fields step, Node.@Nullable Scalar tableName) {
    ObjectName table = step.parse(tableName, this::table);
    List<Timeline.Action> actions = new ArrayList<>();
    if (step.has("insert") && tableName == null) {
      step.error(
          "insert",
          "'insert' needs to know its table",
          "write table: dataset.name in the step, the test or the file");
    }
    if (step.has("insert") && table != null && table.isWildcard()) {
      step.error(
          "insert",
          "rows go into one shard, not into a wildcard",
          "write table: " + table.brief().replace("*", "20250501"));
    } else if (step.has("insert") && table != null) {
      actions.add(
          new Timeline.Insert(
              table, rows(step, "insert"), step.flag("streaming"), step.at("insert")));
    }
    for (Node.Scalar name : step.scalars("run")) {
      BoundConsumer consumer = step.parse(name, address -> consumer(address, table));
      if (consumer != null) {
        actions.add(new Timeline.Execute(ConsumerSql.callOf(consumer), Map.of(), name.at()));
      }
    }
    Map<String, Instant> parameters = new HashMap<>();
    step.entries("parameters")
        .forEach(
            (name, entry) -> {
              Node.Scalar text =
                  entry.value() instanceof Node.Scalar scalar
                      ? scalar
                      : new Node.Scalar("", true, entry.keyAt());
              parameters.put(
                  Text.lower(name),
                  requireNonNullElse(step.parse(text, Values::instant), Instant.EPOCH));
            });
    BiConsumer<String, UnaryOperator<String>> execute =
        (key, sqlOf) -> {
          String sql = step.parse(key, sqlOf);
          if (sql != null) {
            actions.add(new Timeline.Execute(sql, Map.copyOf(parameters), step.at(key)));
          }
        };
    execute.accept("script", this::script);
    execute.accept("query", sql -> sql);
    String expectedError = step.parse("expect_error", text -> text);
    if (expectedError != null
        && Stream.of("insert", "run", "script", "query").noneMatch(step::has)) {
      step.error(
          "expect_error",
          "this step does nothing that could fail",
          "put expect_error in the step with the insert, run, script or query");
    }
    return new Timeline.Step(
        step.parse("at", Values::instant),
        List.copyOf(actions),
        expected(step),
        expectedError,
        step.at());
  }

  private Timeline.@Nullable Expected expected(Fields step) {
    if (step.raw("expect") == null) {
      return null;
    }
    if (!step.has("query") && !step.has("script")) {
      step.error(
          "expect",
          "'expect' needs a query or script in the same step",
          "remove the dash before 'expect'");
    } else if (step.has("expect_error")) {
      step.error("expect", "a step can't expect both rows and an error", "keep one");
    }
    return new Timeline.Expected(rows(step, "expect"), step.flag("ordered"), step.at("expect"));
  }

  private List<Node.Mapping> rows(Fields step, String key) {
    List<Node.Mapping> rows = new ArrayList<>();
    for (Node node : step.list(key)) {
      if (node instanceof Node.Mapping row) {
        rows.add(row);
      } else {
        problems.error(
            node.at(), "a row is a mapping of columns to values", "write {id: a, amount: 3}");
      }
    }
    return List.copyOf(rows);
  }

  private ObjectName table(String name) {
    for (Map.Entry<String, ObjectName> shards : tables.entrySet()) {
      String prefix = shards.getKey().replaceFirst("\\*$", "");
      if (shards.getValue().isWildcard() && name.startsWith(prefix) && !tables.containsKey(name)) {
        return shards
            .getValue()
            .datasetName()
            .object(NameRules.table(name.substring(name.indexOf('.') + 1)));
      }
    }
    ObjectName found = tables.get(name);
    if (found != null) {
      return found;
    }
    return tables.values().stream()
        .filter(table -> table.isCalled(name))
        .findFirst()
        .orElseThrow(
            () ->
                new BadValue(
                    "no descriptor has the table '" + name + "'",
                    Suggestions.hint(name, tables.keySet())));
  }

  /** A bare name means the consumer of the test's own table, if it has one of that name. */
  private BoundConsumer consumer(String address, @Nullable ObjectName table) {
    return build.project().consumers().stream()
        .filter(each -> each.reads(table) && each.spec().name().equals(address))
        .findFirst()
        .orElseGet(() -> build.project().consumer(address));
  }

  private String script(String name) {
    List<Artifact.Script> scripts =
        build.artifacts().stream()
            .filter(Artifact.Script.class::isInstance)
            .map(Artifact.Script.class::cast)
            .toList();
    List<Artifact.Script> matches =
        scripts.stream()
            .filter(each -> each.name().isCalled(name) || each.name().name().equals(name))
            .toList();
    if (matches.size() != 1) {
      List<String> known =
          (matches.isEmpty() ? scripts : matches)
              .stream().map(each -> each.name().brief()).toList();
      throw new BadValue(
          "'" + name + "' does not name one generated script", Suggestions.hint(name, known));
    }
    return matches.get(0).sql();
  }
}
