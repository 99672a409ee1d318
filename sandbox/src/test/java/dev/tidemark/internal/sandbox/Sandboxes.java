package dev.tidemark.internal.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.artifact.SqlFile;
import dev.tidemark.internal.delivery.plan.Thresholds;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.problem.Problem;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.syntax.Literals;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** Builds small projects and databases for tests. */
public final class Sandboxes {
  public static final Instant START = Instant.parse("2025-03-01T00:00:00Z");

  private Sandboxes() {}

  public static Build build(Path folder, String descriptors) {
    return build(folder, descriptors, false);
  }

  /** If it is to be large, its procedures do for a few rows what they would do only for many. */
  public static Build build(Path folder, String descriptors, boolean asIfLarge) {
    StagedFiles.write(folder.resolve("tidemark.yaml"), "project: acme-prod\n");
    StagedFiles.write(folder.resolve("tables/t.yaml"), descriptors);
    Problems problems = new Problems();
    Build build =
        Build.of(
            folder,
            null,
            problems,
            unused -> {},
            asIfLarge
                ? new Thresholds(0, 2, 2, new Thresholds.Packing(0, 8, 1))
                : Thresholds.DEFAULT);
    assertThat(problems.all())
        .filteredOn(problem -> problem.severity() == Problem.Severity.ERROR)
        .map(Problem::render)
        .isEmpty();
    return build;
  }

  public static Database database(Path folder, String descriptors) {
    return new Database(new Blueprint(build(folder, descriptors)), START);
  }

  public static List<String> analyse(Build build) {
    Problems problems = new Problems();
    new LocalSandbox().analyse(build, problems, unused -> {});
    return problems.all().stream().map(Problem::render).toList();
  }

  /** The first column of a query, which must be a STRING. */
  public static List<String> strings(Database database, String query) {
    return database.run(query).values().stream().map(row -> row.get(0).getStringValue()).toList();
  }

  public static String literal(Instant time) {
    return time == null ? "CAST(NULL AS TIMESTAMP)" : Literals.timestamp(time);
  }

  public static Path corpus(String name) {
    Path folder = Path.of(System.getProperty("tidemark.corpus"), name);
    assumeTrue(Files.isDirectory(folder), "no third-party files at " + folder);
    return folder;
  }

  /** Neighbouring seeds would begin with much the same numbers. */
  public static Random random(long seed) {
    return new Random(new SplittableRandom(seed).nextLong());
  }

  public static Build withProcedureChanged(Build build, String right, String wrong) {
    assertThat(build.artifacts())
        .anyMatch(each -> each.kind() == Kind.PROCEDURE && each.sql().contains(right));
    return new Build(
        build.project(),
        build.plans(),
        build.artifacts().stream()
            .map(
                each ->
                    each instanceof Artifact.Procedure procedure
                        ? new Artifact.Procedure(
                            procedure.plan(),
                            procedure.name(),
                            new SqlFile(
                                each.path(),
                                each.sql().replace(right, wrong),
                                each.file().at(),
                                null,
                                true))
                        : each)
            .toList());
  }

  /** The SQL of the file at this path, without its ending. */
  public static String script(Build build, String path) {
    return build.artifacts().stream()
        .filter(each -> each.path().equals(path + ".sql"))
        .findFirst()
        .orElseThrow()
        .sql();
  }
}
