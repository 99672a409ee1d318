package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Risk;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.syntax.Identifiers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells a source that was overwritten from one that was only cleaned up. APPENDS shows a row that
 * is loaded again like a new one, so the sign is a new row that repeats one which the source has
 * lost.
 */
final class SourceLosses {
  static final String CHECKED_AT = "source_checked_at";

  /** The watermark at which a call has stopped for this reason. A replay may then move it. */
  static final String OVERWRITTEN_AT = "overwritten_at";

  /**
   * It stays before a loss for as long as time travel reaches, since a reload may come many calls
   * later.
   */
  static final Variable CHECKED = Variable.of("tidemark_checked", TypeKind.TIMESTAMP);

  private static final Variable HAD = Variable.of("tidemark_had", TypeKind.INT64);
  private static final Variable HAS = Variable.of("tidemark_has", TypeKind.INT64);

  private static final Variable SINCE = Variable.of("tidemark_since", TypeKind.TIMESTAMP);

  /** Earlier than any partition of its own, and yet far enough from the year 1 to subtract from. */
  private static final Instant LONG_AGO = Instant.parse("1900-01-01T00:00:00Z");

  private final BoundConsumer consumer;
  private final Descriptor source;
  private final TargetKind kind;
  private final Duration timeTravel;
  private final SourceRows rows;
  private final Row row;

  SourceLosses(Delivery delivery, Duration timeTravel) {
    this.consumer = delivery.consumer;
    this.source = consumer.source();
    this.kind = delivery.kind;
    this.timeTravel = timeTravel;
    this.rows = new SourceRows(consumer);
    this.row = rows.row();
  }

  static boolean isWatched(BoundConsumer consumer) {
    return TargetKind.of(consumer).canDouble()
        && !consumer.spec().accepted().contains(Risk.RELOADED_SOURCE);
  }

  /**
   * A consumer only takes a row out of its target to correct it, and that must reach this one too.
   */
  private boolean mindsEveryLoss() {
    return consumer.upstream() != null
        && !kind.catchesUp()
        && !consumer.spec().accepted().contains(Risk.REDELIVERY);
  }

  /** For a call, once its batch is staged. The recovery ends the error. */
  Statement check(Commit commit, Variable recovery) {
    Expr end = Variables.END.value();
    Statement advance = CHECKED.set(Choices.greatest(Choices.ifNull(CHECKED.value(), end), end));
    if (!isWatched(consumer)) {
      return advance;
    }
    Condition mayDouble =
        kind.catchesUp()
            ? Condition.exists(
                Aliases.of(consumer).batch().of(TargetKind.BATCH), kind.unrecognisable())
            : Condition.NONE;
    Condition watched =
        Condition.all(
            Variables.WATERMARK.value().isNotNull(), CHECKED.value().le(Variables.START.value()));
    Condition lacks = lacks(gained());
    Statement closer =
        Statement.of(
            Statement.when(
                mayDouble,
                new Statement.Block(lookCloser(commit.stagedTable(), recovery), List.of())),
            // Any loss that matters has stopped such a consumer by now.
            mindsEveryLoss() ? CHECKED.set(end) : Statement.NOTHING);
    return Statement.when(
        Condition.any(Variables.READ.isPositive(), Variables.FIRST),
        new Statement.Choice(
            watched,
            Statement.of(countAround(lacks), new Statement.Choice(lacks, closer, CHECKED.set(end))),
            advance));
  }

  private Statement countAround(Condition lacks) {
    Expr start = Variables.START.value();
    Expr oldest = Times.minus(Times.now(), timeTravel.minusHours(1));
    Condition all = PartitionSql.ifRequired(source.table(), row);
    return Statement.of(
        Statement.comment(
            "The source should have the rows that it had, and those that it has gained."),
        HAD.set(past(start, all).count()),
        HAS.set(past(Variables.END.value(), all).count()),
        Statement.comment(
            "If this window lost no row, an earlier loss still counts, up to an hour before time"
                + " travel ends."),
        CHECKED.set(
            Choices.choose(
                lacks, start, Choices.least(start, Choices.greatest(CHECKED.value(), oldest)))),
        Statement.when(
            CHECKED.value().lt(start),
            HAD.set(past(CHECKED.value(), all).count()),
            HAD.add(
                rows.feed.appended(CHECKED.value(), start, List.of(), Condition.NONE).count())));
  }

  private Feed.Reading past(Expr time, Condition partitions) {
    return rows.feed.past(time, List.of(), partitions);
  }

  private Expr gained() {
    return rows.feed.standing().gained();
  }

  private static Condition lacks(Expr gained) {
    return HAS.value().lt(HAD.value().plus(gained));
  }

  private Statement lookCloser(String staged, Variable recovery) {
    var fresh = row.of(staged);
    Statement since = since();
    Condition partitions =
        since == null
            ? PartitionSql.everything(source.table(), row)
            : PartitionSql.covering(source, row, SINCE.value(), null);
    Condition unerased = isUnerased();
    List<Column> owner =
        unerased.isAbsent()
            ? List.of()
            : List.of(
                requireNonNull(
                    source.table().column(requireNonNull(source.erasure()).key().root())));
    // Without partitions of a column, the window doesn't say where its rows went.
    Condition inReach =
        since == null || requireNonNull(source.table().partition()).column() == null
            ? Condition.NONE
            : partitions;
    boolean recounts = since != null || !unerased.isAbsent();
    Condition isNew =
        Condition.all(
            kind.recalls().isAbsent()
                ? Condition.NONE
                : row.column(Appends.COMMITTED_AT).isNotNull(),
            inReach,
            unerased);
    Expr expected = recounts ? HAD.value() : HAD.value().plus(gained());
    Statement verdict =
        mindsEveryLoss()
            ? stop(
                requireNonNull(consumer.upstream()).address()
                    + " has taken rows out of its source, so the new ones may double them.",
                recovery)
            : new Repeats(source, rows, partitions, unerased)
                .find(
                    fresh,
                    isNew,
                    expected.minus(HAS.value()),
                    "The source has lost rows, and can't be compared with what it was. " + wayOn(),
                    stop(
                        "its source was overwritten: new rows repeat rows that it has lost, and"
                            + " would be delivered twice.",
                        recovery));
    return !recounts
        ? verdict
        : Statement.of(
            since == null
                ? Statement.NOTHING
                : Statement.of(
                    Statement.comment(
                        "Expiry and most clean-ups take rows of partitions that no new row can"
                            + " repeat."),
                    since),
            HAD.set(rows.feed.past(CHECKED.value(), owner, partitions).count(unerased)),
            HAD.add(
                rows.feed
                    .appended(CHECKED.value(), Variables.END.value(), owner, inReach)
                    .count(unerased)),
            HAS.set(rows.feed.past(Variables.END.value(), owner, partitions).count(unerased)),
            Statement.when(HAS.value().lt(HAD.value()), verdict));
  }

  private Condition isUnerased() {
    Erasing erasing = Erasing.of(consumer);
    return erasing == null || source.table().column(erasing.erasure().key().root()) == null
        ? Condition.NONE
        : erasing
            .isUnlisted(row.column(erasing.erasure().key()))
            .noted("The rows of an erased key are no loss.");
  }

  /** Sets the start of the partitions that matter; null if all do. */
  private @Nullable Statement since() {
    Partition partition = source.table().partition();
    if (partition == null || partition.range() != null) {
      return null;
    }
    Duration expiry = partition.expireAfter().value();
    Statement lowest =
        expiry == null
            ? Statement.of(
                Statement.comment("The year 1900 stands for the start of the table."),
                SINCE.set(Times.literal(LONG_AGO)))
            : SINCE.set(Times.minus(Times.now(), expiry));
    Column time = consumer.eventTimeInTarget();
    if (time == null || source.layout() == Descriptor.Layout.UNRELATED || mindsEveryLoss()) {
      return expiry == null ? null : lowest;
    }
    Select earliest =
        Select.of(
                Choices.greatest(
                    SINCE.value(),
                    Times.safeMinus(Aggregates.min(Sql.name(time.name())), Duration.ofDays(1))))
            .from(From.named(TargetKind.BATCH));
    return Statement.of(
        lowest,
        SINCE.set(
            Choices.choose(
                HAS.value().le(Variables.READ.value()),
                SINCE.value(),
                Choices.ifNull(earliest.value(), SINCE.value()))));
  }

  private Statement stop(String cause, Variable recovery) {
    return Statement.of(
        new Watermark(consumer).markStopped(),
        Statement.raise(
            Sql.string(new Watermark(consumer).stopped(cause)),
            recovery.value(),
            Sql.string(". " + wayOn())));
  }

  private String wayOn() {
    return "Only if the rows are all new, run: UPDATE "
        + Identifiers.quote(consumer.watermark())
        + " SET "
        + CHECKED_AT
        + " = CURRENT_TIMESTAMP() WHERE TRUE";
  }
}
