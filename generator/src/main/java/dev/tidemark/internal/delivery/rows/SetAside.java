package dev.tidemark.internal.delivery.rows;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.plan.RowTime;
import dev.tidemark.internal.delivery.plan.Validation;
import dev.tidemark.internal.delivery.source.ReplayRange;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Windows;
import java.util.List;
import java.util.function.BiFunction;

/** Writes the rows that are held back to the rejected table. */
public record SetAside(Context context) implements Operator {
  /** True if the source still has an entry's row. */
  public static final Condition TRACED = Sql.flag("tidemark_traced");

  private static final String FRESH = "tidemark_set_aside";
  private static final Expr DIGEST = Sql.name("tidemark_digest");
  private static final Row ENTRY = RejectedRows.ENTRY;

  private RejectedRows table() {
    return new RejectedRows(context);
  }

  @Override
  public Statement apply() {
    return context.plan().rejected() == null
        ? Statement.NOTHING
        : Statement.section(
            "Write the rows that are set aside to " + context.plan().rejectedName().brief() + ".",
            new Statement.Choice(
                Mode.CALL.holds(),
                Statement.of(
                    Statement.when(
                        Variables.REJECTED.isPositive(),
                        insert(table().entries(RowFlags.TABLE, StageBatch.isNew(context)))),
                    context.source().isUpdatedInPlace()
                        ? dropDeparted()
                        : context.source().changeLog() != null ? dropPassing() : Statement.NOTHING),
                reconcile()));
  }

  private Statement dropPassing() {
    RowSteps rows = RowSteps.passed(context, null);
    return Statement.when(
        Variables.EVERY_KEY.holds(),
        Statement.comment(
            "When every key is worked out again, a change that passes now loses its entry."),
        Dml.delete(
            table().rows(),
            origin(RejectedRows.SOURCE_ROW)
                .isIn(
                    Select.of(origin(table().sourceRow(rows)))
                        .from(rows.row.of(RowFlags.TABLE))
                        .where(RowFlags.of(context).isHeldBack().not()))));
  }

  /** An entry goes with its row, unless that has come again since. */
  private Statement dropDeparted() {
    RowSteps rows = RowSteps.passed(context, null);
    Expr committed = ENTRY.column(Appends.COMMITTED_AT);
    return Statement.when(
        Condition.all(
            Variables.READ.isPositive(),
            Aggregates.rowsOf(From.table(context.plan().rejectedName())).gt(0)),
        Statement.comment("An entry goes when its row is updated or deleted."),
        Dml.delete(
            table().rows(),
            Condition.exists(
                rows.row.of(RowFlags.TABLE),
                Delta.GOES,
                origin(table().sourceRow(rows)).eq(origin(RejectedRows.SOURCE_ROW)),
                Condition.any(
                    committed.isNull(), committed.lt(rows.row.column(Appends.COMMITTED_AT))))));
  }

  /** Adds an entry for each of these validated rows that has none. */
  public Statement addMissing(String validated) {
    Expr origin = origin(RejectedRows.SOURCE_ROW);
    return insert(
        Select.all(ENTRY.of(table().entries(validated, Condition.NONE).rows()))
            .where(origin.isIn(Select.of(origin).from(table().rows())).not()));
  }

  private Statement insert(Select entries) {
    Table rejected = requireNonNull(context.plan().rejected());
    return Dml.insert(rejected.name(), Column.names(rejected.columns()), entries);
  }

  /** Stages the entries that a snapshot gives. */
  public Statement stageEntries() {
    return table().entries(RowFlags.TABLE, Condition.NONE).into(FRESH);
  }

  private Statement reconcile() {
    boolean inPlace = context.source().isUpdatedInPlace();
    Expr held = Sql.name("tidemark_entries");
    Select counts =
        Select.of(digest().as(DIGEST), Aggregates.countRows().as(held))
            .from(table().rows())
            .groupBy(1);
    return Statement.of(
        stageEntries(),
        Statement.comment(
            "An entry goes once its row has another outcome."
                + (inPlace
                    ? ""
                    : " If the source has lost the row, the entry is all that is left of it.")),
        Dml.delete(
            table().rows(),
            digest()
                .isIn(
                    Select.of(DIGEST)
                        .from(excess().rows())
                        .where(
                            Delta.GOES,
                            Condition.any(TRACED, ReplayRange.ALLOW_FEWER.holds())
                                .onlyIf(!inPlace)))),
        insert(
            Select.of(ENTRY.all())
                .from(ENTRY.of(FRESH).leftJoin(counts.rows()).on(DIGEST.eq(digest())))
                .where(isDue())
                .qualify(Windows.numberAmong(digest()).gt(Choices.orZero(held)))));
  }

  private static Expr digest() {
    return Jsons.digestOf(RejectedRows.text());
  }

  private static Expr origin(Expr sourceRow) {
    return Jsons.digestOf(Jsons.json(Jsons.withoutNulls(sourceRow)));
  }

  /** The same, of those of today's columns that the sample has too; NULL if there is none. */
  private Expr originLike(Expr sourceRow, Expr sample) {
    Expr name = Sql.name("tidemark_name");
    return Select.of(
            Jsons.digestOf(
                Aggregates.joined(
                    Texts.joined(
                        name, Jsons.json(Jsons.withoutNulls(Jsons.member(sourceRow, name)))),
                    name)))
        .from(
            From.unnest(
                Lists.of(
                    context.plan().validation().shown().stream()
                        .map(column -> Sql.string(column.name()))
                        .toList()),
                name.sql()))
        .where(Jsons.member(sample, name).isNotNull())
        .value();
  }

  /**
   * For each entry, the number by which the table has too few, as its sign, and whether it is
   * {@link #TRACED}.
   */
  public Select excess() {
    Expr origin = Sql.name("tidemark_origin");
    BiFunction<Integer, From, Select> side =
        (sign, entries) ->
            Select.of(Sql.number(sign).as(Delta.SIGN), digest().as(DIGEST), RejectedRows.SOURCE_ROW)
                .from(entries)
                .where(isDue());
    RowSteps rows = RowSteps.passed(context, null);
    Condition found = Sql.flag("tidemark_found");
    Expr sample = Sql.name("tidemark_sample");
    Expr held = Sql.name(Validation.SOURCE_ROW);
    Select samples =
        Select.of(
                Aggregates.present(RejectedRows.SOURCE_ROW)
                    .noted("An entry has only the columns that the consumer read in its time.")
                    .as(sample))
            .from(table().rows())
            .groupBy(List.of(Jsons.json(Jsons.namesIn(RejectedRows.SOURCE_ROW))));
    Select source =
        Select.distinct(
                List.of(
                    originLike(table().sourceRow(rows), sample).as(origin),
                    Condition.TRUE.as(found)))
            .from(rows.row.of(RowFlags.TABLE).crossJoin(samples.rows()));
    return Select.of(
            DIGEST,
            Aggregates.sum(Delta.SIGN).as(Delta.SIGN),
            Aggregates.any(found).isTrue().as(TRACED))
        .from(
            Select.of(Sql.STAR, originLike(held, held).as(origin))
                .from(
                    side.apply(1, ENTRY.of(FRESH)).unionAll(side.apply(-1, table().rows())).rows())
                .rows()
                .leftJoin(source.rows())
                .using(origin))
        .groupBy(DIGEST);
  }

  /** An entry without a time can be compared whenever the whole source has been read. */
  private Condition isDue() {
    Replay replay = context.replay();
    if (replay == null) {
      return Condition.NONE;
    }
    ReplayRange range = new ReplayRange(context, replay);
    RowTime time = RowTime.of(context.consumer());
    Condition inRange =
        replay.time() == null || time == null
            ? Condition.NONE
            : Condition.all(
                Condition.any(
                    range.holds(() -> RejectedRows.timeAsStored(time)),
                    RejectedRows.ROW_TIME.isNull().onlyIf(!replay.staysInRange())),
                range.cameSinceStart(arrival -> RejectedRows.valueOf(arrival.inSource())));
    return Condition.all(inRange, range.covers(RejectedRows::valueOf));
  }

  public Statement erase() {
    Condition isUntold =
        Condition.any(
            context.source().erasureKeys().stream()
                .map(
                    key ->
                        Jsons.member(RejectedRows.SOURCE_ROW, List.of(key.root()))
                            .isNull()
                            .noted(
                                "An entry from before the consumer read "
                                    + key.root()
                                    + " can't say whose it is."))
                .toList());
    return Dml.delete(
        table().rows(), Condition.any(context.isErased(RejectedRows::valueOf), isUntold));
  }
}
