package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How a consumer's target is made to agree with its definition again, in a range or in all of
 * history.
 *
 * @param time what the target is partitioned by, and so what a range is of; null if it has no
 *     ranges
 * @param zone the zone in which a DATE or DATETIME there meets the range
 */
public record Replay(
    BoundConsumer consumer, BoundConsumer.@Nullable Assignment time, Zone zone, boolean repairs) {
  /**
   * Time travel gives the columns of its own moment, so the watermark must be younger than every
   * column.
   */
  public static final String NEW_COLUMN_HINT =
      "If the source gained a column after the watermark, wait for the consumer's lag, call it, and"
          + " replay again.";

  /** Starts the message of a replay that would not be right. */
  public static final String REFUSED = "The replay is refused: ";

  /** The range from this through {@link #END_OF_ALL} has every row, even one without a time. */
  public static final Instant START_OF_ALL = Times.FIRST;

  public static final Instant END_OF_ALL = Instant.parse("9999-12-31T00:00:00Z");

  static final Expr START = Sql.parameter("replay_start");
  static final Expr END = Sql.parameter("replay_end");
  static final Variable ALL = Variable.of("tidemark_all", TypeKind.BOOL);
  static final Variable STOPPED = Variable.of("tidemark_stopped", TypeKind.BOOL);
  static final Variable ALLOW_FEWER = Variable.of("tidemark_allow_fewer", TypeKind.BOOL);

  private static final Variable STARTED =
      Variable.of("tidemark_consumer_started", TypeKind.TIMESTAMP);

  /** Null if there is an {@link #obstacle}. */
  public static @Nullable Replay of(BoundConsumer consumer) {
    if (obstacle(consumer) != null) {
      return null;
    }
    RowTime time = RowTime.of(consumer);
    return new Replay(
        consumer,
        // A key's changes can lie anywhere, so a change log has no ranges.
        consumer.source().changeLog() != null ? null : RowTime.ofPartition(consumer),
        time == null ? Zone.UTC : time.zone(),
        false);
  }

  /**
   * The replay that mends what an audit finds: it covers the rows without a time as the audit does,
   * and leaves alone the columns that the audit can't judge.
   */
  public Replay asRepair() {
    return new Replay(consumer, time, zone, true);
  }

  /** The columns that it works out again, and so compares. */
  List<BoundConsumer.Assignment> compared() {
    return repairs
        ? new AuditScope(consumer).compared()
        : consumer.assignments().stream().filter(each -> !readsCommitTime(each)).toList();
  }

  /**
   * Why the consumer can't be replayed, if it can't. A row's commit time can't be read a second
   * time.
   */
  public static @Nullable String obstacle(BoundConsumer consumer) {
    UserSql where = consumer.spec().where();
    if (where != null && where.mentions(Appends.COMMITTED_AT)) {
      return "its 'where' reads committed_at, which a replay doesn't know";
    }
    if (consumer.spec().checks().stream()
        .anyMatch(check -> !check.keepsRow() && check.sql().mentions(Appends.COMMITTED_AT))) {
      return "a check of its reads committed_at, which a replay doesn't know";
    }
    if (RowTime.expiresByAnother(consumer)) {
      return "its target expires by a time that the source's rows don't hold";
    }
    if (consumer.assignments().stream().allMatch(Replay::readsCommitTime)) {
      return "each of its columns is made from committed_at, which a replay doesn't know";
    }
    Column committedAt = consumer.carrierOf(Appends.COMMITTED_AT);
    return committedAt != null && committedAt.mode() == Column.Mode.REQUIRED
        ? "its target requires committed_at, which a replay doesn't know"
        : null;
  }

  static boolean readsCommitTime(BoundConsumer.Assignment assignment) {
    return assignment instanceof BoundConsumer.Computed computed
        ? computed.sql().mentions(Appends.COMMITTED_AT)
        : ((BoundConsumer.Copied) assignment).from().isNamed(Appends.COMMITTED_AT);
  }

  /** The command that replays all of history, for a message. */
  public static String command(BoundConsumer consumer) {
    return "tidemark replay " + consumer.address() + " --all";
  }

  /** The same script, but it also removes the rows that the source has lost. */
  public static String allowingFewer(String script) {
    String setting = "SET " + ALLOW_FEWER.name() + " = ";
    return script.replace(setting + "FALSE;", setting + "TRUE;");
  }

  public ObjectName script() {
    return consumer.source().stem().withSuffix(consumer.spec().name() + "_replay");
  }

  /** Turns the script's parameters into the variables of {@link #holds}. */
  Statement readRange() {
    if (time == null) {
      return ALL.set(Condition.TRUE);
    }
    TypeKind kind = time.target().kind();
    return Statement.of(
        Statement.require(START.lt(END), "The range of a replay must end after it starts."),
        sparesEarlyRows()
            ? Statement.setFrom(
                Map.of(STARTED, Watermark.CREATED_AT), From.table(consumer.watermark()))
            : Statement.NOTHING,
        ALL.set(
            Condition.all(
                START.le(Times.literal(START_OF_ALL)), END.ge(Times.literal(END_OF_ALL)))),
        Statement.setAll(
            List.of(bound("from"), bound("through")),
            List.of(
                Choices.choose(
                    ALL.isTrue(),
                    Times.literal(LocalDate.of(1, 1, 1), kind),
                    Times.stored(START, kind, zone)),
                Choices.choose(
                    ALL.isTrue(),
                    Times.last(kind),
                    Times.previous(Times.stored(END, kind, zone), kind)))));
  }

  private Variable bound(String side) {
    return Variable.of("tidemark_" + side, requireNonNull(time).target().kind());
  }

  /** The bare column meets constants, so that BigQuery can prune. */
  Condition holds(Function<BoundConsumer.Assignment, Expr> value) {
    if (time == null) {
      return ALL.isTrue();
    }
    Expr column = value.apply(time);
    return Condition.any(
        column.between(bound("from").value(), bound("through").value()),
        Condition.all(
            column.isNull(),
            repairs && new AuditScope(consumer).judgesTimeless() ? Condition.NONE : ALL.isTrue()));
  }

  /**
   * True for a row that it is to correct: one in the range, unless it came before the consumer's
   * start.
   */
  Condition corrects(Function<BoundConsumer.Assignment, Expr> value) {
    return Condition.all(holds(value), cameSinceStart(arrival -> value.apply(arrival.inTarget())));
  }

  Condition corrects(Row row) {
    return corrects(each -> row.column(each.target().name()));
  }

  /** False for a row of a member that has left its union, unless this replay removes those. */
  Condition covers(Function<ColumnRef, Expr> value) {
    Condition covered = Standing.of(consumer).covers(value);
    return covered.isAbsent() || repairs ? covered : Condition.any(covered, removesFormer());
  }

  Condition removesFormer() {
    return Condition.all(ALL.isTrue(), ALLOW_FEWER.isTrue());
  }

  /** A replay delivers the rows from before a {@code start: now}, but a repair must not. */
  Condition cameSinceStart(Function<Arrival, Expr> value) {
    return sparesEarlyRows()
        ? Arrival.isNotBefore(value.apply(requireNonNull(Arrival.of(consumer))), STARTED.value())
        : Condition.NONE;
  }

  private boolean sparesEarlyRows() {
    return repairs
        && time != null
        && consumer.spec().start() == ConsumerSpec.Start.NOW
        && Arrival.of(consumer) != null;
  }

  /** For a row with the target's columns. */
  Condition holds(Row row) {
    return holds(each -> row.column(each.target().name()));
  }

  /**
   * True if both tables are partitioned by one column, so that neither is read outside the range.
   */
  boolean staysInRange() {
    Partition partition = consumer.source().table().partition();
    return time instanceof BoundConsumer.Copied copied
        && partition != null
        && copied.from().isNamed(partition.columnName())
        && copied.target().isNamed(partition.columnName())
        && !consumer.source().isReplaced(partition.columnName());
  }

  /** One that moves the watermark is logged as a catch-up, so that the log's windows still join. */
  RunLog.Entry logEntry() {
    Condition moves = STOPPED.isTrue();
    return new RunLog.Entry(
        Choices.choose(moves, Sql.string("catch_up"), Sql.string("replay")),
        Choices.choose(
            moves, Variables.WATERMARK.value(), time == null ? Times.literal(START_OF_ALL) : START),
        Choices.choose(
            moves, Variables.END.value(), time == null ? Times.literal(END_OF_ALL) : END));
  }
}
