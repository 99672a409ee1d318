package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.testserver.Doc;
import dev.tidemark.internal.testserver.Request;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The dry runs of the queries that define a consumer's tables. */
class ValidationTest extends DeploymentTest {
  private static final String PROJECT =
      """
      table: raw.t
      columns: [{name: id, type: STRING}, {name: n, type: INT64}, {name: day, type: DATE}]
      partition: {by: day, require_filter: true}
      appends:
        consumers:
          name: c
          into: mart.t
          where: n > 0
          rollups: {into: mart.r, every: none, measures: {name: most, type: INT64, sql: MAX(n)}}
      """;
  private static final String WAITS =
      "not checked: acme-prod.%s: the query that defines it needs acme-prod.%s to be applied first";

  @Test
  void eachQueryIsDryRunAloneOnceItsTablesAreReady() {
    deployment.validate = true;
    assertThat(deployment.describe(PROJECT).plan())
        .contains(WAITS.formatted("mart.t", "raw.t"), WAITS.formatted("mart.r", "mart.t"));
    assertThat(deployment.apply()).isZero();

    server.takeRequests();
    assertThat(deployment.plan()).contains("BigQuery checked 2 statements.");
    List<Request> requests = server.takeRequests();
    assertThat(requests).noneMatch(Request::isWrite);
    assertThat(requests)
        .filteredOn(request -> request.route().equals("POST jobs"))
        .map(request -> Doc.parse(request.body()).child("configuration"))
        .filteredOn(job -> job.text("dryRun").equals("true"))
        .map(job -> job.child("query").text("query"))
        .allMatch(sql -> sql.matches("(--.*\n)*(SELECT|WITH)[^;]*"))
        .satisfiesExactlyInAnyOrder(
            sql -> assertThat(sql).contains("n > 0"), sql -> assertThat(sql).contains("MAX(n)"));

    assertThat(deployment.describe(PROJECT.replace("n > 0", "oops > 0")).plan())
        .contains(
            "refused: acme-prod.mart.t: BigQuery refuses the query that defines it: Unrecognized"
                + " name: oops")
        .doesNotContain("refused: acme-prod.mart.r");

    for (String reshaped :
        List.of(
            PROJECT
                .replace("n > 0", "m > 0")
                .replace("{name: id,", "{name: m, type: INT64}, {name: id,"),
            PROJECT.replace("{name: id,", "{name: code, was: id,"),
            PROJECT.replace("require_filter: true", "require_filter: false"))) {
      assertThat(deployment.describe(reshaped).plan())
          .contains(WAITS.formatted("mart.t", "raw.t"))
          .doesNotContain("refused");
    }
  }
}
