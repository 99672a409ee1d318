package dev.tidemark.internal.sandbox;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.delivery.script.Probes;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.Shape;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import dev.tidemark.internal.query.Projection;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.sandbox.zeta.NotModelled;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.syntax.ColumnSql;
import dev.tidemark.internal.text.ProgressCount;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Analyses every artifact, and points each error at the line that the user can change. */
final class ProjectAnalysis {
  private static final Comparator<Artifact> CALLEES_FIRST =
      Comparator.comparing(Artifact::kind)
          .thenComparing(
              each -> !(each instanceof Artifact.Procedure procedure && procedure.isCommit()));

  private final Build build;
  private final Blueprint blueprint;
  private final Problems problems;
  private final Set<String> soundShapes = ConcurrentHashMap.newKeySet();

  ProjectAnalysis(Build build, Blueprint blueprint, Problems problems) {
    this.build = build;
    this.blueprint = blueprint;
    this.problems = problems;
  }

  void run(Consumer<String> activity) {
    Map<Name, List<Artifact>> byTable =
        build.artifacts().stream()
            .collect(
                Collectors.groupingBy(
                    each ->
                        each.sources().size() == 1 ? each.sources().get(0).name() : each.name()));
    ProgressCount progress =
        new ProgressCount("Analysing the SQL of", byTable.size(), "object", activity);
    List.copyOf(byTable.values()).parallelStream()
        .map(progress::count)
        .forEach(this::analyseUnlessKnown);
  }

  /**
   * Once the views and scripts of one table have passed, another of its shape needs only its own
   * DDL checked.
   */
  private void analyseUnlessKnown(List<Artifact> ofOneTable) {
    String shape = shapeOf(ofOneTable);
    if (shape != null && soundShapes.contains(shape)) {
      analyse(ofOneTable.stream().filter(each -> each.kind() == Kind.TABLE).toList());
    } else if (analyse(ofOneTable) && shape != null) {
      soundShapes.add(shape);
    }
  }

  /** Null if the SQL depends on more than the shape: on a user's template, or on other tables. */
  private static @Nullable String shapeOf(List<Artifact> ofOneTable) {
    Descriptor table =
        ofOneTable.stream()
            .filter(each -> each.sources().size() == 1)
            .map(each -> each.sources().get(0))
            .findFirst()
            .orElse(null);
    return table == null
            || !table.consumers().isEmpty()
            || table.shards() != null
            || table.union() != null
            || ofOneTable.stream().anyMatch(each -> each.file().override() != null)
        ? null
        : Shape.of(table);
  }

  /** True if there was nothing to report. */
  private boolean analyse(List<Artifact> ofOneTable) {
    boolean sound = true;
    Database database = new Database(blueprint, Instant.EPOCH);
    for (Artifact artifact : ofOneTable.stream().sorted(CALLEES_FIRST).toList()) {
      try {
        database.analyse(artifact.sql());
      } catch (NotModelled e) {
        sound = false;
        if (!blameUserSql(artifact, database)) {
          problems.error(
              origin(artifact),
              artifact.path() + " can't be analysed. " + e.getMessage(),
              "leave that out of the template");
        }
      } catch (SqlError error) {
        sound = false;
        if (!blameUserSql(artifact, database)) {
          report(artifact, error);
        }
        if (artifact.kind() == Kind.TABLE) {
          // Everything else on this table would only say that it is missing.
          return false;
        }
      }
    }
    return sound;
  }

  /** Analyses each of the user's expressions alone; true if one of them is wrong. */
  private boolean blameUserSql(Artifact artifact, Database database) {
    boolean blamed = false;
    for (Map.Entry<UserSql, String> probe : probes(artifact).entrySet()) {
      try {
        database.analyse(probe.getValue());
      } catch (NotModelled e) {
        problems.warning(
            probe.getKey().at(),
            e.getMessage() + " The SQL that holds this expression is not checked",
            "BigQuery may well take it, but a test that runs it fails");
        return true;
      } catch (SqlError error) {
        problems.error(
            probe.getKey().at(),
            "this SQL is not valid: " + error.getMessage(),
            artifact.kind() == Kind.TABLE
                ? "a default must fit its column's type"
                : isComputed(artifact, probe.getKey())
                    ? "it sees the stored columns and the computed ones before it, and must give"
                        + " its declared type, or BOOL for a condition"
                    : isRollups(probe.getKey())
                        ? "it sees the columns of the table that it sums up, and a measure must"
                            + " give its declared type, or be cast to it"
                        : "it sees the source's declared columns, the event time's and"
                            + " committed_at; describe any other table that it reads, with"
                            + " managed: false");
        if (isComputed(artifact, probe.getKey())) {
          // Whatever is probed later builds on this column, and would fail for the same cause.
          return true;
        }
        blamed = true;
      }
    }
    return blamed;
  }

  private Map<UserSql, String> probes(Artifact artifact) {
    Map<UserSql, String> probes = new LinkedHashMap<>();
    artifact.sources().forEach(source -> probes.putAll(Projection.probes(source)));
    for (BoundConsumer consumer : build.project().consumers()) {
      if (artifact.sources().stream().anyMatch(source -> consumer.reads(source.name()))) {
        probes.putAll(Probes.of(build.plans().of(consumer)));
      }
    }
    build.project().tables().stream()
        .filter(table -> table.name().equals(artifact.name()))
        .flatMap(table -> table.columns().stream())
        .forEach(
            column ->
                Stream.ofNullable(column.defaultValue().value())
                    .forEach(
                        sql ->
                            probes.put(
                                sql,
                                "CREATE TEMP TABLE probe (" + ColumnSql.definition(column) + ")")));
    return probes;
  }

  private void report(Artifact artifact, SqlError error) {
    String line = new Source(artifact.path(), artifact.sql()).line(error.line()).toString().strip();
    Location at = origin(artifact);
    Source override = artifact.file().override();
    if (override != null && !line.isEmpty() && override.text().contains(line)) {
      at = override.locate(override.text().indexOf(line));
    }
    problems.error(
        at,
        "this gives SQL that is not valid: " + error.getMessage(),
        "see line " + Math.max(1, error.line()) + " of " + artifact.path() + ": " + line);
  }

  private static Location origin(Artifact artifact) {
    return artifact.file().override() == null
        ? artifact.file().at()
        : artifact.file().override().start();
  }

  private static boolean isComputed(Artifact artifact, UserSql sql) {
    return artifact.sources().stream()
        .flatMap(
            source ->
                Stream.concat(
                    source.computed().stream().map(ComputedColumn::sql),
                    Stream.ofNullable(source.changeLog()).flatMap(ChangeLog::userSql)))
        .anyMatch(sql::equals);
  }

  private boolean isRollups(UserSql sql) {
    return build.project().consumers().stream()
        .flatMap(each -> each.spec().summarySql())
        .anyMatch(sql::equals);
  }
}
