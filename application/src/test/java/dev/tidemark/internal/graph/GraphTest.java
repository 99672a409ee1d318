package dev.tidemark.internal.graph;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Projects;
import dev.tidemark.Recorder;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.task.ShowGraph;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The flowchart of a project. */
class GraphTest {
  private static final String TABLE =
      """
      table: raw.%1$s
      columns: [{name: id, type: STRING}, {name: seen, type: TIMESTAMP}]
      event_time: {original: none, sent: none, received: seen}
      appends: {consumers: {name: c, into: mart.%1$s, rollups: {into: mart.%1$s_daily, measures: {name: n, type: INT64, sql: COUNT(*)}}}}
      """;

  @TempDir Path folder;

  private String graph(String descriptors, String... only) {
    Recorder console = new Recorder();
    ShowGraph.run(
        Workspace.of(Projects.of(folder, descriptors), null, null), List.of(only), null, console);
    return console.messages().get(console.messages().size() - 1);
  }

  private static String tables(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> TABLE.formatted("t" + i))
        .collect(joining("---\n"));
  }

  @Test
  void aPatternDrawsWhatFlowsThroughItsObjects() {
    assertThat(graph(tables(120), "mart.t7"))
        .isEqualTo(
            """
            flowchart LR
              n1[("mart.t7")]
              n2[("mart.t7_daily")]
              n3[("raw.t7")]
              n4[["raw.t7:c"]]
              n3 --> n4
              n4 --> n1
              n1 --> n2\
            """);
    assertThatThrownBy(() -> graph(tables(1), "nothing"))
        .hasMessageContaining("No object matches 'nothing'");
  }

  @Test
  void tablesThatPlayOnePartShareABoxAndAnOddOneKeepsItsOwn() {
    String chart = graph(tables(120) + "---\n{table: raw.odd, columns: {name: id, type: STRING}}");
    assertThat(chart.lines()).hasSize(11);
    assertThat(chart)
        .contains(
            "\"raw.t0<br>raw.t1<br>raw.t2<br>and 117 more\"",
            "[(\"raw.odd\")]",
            "mart.t0_daily<br>");
  }

  @Test
  void aLookupIsADottedLineAndANameStaysText() {
    assertThat(
            graph(
                """
                table: raw._end_ --x
                columns: {name: id, type: STRING}
                appends: {consumers: {name: c, into: mart.t, lookups: frozen, where: id IN (SELECT id FROM ref('raw.list'))}}
                ---
                {table: raw.list, columns: {name: id, type: STRING}}
                """))
        .contains("[(\"raw#46;#95;end#95; #45;#45;x\")]", "-.->");
  }
}
