package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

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
import dev.tidemark.internal.sql.SelectList;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Windows;
import dev.tidemark.internal.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The rows in which a target differs from what a replay makes of the source, each with its outcome.
 */
final class Differences {
  /** What a replay does with a row that differs. */
  enum Outcome {
    COME,
    GO,
    /** It would go only because the source has lost it. */
    LOST,
    /** It is updated in place. */
    CHANGE,
    /**
     * It changes too, but nothing says which of several rows it becomes, so it is deleted and
     * inserted.
     */
    REWRITE,
    /** It lies outside the range, and may or may not be the same event as a row within it. */
    UNCLEAR;

    Condition holds() {
      return Sql.name(OUTCOME).eq(Sql.string(word()));
    }

    String word() {
      return Text.lower(name());
    }
  }

  static final String DIGEST = "tidemark_digest";

  /** For a row that comes, the digest of the one that it replaces. */
  static final String REPLACES = "tidemark_replaces";

  static final Condition GOES = Sql.name(Delta.SIGN).lt(0);
  static final Condition COMES = Sql.name(Delta.SIGN).gt(0);

  static final String OUTCOME = "tidemark_outcome";

  static final Expr SIGN = Sql.name(Delta.SIGN);
  static final Expr ORIGIN = Sql.name("tidemark_origin");
  static final Expr COPIED = Sql.name("tidemark_copied");

  private static final Expr EVENT = Sql.name("tidemark_event");
  private static final Condition DUE = Sql.flag("tidemark_due");
  static final Condition TRACED = Sql.flag("tidemark_traced");
  private static final Expr OLD = Sql.name("tidemark_old");
  private static final Expr NEW = Sql.name("tidemark_new");

  private final Replay replay;
  private final BoundConsumer consumer;
  private final Target target;
  private final Row side;

  Differences(Replay replay) {
    this.replay = replay;
    this.consumer = replay.consumer();
    this.target = new Target(consumer);
    this.side = Aliases.of(consumer).side();
  }

  /** The columns that a replay can work out, and so compares. */
  List<String> compared() {
    return replay.compared().stream().map(each -> each.target().name()).toList();
  }

  Expr digest(Row row) {
    return Jsons.digest(compared().stream().map(row::column).toList());
  }

  /**
   * Stages the differences as the target's change.
   *
   * @param stored selects the target's rows to compare; no row may meet two of these
   * @param isDue true for a row that is to be corrected, wherever its event's other rows lie
   */
  Statement stage(Target.Addition fresh, List<Condition> stored, Function<Row, Condition> isDue) {
    Steps steps = new Steps(side, target.rows(), List.of(), Condition.NONE);
    steps.add("sides", sides(fresh, stored));
    Expr digest = Sql.name(DIGEST);
    Expr copied =
        Jsons.jsonOf(origin().stream().map(each -> side.column(each.target().name())).toList());
    step(steps, "spelt", copied.noted("The columns that are copied from the source.").as(COPIED));
    step(
        steps,
        "hashed",
        digest(side).as(DIGEST),
        Jsons.digestOf(COPIED).as(ORIGIN),
        isDue.apply(side).isTrue().as("tidemark_due"));

    steps.add(
        "unequal",
        select(
                steps,
                Windows.over(Aggregates.countIf(GOES), withPositions(ORIGIN), List.of())
                    .as("tidemark_stored"))
            .qualify(isUnequal()));
    steps.add("traced", traced(steps));
    SameEvent same = new SameEvent(replay, side);
    From guessed = step(steps, "guessed", same.guess().as(SameEvent.GUESS));
    step(steps, "paired", same.confirmed(guessed).as(EVENT));
    if (!consumer.positions().isEmpty()) {
      steps.add(
          "placed",
          Select.of(side.allReplacing(List.of(Jsons.digest(withPositions(EVENT)).as(EVENT))))
              .from(steps.input()));
    }
    step(
        steps,
        "counted",
        Windows.among(Aggregates.countIf(GOES), EVENT).as(OLD),
        Windows.among(Aggregates.countIf(COMES), EVENT).as(NEW),
        Windows.among(Aggregates.any(DUE), EVENT).as("tidemark_touched"),
        Windows.among(Aggregates.min(Choices.only(GOES, digest)), EVENT).as(REPLACES));
    keepUnjudged(steps);
    Statement staged =
        new Statement.Stage(
            Target.CHANGE,
            steps
                .select(List.of(Sql.STAR, outcome().as(OUTCOME)))
                .from(steps.input())
                .where(
                    Condition.any(
                            DUE, Condition.all(Sql.flag("tidemark_touched"), OLD.gt(0), NEW.gt(0)))
                        .noted(
                            "A row that moves across the edge of the range is corrected on both"
                                + " sides.")));
    return Statement.section(
        "Find the rows in which " + consumer.target().name().brief() + " differs.", staged);
  }

  /**
   * Of the rows that one source row gives, only those in the same position can stand for each
   * other.
   */
  private List<Expr> withPositions(Expr ofSourceRow) {
    return Stream.concat(
            Stream.of(ofSourceRow),
            consumer.positions().stream().map(each -> side.column(each.name())))
        .toList();
  }

  /** The QUALIFY condition for rows with a sign and a digest. */
  static Condition isUnequal() {
    Expr digest = Sql.name(DIGEST);
    Expr excess = Windows.among(Aggregates.sum(SIGN), digest);
    return Condition.any(
            excess.lt(0), Condition.all(COMES, Windows.numberAmong(digest, SIGN).le(excess)))
        .noted(
            "Equal rows cancel out. If the target has too many of a row, all go, since no DELETE"
                + " can tell them apart.");
  }

  /**
   * In a repair, a row that takes the place of a stored one keeps the values that can't be worked
   * out again.
   */
  private void keepUnjudged(Steps steps) {
    if (!replay.repairs()) {
      return;
    }
    List<String> compared = compared();
    List<String> kept =
        consumer.assignments().stream()
            .map(each -> each.target().name())
            .filter(name -> !compared.contains(name))
            .toList();
    if (kept.isEmpty()) {
      return;
    }
    List<Expr> columns = new ArrayList<>(List.of(side.allExcept(kept)));
    for (String name : kept) {
      Expr own = side.column(name);
      columns.add(
          Choices.choose(Condition.all(COMES, OLD.gt(0)), Windows.firstBy(own, EVENT, SIGN), own)
              .as(name));
    }
    steps.add("kept", Select.of(columns).from(steps.input()));
  }

  private From step(Steps steps, String name, Expr... added) {
    return steps.add(name, select(steps, added));
  }

  private Select select(Steps steps, Expr... added) {
    return Select.of(Stream.concat(Stream.of(side.all()), Stream.of(added)).toList())
        .from(steps.input());
  }

  private Select sides(Target.Addition fresh, List<Condition> stored) {
    SelectList values = new SelectList(fresh.row());
    List<Column> columns =
        consumer.assignments().stream().map(BoundConsumer.Assignment::target).toList();
    columns.forEach(column -> values.add(column.name(), target.asWritten(fresh.row(), column)));
    Select sides =
        Select.of(Target.signed(1, values.fields()))
            .from(fresh.row().of(fresh.table()))
            .where(fresh.chosen(), isKept(fresh.row()));
    for (Condition chosen : stored) {
      sides =
          sides.unionAll(
              Select.of(
                      Target.signed(
                          -1, target.row().columns(columns.stream().map(Column::name).toList())))
                  .from(target.rows())
                  .where(
                      chosen,
                      isKept(target.row()),
                      isUnerased(),
                      replay.covers(
                          column ->
                              target.row().column(requireNonNull(consumer.inTarget(column))))));
    }
    return sides;
  }

  /** Erased rows go in a step of their own, whether or not the source still has them. */
  private Condition isUnerased() {
    Erasing erasing = Erasing.of(consumer);
    return erasing == null ? Condition.NONE : erasing.isUnlisted(erasing.keyInTarget(target.row()));
  }

  /** A row that has expired is still in the rollups, so it must not come a second time. */
  private Condition isKept(Row row) {
    Duration retention = consumer.retention();
    Column place = target.place();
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
    Descriptor source = consumer.source();
    return consumer.assignments().stream()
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

  private Select traced(Steps steps) {
    Row row = new SourceRows(consumer).row();
    Expr had = Sql.name("tidemark_in_source");
    Select source =
        Select.of(
                Jsons.digest(origin().stream().map(each -> row.column(each.from().name())).toList())
                    .as(ORIGIN),
                Aggregates.countRows().as(had))
            .from(row.of(RowSteps.SOURCE))
            .groupBy(1);
    return Select.of(
            side.all(),
            Condition.any(
                    Sql.name("tidemark_stored").le(Choices.ifNull(had, Sql.number(0))),
                    isOneEvent(had))
                .noted(
                    "True if the source still has these rows, whether or not they are to be"
                        + " delivered.")
                .as("tidemark_traced"))
        .from(steps.input().leftJoin(source.rows()).using(ORIGIN));
  }

  /**
   * Equal rows with a key are one event. No DELETE takes only some of the rows that are equal in
   * every column and arrived together.
   */
  private Condition isOneEvent(Expr had) {
    Descriptor source = consumer.source();
    Dedupe dedupe = source.dedupe();
    if (origin().size() == source.table().columns().size() && !source.arrivalClocks().isEmpty()) {
      return had.isNotNull();
    }
    return dedupe == null
        ? Condition.NONE
        : Condition.all(
            had.isNotNull(),
            DedupeSql.hasKey(dedupe, part -> side.column(requireNonNull(consumer.inTarget(part)))));
  }

  private Expr outcome() {
    Function<Condition, Condition> isOneRow =
        half ->
            Windows.among(Aggregates.countDistinct(Choices.only(half, Sql.name(DIGEST))), EVENT)
                .eq(1);
    // An update would keep values that the rollups can't learn from the new row.
    boolean updates =
        new Delivery(consumer)
            .wanted().stream().allMatch(column -> compared().contains(column.name()));
    Map<Condition, Expr> words = new LinkedHashMap<>();
    words.put(Condition.all(DUE.not(), OLD.ne(NEW)), Sql.string(Outcome.UNCLEAR.word()));
    if (updates) {
      words.put(
          Condition.all(OLD.eq(NEW), isOneRow.apply(GOES), isOneRow.apply(COMES)),
          Sql.string(Outcome.CHANGE.word()));
    }
    words.put(
        Windows.numberAmong(EVENT, SIGN).le(Choices.least(OLD, NEW)),
        Sql.string(Outcome.REWRITE.word()));
    words.put(COMES, Sql.string(Outcome.COME.word()));
    words.put(TRACED, Sql.string(Outcome.GO.word()));
    return Choices.firstThatHolds(words, Sql.string(Outcome.LOST.word()));
  }
}
