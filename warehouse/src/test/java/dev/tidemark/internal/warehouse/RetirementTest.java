package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** A consumer that is no longer described leaves its tables, and the plan lists them. */
class RetirementTest extends DeploymentTest {
  private static final String TABLE = "table: raw.t\npreset: segment\n";
  private static final String OTHER = "{name: c_2, into: mart.second}";
  private static final String RETIRED =
      """
      {name: c, into: mart.facts, partition_by: event_time, rollups: [{into: mart.daily,
        measures: [{name: users, type: BYTES, sql: HLL_COUNT.INIT(user_id)}]}]}\
      """;

  private static String with(String... consumers) {
    return TABLE + "appends: {consumers: " + List.of(consumers) + "}";
  }

  private List<String> tables() {
    return server.state.tables.entrySet().stream()
        .filter(each -> each.getKey().startsWith("acme-prod.mart."))
        .map(each -> each.getKey().replace("acme-prod.", ""))
        .toList();
  }

  private static List<String> listed(String plan, String procedure) {
    return plan.lines()
        .filter(line -> line.startsWith("warning: acme-prod.raw." + procedure + ": Retiring"))
        .flatMap(line -> Pattern.compile("mart\\.\\w+").matcher(line).results())
        .map(MatchResult::group)
        .toList();
  }

  @Test
  void everyTableOfItsOwnIsListedAndNoOneElses() {
    deployment.describe(with(RETIRED)).converge();
    List<String> own = tables();
    assertThat(own).contains("mart.facts", "mart.daily", "mart.t_c_watermark", "mart.t_c_keys");
    deployment.describe(with(RETIRED, OTHER)).converge();
    deployment.sql("CREATE TABLE mart.t_c_notes (note STRING)");

    // The project no longer even names the dataset.
    deployment.as(Deployment.PROJECT.replace(", mart", "")).describe(TABLE);
    assertThat(listed(deployment.plan(), "t_c")).containsExactlyInAnyOrderElementsOf(own);
    deployment.as(Deployment.PROJECT).describe(with(OTHER));
    assertThat(deployment.apply("PRUNE")).isZero();
    assertThat(listed(deployment.console.toString(), "t_c"))
        .containsExactlyInAnyOrderElementsOf(own);
    assertThat(tables()).containsAll(own);
  }

  @Test
  void whatARenamedConsumerTakesOverIsNotListed() {
    deployment.describe(with(RETIRED)).converge();
    deployment.describe(with(RETIRED.replace("name: c,", "name: d,")));
    assertThat(listed(deployment.plan("PRUNE"), "t_c"))
        .contains("mart.t_c_watermark")
        .doesNotContain("mart.facts", "mart.daily");
  }
}
