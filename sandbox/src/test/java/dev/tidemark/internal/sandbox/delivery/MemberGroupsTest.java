package dev.tidemark.internal.sandbox.delivery;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A union with more members than one statement stages, which here is two. */
@NeedsEngine
class MemberGroupsTest {
  private static final String MEMBER =
      """
      table: raw.m%s
      columns: [{name: id, type: STRING}, %s]
      ingestion_time: seen
      event_time: {original: none, sent: none, received: seen}
      union: raw.t
      appends: {consumers: {name: c, into: mart.t}}
      """;
  private static final String COMMIT = "raw/t_c_commit";

  @TempDir Path folder;

  /** The members raw.m0, raw.m1 and so on, each with these further columns. */
  private Build union(String... columns) {
    return Sandboxes.build(
        folder,
        IntStream.range(0, columns.length)
            .mapToObj(i -> MEMBER.formatted(i, columns[i]))
            .collect(joining("---\n")),
        true);
  }

  /** The members of each statement that stages rows of this kind. */
  private static List<String> groups(Build build, String reading) {
    return Stream.of(Sandboxes.script(build, COMMIT).split(";\n", -1))
        .filter(
            sql ->
                sql.matches("(?s).*(TABLE|INTO) tidemark_(source|batch)\\s+(AS|SELECT)\\s.*")
                    && sql.contains(reading))
        .map(
            sql ->
                Pattern.compile("raw\\.m(\\d)`")
                    .matcher(sql)
                    .results()
                    .map(name -> name.group(1))
                    .collect(joining()))
        .toList();
  }

  @Test
  void theSnapshotAndTheWindowHaveEveryGroupsRowsAndColumns() {
    Build build =
        union(
            "",
            "{name: n, type: INT64}",
            "{name: tags, type: ARRAY<STRING>}",
            "{name: place, type: STRUCT<city STRING>}",
            "{name: place, type: STRUCT<land STRING>}");
    assertThat(groups(build, "APPENDS(")).containsExactly("01", "23", "4");
    assertThat(groups(build, "SYSTEM_TIME")).containsExactly("01", "23", "4");
    Database database = new Database(new Blueprint(build), Sandboxes.START);
    for (String id : List.of("first", "later")) {
      database.advanceTo(database.now().plus(Duration.ofHours(1)));
      database.run(
          """
          INSERT raw.m0 (id) VALUES ('$'); INSERT raw.m1 (id, n) VALUES ('$', 1); INSERT raw.m2 (id, tags) VALUES ('$', ['x']);
          INSERT raw.m3 (id, place) VALUES ('$', STRUCT('Bonn')); INSERT raw.m4 (id, place) VALUES ('$', STRUCT('FR'))
          """
              .replace("$", id));
      database.advanceTo(database.now().plus(Duration.ofHours(1)));
      database.run("CALL raw.t_c()");
    }
    assertDelivered(database);

    database.run("DELETE mart.t WHERE TRUE");
    database.advanceTo(database.now().plus(Duration.ofHours(1)));
    database.run(
        Sandboxes.script(build, "raw/t_c_replay"),
        Map.of("replay_start", Sandboxes.START, "replay_end", database.now()),
        statement -> {});
    assertDelivered(database);
  }

  private static void assertDelivered(Database database) {
    for (String id : List.of("first", "later")) {
      assertThat(
              Sandboxes.strings(
                  database,
                  "SELECT FORMAT('%t', (source_table, n, tags, place)) FROM mart.t WHERE id = '"
                      + id
                      + "'"))
          .containsExactlyInAnyOrder(
              "(raw.m0, NULL, [], NULL)",
              "(raw.m1, 1, [], NULL)",
              "(raw.m2, NULL, [x], NULL)",
              "(raw.m3, NULL, [], (Bonn, NULL))",
              "(raw.m4, NULL, [], (NULL, FR))");
    }
  }

  @Test
  void aMemberWithACollationIsInTheStatementThatCreatesTheStagedTable() {
    String collated = "{name: label, type: STRING, collation: 'und:ci'}";
    assertThat(groups(union("", "", collated), "APPENDS(")).containsExactly("20", "1");
    assertThat(groups(union("", collated), "APPENDS(")).containsExactly("01");
  }
}
