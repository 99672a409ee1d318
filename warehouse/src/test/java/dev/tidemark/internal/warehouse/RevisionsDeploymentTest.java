package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.task.RunReplay;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Revisions while their rollup is redeployed. */
class RevisionsDeploymentTest extends DeploymentTest {
  private static final String TOTALS =
      """
      table: raw.t
      columns: [{name: who, type: STRING}, {name: n, type: INT64}]
      appends: {consumers: {name: c, into: mart.t, rollups: {into: mart.r, every: none, revisions: true, by: who, measures: {name: total, type: INT64, sql: SUM(n)}}}}
      """;

  private Instant deliver(String rows) {
    deployment.sql("INSERT raw.t VALUES " + rows);
    deployment.call("c");
    return deployment.server.state.rows.now();
  }

  private List<String> asOf(Instant time, String value) {
    return deployment.sql(
        "SELECT FORMAT('%%t', %s) FROM mart.r_as_of('%s')".formatted(value, time));
  }

  @Test
  void earlierFiguresOutlastARenameAndAnotherGrouping() {
    deployment.describe(TOTALS).converge();
    Instant first = deliver("('ann', 1), ('bob', 2)");
    String renamed = TOTALS.replace("name: total,", "name: sales, was: total,");
    deployment.describe(renamed).converge();
    Instant second = deliver("('bob', 4)");
    assertThat(deployment.sql("SELECT cause FROM mart.r_revisions"))
        .containsExactlyInAnyOrder("backfill", "backfill", "append");
    deployment.describe(renamed.replace("by: who, ", "")).converge();
    Instant third = deliver("('cy', 8)");
    assertThat(asOf(first, "sales")).containsExactlyInAnyOrder("1", "2");
    assertThat(asOf(second, "sales")).containsExactlyInAnyOrder("1", "6");
    assertThat(asOf(third, "sales")).containsExactly("15");
  }

  @Test
  void revisionsThatBeginLaterHaveEveryGroupAndRefuseAnEarlierTime() {
    deployment.describe(TOTALS.replace("revisions: true, ", "")).converge();
    Instant before = deliver("('ann', 1), ('bob', 2)");
    deployment.describe(TOTALS).converge();
    assertThatThrownBy(() -> asOf(before, "total"))
        .hasMessageContaining("begin with the next call");
    assertThat(asOf(deliver("('bob', 4)"), "total")).containsExactlyInAnyOrder("1", "6");
    assertThatThrownBy(() -> asOf(before, "total"))
        .hasMessageContaining("The revisions of mart.r begin at");
  }

  @Test
  void revisionsThatNoErasureReachesAreDrift() {
    String erasing =
        TOTALS
            + "erase: {key: who, listed_in: raw.gone}\n"
            + "---\n"
            + "{table: raw.gone, columns: {name: who, type: STRING}}\n";
    deployment.describe(erasing).converge();
    deliver("('ann', 1)");
    assertThat(deployment.plan()).doesNotContain("DROP TABLE");
    for (String removed : List.of("by: who, ", "revisions: true, ")) {
      assertThat(deployment.describe(erasing.replace(removed, "")).plan())
          .contains("DROP TABLE `acme-prod.mart.r_revisions`");
    }
  }

  @Test
  void revisionsThatBeginWithAReplayRefuseAnEarlierTimeToo() {
    deployment.describe(TOTALS.replace("revisions: true, ", "")).converge();
    Instant before = deliver("('ann', 1), ('bob', 2)");
    deployment.describe(TOTALS.replace("name: c,", "name: c, where: n > 1,")).converge();
    deployment.server.state.rows.advanceTo(before.plusSeconds(60));
    deployment.replay(new RunReplay.Request("c", null, null, true, false, true));
    assertThatThrownBy(() -> asOf(before, "total"))
        .hasMessageContaining("The revisions of mart.r begin at");
  }

  @Test
  void revisionsWithAGapMustBeMovedAside() {
    deployment.describe(TOTALS).converge();
    deliver("('ann', 1)");
    deployment.describe(TOTALS.replace("revisions: true, ", "")).converge();
    assertThat(deployment.describe(TOTALS).refused())
        .contains("while revisions were off", "RENAME TO `r_revisions_old`");
    assertThat(deployment.describe(TOTALS.replace("name: c,", "name: d,")).refused("PRUNE"))
        .contains("while revisions were off");
  }

  @Test
  void aRenamedConsumerGoesOnWithTheRevisions() {
    deployment.describe(TOTALS).converge();
    Instant first = deliver("('ann', 1)");
    deployment.describe(TOTALS.replace("name: c,", "name: d,"));
    assertThat(deployment.plan("PRUNE"))
        .doesNotContainPattern("(keeps up|results in) mart.r_revisions");
    deployment.converge("PRUNE").sql("INSERT raw.t VALUES ('ann', 2)");
    deployment.call("d");
    assertThat(asOf(first, "total")).containsExactly("1");
    assertThat(asOf(deployment.server.state.rows.now(), "total")).containsExactly("3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"r", "sides"})
  void aMeasureMayHaveTheNameOfATableOrAStep(String name) {
    deployment.describe(TOTALS.replace("name: total", "name: " + name)).converge();
    deliver("('ann', 1), ('bob', 2)");
    assertThat(asOf(deliver("('bob', 4)"), name)).containsExactlyInAnyOrder("1", "6");
    assertThat(deployment.sql("SELECT cause FROM mart.r_revisions AS t")).hasSize(3);
  }
}
