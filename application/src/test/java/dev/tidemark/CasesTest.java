package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.approvaltests.Approvals;
import org.approvaltests.core.Options;
import org.approvaltests.namer.ApprovalNamer;
import org.approvaltests.reporters.QuietReporter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each folder under src/test/cases is a project, with its SQL or its errors in an approved file. To
 * accept a change, rename outcome.received.txt to outcome.approved.txt.
 */
class CasesTest {
  static Stream<Path> cases() throws IOException {
    try (Stream<Path> folders = Files.list(Path.of("src/test/cases"))) {
      return folders.sorted().toList().stream();
    }
  }

  @ParameterizedTest
  @MethodSource("cases")
  void outcomeIsApproved(Path folder) {
    String environment = folder.toString().endsWith("-dev") ? "dev" : null;
    Options options = new Options(new QuietReporter());
    String outcome = Projects.outcome(folder, environment);
    assertThat(outcome.contains(": error: "))
        .as(outcome)
        .isEqualTo(folder.getFileName().toString().startsWith("errors"));
    Approvals.verify(options.createWriter(outcome), new InFolder(folder), options);
  }

  private record InFolder(Path folder) implements ApprovalNamer {
    @Override
    public File getApprovedFile(String extension) {
      return folder.resolve("outcome.approved" + extension).toFile();
    }

    @Override
    public File getReceivedFile(String extension) {
      return folder.resolve("outcome.received" + extension).toFile();
    }
  }
}
