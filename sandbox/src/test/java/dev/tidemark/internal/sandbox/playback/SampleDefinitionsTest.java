package dev.tidemark.internal.sandbox.playback;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.sandbox.zeta.Rows;
import dev.tidemark.internal.timeline.Timeline;
import dev.tidemark.internal.timeline.TimelineReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a reviewer reads in a definition file is what the calls write. */
@NeedsEngine
class SampleDefinitionsTest {
  private static final Pattern QUERY = Pattern.compile("(?ms)^-- (\\w+\\.\\w+)\n(.*?);$");

  @Test
  void afterEachTimelineEachTableHasTheRowsOfItsQuery() throws IOException {
    try (Stream<Path> samples =
        Files.list(Path.of(System.getProperty("tidemark.root"), "samples"))) {
      assertThat(samples.map(Workspace::projectFolder).mapToInt(this::check).sum())
          .isGreaterThan(5);
    }
  }

  /** Returns the number of tables that it compared, all of which had rows in some timeline. */
  private int check(Path sample) {
    Problems problems = new Problems();
    Build build = Build.of(sample, null, problems);
    Set<String> filled = new HashSet<>();
    for (Timeline timeline : TimelineReader.read(sample, build, problems)) {
      TimelineRun run = new TimelineRun(new Blueprint(build), timeline);
      assertThat(run.play().failure()).isNull();
      Database database = run.database;
      database.advanceTo(database.now().plus(Duration.ofHours(1)));
      for (ConsumerPlan plan : build.plans().all()) {
        String procedure = plan.consumer().procedure().brief();
        database.run("CALL " + procedure + "()");
        String file = Sandboxes.script(build, procedure.replace('.', '/') + "_definition");
        for (MatchResult query : QUERY.matcher(file).results().toList()) {
          Rows wanted = database.run(query.group(2));
          String columns =
              wanted.headings().stream()
                  .map(each -> "`" + each.name() + "`")
                  .collect(Collectors.joining(", "));
          assertThat(
                  database
                      .run(
                          "SELECT "
                              + columns
                              + " FROM "
                              + query.group(1)
                              + everyPartition(build, query.group(1)))
                      .json())
              .as("%s after %s", query.group(1), timeline.name())
              .containsExactlyInAnyOrderElementsOf(wanted.json());
          if (!wanted.values().isEmpty()) {
            filled.add(query.group(1));
          }
        }
      }
    }
    assertThat(filled)
        .containsExactlyInAnyOrderElementsOf(
            build.project().consumers().stream()
                .flatMap(each -> each.results().stream())
                .map(table -> table.name().brief())
                .toList());
    return filled.size();
  }

  /** A table can require a filter. */
  private static String everyPartition(Build build, String name) {
    return build.project().tables().stream()
        .filter(table -> table.name().brief().equals(name) && table.partition() != null)
        .map(table -> table.partition().columnName())
        .map(" WHERE %1$s >= '0001-01-01' OR %1$s IS NULL"::formatted)
        .findFirst()
        .orElse("");
  }
}
