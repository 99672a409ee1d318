package dev.tidemark.internal.task;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.engine.Flag;
import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.value.Values;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;

/** The instants that a replay covers, from the first to before the second. */
record ReplayRange(
    Replay replay, Instant start, Instant end, Map<String, Instant> otherParameters) {
  ReplayRange(Replay replay, Instant start, Instant end) {
    this(replay, start, end, Map.of());
  }

  static ReplayRange of(RunReplay.Request request, Replay replay, FrontEnd console) {
    String from = request.from();
    String to = request.to();
    String all = console.spell(Flag.ALL);
    if (request.all() && from == null && to == null) {
      return new ReplayRange(replay, Replay.START_OF_ALL, Replay.END_OF_ALL);
    }
    if (request.all() || from == null || to == null) {
      throw Failure.cannotRun(
          "Say what to replay: either a range, with %s and %s, or all of history, with %s."
              .formatted(console.spell(Flag.FROM), console.spell(Flag.TO), all));
    }
    BoundConsumer.Assignment time = replay.time();
    if (time == null) {
      throw Failure.toFix(
          replay.consumer().target().brief()
              + (replay.consumer().source().changeLog() != null
                  ? " has rows that a change of any day can replace"
                  : " is not partitioned by a time that the source's rows hold")
              + ", so it has no ranges. Replay it with "
              + all
              + ".");
    }
    TypeKind kind = time.target().kind();
    ReplayRange range =
        new ReplayRange(
            replay,
            bound("start", from, replay.consumer(), kind, replay.zone()),
            bound("end", to, replay.consumer(), kind, replay.zone()));
    if (!range.start.isBefore(range.end)) {
      throw Failure.cannotRun("Wrong range: it must end after its start at " + range.start + ".");
    }
    return range;
  }

  /**
   * A bare date is a day of the descriptor. A time without an offset means what it would in the
   * partition column: UTC, unless that holds local times.
   */
  static Instant bound(
      String option, String text, BoundConsumer consumer, TypeKind kind, Zone local) {
    Instant time = Inputs.parse(option, text, Values::instant);
    EventTime rule = consumer.source().eventTime();
    Zone zone = kind == TypeKind.TIMESTAMP ? Zone.UTC : local;
    if (text.strip().matches("[\\d-]+") && kind != TypeKind.DATE && rule != null) {
      zone = requireNonNullElse(rule.timeZone(), zone);
    }
    if (!text.strip().matches("[\\d-]+([ T][\\d:.]+)?")
        || !time.isAfter(Replay.START_OF_ALL)
        || !time.isBefore(Replay.END_OF_ALL)) {
      return time;
    }
    return LocalDateTime.ofInstant(time, ZoneOffset.UTC).atZone(ZoneId.of(zone.name())).toInstant();
  }

  Map<String, Instant> parameters() {
    Map<String, Instant> all = new HashMap<>(otherParameters);
    all.putAll(replay.time() == null ? Map.of() : Map.of("replay_start", start, "replay_end", end));
    return all;
  }

  String words() {
    BoundConsumer.Assignment time = replay.time();
    return time == null || (start.equals(Replay.START_OF_ALL) && !end.isBefore(Replay.END_OF_ALL))
        ? "in all of history"
        : "where " + time.target().name() + " is from " + start + " to before " + end;
  }
}
