package dev.tidemark.internal.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Problems;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Objects are created side by side, so each must wait for every object that its SQL names. */
class CreationOrderTest {
  @TempDir Path folder;

  @Test
  void inEverySample() throws IOException {
    try (Stream<Path> samples =
        Files.list(Path.of(System.getProperty("tidemark.root"), "samples"))) {
      samples.forEach(
          sample -> check(Build.of(Workspace.projectFolder(sample), null, new Problems())));
    }
  }

  @Test
  void inRandomDescriptors() {
    IntStream.range(0, 100)
        .mapToObj(RandomDescriptor::of)
        .map(this::build)
        .forEach(CreationOrderTest::check);
  }

  @Test
  void inAChain() {
    Build build =
        build(
            """
            {table: raw.t, columns: {name: n, type: INT64}, appends: {consumers: {name: c, into: mart.t}}}
            ---
            {table: mart.t, columns: {name: n, type: INT64}, health: {}, appends: {consumers: {name: next, into: mart.u}}}
            """);
    assertThat(build.plans().all()).hasSize(2);
    check(build);
  }

  private Build build(String descriptors) {
    StagedFiles.write(folder.resolve("tidemark.yaml"), "project: acme-prod\n");
    StagedFiles.write(folder.resolve("tables/t.yaml"), descriptors);
    return Build.of(folder, null, new Problems());
  }

  private static void check(Build build) {
    Map<Name, Set<Name>> awaited = new LinkedHashMap<>();
    for (Artifact artifact : build.deployed()) {
      Set<Name> before = new HashSet<>(artifact.needs());
      artifact.needs().forEach(need -> before.addAll(awaited.getOrDefault(need, Set.of())));
      before.add(artifact.name());
      awaited.put(artifact.name(), before);
      assertThat(
              build.deployed().stream()
                  .map(Artifact::name)
                  .filter(
                      name ->
                          name instanceof ObjectName && artifact.sql().contains("`" + name + "`")))
          .as("the objects that %s names", artifact.name())
          .isSubsetOf(before);
    }
  }
}
