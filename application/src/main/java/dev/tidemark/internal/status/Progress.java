package dev.tidemark.internal.status;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.delivery.plan.ConsumerMark;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.KnownDifference;
import dev.tidemark.internal.delivery.plan.RunLog;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.rest.Resource;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far a deployed consumer has got, by BigQuery's clock.
 *
 * @param lastDay the run log's sums for the last 24 hours; null without a log
 * @param unbuilt the rollups that the next call is still to build
 * @param members the members of a union that are delivered up to the watermark
 */
public record Progress(
    Instant now,
    @Nullable Instant watermark,
    Instant createdAt,
    @Nullable Instant lastDelivery,
    @Nullable Resource lastDay,
    @Nullable Long billedLastDay,
    List<String> unbuilt,
    List<String> members,
    List<KnownDifference> differences) {
  static Progress of(ConsumerPlan plan, Resource row) {
    BoundConsumer consumer = plan.consumer();
    Map<String, String> definitions = plan.mark().fingerprints();
    List<String> unbuilt =
        consumer.summaries().stream()
            .filter(
                rollup ->
                    row.list("rollups").stream()
                        .noneMatch(
                            state ->
                                rollup.table().name().toString().equals(state.text("rollup_table"))
                                    && Objects.equals(
                                        definitions.get(ConsumerMark.topicOf(rollup)),
                                        state.text("definition"))
                                    && Objects.equals(
                                        row.text("watermark"), state.text("watermark"))))
            .map(ConsumerMark::topicOf)
            .toList();
    Instant now = requireNonNull(time(row, "now"));
    return new Progress(
        now,
        time(row, "watermark"),
        requireNonNullElse(time(row, "created_at"), now),
        time(row.child("log"), "last_delivery"),
        row.child("log").isEmpty() ? null : row.child("log"),
        row.number(RunLog.BILLED),
        unbuilt,
        row.list("members").stream()
            .filter(each -> Objects.equals(each.text("watermark"), row.text("watermark")))
            .map(each -> requireNonNull(each.text(Union.SOURCE_TABLE)))
            .toList(),
        Stream.of(KnownDifference.values())
            .filter(each -> row.texts(KnownDifference.COLUMN).contains(each.word()))
            .toList());
  }

  private static @Nullable Instant time(Resource row, String key) {
    String text = row.text(key);
    return text == null ? null : Instant.parse(text);
  }

  /** The sum of one of the run log's counts over the last 24 hours. */
  long sum(String column) {
    return lastDay == null ? 0 : lastDay.count(column);
  }

  @Nullable Long rowsLastDay() {
    return lastDay == null ? null : Long.valueOf(sum("rows_written"));
  }

  /** Null before the first call. */
  @Nullable Duration lag() {
    return watermark == null
        ? null
        : Duration.between(watermark, now).truncatedTo(ChronoUnit.SECONDS);
  }

  /**
   * Until the rows that it has yet to deliver leave time travel; null while a backfill is still to
   * come, which needs none, and for daily shards.
   */
  @Nullable Duration timeLeft(BoundConsumer consumer, Project project) {
    Instant next = watermark == null && !consumer.backfills() ? createdAt : watermark;
    return next == null || consumer.shards() != null
        ? null
        : Duration.between(now, next.plus(project.timeTravel(consumer)))
            .truncatedTo(ChronoUnit.SECONDS);
  }
}
