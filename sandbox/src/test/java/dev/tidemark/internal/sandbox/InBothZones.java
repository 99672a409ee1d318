package dev.tidemark.internal.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.task.RunTests;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs a class's tests with a default time zone east of Greenwich, and with one west of it. */
@ParameterizedClass
@ValueSource(strings = {"Asia/Kolkata", "America/Los_Angeles"})
abstract class InBothZones {
  @Parameter String defaultZone;
  @TempDir Path folder;

  Database newDatabase(String descriptors) {
    return new Database(
        new Blueprint(Sandboxes.build(folder, descriptors), new Zone(defaultZone)),
        Sandboxes.START);
  }

  /** Analyses the descriptors' SQL, and plays one timeline on raw.t, which must pass. */
  void play(String descriptors, String steps) {
    Sandboxes.build(folder, descriptors);
    StagedFiles.write(
        folder.resolve("tests/t.yaml"),
        (descriptors.contains("table: raw.t") ? "table: raw.t\n" : "")
            + "tests:\n- name: the timeline\n  steps:\n"
            + steps.indent(2));
    Recorder console = new Recorder();
    try {
      RunTests.run(
          Workspace.of(folder, null, null),
          LocalSandbox::new,
          new RunTests.Options(defaultZone, folder.resolve("report.xml"), false),
          console);
    } catch (Failure failure) {
      throw new AssertionError(console.toString(), failure);
    }
    assertThat(console.messages()).last().isEqualTo("1 passed, 0 failed");
  }
}
