package dev.tidemark.internal.delivery.sink;

import static dev.tidemark.internal.value.Sequences.concat;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.OtherValues;
import dev.tidemark.internal.delivery.core.PartitionSet;
import dev.tidemark.internal.delivery.definition.LogDefinition;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.sql.Windows;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes the rows of the touched keys in a target or a history equal to what they should be. Only
 * those that differ are written.
 *
 * @param noun tells its variables from those of the other table
 * @param bounds the columns that it has besides the target's
 */
record KeyedRows(TouchedKeys touched, Delta delta, String noun, List<String> bounds) {
  private Context context() {
    return touched.context();
  }

  private Table table() {
    return delta.basis();
  }

  private Row stored() {
    return context().as().target();
  }

  private From rows() {
    return stored().of(table().name());
  }

  private List<String> columns() {
    return concat(context().consumer().written(), bounds);
  }

  private Expr digest(Row row) {
    Replay replay = context().replay();
    List<BoundConsumer.Assignment> compared =
        replay == null ? Replay.repeatable(context().consumer()) : replay.compared();
    return Jsons.digest(
        concat(
            Jsons.exactly(
                compared.stream().map(BoundConsumer.Assignment::target).toList(),
                column -> row.column(column.name())),
            row.columns(bounds)));
  }

  /** The partition column, if it is a time that the consumer writes. */
  private @Nullable Column place() {
    Partition partition = table().partition();
    return partition == null
            || !partition.kind().isCalendar()
            || columns().stream().noneMatch(partition.columnName()::equalsIgnoreCase)
        ? null
        : table().column(partition.columnName());
  }

  static PartitionSet places(String noun, Column place) {
    return PartitionSet.named(noun + "_place", place.kind(), TypeKind.DATE);
  }

  static Map<Variable, Expr> spanning(PartitionSet places, Expr value, Column place) {
    return places.spanning(value, Times.day(value, place.kind()));
  }

  private Statement findPlaces() {
    Column place = place();
    if (place == null) {
      return Statement.NOTHING;
    }
    Expr value = stored().column(place.name());
    return Statement.of(
        touched
            .checkPlaces(Aggregates.rowsOf(rows(), isInPlaces(), touched.have(stored())))
            .onlyIf(bounds.isEmpty()),
        Statement.when(
            touched.areUnplaced().onlyIf(bounds.isEmpty()),
            Statement.comment(
                "Only the key and the partition column are read to find the partitions of these"
                    + " keys."),
            Statement.setFrom(
                spanning(places(noun, place), value, place),
                rows(),
                PartitionSql.everything(table(), stored()),
                touched.have(stored()))));
  }

  private Condition isInPlaces() {
    Column place = place();
    return place == null
        ? PartitionSql.everything(table(), stored())
        : places(noun, place)
            .holdsOrIsNull(
                stored().column(place.name()),
                Times.day(stored().column(place.name()), place.kind()));
  }

  /** Stages the change that leads to these rows, and counts it. */
  Statement stage(Select wanted) {
    Row side = context().as().side();
    Steps steps = Steps.from(side, "wanted", wanted);
    steps.add(
        "sides",
        steps
            .next(delta.signed(Sql.ONE, List.of(side.all())))
            .unionAll(
                Select.of(delta.unnamed(Sql.number(-1), Sql.names(columns())))
                    .from(rows())
                    .where(isInPlaces(), touched.have(stored()))));
    steps.add("hashed", steps.passing(digest(Row.BARE).as(Difference.DIGEST)));
    Map<Variable, Expr> counts =
        new LinkedHashMap<>(Map.of(delta.come(), Aggregates.countIf(Delta.COMES)));
    counts.put(delta.go(), Aggregates.countIf(Delta.GOES));
    return Statement.of(
        findPlaces(),
        steps.before(steps.passing().qualify(Difference.isUnequal())).into(delta.table()),
        Statement.setFrom(counts, From.named(delta.table())));
  }

  Condition areMany() {
    return delta.come().plus(delta.go()).gt(delta.slices().size());
  }

  /**
   * True for a row of the change that nothing could bring back, once the table of changes can't
   * account for it. Only the source can then, as far as it keeps its past.
   */
  Condition isLost() {
    Descriptor source = context().source();
    Row side = context().as().side();
    return Condition.all(
            Delta.GOES,
            context().isUnerased(side),
            touched
                .keyOf(side)
                .isIn(Select.of(Sql.name(ChangeSteps.KEY)).from(LogDefinition.MERGED))
                .isNotTrue()
                .onlyIf(!source.isUpdatedInPlace() && !source.expires()))
        .onlyIf(!source.isUpdatedInPlace() || !bounds.isEmpty());
  }

  Condition hasLost() {
    return Condition.exists(delta.rows(context().as().side()), isLost());
  }

  /** The keys whose rows both go and come have as many changed ones as they have of the fewer. */
  Expr countRewritten() {
    Row side = context().as().side();
    Expr pairs = Sql.name("tidemark_pairs");
    Select byKey =
        Select.of(
                Choices.least(Aggregates.countIf(Delta.GOES), Aggregates.countIf(Delta.COMES))
                    .as(pairs))
            .from(delta.rows(side))
            .groupBy(touched.keyOf(side));
    return Select.of(Choices.orZero(Aggregates.sum(pairs))).from(byKey.rows()).value();
  }

  /** The change, with each row's {@link Difference}. */
  Select differences() {
    Row side = context().as().side();
    Expr key = touched.keyOf(side);
    Map<Condition, Expr> words = new LinkedHashMap<>();
    if (!isLost().isAbsent()) {
      words.put(Condition.all(ChangeTable.BROKEN.holds(), isLost()), Difference.LOST.value());
    }
    words.put(
        Windows.numberAmong(key, Delta.SIGN)
            .le(
                Choices.least(
                    Windows.among(Aggregates.countIf(Delta.GOES), key),
                    Windows.among(Aggregates.countIf(Delta.COMES), key))),
        Difference.REWRITE.value());
    words.put(Delta.COMES, Difference.COME.value());
    return Select.of(
            side.all(), Choices.firstThatHolds(words, Difference.GO.value()).as(Difference.COLUMN))
        .from(delta.rows(side));
  }

  Statement write() {
    Condition losesNothing =
        OtherValues.refuse(table(), columns()::contains, stored(), delta.come().isPositive());
    return Statement.of(
        delta.inSlices(
            Condition.NONE,
            slice ->
                Statement.of(
                    Statement.when(
                        delta.go().isPositive(),
                        Dml.delete(
                            rows(),
                            isInPlaces(),
                            touched.mayHave(stored()),
                            slice.apply(stored()),
                            Difference.goes(digest(Row.BARE), delta.table()),
                            losesNothing)),
                    Statement.when(
                        delta.come().isPositive(),
                        context()
                            .target()
                            .explained(
                                Dml.insert(
                                    table().name(),
                                    columns(),
                                    Select.of(Sql.names(columns()))
                                        .from(delta.table())
                                        .where(Delta.COMES, slice.apply(Row.BARE))))))));
  }
}
