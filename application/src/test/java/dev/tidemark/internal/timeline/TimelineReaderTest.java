package dev.tidemark.internal.timeline;

import dev.tidemark.Projects;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class TimelineReaderTest {
  @Test
  void eachMistakeInATestFileHasItsApprovedError() throws IOException {
    String folder = "application/src/test/cases/errors-tests";
    Projects.requireCurrent(
        folder + "/outcome.approved.txt", Projects.outcome(Projects.ROOT.resolve(folder), null));
  }
}
