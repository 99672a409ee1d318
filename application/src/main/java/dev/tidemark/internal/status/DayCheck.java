package dev.tidemark.internal.status;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.plan.Plans;
import dev.tidemark.internal.delivery.script.ConsumerSql;
import dev.tidemark.internal.engine.Query;
import dev.tidemark.internal.engine.Warehouse;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.query.StatusQueries;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.text.Text;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says whether an event day is complete in a table, and has reached every target that the table
 * feeds.
 */
public record DayCheck(
    Project project,
    Plans plans,
    Map<ObjectName, Progress> progress,
    LocalDate day,
    Warehouse warehouse,
    long cap) {
  /** The day is complete and delivered if there is no obstacle. Each obstacle is a sentence. */
  public record Verdict(
      Descriptor table,
      LocalDate day,
      @Nullable Long rowCount,
      @Nullable BigDecimal expectedShare,
      List<String> obstacles) {
    boolean isComplete() {
      return obstacles.isEmpty();
    }
  }

  public static boolean applies(Descriptor table) {
    return table.lateData() != null && table.lateData().completeness() != null;
  }

  Verdict of(Descriptor table) {
    List<Resource> rows =
        warehouse.objects(
            Query.of(StatusQueries.day(table, day), table.stem().datasetName()).cappedAt(cap));
    if (rows.isEmpty()) {
      return new Verdict(
          table,
          day,
          null,
          null,
          List.of(
              "The view has no row for that day: it lies in the future, or before"
                  + " late_data.recent."));
    }
    Resource row = rows.get(0);
    long count = row.count("row_count");
    BigDecimal share =
        row.text("expected_share") == null ? null : new BigDecimal(row.text("expected_share"));
    List<String> obstacles = new ArrayList<>();
    if ("true".equals(row.text("is_complete"))) {
      // Late rows never quite stop, so a few may wait, as long as the delivered ones still make up
      // the wanted share.
      BigDecimal wanted = requireNonNull(requireNonNull(table.lateData()).completeness());
      long allowed =
          wanted.signum() == 0
              ? count
              : (long)
                  (count * (1 - wanted.doubleValue() / (share == null ? 1 : share.doubleValue())));
      project.consumers().stream()
          .filter(each -> each.reads(table.name()))
          .forEach(
              consumer ->
                  follow(
                      consumer,
                      StatusQueries.waiting(table, day),
                      consumer.eventTimeInTarget(),
                      allowed,
                      table,
                      obstacles));
    } else {
      obstacles.add(
          share == null
              ? "Rows have not yet gone on arriving for the whole buffer after it."
              : share.compareTo(requireNonNull(requireNonNull(table.lateData()).completeness()))
                      >= 0
                  ? "A backlog may still be arriving: the day has far fewer rows than earlier days,"
                      + " or a hole, or its rows still come fast, or no later day has any."
                  : "It is too young: earlier days had "
                      + Text.percent(share.round(new MathContext(4, RoundingMode.DOWN)))
                      + " of their rows at its age.");
    }
    return new Verdict(table, day, count, share, obstacles);
  }

  /**
   * Checks one consumer, and then those that it feeds. {@code time} is where its target has the
   * event time.
   */
  private void follow(
      BoundConsumer consumer,
      String waitingRows,
      @Nullable Column time,
      long allowed,
      Descriptor origin,
      List<String> obstacles) {
    Progress state = progress.get(consumer.watermark());
    if (state == null
        || state.watermark() == null
        || Stream.ofNullable(state.timeLeft(consumer, project)).anyMatch(Duration::isNegative)) {
      obstacles.add(
          consumer.address()
              + (state == null || state.watermark() == null
                  ? " has not run yet."
                  : " has fallen out of time travel."));
      return;
    }
    if (consumer.reads(origin.name())
        && !consumer.members().isEmpty()
        && !state.members().contains(Union.labelOf(origin))) {
      obstacles.add(
          "%s has yet to deliver the earlier rows of %s."
              .formatted(consumer.address(), Union.labelOf(origin)));
      return;
    }
    state.differences().forEach(each -> obstacles.add(each.message(consumer)));
    state
        .unbuilt()
        .forEach(rollup -> obstacles.add("The table " + rollup + " is still to be built."));
    boolean isSharded = consumer.shards() != null;
    DatasetName dataset = consumer.watermark().datasetName();
    Query query =
        isSharded
            ? Query.of(new ConsumerSql(plans.of(consumer)).pendingShards(day), dataset)
            : Query.of(waitingRows, dataset)
                .with(Map.of(StatusQueries.WATERMARK, state.watermark()));
    long waiting = Long.parseLong(warehouse.rows(query.cappedAt(cap)).get(0).get(0));
    if (waiting > (isSharded ? 0 : allowed)) {
      obstacles.add(
          "%s has yet to deliver %s that may be of that day."
              .formatted(consumer.address(), Text.count(waiting, isSharded ? "shard" : "row")));
      return;
    }
    for (BoundConsumer next : project.consumers()) {
      if (next.source().name().equals(consumer.target().name())) {
        follow(
            next,
            StatusQueries.waiting(
                next.source().name(), time, day, requireNonNull(origin.eventTime()).zone()),
            time == null || next.source().isReplaced(time.name())
                ? null
                : next.carrierOf(time.name()),
            allowed - waiting,
            origin,
            obstacles);
      }
    }
  }
}
