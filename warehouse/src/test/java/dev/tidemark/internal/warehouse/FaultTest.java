package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.engine.Connection;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.testserver.Doc;
import dev.tidemark.internal.testserver.TestServer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever goes wrong with a request, apply finishes or fails clearly, and a rerun converges. */
class FaultTest extends DeploymentTest {
  private static final String BEFORE =
      "{table: raw.t, columns: [{name: id, type: STRING}, {name: device, fields: [{name: os, type:"
          + " STRING}]}]}";
  private static final String AFTER =
      """
      table: raw.t
      columns: [{name: id, type: STRING}, {name: device, fields: [{name: os, type: STRING}, {name: model, type: STRING}]}]
      ingestion_time: stamped
      event_time: {original: none, sent: none, received: stamped}
      changes: {}
      """;
  private static final Doc TAG = Doc.of("names", List.of("pii"));

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UNAVAILABLE",
        "ERROR_AFTER_EFFECT",
        "RATE_LIMIT",
        "DROPPED_REPLY",
        "FAILED_JOB",
        "CONCURRENT_EDIT"
      })
  void aFaultAtEachRequestInTurn(String fault) throws IOException {
    int position = 0;
    for (boolean reached = true; reached; position++) {
      try (Deployment attempt = new Deployment(folder)) {
        reached = survives(attempt, fault, position);
      }
    }
    assertThat(position).isGreaterThan(20);
  }

  private static boolean survives(Deployment attempt, String fault, int position) {
    attempt.concurrency = 1;
    assertThat(attempt.describe(BEFORE).apply()).isZero();
    attempt.table("raw.t").child("schema").field("id").put("policyTags", TAG);
    boolean edit = fault.equals("CONCURRENT_EDIT");
    AtomicInteger count = new AtomicInteger();
    attempt.server.inject(
        request -> {
          if (count.getAndIncrement() != position) {
            return TestServer.Fault.NONE;
          }
          if (edit) {
            attempt
                .table("raw.t")
                .child("schema")
                .field("device")
                .field("os")
                .put("policyTags", TAG);
            attempt.server.sql("ALTER TABLE `acme-prod.raw.t` ADD COLUMN theirs BOOL");
          }
          return edit ? TestServer.Fault.NONE : TestServer.Fault.valueOf(fault);
        });
    int status = attempt.describe(AFTER).apply();
    boolean reached = count.get() > position;
    attempt.server.inject(request -> TestServer.Fault.NONE);
    if (status != 0) {
      assertThat(attempt.console.toString())
          .as("%s at %d", fault, position)
          .contains("changed by someone else", "skipped: create view");
      assertThat(edit).isTrue();
    }
    assertThat(attempt.server.statements())
        .as("%s at %d", fault, position)
        .filteredOn(sql -> !sql.startsWith("SELECT"))
        .doesNotHaveDuplicates();
    attempt.converge();
    Doc schema = attempt.table("raw.t").child("schema");
    assertThat(schema.field("id")).containsEntry("policyTags", TAG);
    assertThat(schema.field("device").field("model")).isNotNull();
    if (edit && reached) {
      assertThat(schema.field("theirs")).isNotNull();
      assertThat(schema.field("device").field("os")).containsEntry("policyTags", TAG);
    }
    return reached;
  }

  @Test
  void aLoadThatOnlyMovesTheEtagDoesNotStopAPatch() {
    deployment.describe(BEFORE).converge();
    AtomicBoolean loaded = new AtomicBoolean();
    server.inject(
        request -> {
          if (request.method().equals("PATCH") && !loaded.getAndSet(true)) {
            server.state.touch(deployment.table("raw.t"));
          }
          return TestServer.Fault.NONE;
        });
    deployment.describe(AFTER).converge();
    assertThat(loaded).isTrue();
  }

  @Test
  void whenOneObjectFailsItsDependantsAreSkippedAndTheRestIsDone() {
    deployment.describe("{table: [raw.a, raw.b], preset: pubsub, late_data: none}");
    server.inject(
        request ->
            request.body().contains("EXISTS `acme-prod.raw.a`")
                ? TestServer.Fault.DENIED
                : TestServer.Fault.NONE);
    assertThat(deployment.apply()).isEqualTo(2);
    assertThat(deployment.console.toString())
        .contains(
            "roles/bigquery.dataEditor",
            "failed:  create table acme-prod.raw.a\nskipped: create view acme-prod.raw.a_corrected",
            "4 done, 1 failed, 1 skipped.");
    assertThat(server.takeRequests())
        .filteredOn(request -> request.body().contains("EXISTS `acme-prod.raw.a`"))
        .hasSize(1);
    server.inject(request -> TestServer.Fault.NONE);
    assertThat(deployment.plan()).contains("2 to create");
    deployment.converge();
  }

  @Test
  void retriesBackOffAndEnd() {
    deployment.concurrency = 1;
    server.inject(request -> TestServer.Fault.UNAVAILABLE);
    assertThat(deployment.describe(BEFORE).apply()).isEqualTo(2);
    assertThat(deployment.console.toString()).contains("through every retry");
    assertThat(server.takeRequests())
        .filteredOn(request -> request.path().contains("mart"))
        .hasSize(8);
    assertThat(deployment.ticker.elapsed()).isGreaterThan(Duration.ofSeconds(90));
  }

  @Test
  void aJobThatNeverEndsIsCancelledAndNotStartedAgain() {
    deployment.describe(BEFORE).converge("datasets");
    server.pollsUntilDone(Integer.MAX_VALUE);
    assertThat(deployment.apply()).isEqualTo(2);
    assertThat(deployment.console.toString()).contains("Still waiting", "did not end within 1h");
    assertThat(server.cancelledJobs()).isEqualTo(1);
    assertThat(server.takeRequests())
        .filteredOn(request -> request.route().equals("POST jobs"))
        .hasSize(1);
  }

  @Test
  void changesToOneTableArePaced() {
    Pacer pacer = new Pacer(deployment.ticker);
    List<Long> seconds = new ArrayList<>();
    for (int i = 0; i < 11; i++) {
      pacer.pace(
          new ObjectName("p", "d", "t"),
          () -> seconds.add(deployment.ticker.elapsed().toSeconds()));
    }
    assertThat(seconds).containsExactly(0L, 0L, 0L, 0L, 0L, 10L, 10L, 10L, 10L, 10L, 20L);
  }

  @Test
  void requestsStayWithinTheBound() {
    server.latency(Duration.ofMillis(20));
    deployment.concurrency = 3;
    deployment
        .describe(
            "{table: [raw.a, raw.b, raw.c, raw.d, raw.e, raw.f, raw.g], columns: {name: id, type:"
                + " STRING}}")
        .converge();
    assertThat(server.mostRequestsAtOnce()).isBetween(2, 3);
  }

  @Test
  void aProxyIsUsedUnlessTheHostBypassesIt() throws IOException {
    deployment.describe(BEFORE);
    try (TestServer proxy = new TestServer()) {
      deployment.proxy =
          new Connection.Proxy("127.0.0.1", proxy.port(), "user", "secret", "*.internal");
      deployment.plan();
      assertThat(server.takeRequests()).isEmpty();
      assertThat(proxy.takeRequests())
          .isNotEmpty()
          .allMatch(request -> !request.headers().containsKey("authorization"));
      deployment.proxy =
          new Connection.Proxy("127.0.0.1", proxy.port(), null, null, "*.internal|127.*");
      deployment.plan();
      assertThat(proxy.takeRequests()).isEmpty();
    }
  }
}
