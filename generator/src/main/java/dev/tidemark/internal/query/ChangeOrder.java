package dev.tidemark.internal.query;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;
import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Clocks;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Windows;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Where a change stands among those of its key. */
public final class ChangeOrder {
  /** Equal for the positioned changes of a key that tie, and NULL for a row without a position. */
  static final String RANK = "tidemark_rank";

  private static final String PLACE = "tidemark_place";

  /**
   * A row is stamped some time after it was read, so a change that is a little older may be the
   * later one.
   */
  private static final Duration MARGIN = Duration.ofMinutes(30);

  private final ChangeLog log;
  private final Row row;
  private final boolean isNamed;

  /**
   * @param isNamed true if the values have columns of their own, as they must where some rows lack
   *     the source's
   */
  ChangeOrder(ChangeLog log, Row row, boolean isNamed) {
    this.log = log;
    this.row = row;
    this.isNamed = isNamed;
  }

  /** The values of a change's position. */
  public static List<Expr> stored(ChangeLog log, Function<ColumnRef, Expr> column) {
    return log.orderBy().stream()
        .map(
            each ->
                each.clock() == null
                    ? column.apply(each.column())
                    : Clocks.read(each.clock(), column.apply(each.column())))
        .toList();
  }

  /** False for a change that nothing places. */
  public static Condition isKnown(ChangeLog log, Function<ColumnRef, Expr> column) {
    Condition isGiven = Condition.all(stored(log, column).stream().map(Expr::isNotNull).toList());
    UserSql absentWhen = log.positions().absentWhen();
    Clock time = log.changedAt();
    return absentWhen == null || time == null
        ? isGiven
        : Choices.choose(
                Sql.condition(absentWhen),
                Clocks.read(time, column.apply(time.column())).isNotNull(),
                isGiven)
            .holds();
  }

  /** The types of those columns, by their names. */
  public Map<String, TypeKind> kinds() {
    Map<String, TypeKind> kinds = new LinkedHashMap<>();
    log.orderBy()
        .forEach(
            each ->
                kinds.put(
                    "tidemark_order_" + (kinds.size() + 1),
                    each.clock() == null ? each.column().kind() : TypeKind.TIMESTAMP));
    return kinds;
  }

  /** The select list that fills them. */
  List<Expr> named() {
    UserSql absentWhen = log.positions().absentWhen();
    Iterator<String> names = kinds().keySet().iterator();
    return stored(log, row::column).stream()
        .map(
            value ->
                (absentWhen == null
                        ? value
                        : Choices.choose(Sql.condition(absentWhen), Sql.NULL, value))
                    .as(names.next()))
        .toList();
  }

  Expr firstStored() {
    return stored(log, row::column).get(0);
  }

  List<Expr> own() {
    return isNamed ? row.columns(List.copyOf(kinds().keySet())) : stored(log, row::column);
  }

  private List<Expr> values() {
    List<Instant> restarts = log.positions().restarts();
    return restarts.isEmpty()
        ? own()
        : prepend(
            Choices.orZero(
                    Lists.bucket(
                        row.column(ChangeSteps.TIME),
                        Lists.of(restarts.stream().map(Times::literal).toList())))
                .noted("The positions start again at each of these times."),
            own());
  }

  boolean canBeAbsent() {
    return log.positions().absentWhen() != null;
  }

  /** No condition if every change has one. */
  Condition hasPosition() {
    return canBeAbsent() ? own().get(0).isNotNull() : Condition.NONE;
  }

  private List<Expr> timeInstead() {
    return onlyIf(
        canBeAbsent(), Choices.choose(hasPosition(), Sql.NULL, row.column(ChangeSteps.TIME)));
  }

  /** Equal for the changes of a key that tie. */
  Expr text() {
    return ChangeSteps.asText(concat(values(), timeInstead()));
  }

  /**
   * Adds the steps that it needs, and returns the values to sort by.
   *
   * @param withRank true if a later step reads the {@link #RANK}
   */
  List<Expr> sort(Steps steps, boolean withRank) {
    List<Expr> key = List.of(row.column(ChangeSteps.KEY));
    if (withRank || canBeAbsent()) {
      steps.add(
          "ranked",
          row.all(),
          Choices.only(hasPosition(), Windows.denseRank(key, values())).as(RANK));
    }
    Expr rank = row.column(RANK);
    if (!canBeAbsent()) {
      return withRank ? List.of(rank) : values();
    }
    Expr time = row.column(ChangeSteps.TIME);
    Expr before =
        Windows.over(
            Aggregates.max(rank),
            key,
            List.of(
                Choices.choose(
                    hasPosition(),
                    Choices.ifNull(Times.safePlus(time, MARGIN), Times.literal(Times.LAST))
                        .noted("A change without a time is older than no such row."),
                    time),
                hasPosition()));
    steps.add(
        "placed",
        row.all(),
        Choices.firstOf(List.of(rank, before, Sql.ZERO))
            .noted(
                "A row without a position comes after the last change that is over "
                    + Durations.words(MARGIN)
                    + " older.")
            .as(PLACE));
    return prepend(row.column(PLACE), timeInstead());
  }
}
