package dev.tidemark.internal.status;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.artifact.Schedules;
import dev.tidemark.internal.delivery.plan.RunLog;
import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A status for a terminal, or for a scheduler. */
public final class StatusText {
  private StatusText() {}

  public static String table(Status status) {
    List<List<String>> rows =
        new ArrayList<>(
            List.of(
                List.of(
                    "consumer",
                    "lag",
                    "last delivery",
                    "rows in 24h",
                    "billed in 24h",
                    "time travel left",
                    "schedule")));
    List<String> notes = new ArrayList<>();
    for (BoundConsumer consumer : status.consumers()) {
      Progress progress = status.progress().get(consumer.watermark());
      ScheduleState schedule = status.schedules().get(Schedules.ofConsumer(consumer));
      String scheduled =
          schedule == null
              ? "-"
              : "every "
                  + Durations.brief(requireNonNull(consumer.spec().schedule()))
                  + ", "
                  + schedule.state();
      if (progress == null) {
        rows.add(List.of(consumer.address(), "not deployed", "-", "-", "-", "-", scheduled));
        continue;
      }
      Duration left = progress.timeLeft(consumer, status.project());
      rows.add(
          List.of(
              consumer.address(),
              progress.lag() == null ? "never run" : rough(progress.lag()),
              progress.lastDelivery() == null
                  ? "-"
                  : rough(Duration.between(progress.lastDelivery(), progress.now())) + " ago",
              progress.rowsLastDay() == null ? "-" : Text.number(progress.rowsLastDay()),
              progress.billedLastDay() == null ? "-" : Text.bytes(progress.billedLastDay()),
              left == null ? "-" : left.isNegative() ? "none" : rough(left),
              scheduled));
      if (!RowCounts.others(progress::sum).isEmpty()) {
        notes.add(
            "%s in 24h: %s read, %s written%s."
                .formatted(
                    consumer.address(),
                    Text.count(progress.sum("rows_read"), "row"),
                    Text.number(progress.sum("rows_written")),
                    RowCounts.others(progress::sum)));
      }
      progress.differences().forEach(each -> notes.add(each.message(consumer)));
      progress
          .unbuilt()
          .forEach(
              rollup ->
                  notes.add(
                      "The next call of %s builds the rollup %s."
                          .formatted(consumer.address(), rollup)));
    }
    for (ScheduleState schedule : status.schedules().values()) {
      if (schedule.error() != null
          || schedule.name().name().matches(".*_(health|audit)_schedule")) {
        notes.add(
            schedule.name().brief()
                + ": "
                + schedule.state()
                + (schedule.error() == null ? "." : ": " + schedule.error()));
      }
    }
    status
        .days()
        .forEach(
            verdict ->
                notes.add(
                    verdict.day()
                        + " in "
                        + verdict.table().brief()
                        + (verdict.isComplete()
                            ? " is complete and delivered, with "
                                + Text.count(requireNonNull(verdict.rowCount()), "row")
                                + "."
                            : " is not ready. " + String.join(" ", verdict.obstacles()))));
    return (status.consumers().isEmpty() ? "There are no consumers." : Text.aligned(rows))
        + (notes.isEmpty()
            ? ""
            : notes.stream().map(Text::oneLine).collect(joining("\n", "\n\n", "")));
  }

  /** In its two largest units. */
  private static String rough(Duration length) {
    return Arrays.stream(Durations.brief(length).split(" ", -1)).limit(2).collect(joining(" "));
  }

  /** Its shape is documented in docs/json.md. */
  public static String json(Status status) {
    return Json.pretty(
        Json.object("version", 1)
            .with(
                "consumers",
                status.consumers().stream().map(consumer -> json(consumer, status)).toList())
            .with(
                "schedules",
                status.schedules().values().stream()
                    .map(
                        each ->
                            Json.object("name", each.name().toString())
                                .with("schedule", each.schedule())
                                .with("state", each.state())
                                .with("next_run", each.nextRun())
                                .with("error", each.error()))
                    .toList())
            .with("complete", status.days().isEmpty() ? null : status.isComplete())
            .with(
                "days",
                status.days().stream()
                    .map(
                        each ->
                            Json.object("table", each.table().name().toString())
                                .with("date", each.day().toString())
                                .with("complete", each.isComplete())
                                .with("row_count", each.rowCount())
                                .with("expected_share", each.expectedShare())
                                .with("obstacles", each.obstacles()))
                    .toList()));
  }

  private static Object json(BoundConsumer consumer, Status status) {
    Progress progress = status.progress().get(consumer.watermark());
    Map<String, @Nullable Object> fields =
        Json.object("name", consumer.address())
            .with("target", consumer.target().name().toString())
            .with("deployed", progress != null)
            .with(
                "schedule",
                status.schedules().containsKey(Schedules.ofConsumer(consumer))
                    ? Schedules.ofConsumer(consumer).toString()
                    : null);
    if (progress != null) {
      fields.putAll(
          Json.object("watermark", progress.watermark())
              .with("lag_s", seconds(progress.lag()))
              .with("last_delivery", progress.lastDelivery())
              .with("rows_last_day", progress.rowsLastDay())
              .with("bytes_billed_last_day", progress.billedLastDay())
              .with("last_day", lastDay(progress))
              .with("time_travel_left_s", seconds(progress.timeLeft(consumer, status.project())))
              .with("rollups_to_build", progress.unbuilt())
              .with(
                  "differences",
                  progress.differences().stream()
                      .map(
                          each ->
                              Json.object("cause", each.word())
                                  .with("message", each.message(consumer)))
                      .toList()));
    }
    return fields;
  }

  private static @Nullable Object lastDay(Progress progress) {
    Map<String, @Nullable Object> sums = new LinkedHashMap<>();
    Stream.concat(Stream.of("rows_read", "rows_written"), RunLog.OUTCOMES.stream())
        .forEach(column -> sums.put(column, progress.sum(column)));
    return progress.lastDay() == null ? null : sums;
  }

  private static @Nullable Long seconds(@Nullable Duration length) {
    return length == null ? null : length.toSeconds();
  }
}
