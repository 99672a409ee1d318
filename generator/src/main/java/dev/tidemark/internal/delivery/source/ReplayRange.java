package dev.tidemark.internal.delivery.source;

import static dev.tidemark.internal.value.Sequences.prepend;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Span;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.Arrival;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.plan.TargetPlan;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The rows that a replay covers. The other modes give no range, and so have every row. */
public record ReplayRange(Context context, Replay replay) {
  public static final Variable START = Variables.time("replay_start");
  public static final Variable END = Variables.time("replay_end");

  /** True if it also removes the rows that the source has lost. */
  public static final Variable ALLOW_FEWER = Variables.flag("allow_fewer");

  public static final Variable ALL = Variables.flag("all");

  private static final Variable STARTED = Variables.time("consumer_started");

  /** True if the rows outside the range can't matter, so that a replay does not read them. */
  static boolean narrowsSource(Context context) {
    Replay replay = context.replay();
    return replay != null
        && replay.staysInRange()
        && context.plan().target() instanceof TargetPlan.Append;
  }

  /**
   * True while a replay removes the rows of the members that have left; no condition if it never
   * does.
   */
  static Condition removesFormer(@Nullable Replay replay) {
    return Condition.all(ALL.holds(), ALLOW_FEWER.holds())
        .onlyIf(replay != null && !replay.repairs());
  }

  /** Turns the parameters into the variables of {@link #holds}. */
  Statement read() {
    BoundConsumer.Assignment time = replay.time();
    if (time == null) {
      return ALL.set(Condition.TRUE);
    }
    TypeKind kind = time.target().kind();
    return Statement.of(
        Statement.require(
            Condition.any(Mode.REPLAY.holdsNot(), START.lt(END)),
            "The range of a replay must end after it starts."),
        Statement.setFrom(Map.of(STARTED, Sql.name(Watermark.CREATED_AT)), context.watermark())
            .onlyIf(arrival() != null),
        ALL.set(
            Condition.all(
                    START.le(Times.literal(Replay.START_OF_ALL)),
                    END.ge(Times.literal(Replay.END_OF_ALL)))
                .isNotFalse()),
        span()
            .set(
                Choices.choose(
                    ALL.holds(), span().lowest(), Times.stored(START, kind, replay.zone())),
                Choices.choose(
                    ALL.holds(),
                    span().highest(),
                    Times.previous(Times.stored(END, kind, replay.zone()), kind))));
  }

  private Span span() {
    TypeKind kind = requireNonNull(replay.time()).target().kind();
    return new Span(
        Variable.of("tidemark_from", kind), Variable.of("tidemark_through", kind), kind);
  }

  /**
   * The bare column meets constants, so that BigQuery can prune. A repair covers the rows without a
   * time as the audit does.
   */
  public Condition holds(Supplier<Expr> time) {
    if (replay.time() == null) {
      return ALL.holds();
    }
    Expr column = time.get();
    return Condition.any(
        span().holds(column),
        Condition.all(
            column.isNull(),
            ALL.holds().onlyIf(!replay.repairs() || !context.consumer().backfills())));
  }

  /** For a row with the target's columns. */
  public Condition holds(Row row) {
    return holds(() -> row.column(requireNonNull(replay.time()).target().name()));
  }

  /**
   * True for a row that it is to correct: one in the range, unless it came before the consumer's
   * start.
   */
  public Condition corrects(Row row) {
    return Condition.all(
        holds(row), cameSinceStart(arrival -> row.column(arrival.inTarget().name())));
  }

  private @Nullable Arrival arrival() {
    return replay.sparesEarlyRows() ? Arrival.of(context.consumer()) : null;
  }

  /** A row whose arrival is unknown passes. */
  public Condition cameSinceStart(Function<Arrival, Expr> value) {
    Arrival arrival = arrival();
    return arrival == null ? Condition.NONE : value.apply(arrival).ge(STARTED).isNotFalse();
  }

  /** False for a row of a member that has left its union, unless this replay removes those. */
  public Condition covers(Function<ColumnRef, Expr> value) {
    Condition covered = SourceOffsets.of(context).covers(value);
    return covered.isAbsent() ? covered : Condition.any(covered, removesFormer(replay));
  }

  public static Statement refuse(Condition test, Expr... reason) {
    return Statement.raiseIf(test, prepend(Sql.string(Replay.REFUSED), List.of(reason)).toArray());
  }
}
