package dev.tidemark.internal.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.script.ConsumerSql;
import dev.tidemark.internal.delivery.script.FailingRowSearch;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.sql.Script;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Set tidemark.descriptors to try more of them. */
@NeedsEngine
class AcceptedDescriptorsTest {
  @TempDir Path folder;

  @Test
  void aDescriptorIsRefusedOrItsSqlPassesAnalysis() {
    int tries = Integer.getInteger("tidemark.descriptors", 15);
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
        Database database = new Database(new Blueprint(build), Sandboxes.START);
        assertThatCode(
                () ->
                    build.plans().all().stream()
                        .flatMap(AcceptedDescriptorsTest::sentScripts)
                        .forEach(script -> database.analyse(script.sql())))
            .as("seed %d:%n%s", seed, descriptor)
            .doesNotThrowAnyException();
      }
    }
    assertThat(accepted).isGreaterThan(tries / 3);
  }

  /** Those that a command sends, and that no file has. */
  private static Stream<Script> sentScripts(ConsumerPlan plan) {
    ConsumerSql sql = new ConsumerSql(plan);
    return Stream.concat(
        Stream.of(sql.auditAsJson(), new FailingRowSearch(plan).script(1)),
        Stream.ofNullable(plan.replay()).map(sql::preview));
  }
}
