package dev.tidemark.internal.delivery.source;

import static dev.tidemark.internal.value.Sequences.optional;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Risk;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.syntax.Identifiers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * Stops a call whose source was swapped or overwritten. APPENDS shows a row that is loaded again
 * like a new one, so the sign is a new row that repeats one which the source has lost.
 *
 * @param mayDouble true if the batch has a row that could be delivered a second time; no condition
 *     if every row could
 */
public record SourceGuard(Context context, Condition mayDouble) implements Operator {
  private static final Variable HAD = Variables.count("had");
  private static final Variable HAS = Variables.count("has");

  /** The moments just before {@link #CHECKED} and the end of the window. */
  static final Variable THEN = Variables.time("then");

  static final Variable NOW = Variables.time("now");

  private static final Variable SINCE = Variables.time("since");
  private static final Variable CHECKED = Variables.CHECKED;

  /** Earlier than any partition of its own, and yet far enough from the year 1 to subtract from. */
  private static final Instant LONG_AGO = Instant.parse("1900-01-01T00:00:00Z");

  @Override
  public Statement stage() {
    return Statement.section(
        "Stop if another table has taken the source's name"
            + (context.plan().watchesReloads()
                ? ", or if its rows were loaded again."
                : ", even during the reading."),
        Statement.when(
            Mode.CALL.holds(),
            ReadSource.stopIf(
                SourceOffsets.of(context).wasSwapped(),
                List.of(
                    Sql.string(
                        context.stopped(
                            "its source was recreated or swapped after the watermark.")))),
            checkLosses()));
  }

  /**
   * A consumer only takes a row out of its target to correct it, and that must reach this one too.
   */
  private boolean mindsEveryLoss() {
    return context.consumer().upstream() != null
        && !context.plan().target().catchesUp()
        && !context.consumer().spec().accepted().contains(Risk.REDELIVERY);
  }

  private Statement checkLosses() {
    Expr end = Variables.END;
    Statement advance = CHECKED.set(Choices.greatest(Choices.ifNull(CHECKED, end), end));
    if (!context.plan().watchesReloads()) {
      return advance;
    }
    Condition lacks = HAS.lt(HAD.plus(SourceOffsets.of(context).gained()));
    // Any loss that matters has stopped a consumer that minds every one.
    Statement closer =
        Statement.of(
            Statement.when(mayDouble, new Statement.Block(lookCloser(), List.of())),
            CHECKED.set(end).onlyIf(mindsEveryLoss()));
    Condition hasRows = Variables.READ.isPositive();
    return new Statement.Choice(
        Condition.any(Variables.FIRST, Condition.all(hasRows, CHECKED.gt(Variables.START))),
        advance,
        Statement.when(
            hasRows,
            countAround(lacks),
            new Statement.Choice(lacks.isNotTrue(), CHECKED.set(end), closer)));
  }

  private Statement countAround(Condition lacks) {
    SourceRows source = SourceRows.of(context);
    Expr start = Variables.START;
    Expr oldest = Times.minus(Times.now(), context.plan().timeTravel().minusHours(1));
    BiFunction<Variable, Variable, Expr> countAt =
        (time, moment) ->
            source
                .tables()
                .past(
                    time,
                    moment,
                    List.of(),
                    PartitionSql.ifRequired(context.source().table(), source.row()))
                .count();
    return Statement.of(
        Statement.comment(
            "The source should have the rows that it had, and those that it has gained."),
        Statement.setAll(
            List.of(THEN, NOW), List.of(Times.justBefore(start), Times.justBefore(Variables.END))),
        HAD.set(countAt.apply(Variables.START, THEN)),
        HAS.set(countAt.apply(Variables.END, NOW)),
        Statement.comment(
            "If this window lost no row, an earlier loss still counts, up to an hour before time"
                + " travel ends."),
        CHECKED.set(
            Choices.choose(lacks, start, Choices.least(start, Choices.greatest(CHECKED, oldest)))),
        Statement.when(
            CHECKED.lt(start),
            THEN.set(Times.justBefore(CHECKED)),
            HAD.set(countAt.apply(CHECKED, THEN)),
            HAD.add(source.tables().appended(CHECKED, start, List.of(), Condition.NONE).count())));
  }

  private Statement lookCloser() {
    Descriptor table = context.source();
    SourceRows source = SourceRows.of(context);
    Row row = source.row();
    Statement since = since();
    Condition partitions =
        since.isNothing()
            ? PartitionSql.everything(table.table(), row)
            : PartitionSql.covering(table, row, SINCE, null);
    Column owner = context.erases() ? table.table().column(context.erasureKey().root()) : null;
    Condition unerased =
        owner == null
            ? Condition.NONE
            : context
                .isErased(row.column(context.erasureKey()))
                .isNotTrue()
                .noted("The rows of an erased key are no loss.");
    // Without partitions of a column, the window doesn't say where its rows went.
    Condition inReach =
        partitions.onlyIf(
            !since.isNothing() && requireNonNull(table.table().partition()).column() != null);
    boolean recounts = !since.isNothing() || owner != null;
    Condition isNew =
        Condition.all(
            row.column(Appends.COMMITTED_AT).isNotNull().onlyIf(!context.recalls().isAbsent()),
            inReach,
            unerased);
    Expr expected = recounts ? HAD : HAD.plus(SourceOffsets.of(context).gained());
    Statement verdict =
        mindsEveryLoss()
            ? stop(
                requireNonNull(context.consumer().upstream()).address()
                    + " has taken rows out of its source, so the new ones may double them.")
            : new Repeats(table, source, partitions, unerased)
                .find(
                    row.of(context.staged()),
                    isNew,
                    expected.minus(HAS),
                    Texts.joined(
                        " Hint: The source has lost rows, and its past can't be read", wayOn()),
                    stop(
                        "its source was overwritten: new rows repeat rows that it has lost, and"
                            + " would be delivered twice."));
    List<Column> read = optional(owner);
    return !recounts
        ? verdict
        : Statement.of(
            since,
            HAD.set(source.tables().past(CHECKED, THEN, read, partitions).count(unerased)),
            HAD.add(
                source.tables().appended(CHECKED, Variables.END, read, inReach).count(unerased)),
            HAS.set(source.tables().past(Variables.END, NOW, read, partitions).count(unerased)),
            Statement.when(HAS.lt(HAD), verdict));
  }

  /** Sets the start of the partitions that matter, unless all do. */
  private Statement since() {
    Partition partition = context.source().table().partition();
    if (partition == null || partition.range() != null) {
      return Statement.NOTHING;
    }
    Duration expiry = partition.expireAfter().value();
    Statement reason =
        Statement.comment(
            "Expiry and most clean-ups take rows of partitions that no new row can repeat."
                + (expiry == null ? " 1900 stands for the table's start." : ""));
    Expr lowest = expiry == null ? Times.literal(LONG_AGO) : Times.minus(Times.now(), expiry);
    Column time = context.consumer().eventTimeInTarget();
    if (time == null
        || context.source().layout() == Descriptor.Layout.UNRELATED
        || mindsEveryLoss()) {
      return Statement.of(reason, SINCE.set(lowest)).onlyIf(expiry != null);
    }
    Expr earliest =
        Choices.greatest(
            lowest, Times.safeMinus(Aggregates.min(Sql.name(time.name())), Duration.ofDays(1)));
    return Statement.of(
        reason,
        Statement.setFrom(
            Map.of(SINCE, Choices.ifNull(earliest, lowest)),
            From.named(Context.BATCH),
            HAS.gt(Variables.READ)));
  }

  private Statement stop(String cause) {
    return Statement.of(
        context.markStopped(),
        ReadSource.stop(List.of(Sql.string(context.stopped(cause))), List.of(wayOn())));
  }

  private Expr wayOn() {
    return Sql.string(
        ". Only if the rows are all new, run: UPDATE "
            + Identifiers.quote(context.consumer().watermark())
            + " SET "
            + Watermark.SOURCE_CHECKED_AT
            + " = CURRENT_TIMESTAMP() WHERE TRUE");
  }
}
