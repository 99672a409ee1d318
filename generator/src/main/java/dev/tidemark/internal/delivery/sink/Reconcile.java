package dev.tidemark.internal.delivery.sink;

import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.OtherValues;
import dev.tidemark.internal.delivery.core.PartitionSet;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.source.ReplayRange;
import dev.tidemark.internal.delivery.source.Restart;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.sql.Windows;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Writes the {@link Differences} that a replay has staged, unless that would lose something. */
record Reconcile(Differences differences) {
  private static final Variable UPDATED = Variables.count("updated");
  private static final Variable LOST = Variables.count("lost");
  private static final Variable UNCLEAR = Variables.count("unclear");
  private static final Condition IN_PLACE = Difference.CHANGE.holds();
  private static final Condition NOT_IN_PLACE =
      Sql.name(Difference.COLUMN).ne(Difference.CHANGE.value());
  private static final From ROWS = From.named(Differences.TABLE);

  private Target target() {
    return differences.context().target();
  }

  /** Counts the differences, and refuses those that would lose something. */
  Statement check() {
    Map<Variable, Expr> figures =
        new LinkedHashMap<>(Map.of(Variables.WRITTEN, Aggregates.countIf(Delta.COMES)));
    figures.put(Variables.REMOVED, Aggregates.countIf(Delta.GOES));
    figures.put(
        Variables.CHANGED,
        Aggregates.countIf(
            Condition.all(
                Delta.GOES,
                Sql.name(Difference.COLUMN)
                    .isIn(
                        Lists.of(
                            List.of(Difference.CHANGE.value(), Difference.REWRITE.value()))))));
    figures.put(UPDATED, Aggregates.countIf(Condition.all(Delta.GOES, IN_PLACE)));
    figures.put(LOST, Aggregates.countIf(Difference.LOST.holds()));
    figures.put(UNCLEAR, Aggregates.countIf(Difference.UNCLEAR.holds()));
    Stream.ofNullable(differences.replay().time())
        .map(BoundConsumer.Assignment::target)
        .forEach(
            time ->
                figures.putAll(
                    places(time).spanning(Choices.only(Delta.GOES, Sql.name(time.name())))));
    BoundConsumer consumer = target().consumer();
    String name = consumer.target().brief();
    return Statement.of(
        Statement.setFrom(figures, ROWS),
        Statement.require(
            UNCLEAR.isZero(),
            Replay.REFUSED
                + "rows may have moved across the edge of the range, and nothing says which. Replay"
                + " with --all."),
        ReplayRange.refuse(
            Condition.all(LOST.isPositive(), ReplayRange.ALLOW_FEWER.isNotTrue()),
            Sql.string("the source no longer has "),
            Texts.of(LOST),
            Sql.string(
                " of the rows of "
                    + name
                    + ". A clean-up or expiry took them, or they were edited."),
            Choices.choose(
                Restart.STAYS.holds(),
                Sql.string(
                    " Choose a range without them. Or, to remove them from the target too, give"
                        + " --allow-fewer."),
                Sql.string(
                    " A row that was loaded again with other values counts as lost. Copy aside any"
                        + " that you must keep, and give --allow-fewer."))));
  }

  /**
   * @param isStaged true if the change has a table already, whose rows give way
   */
  Statement stageChange(boolean isStaged) {
    Delta delta = differences.delta();
    List<Expr> values = Sql.names(delta.names());
    return Statement.of(
        isStaged
            ? Statement.of(
                Dml.delete(From.named(delta.table())),
                delta.add(Select.of(delta.unnamed(Delta.SIGN, values)).from(ROWS)))
            : delta.ifNeeded(Condition.NONE, delta.stage(Delta.SIGN, values, ROWS)),
        delta.doubtIfRowsGo());
  }

  Statement write(Function<Row, Condition> slice) {
    Target target = target();
    Table table = target.consumer().target();
    Row fresh = new Row("tidemark_new_row");
    Select updates =
        Select.of(Sql.name(Differences.REPLACES), fresh.whole())
            .from(fresh.of(ROWS))
            .where(Delta.COMES, IN_PLACE)
            .qualify(Windows.numberAmong(Sql.name(Differences.REPLACES)).eq(1));
    return Statement.of(
        Statement.when(
            Variables.REMOVED.gt(UPDATED),
            Dml.delete(
                target.rows(),
                isStored(NOT_IN_PLACE),
                slice.apply(Row.BARE),
                Condition.all(
                        Variables.CHANGED.gt(UPDATED),
                        OtherValues.exist(table, target.consumer()::writes, target.row()))
                    .fails(
                        Replay.REFUSED
                            + "it would empty columns of "
                            + table.brief()
                            + " that it doesn't write. Declare those columns again, or drop"
                            + " them."))),
        Statement.when(
            UPDATED.isPositive(),
            Statement.comment(
                "An update keeps the row's commit time, and the columns that the consumer doesn't"
                    + " write."),
            Dml.updateFrom(
                target.rows(),
                differences.compared(),
                updates.rows(),
                fresh,
                inPlaces(),
                slice.apply(Row.BARE),
                differences.digest(Row.BARE).eq(Sql.name(Differences.REPLACES)))),
        target.explained(target.insert(ROWS, Delta.COMES, NOT_IN_PLACE, slice.apply(Row.BARE))));
  }

  /** The target's rows that go, and whose difference meets the condition. */
  private Condition isStored(Condition chosen) {
    return Condition.all(
        inPlaces(), Difference.goes(differences.digest(Row.BARE), Differences.TABLE, chosen));
  }

  private Condition inPlaces() {
    BoundConsumer.Assignment time = differences.replay().time();
    return time == null
        ? target().everything()
        : places(time.target()).inRangeOrIsNull(Sql.name(time.name()));
  }

  private static PartitionSet places(Column time) {
    return PartitionSet.named("place", time.kind(), TypeKind.DATE);
  }
}
