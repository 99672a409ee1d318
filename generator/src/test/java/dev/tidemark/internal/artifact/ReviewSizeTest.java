package dev.tidemark.internal.artifact;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.difflib.DiffUtils;
import dev.tidemark.internal.Descriptors;
import dev.tidemark.internal.problem.Problems;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How much SQL a reviewer is given, and how much of it an edit changes. */
class ReviewSizeTest {
  private static final Path REVENUE =
      Descriptors.ROOT.resolve("samples/revenue/src/main/bigquery/tables/orders.yaml");

  @TempDir Path folder;

  private List<Artifact> build(String descriptor) {
    Problems problems = new Problems();
    Build build = Build.of(Descriptors.of(folder, descriptor), null, problems);
    assertThat(problems.hasErrors()).as(() -> Descriptors.outcome(folder, null)).isFalse();
    return build.artifacts();
  }

  private static List<String> lines(List<Artifact> artifacts, Predicate<Artifact> counts) {
    return artifacts.stream().filter(counts).flatMap(each -> each.sql().lines()).toList();
  }

  /** The lines that a diff shows as removed or added. */
  private int changed(String before, String after, Predicate<Artifact> counts) {
    return DiffUtils.diff(lines(build(before), counts), lines(build(after), counts))
        .getDeltas()
        .stream()
        .mapToInt(each -> each.getSource().size() + each.getTarget().size())
        .sum();
  }

  /** The sample, before it asks for revisions. */
  private static String revenue() throws IOException {
    return Files.readString(REVENUE).replaceFirst(" *revisions: true.*\n", "");
  }

  @Test
  void revisionsAddOneStatement() throws IOException {
    Predicate<Artifact> ofConsumer = each -> each.path().startsWith("raw/orders_facts");
    List<String> revised = lines(build(Files.readString(REVENUE)), ofConsumer);
    assertThat(revised.size() - lines(build(revenue()), ofConsumer).size()).isBetween(1, 30);
    assertThat(revised)
        .filteredOn(line -> line.matches(" *(INSERT|MERGE|DELETE|UPDATE).*_revisions`.*"))
        .hasSize(1);
  }

  @Test
  void theRevenueSamplesConsumerIsShort() throws IOException {
    assertThat(lines(build(revenue()), each -> each.path().startsWith("raw/orders_facts")))
        .hasSizeBetween(1, 950)
        .allMatch(line -> line.length() <= 132 || line.contains("'"));
  }

  @Test
  void aVeryWideConsumerFitsInAProcedure() {
    List<String> aggregates =
        List.of("SUM(n + ", "MAX(n + ", "COUNT(DISTINCT n + ", "COUNTIF(n > ");
    String descriptor =
        """
        table: raw.t
        columns: [{name: id, type: STRING}, {name: n, type: INT64}, {name: received_at, type: TIMESTAMP}]
        event_time: {original: none, sent: none}
        dedupe: {key: id}
        appends: {consumers: {name: c, into: mart.t, partition_by: event_time, checks: [%s], rollups: {into: mart.daily, measures: [%s]}}}
        """
            .formatted(
                IntStream.range(0, 1500)
                    .mapToObj(i -> "{name: c" + i + ", sql: 100 / n > " + i + "}")
                    .collect(Collectors.joining(", ")),
                IntStream.range(0, 1500)
                    .mapToObj(
                        i ->
                            "{name: m"
                                + i
                                + ", type: INT64, sql: "
                                + aggregates.get(i % 4)
                                + i
                                + ")}")
                    .collect(Collectors.joining(", ")));
    assertThat(build(descriptor)).extracting(Artifact::path).contains("raw/t_c_commit.sql");
  }

  @ParameterizedTest
  @CsvSource({"INT64, COUNTIF(total > 100)", "NUMERIC, SUM(total * 2)", "NUMERIC, AVG(total)"})
  void aNewMeasureChangesFewLines(String type, String sql) throws IOException {
    String before = revenue();
    assertThat(changedByMeasure(before, type, sql)).isBetween(1, 50);
  }

  /**
   * The first measure that is merged, or recomputed, also brings the statements that read the
   * target.
   */
  @ParameterizedTest
  @CsvSource({
    "NUMERIC, MAX(total), MIN(total)",
    "INT64, COUNT(DISTINCT id), COUNT(DISTINCT total)"
  })
  void aNewStrategyChangesMoreLinesOnce(String type, String first, String second)
      throws IOException {
    String before = revenue();
    assertThat(changedByMeasure(before, type, first)).isBetween(1, 85);
    assertThat(changedByMeasure(withMeasure(before, "earlier", type, first), type, second))
        .isBetween(1, 50);
  }

  private int changedByMeasure(String before, String type, String sql) {
    String after = withMeasure(before, "extra", type, sql);
    assertThat(changed(before, after, each -> !each.file().isMachinery())).isBetween(1, 12);
    return changed(before, after, unused -> true);
  }

  private static String withMeasure(String descriptor, String name, String type, String sql) {
    return descriptor.replaceFirst(
        "(?m)^( *)- \\{name: revenue.*",
        "$0\n$1- {name: %s, type: %s, sql: %s}".formatted(name, type, sql));
  }

  @Test
  void aNewMemberOfAUnionChangesAFewLinesWhereverItIsNamed() {
    Predicate<Artifact> ofConsumer = each -> each.path().contains("calls_facts");
    int reads =
        (int)
            lines(build(union(121)), ofConsumer).stream()
                .filter(line -> line.contains(".event_121`"))
                .count();
    assertThat(reads).isBetween(1, 20);
    assertThat(changed(union(120), union(121), ofConsumer)).isBetween(reads, 6 * reads);
  }

  private static String union(int members) {
    return """
    table: [%s]
    preset: segment
    managed: false
    views_in: mart
    union: mart.calls
    appends: {consumers: {name: facts, into: mart.all_calls}}
    """
        .formatted(
            IntStream.rangeClosed(1, members)
                .mapToObj(i -> "website.event_" + i)
                .collect(Collectors.joining(", ")));
  }

  @Test
  void aDefinitionSaysWhereItsTablesCanDifferAndHasNoCheckThatKeepsRows() {
    String descriptor =
        """
        table: raw.t
        columns: [{name: id, type: STRING}, {name: user, type: STRING}, {name: made_at, type: TIMESTAMP}]
        erase: {key: user, listed_in: raw.erased}
        ingestion_time: stamped
        partition: {by: stamped, expire_after: 400d}
        event_time: {original: made_at, sent: none, received: stamped}
        dedupe: {key: id, within: 2d}
        appends:
          consumers: {name: c, into: mart.u, start: now, checks: {name: odd, sql: id > 'a', else: keep}}
        ---
        {table: raw.erased, columns: {name: user, type: STRING}}
        """;
    assertThat(lines(build(descriptor), each -> each.path().endsWith("_definition.sql")))
        .noneMatch(line -> line.contains("odd"))
        .containsSequence(
            "-- mart.u",
            "-- It can lack the rows that were committed before the consumer was deployed, or hold"
                + " later copies of them.",
            "-- A copy that lost to a row which is erased later does not take its place.",
            "-- A copy that lies more than 2 days from the others can be delivered again.",
            "-- The rows that have expired from raw.t still count.");
  }
}
