package dev.tidemark.internal.artifact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.Descriptors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each folder under src/test/cases is a project, with its SQL or its errors in an approved file. To
 * accept a change, run with -Dtidemark.approve and read the difference in git.
 */
class CasesTest {
  static Stream<Path> cases() throws IOException {
    try (Stream<Path> folders = Files.list(Path.of("src/test/cases"))) {
      return folders.sorted().toList().stream();
    }
  }

  @ParameterizedTest
  @MethodSource("cases")
  void outcomeIsApproved(Path folder) throws IOException {
    String outcome = Descriptors.outcome(folder, folder.toString().endsWith("-dev") ? "dev" : null);
    assertThat(outcome.contains(": error: "))
        .as(outcome)
        .isEqualTo(folder.getFileName().toString().startsWith("errors"));
    Descriptors.requireCurrent(
        folder.toAbsolutePath().resolve("outcome.approved.txt").toString(), outcome);
  }
}
