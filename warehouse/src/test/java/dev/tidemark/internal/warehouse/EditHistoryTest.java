package dev.tidemark.internal.warehouse;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.task.RunReplay;
import dev.tidemark.internal.testserver.Request;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random histories of edits, applies, calls, replays and a second project. Each call ends with
 * every table equal to its definition, or fails and says why. A refusal must leave all of them as
 * they were.
 */
class EditHistoryTest extends DeploymentTest {
  private static final int STEPS = 14;

  /** A project as it was last applied. */
  private static final class Side {
    Shop shop;

    /** True if a plan has said so since the last replay. No call may fail without that. */
    boolean replayIsDue;

    final List<Shop.Order> orders = new ArrayList<>();
  }

  private final Side ours = new Side();
  private final Side theirs = new Side();
  private final List<String> story = new ArrayList<>();
  private Random random;
  private int total;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("tidemark.edits", 2));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void eachTableEqualsItsDefinitionOrItsCallSaysWhyNot(int seed) {
    random = new Random(new Random(seed).nextLong());
    apply(ours, Shop.FIRST.edited(random));
    for (int step = 0; step < STEPS; step++) {
      insert(ours);
      switch (random.nextInt(9)) {
        case 0, 1, 2 -> apply(ours, ours.shop.edited(random));
        case 3 -> replay(random.nextBoolean());
        case 5 -> removeAndRestore();
        case 4 -> actAsSecondProject();
        default -> call(ours);
      }
    }
    if (!call(ours)) {
      assertThat(replay(true)).as(this::told).isTrue();
    }
    assertThat(call(ours)).as(this::told).isTrue();
    if (theirs.shop != null) {
      call(theirs);
    }
  }

  private String told() {
    return String.join("\n", story);
  }

  private void open(Shop shop) {
    deployment.as(shop.settings()).describe(shop.descriptor());
  }

  /** False if it was refused. */
  private boolean apply(Side side, Shop shop) {
    open(shop);
    server.takeRequests();
    int status = random.nextInt(5) > 0 ? deployment.apply("PRUNE") : deployment.apply();
    String output = deployment.console.toString();
    story.add("apply " + shop + ": " + status);
    assertThat(status).as(output).isLessThan(2);
    if (status == 0) {
      side.shop = shop;
      side.replayIsDue |=
          output.contains("tidemark replay " + shop.dataset() + ".t:" + shop.consumer() + " --all");
    } else {
      assertThat(server.takeRequests()).noneMatch(Request::isWrite);
    }
    return status == 0;
  }

  /** The procedure goes, and with it the record of what it made of a row. */
  private void removeAndRestore() {
    deployment
        .as(ours.shop.settings())
        .describe(ours.shop.descriptor().replaceFirst("(?s)dedupe:.*", ""));
    story.add("remove the consumer");
    assertThat(deployment.apply("PRUNE")).as(deployment.console::toString).isZero();
    if (!apply(ours, ours.shop.edited(random))) {
      assertThat(apply(ours, ours.shop)).as(deployment.console::toString).isTrue();
    }
  }

  private void actAsSecondProject() {
    if (theirs.shop == null) {
      apply(theirs, Shop.rival(random));
    }
    if (theirs.shop != null) {
      insert(theirs);
      call(theirs);
    }
  }

  private void insert(Side side) {
    Instant now = server.state.rows.now();
    List<Shop.Order> fresh =
        IntStream.range(0, 1 + random.nextInt(3))
            .mapToObj(
                i ->
                    new Shop.Order(
                        Shop.any(random, "a", "b", "c", "d", "e", null),
                        Shop.any(random, "DE", "US"),
                        ++total,
                        now.minus(Duration.ofHours(random.nextInt(72))),
                        now))
            .toList();
    side.orders.addAll(fresh);
    story.add("insert " + fresh.stream().map(order -> order.id() + order.total()).toList());
    server.sql(
        "INSERT `acme-prod."
            + side.shop.dataset()
            + ".t` (id, country, total, paid_at, received_at) VALUES "
            + fresh.stream().map(Shop.Order::values).collect(joining(", ")));
    server.state.rows.advanceTo(now.plusSeconds(300));
  }

  /** False if it reports a changed definition. */
  private boolean call(Side side) {
    story.add("call " + side.shop.dataset() + (side.replayIsDue ? ", with a replay due" : ""));
    open(side.shop);
    try {
      deployment.call(side.shop.consumer());
    } catch (Failure difference) {
      assertThat(difference).as(this::told).hasMessageContaining("its definition has changed");
      assertThat(side.replayIsDue).as(this::told).isTrue();
      return false;
    }
    side.shop.check(server, side.orders, this::told);
    return true;
  }

  /** False if it was refused. */
  private boolean replay(boolean all) {
    open(ours.shop);
    String day = "2025-02-2" + (7 + random.nextInt(2));
    try {
      story.add(
          "replay "
              + deployment.replay(
                  new RunReplay.Request(
                      ours.shop.consumer(),
                      all ? null : day,
                      all ? null : "2025-03-01",
                      all,
                      false,
                      true)));
      ours.replayIsDue &= !all;
      return true;
    } catch (Failure refusal) {
      story.add(refusal.getMessage());
      assertThat(refusal.getMessage()).as(this::told).startsWith(Replay.REFUSED);
      return false;
    }
  }
}
