package dev.tidemark.internal.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.problem.Problems;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Set tidemark.descriptors to try more of them. */
@NeedsEngine
class AcceptedDescriptorsTest {
  @TempDir Path folder;

  @Test
  void aDescriptorIsRefusedOrItsSqlPassesAnalysis() {
    int tries = Integer.getInteger("tidemark.descriptors", 24);
    int accepted = 0;
    StagedFiles.write(folder.resolve("tidemark.yaml"), "project: acme-prod\n");
    for (int seed = 0; seed < tries; seed++) {
      String descriptor = RandomDescriptor.of(seed);
      StagedFiles.write(folder.resolve("tables/t.yaml"), descriptor);
      Problems problems = new Problems();
      Build build = Build.of(folder, null, problems);
      if (!problems.hasErrors()) {
        accepted++;
        assertThat(Sandboxes.analyse(build)).as("seed %d:%n%s", seed, descriptor).isEmpty();
      }
    }
    assertThat(accepted).isGreaterThan(tries / 3);
  }
}
