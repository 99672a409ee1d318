package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.engine.ReportFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a long plan folds, and what it never does. */
class LongPlanTest extends DeploymentTest {
  static final String COLUMNS =
      "id STRING, anonymous_id STRING, user_id STRING, original_timestamp TIMESTAMP, sent_at"
          + " TIMESTAMP, received_at TIMESTAMP, timestamp TIMESTAMP, loaded_at TIMESTAMP, uuid_ts"
          + " TIMESTAMP";
  private static final List<String> NAMES =
      IntStream.range(10, 26).mapToObj(i -> "web.e" + i).toList();
  private static final String EVENTS =
      """
      table: %s
      preset: segment
      managed: false
      views_in: mart
      union: mart.calls
      appends: {consumers: [{name: facts, into: mart.facts}]}
      """
          .formatted(NAMES);

  private void createEvents() {
    server.sql("CREATE SCHEMA `acme-prod.web` OPTIONS (location = 'EU')");
    NAMES.forEach(
        name ->
            server.sql(
                "CREATE TABLE `acme-prod.%s` (%s, of_%s STRING) PARTITION BY _PARTITIONDATE"
                    .formatted(name, COLUMNS, name.substring(4))));
  }

  @Test
  void aFirstPlanOfManyTablesIsShortAndTheRestIsThereOnRequest() {
    createEvents();
    deployment.describe(EVENTS).validate = true;
    for (ReportFormat format : List.of(ReportFormat.TEXT, ReportFormat.MARKDOWN)) {
      String plan = deployment.plan(format);
      assertThat(plan)
          .contains("create 34 views", "mart.facts", "15 more warnings like this", "CREATE SCHEMA")
          .containsOnlyOnce("copy declared columns")
          .doesNotContain("left out to fit");
      // The lines of the diagram show as one picture.
      assertThat(plan.replaceFirst("(?s)```mermaid.*?```", "").lines()).hasSizeLessThan(70);
    }
    Node json = Documents.json("plan", deployment.plan(ReportFormat.JSON));
    assertThat(json.get("warnings").asList()).hasSize(16);

    deployment.showSql = true;
    assertThat(deployment.plan())
        .contains("of_e25")
        .contains(
            json.get("steps").asList().stream()
                .map(step -> " " + step.text("object") + "\n")
                .toList());
  }

  @Test
  void aLongPlanShowsEveryOtherChangeAndEveryRefusal() {
    createEvents();
    String old =
        "table: [raw.a, raw.b, raw.c, raw.d, raw.e, raw.f]\ncolumns: [{name: n, type: %s}]\n---\n";
    String gone = "{table: raw.gone, preset: pubsub}";
    deployment.describe(old.formatted("INT64") + gone).converge();
    deployment.describe(old.formatted("NUMERIC") + EVENTS);
    assertThat(deployment.plan().lines().filter(line -> line.startsWith("refused: "))).hasSize(6);
    String plan = deployment.plan("WIDEN", "PRUNE");
    assertThat(plan).contains("create 34 views", "drop view acme-prod.raw.gone_recent");
    assertThat(plan.lines().filter(line -> line.contains("SET DATA TYPE"))).hasSize(6);
  }

  @Test
  void manyLeftOversAreOneParagraphThatNamesEach() {
    deployment.describe("{table: [raw.a, raw.b, raw.c, raw.d], preset: pubsub}").converge();
    deployment.describe("{table: raw.z, columns: {name: n, type: INT64}}");
    List<Node> orphans =
        Documents.json("plan", deployment.plan(ReportFormat.JSON)).get("orphans").asList();
    assertThat(orphans).hasSizeGreaterThan(10);
    assertThat(deployment.plan())
        .containsOnlyOnce("left over: ")
        .contains(
            orphans.stream()
                .map(name -> ((Node.Scalar) name).text().replace("acme-prod.", ""))
                .toList());
  }
}
