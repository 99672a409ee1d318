package dev.tidemark.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ProgressCountTest {
  @Test
  void itSpeaksOnlyAfterAPause() {
    List<String> said = new ArrayList<>();
    AtomicLong now = new AtomicLong();
    ProgressCount progress = new ProgressCount("Reading", 1000, "table", said::add, now::get);
    for (int item = 0; item < 5; item++) {
      now.addAndGet(Duration.ofSeconds(1).toNanos());
      progress.count(item);
    }
    assertThat(said)
        .containsExactly("Reading 2 of 1,000 tables...", "Reading 4 of 1,000 tables...");
  }
}
