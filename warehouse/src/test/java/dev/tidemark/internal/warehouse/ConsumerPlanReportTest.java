package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.contentOf;

import dev.tidemark.internal.engine.ReportFormat;
import dev.tidemark.internal.task.RunReplay;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a plan says of a consumer's two procedures. */
class ConsumerPlanReportTest extends DeploymentTest {
  private static final String CONSUMER =
      """
      table: raw.t
      columns: {name: n, type: INT64}
      appends: {consumers: {name: c, into: mart.t, where: n > 1}}
      """;

  @BeforeEach
  void deployAndEdit() {
    deployment.describe(CONSUMER).converge();
    deployment.describe(CONSUMER.replace("n > 1", "n > 2"));
  }

  @Test
  void itShowsHowTheDefinitionChangesAndNotTheMachinery() {
    assertThat(deployment.plan(ReportFormat.MARKDOWN))
        .containsPattern("(?m)^-.*n > 1.*\n\\+.*n > 2")
        .doesNotContain("tidemark_source", "@@ -0,0");
  }

  @Test
  void aSelectionOfOneProcedureTakesTheOtherWithIt() {
    for (String only : List.of("raw.t_c", "raw.t_c_commit")) {
      assertThat(deployment.plan(only))
          .contains(
              "replace procedure acme-prod.raw.t_c\n",
              "replace procedure acme-prod.raw.t_c_commit\n");
    }
  }

  @Test
  void aNewLagIsShownBesideANewDefinition() {
    assertThat(
            deployment.describe(CONSUMER.replace("n > 1", "n > 2, lag: 7m, max_window: 1d")).plan())
        .containsPattern("(?m)^ *\\+.*n > 2")
        .contains("+-- lag: 7m, max_window: 1d");
  }

  @Test
  void aChangeThatLeavesTheDefinitionAloneShowsItsLines() {
    assertThat(deployment.describe(CONSUMER.replace("n > 1", "n > 1, log: none")).plan())
        .contains("its SQL differs")
        .containsPattern("(?m)^ *-.*t_c_runs")
        .doesNotContain("The definition, which");
  }

  @Test
  void anEditOfTheGeneratedFileShowsItsLines() {
    deployment.describe(CONSUMER.replace("n > 1", "n > 1, lag: 7m")).converge();
    String file = contentOf(folder.resolve("sql/raw/t_c_commit.sql").toFile());
    deployment.server.sql(file.replace("INTERVAL 7 MINUTE", "INTERVAL 9 MINUTE"));
    assertThat(deployment.plan())
        .containsPattern("(?m)^ *-.*INTERVAL 9 MINUTE")
        .doesNotContain("its definition differs");
  }

  @Test
  void aNewConsumerIsShownByItsDefinition() {
    String second = CONSUMER.replace("name: c, into: mart.t", "name: d, into: mart.u");
    assertThat(deployment.describe(second).plan())
        .contains("it gets a definition", "+-- mart.u", "--show-sql")
        .doesNotContain("tidemark_source");
  }

  @Test
  void aReplayNeedsBothProcedures() {
    deployment.converge().server.sql("DROP PROCEDURE `acme-prod.raw.t_c_commit`");
    assertThatThrownBy(
            () -> deployment.replay(new RunReplay.Request("c", null, null, true, false, true)))
        .hasMessageContaining("Apply them first");
  }
}
