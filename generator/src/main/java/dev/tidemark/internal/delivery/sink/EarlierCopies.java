package dev.tidemark.internal.delivery.sink;

import static dev.tidemark.internal.value.Sequences.concat;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.Copies;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.plan.RowTime;
import dev.tidemark.internal.delivery.rows.RowFlags;
import dev.tidemark.internal.delivery.rows.RowOutcome;
import dev.tidemark.internal.delivery.rows.RowSteps;
import dev.tidemark.internal.delivery.source.Redelivery;
import dev.tidemark.internal.delivery.source.SourceRows;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.query.DedupeSql;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads copies of earlier commits from the source again: all of them for a table of keys that is
 * filled again, and else those that an erased row had beaten.
 */
record EarlierCopies(Copies copies) {
  private static final String ERASED_WINNERS = "tidemark_erased_winners";

  private Context context() {
    return copies.context();
  }

  /** Adds them to a call's staged rows. */
  Statement recall() {
    Context context = context();
    SourceRows source = SourceRows.of(context);
    Statement counted = Variables.REREAD.add(Sql.ROW_COUNT).onlyIf(context.erases());
    Statement revive =
        !context.plan().watches().revives()
            ? Statement.NOTHING
            : Statement.when(
                Variables.ERASING.holds(),
                Statement.comment(
                    "A copy that lost to an erased row wins now. Only the keys are read, unless"
                        + " there is such a copy."),
                stageErasedWinners(),
                Statement.when(
                    Condition.exists(beaten(source::only, List.of(Sql.ONE))),
                    Dml.insert(
                        From.named(Context.SOURCE),
                        List.of(),
                        beaten(
                            unused -> source.snapshot(Condition.NONE),
                            source.row().columns(source.names()))),
                    counted));
    Statement all =
        !copies.plan().recallsSource()
            ? revive
            : new Statement.Choice(
                Variables.EVERY_KEY.holds(),
                Statement.of(
                    Statement.comment(
                        "The table of keys is filled again, and only the source knows the keys that"
                            + " have no row in the target."),
                    source.recall(),
                    counted),
                revive);
    return all.isNothing()
        ? all
        : Statement.when(
            Condition.all(Mode.CALL.holds(), Variables.WATERMARK.isNotNull()),
            new Statement.Explained(all, Replay.NEW_COLUMN_HINT));
  }

  private Select beaten(Function<Set<String>, Select> read, List<Expr> columns) {
    Context context = context();
    SourceRows source = SourceRows.of(context);
    Row row = source.row();
    Set<String> roots =
        Stream.concat(copies.dedupe().key().stream(), context.source().erasureKeys().stream())
            .map(ColumnRef::root)
            .collect(Collectors.toSet());
    Steps steps = RowFlags.of(context).withComputed(read.apply(roots), roots);
    return steps
        .last(columns)
        .where(context.isErased(row::column).isNotTrue(), hasErasedWinner(copies.keyInSource(row)));
  }

  /**
   * Stages the keys whose winners are erased. BigQuery may not make a join of a subquery that holds
   * another. Only the table of keys knows the winners that {@code where} left out.
   */
  Statement stageErasedWinners() {
    Context context = context();
    Target target = context.target();
    KeyTable keys = new KeyTable(copies);
    boolean fromKeys = context.consumer().leavesRowsOut();
    Function<ColumnRef, Expr> key =
        fromKeys ? copies.keyInKeys(context.as().known()) : copies.keyInTarget(target.row());
    Select parts =
        Select.of(
            copies.plan().identity().key().stream()
                .map(part -> key.apply(part).as(copies.plan().partOfKey(part).column().name()))
                .toList());
    return (fromKeys
            ? parts
                .from(keys.everyKey(concat(keys.identity(), keys.owners())))
                .where(keys.isErased())
            : parts.from(target.rows()).where(target.everything(), context.isErased(target.row())))
        .into(ERASED_WINNERS);
  }

  Condition hasErasedWinner(Function<ColumnRef, Expr> key) {
    Row erased = context().as().rival();
    return copies.isAmong(key, erased.of(ERASED_WINNERS), copies.keyInKeys(erased), Condition.NONE);
  }

  /** The {@link RowOutcome} of a winner of the batch. */
  Expr outcome(RowSteps rows) {
    Expr own = RowOutcome.of(rows.where());
    return !copies.plan().recallsSource()
        ? own
        : Choices.choose(
            new Redelivery(context()).isNew(rows.row::column),
            own,
            ofEarlier(rows::stored, rows::value, rows.where()));
  }

  /**
   * The same for a row of an earlier commit. A table of keys that is filled again has forgotten the
   * expired rows, which are in the totals already.
   */
  Expr ofEarlier(
      Function<ColumnRef, Expr> key,
      Function<BoundConsumer.Assignment, Expr> value,
      Condition passes) {
    Context context = context();

    BoundConsumer.Assignment time = RowTime.ofPartition(context.consumer());
    Condition isForgotten =
        context.consumer().retention() == null || time == null
            ? Condition.NONE
            : Condition.all(
                Variables.EVERY_KEY.holds(), context.target().hasExpired(value.apply(time)));
    return RowOutcome.ofEarlier(
        Condition.all(
                Condition.any(
                    Variables.ERASING.holds().onlyIf(context.plan().watches().revives()),
                    context.redelivers()),
                DedupeSql.hasKey(copies.dedupe(), key),
                isForgotten.isNotTrue().onlyIf(!isForgotten.isAbsent()))
            .onlyIf(context.plan().revives()),
        passes);
  }
}
