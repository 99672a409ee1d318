package dev.tidemark.internal.delivery.sink;

import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.source.ReplayRange;
import dev.tidemark.internal.delivery.source.SourceRows;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.query.DedupeSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Windows;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The rows in which a target differs from what a replay makes of the source, each with its {@link
 * Difference}.
 */
public record Differences(Context context, Replay replay, Delta delta) {
  public static final String TABLE = "tidemark_differences";

  /** For a row that comes, the digest of the one that it replaces. */
  static final String REPLACES = "tidemark_replaces";

  static final Expr ORIGIN = Sql.name("tidemark_origin");
  static final Expr COPIED = Sql.name("tidemark_copied");
  static final Condition TRACED = Sql.flag("tidemark_traced");

  private static final Expr EVENT = Sql.name("tidemark_event");
  private static final Condition DUE = Sql.flag("tidemark_due");
  private static final Expr OLD = Sql.name("tidemark_old");
  private static final Expr NEW = Sql.name("tidemark_new");

  private Row side() {
    return context.as().side();
  }

  /** The columns that a replay can work out, and so compares. */
  List<String> compared() {
    return replay.compared().stream().map(BoundConsumer.Assignment::name).toList();
  }

  public Expr digest(Row row) {
    return Jsons.digest(
        Jsons.exactly(
            replay.compared().stream().map(BoundConsumer.Assignment::target).toList(),
            column -> row.column(column.name())));
  }

  /**
   * @param fresh the temporary table of the rows that the target should have, if they are delivered
   * @param stored selects the target's rows to compare; no row may meet two of these
   * @param isDue true for a row that is to be corrected, wherever its event's other rows lie
   */
  Statement stage(
      String fresh, Condition delivered, List<Condition> stored, Function<Row, Condition> isDue) {
    Row side = side();

    Steps steps = Steps.from(side, "sides", sides(fresh, delivered, stored));
    Expr copied = Jsons.jsonOf(origin().stream().map(each -> Sql.name(each.name())).toList());
    step(
        steps,
        "spelt",
        copied.as(COPIED),
        digest(Row.BARE).as(Difference.DIGEST),
        isDue.apply(Row.BARE).isTrue().as(DUE));
    trace(steps);
    SameEvent same = new SameEvent(context, replay, side);
    From guessed = step(steps, "guessed", same.guess().as(SameEvent.GUESS));
    step(steps, "paired", same.confirmed(guessed).as(EVENT));
    if (!context.consumer().positions().isEmpty()) {
      steps.add("placed", side.allReplacing(List.of(Jsons.digest(withPositions(EVENT)).as(EVENT))));
    }
    step(
        steps,
        "counted",
        Windows.among(Aggregates.countIf(Delta.GOES), EVENT).as(OLD),
        Windows.among(Aggregates.countIf(Delta.COMES), EVENT).as(NEW),
        Windows.among(Aggregates.any(DUE), EVENT).as("tidemark_touched"),
        Windows.among(Aggregates.min(Choices.only(Delta.GOES, Difference.DIGEST)), EVENT)
            .as(REPLACES));
    keepUnjudged(steps);
    return steps
        .last(Sql.STAR, outcome().as(Difference.COLUMN))
        .where(
            Condition.any(DUE, Condition.all(Sql.flag("tidemark_touched"), OLD.gt(0), NEW.gt(0)))
                .noted(
                    "A row that moves across the edge of the range is corrected on both"
                        + " sides."))
        .into(TABLE);
  }

  /**
   * Of the rows that one source row gives, only those in the same position can stand for each
   * other.
   */
  private List<Expr> withPositions(Expr ofSourceRow) {
    return prepend(
        ofSourceRow,
        context.consumer().positions().stream().map(each -> side().column(each.name())).toList());
  }

  /**
   * In a repair, a row that takes the place of a stored one keeps the values that can't be worked
   * out again.
   */
  private void keepUnjudged(Steps steps) {
    List<String> compared = compared();
    List<String> kept =
        context.consumer().written().stream()
            .filter(name -> replay.repairs() && !compared.contains(name))
            .toList();
    if (!kept.isEmpty()) {
      Stream<Expr> values =
          kept.stream()
              .map(
                  name ->
                      Choices.choose(
                              Condition.all(Delta.COMES, OLD.gt(0)),
                              Windows.firstBy(side().column(name), EVENT, Delta.SIGN),
                              side().column(name))
                          .as(name));
      steps.add("kept", steps.next(prepend(side().allExcept(kept), values.toList())));
    }
  }

  private static From step(Steps steps, String name, Expr... added) {
    return steps.add(name, steps.passing(added));
  }

  /** Erased rows go in a step of their own, whether or not the source still has them. */
  private Select sides(String fresh, Condition delivered, List<Condition> stored) {
    Target target = context.target();
    Row row = target.row();
    Row batch = context.as().batch();
    Select sides =
        Select.of(prepend(Sql.ONE.as(Delta.SIGN), target.asWritten(Row.BARE)))
            .from(batch.of(fresh))
            .where(delivered, isKept(batch));
    for (Condition chosen : stored) {
      sides =
          sides.unionAll(
              Select.of(prepend(Sql.number(-1), Sql.names(context.consumer().written())))
                  .from(target.rows())
                  .where(
                      chosen,
                      isKept(row),
                      context.isUnerased(row),
                      new ReplayRange(context, replay)
                          .covers(column -> target.column(row, column))));
    }
    return sides;
  }

  /** A row that has expired is still in the rollups, so it must not come a second time. */
  private Condition isKept(Row row) {
    Duration retention = context.consumer().retention();
    Column place = context.consumer().place();
    if (retention == null || place == null) {
      return Condition.NONE;
    }
    Expr time = row.column(place.name());
    return Condition.any(
            time.ge(
                Times.stored(
                    Times.minus(Times.now(), retention.minusHours(1)), place.kind(), Zone.UTC)),
            time.isNull())
        .noted("Rows that have expired, or will within the hour, stay as they are.");
  }

  /** The source's own values that the target holds unchanged. */
  private List<BoundConsumer.Copied> origin() {
    Descriptor source = context.source();
    return context.consumer().assignments().stream()
        .filter(BoundConsumer.Copied.class::isInstance)
        .map(BoundConsumer.Copied.class::cast)
        .filter(
            each ->
                source.table().column(each.from().name()) != null
                    && !source.isReplaced(each.from().name()))
        .filter(
            each ->
                each.from().type().equals(each.target().type())
                    && each.from().fields().equals(each.target().fields()))
        .toList();
  }

  /** Keeps the rows that differ, and marks those that the source still has. */
  private void trace(Steps steps) {
    Descriptor source = context.source();
    Expr origin = Jsons.digestOf(COPIED).as(ORIGIN);
    Expr inSource =
        Jsons.digest(origin().stream().map(each -> Sql.name(each.from().name())).toList());
    From staged = SourceRows.of(context).row().of(context.staged());
    String meaning =
        "True if the source still has these rows, whether or not they are to be delivered.";
    // No DELETE takes only some of the rows that are equal in every column and arrived together.
    if (origin().size() == source.table().columns().size() && !source.arrivalClocks().isEmpty()) {
      steps.add("unequal", steps.passing(origin).qualify(Difference.isUnequal()));
      step(
          steps, "traced", ORIGIN.isIn(Select.of(inSource).from(staged)).noted(meaning).as(TRACED));
      return;
    }
    Expr had = Sql.name("tidemark_in_source");
    Dedupe dedupe = source.dedupe();
    Condition isOneEvent =
        dedupe == null
            ? Condition.NONE
            : Condition.all(
                had.isNotNull(),
                DedupeSql.hasKey(dedupe, part -> context.target().column(side(), part)));
    steps.add(
        "unequal",
        steps
            .passing(
                origin,
                Windows.over(Aggregates.countIf(Delta.GOES), withPositions(COPIED), List.of())
                    .as(OLD))
            .qualify(Difference.isUnequal()));
    steps.add(
        "traced",
        Select.of(
                side().allExcept(List.of(OLD.sql())),
                Condition.any(OLD.le(Choices.orZero(had)), isOneEvent).noted(meaning).as(TRACED))
            .from(
                steps
                    .input()
                    .leftJoin(
                        Select.of(inSource.as(ORIGIN), Aggregates.countRows().as(had))
                            .from(staged)
                            .groupBy(1)
                            .rows())
                    .using(ORIGIN)));
  }

  private Expr outcome() {
    Function<Condition, Condition> isOneRow =
        half ->
            Windows.among(Aggregates.countDistinct(Choices.only(half, Difference.DIGEST)), EVENT)
                .eq(1);
    List<String> compared = compared();
    Map<Condition, Expr> words = new LinkedHashMap<>();
    words.put(Condition.all(DUE.not(), OLD.ne(NEW)), Difference.UNCLEAR.value());
    // An update would keep values that the views can't learn from the new row.
    if (delta.views().stream()
        .flatMap(view -> view.wanted().stream())
        .allMatch(column -> compared.contains(column.name()))) {
      words.put(
          Condition.all(OLD.eq(NEW), isOneRow.apply(Delta.GOES), isOneRow.apply(Delta.COMES)),
          Difference.CHANGE.value());
    }
    words.put(
        Windows.numberAmong(EVENT, Delta.SIGN).le(Choices.least(OLD, NEW)),
        Difference.REWRITE.value());
    words.put(Delta.COMES, Difference.COME.value());
    words.put(TRACED, Difference.GO.value());
    return Choices.firstThatHolds(words, Difference.LOST.value());
  }
}
