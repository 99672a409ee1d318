package dev.tidemark.internal.task;

import dev.tidemark.internal.delivery.plan.AuditScope;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.plan.RowTime;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.problem.Failure;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The instants that an audit covers, from the first to before the second. An end that is not given
 * is open.
 */
record AuditRange(@Nullable RowTime time, Instant start, Instant end) {
  static AuditRange of(ConsumerPlan plan, @Nullable String from, @Nullable String to) {
    BoundConsumer consumer = plan.consumer();
    RowTime time = plan.audit().rangeTime();
    TypeKind kind = time == null ? TypeKind.TIMESTAMP : time.column().kind();
    Zone zone = time == null ? Zone.UTC : time.zone();
    Instant start =
        from == null ? Replay.START_OF_ALL : ReplayRange.bound("start", from, consumer, kind, zone);
    Instant end =
        to == null ? Replay.END_OF_ALL : ReplayRange.bound("end", to, consumer, kind, zone);
    if (!start.isBefore(end)) {
      throw Failure.cannotRun("Wrong range: it must end after its start at " + start + ".");
    }
    return time == null
        ? new AuditRange(null, Replay.START_OF_ALL, Replay.END_OF_ALL)
        : new AuditRange(time, start, end);
  }

  Map<String, Instant> parameters() {
    return Map.of(AuditScope.START_PARAMETER, start, AuditScope.END_PARAMETER, end);
  }

  @Nullable Instant givenStart() {
    return start.isAfter(Replay.START_OF_ALL) ? start : null;
  }

  @Nullable Instant givenEnd() {
    return end.isBefore(Replay.END_OF_ALL) ? end : null;
  }

  String words() {
    return time == null || (givenStart() == null && givenEnd() == null)
        ? "in all of history"
        : "where "
            + time.column().name()
            + " is"
            + (givenStart() == null ? "" : " from " + start)
            + (givenEnd() == null
                ? " on"
                : (givenStart() == null ? " before " : " to before ") + end);
  }
}
