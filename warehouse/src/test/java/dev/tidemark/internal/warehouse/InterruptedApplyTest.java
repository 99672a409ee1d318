package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.testserver.ApiError;
import dev.tidemark.internal.testserver.TestServer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A schedule goes on calling a consumer whose apply was cut off. */
class InterruptedApplyTest extends DeploymentTest {
  private static final String BEFORE =
      """
      table: raw.t
      columns: [{name: id, type: INT64}, {name: total, type: INT64}, {name: got, type: TIMESTAMP}]
      event_time: {original: none, sent: none, received: got}
      dedupe: {key: id, keep: last}
      appends:
        consumers:
          name: c
          into: mart.t
          rollups:
            - {into: mart.daily, measures: [{name: revenue, type: INT64, sql: SUM(total)}]}
      """;
  private static final String AFTER =
      BEFORE
              .replace("name: total,", "name: note, type: STRING}, {name: amount, was: total,")
              .replace("SUM(total)}", "SUM(amount)}, {name: n, type: INT64, sql: COUNT(*)}")
              .replace(
                  "into: mart.t\n",
                  "into: mart.t\n    checks: {name: has_id, sql: id > 0}\n    old_rows: keep\n")
          + "      - {into: mart.ever, every: none, measures: {name: n, type: INT64, sql:"
          + " COUNT(*)}}";

  private final List<String> refusals = new ArrayList<>();
  private int rounds;

  @Test
  void afterEachStatementACallIsRightOrChangesNothing() {
    deployment.concurrency = 1;
    deployment.describe(BEFORE).converge();
    feedAndCall();
    deployment.describe(AFTER);
    // A step of several statements starts again from its first, so it is given one more each time.
    for (int allowed = 1;
        applyOnly(allowed) != 0;
        allowed = deployment.console.toString().contains("\n0 done") ? allowed + 1 : 1) {
      assertThat(rounds).as(deployment.console::toString).isLessThan(40);
      feedAndCall();
    }
    assertThat(rounds).isGreaterThan(10);
    assertThat(refusals).anyMatch(message -> message.contains("Apply the project again"));
    refusals.clear();
    server.inject(request -> TestServer.Fault.NONE);
    deployment.converge();
    feedAndCall();
    assertThat(refusals).isEmpty();
    assertThat(deployment.audit("c", false)).contains("equal");
  }

  private int applyOnly(int statements) {
    AtomicInteger writes = new AtomicInteger();
    server.inject(
        request ->
            request.isWrite() && writes.incrementAndGet() > statements
                ? TestServer.Fault.DENIED
                : TestServer.Fault.NONE);
    return deployment.apply();
  }

  /** Each round brings a new key worth 1, and a better copy of the first key. */
  private void feedAndCall() {
    rounds++;
    String amount =
        deployment.table("raw.t").child("schema").field("total") == null ? "amount" : "total";
    deployment.sql(
        "INSERT raw.t (id, %s, got) VALUES (%d, 1, CURRENT_TIMESTAMP()), (1, 100, CURRENT_TIMESTAMP())"
            .formatted(amount, rounds + 1));
    server.state.rows.advanceTo(server.state.rows.now().plusSeconds(3600));
    List<String> before = state();
    try {
      deployment.sql("CALL raw.t_c()");
      assertThat(state().get(0)).isEqualTo("(%d, %d)", rounds + 1, rounds + 100);
    } catch (ApiError refusal) {
      refusals.add(refusal.getMessage());
      assertThat(state()).isEqualTo(before);
    }
  }

  private List<String> state() {
    return deployment.sql(
        """
        SELECT FORMAT('%t', ((SELECT COUNT(*) FROM mart.t), (SELECT SUM(revenue) FROM mart.daily)))
        UNION ALL SELECT TO_JSON_STRING(w) FROM mart.t_c_watermark AS w ORDER BY 1
        """);
  }
}
