package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sets a call's copies against the known ones of some days, and writes the winners in place of the
 * losers. It reads the target only if a known copy is beaten, and then only that copy's partition.
 */
final class CallContest {
  /**
   * For each known copy that a winner beats, its day in the table of keys and its place in the
   * target.
   */
  private static final String BEATS = "tidemark_beats";

  private static final String DAY = "tidemark_day";
  private static final Variable BEATEN = Variable.of("tidemark_beaten", TypeKind.INT64);

  private final Rivals rivals;
  private final List<Column> wanted;
  private final KeyTable keys;
  private final CopyValues values;
  private final Aliases as;
  private final Target target;

  /**
   * True if the winners as they are can serve as the rows that come, which saves staging them
   * again.
   */
  private final boolean isChange;

  private final String winners;

  CallContest(Rivals rivals, List<Column> wanted) {
    BoundConsumer consumer = rivals.consumer;
    this.rivals = rivals;
    this.wanted = wanted;
    this.keys = rivals.keys;
    this.values = keys.values;
    this.as = keys.aliases;
    this.target = new Target(consumer);
    this.isChange =
        !wanted.isEmpty()
            && !consumer.leavesRowsOut()
            && wanted.stream().allMatch(target::hasStoredType)
            && Row.beside(consumer.source().columns())
                .equals(Row.beside(consumer.target().columns()));
    this.winners = isChange ? Target.CHANGE : CopyContest.WINNERS;
  }

  Statement statements() {
    Condition hasRows = rivals.scope.hasRows();
    return Statement.of(
        rivals.section(
            List.of(keys.search.story()),
            Statement.when(
                hasRows, keys.search.findDays(keys), stageWinners(), rivals.tally(winners))),
        rivals.writingSection(
            Statement.of(Statement.when(hasRows, addNewKeys(), replace()), keys.count())));
  }

  private Statement stageWinners() {
    Row rival = as.rival();
    boolean staged = rivals.canExpire();
    Steps steps = new Steps(rival, keys.batch(), List.of(), Condition.NONE);
    From byKey = rival.of(steps.add("rivals", staged ? stagedByKey() : knownByKey()));
    List<Expr> columns = new ArrayList<>(List.of(as.batch().all(), rival.column(BEATS)));
    if (isChange) {
      columns.add(0, Sql.number(1).as(Delta.SIGN));
    }
    return Statement.of(
        staged ? rivals.stage(keys.rows(), List.of(KeyTable.DAY.as(DAY))) : Statement.NOTHING,
        new Statement.Stage(
            winners,
            steps
                .select(columns)
                .from(
                    keys.batch()
                        .leftJoin(byKey)
                        .on(rivals.sameKey(values.keyInBatch(as.batch()), values.keyInKeys(rival))))
                .where(
                    Choices.ifNull(rival.column(Rivals.STANDS_COLUMN), Condition.FALSE)
                        .holds()
                        .not())));
  }

  /**
   * A key has several known copies if an earlier search was too narrow. They stand or fall
   * together.
   */
  private Select knownByKey() {
    List<Expr> key = rivals.key(as.known());
    List<Expr> columns = new ArrayList<>(key);
    columns.add(rivals.verdict(wins -> Aggregates.any(wins.holds()).holds()));
    columns.add(whereabouts(KeyTable.DAY, keys.placeIn(as.known())));
    return rivals.pairs(columns, keys.rows(), isFirstElement()).groupBy(key.size());
  }

  /** One row of a key is enough to compare, and the others would each repeat its beaten copies. */
  private Condition isFirstElement() {
    return Condition.all(
        rivals.consumer.positions().stream()
            .map(
                position -> Choices.ifNull(as.batch().column(position.name()), Sql.number(0)).eq(0))
            .toList());
  }

  private Select stagedByKey() {
    List<Expr> key = rivals.key(as.known());
    List<Expr> columns = new ArrayList<>(key);
    columns.add(Aggregates.any(Rivals.STANDS).as(Rivals.STANDS_COLUMN));
    columns.add(whereabouts(Sql.name(DAY), as.known().column(KeyTable.PLACE)));
    return Select.of(columns).from(as.known().of(Rivals.TABLE)).groupBy(key.size());
  }

  private Expr whereabouts(Expr day, @Nullable Expr place) {
    Map<String, Expr> fields = new LinkedHashMap<>(Map.of(DAY, day));
    if (place != null) {
      fields.put(KeyTable.PLACE, place);
    }
    return Aggregates.arrayOf(Structs.of(fields)).as(BEATS);
  }

  private static Condition beatsAny(Row winner) {
    return Lists.length(winner.column(BEATS)).gt(0);
  }

  private Statement addKeys(Condition chosen) {
    return keys.add(winners, as.winner(), rivals.delivered, chosen);
  }

  /** Counting is free, so a call whose keys are all new never looks for beaten copies. */
  private Statement addNewKeys() {
    List<Variable> variables = new ArrayList<>(List.of(BEATEN));
    List<Expr> figures = new ArrayList<>(List.of(Aggregates.countRows()));
    variables.addAll(CopySearch.DAYS.variables());
    figures.addAll(Days.spanning(Sql.name(DAY), Sql.name(DAY)));
    Column place = target.place();
    if (place != null) {
      Expr known = Sql.name(KeyTable.PLACE);
      // Whole numbers could be too many for a variable, so they get only the range.
      int count = place.kind().isCalendar() ? 3 : 2;
      variables.addAll(places(place).variables().subList(0, count));
      figures.addAll(Days.spanning(known, Times.day(known, place.kind())).subList(0, count));
    }
    return Statement.of(
        addKeys(Choices.ifNull(Lists.length(as.winner().column(BEATS)), Sql.number(0)).eq(0)),
        Statement.comment(
            "Those were the new keys. If that was not every winner, some may have beaten a known"
                + " copy."),
        BEATEN.set(
            Select.of(Aggregates.countRows())
                .from(From.named(winners))
                .value()
                .minus(Sql.ROW_COUNT)),
        Statement.when(
            BEATEN.isPositive(),
            new Statement.Assign(
                variables, Select.asStruct(figures).from(beatenCopies()).value())));
  }

  private From beatenCopies() {
    return From.named(winners).crossJoin(From.unnest(Sql.name(BEATS)));
  }

  private static Days places(Column place) {
    return Days.named("place", place.kind(), TypeKind.DATE);
  }

  private Condition inBeatenPlaces() {
    Column place = target.place();
    if (place == null) {
      return target.everything();
    }
    Expr column = as.target().column(place.name());
    return place.kind().isCalendar()
        ? places(place).holdsOrIsNull(column, Times.day(column, place.kind()))
        : Condition.any(places(place).inRange(column), column.isNull());
  }

  private Condition isBeaten(Function<ColumnRef, Expr> key) {
    return Condition.exists(
        as.winner().of(winners),
        Condition.all(beatsAny(as.winner()), rivals.sameKey(values.keyInBatch(as.winner()), key)));
  }

  private Statement replace() {
    Target.Addition added =
        new Target.Addition(
            winners, as.winner(), isChange ? Sql.name(Delta.SIGN).gt(0) : rivals.delivered);
    Condition beaten = Condition.all(inBeatenPlaces(), isBeaten(values.keyInTarget(as.target())));
    Days days = CopySearch.DAYS;
    return Statement.of(
        isChange ? Statement.NOTHING : target.stageChange(added, null, wanted),
        Statement.when(
            BEATEN.isPositive(),
            keys.delete(
                Condition.all(days.inRange(KeyTable.DAY), days.inList(KeyTable.DAY)),
                isBeaten(values.keyInKeys(as.known()))),
            addKeys(beatsAny(as.winner())),
            target.addRemoved(wanted, beaten)),
        target.inSlices(
            place ->
                target
                    .placesOf(added, place)
                    .unionAll(Select.of(Sql.name(KeyTable.PLACE)).from(beatenCopies())),
            slice ->
                Statement.of(
                    Statement.when(
                        BEATEN.isPositive(),
                        target.delete(beaten, slice),
                        Variables.REMOVED.add(Sql.ROW_COUNT)),
                    target.insert(added, slice))));
  }
}
