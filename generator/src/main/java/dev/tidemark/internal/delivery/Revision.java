package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.sql.Windows;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the {@link Differences} that a replay has staged, unless that would lose something. */
record Revision(Replay replay) {
  static final Variable CHANGED = Variable.of("tidemark_changed", TypeKind.INT64);
  private static final Variable LOST = Variable.of("tidemark_lost", TypeKind.INT64);
  private static final Variable UNCLEAR = Variable.of("tidemark_unclear", TypeKind.INT64);
  static final Variable REWRITTEN = Variable.of("tidemark_rewritten", TypeKind.INT64);

  private static final Condition IN_PLACE = Differences.Outcome.CHANGE.holds();

  Statement statements() {
    return Statement.of(count(), refuseLosses(), write());
  }

  private Statement count() {
    Map<Variable, Expr> figures = new LinkedHashMap<>();
    figures.put(Variables.WRITTEN, Aggregates.countIf(Differences.COMES));
    figures.put(Variables.REMOVED, Aggregates.countIf(Differences.GOES));
    figures.put(CHANGED, Aggregates.countIf(Condition.all(Differences.GOES, IN_PLACE)));
    figures.put(
        REWRITTEN,
        Aggregates.countIf(Condition.all(Differences.GOES, Differences.Outcome.REWRITE.holds())));
    figures.put(LOST, Aggregates.countIf(Differences.Outcome.LOST.holds()));
    figures.put(UNCLEAR, Aggregates.countIf(Differences.Outcome.UNCLEAR.holds()));
    Column time = time();
    if (time != null) {
      Expr going = Choices.only(Differences.GOES, Sql.name(time.name()));
      figures.put(places(time).first(), Aggregates.min(going));
      figures.put(places(time).last(), Aggregates.max(going));
    }
    return Statement.setFrom(figures, From.named(Target.CHANGE));
  }

  /** The rows that changed, in place or not. */
  static Expr changed() {
    return CHANGED.value().plus(REWRITTEN.value());
  }

  private Statement refuseLosses() {
    return Statement.of(
        refuse(
            UNCLEAR.isPositive(),
            Sql.string(
                "rows may have moved across the edge of the range, and nothing says which. Replay"
                    + " with --all.")),
        refuse(
            Condition.all(LOST.isPositive(), Replay.ALLOW_FEWER.isTrue().not()),
            Sql.string("the source no longer has "),
            Texts.of(LOST.value()),
            Sql.string(
                " of the rows of "
                    + replay.consumer().target().name().brief()
                    + ". A clean-up or expiry took them, or they were edited."),
            Choices.choose(
                Replay.STOPPED.isTrue(),
                Sql.string(
                    " A row that was loaded again with other values counts as lost. Copy aside any"
                        + " that you must keep, and give --allow-fewer."),
                Sql.string(
                    " Choose a range without them. Or, to remove them from the target too, give"
                        + " --allow-fewer."))),
        Statement.when(
            REWRITTEN.isPositive(),
            refuse(
                holdsOtherValues(),
                Sql.string(
                    "it would empty columns of "
                        + replay.consumer().target().name().brief()
                        + " that it doesn't write,"),
                Sql.string(
                    " since it can't tell which stored row is which. Declare those columns again,"
                        + " or drop them."))));
  }

  private static Statement refuse(Condition test, Expr... reason) {
    return Statement.when(
        test,
        Statement.raise(
            Stream.concat(Stream.of(Sql.string(Replay.REFUSED)), Stream.of(reason))
                .toArray(Expr[]::new)));
  }

  private Condition holdsOtherValues() {
    BoundConsumer consumer = replay.consumer();
    return OtherValues.exist(
        consumer.target(),
        consumer::writes,
        new Target(consumer).row(),
        isStored(Differences.Outcome.REWRITE.holds()));
  }

  private Statement write() {
    Target target = new Target(replay.consumer());
    Differences differences = new Differences(replay);
    Row fresh = Aliases.of(replay.consumer()).side();
    Expr replaces = Sql.name(Differences.REPLACES);
    Select updates =
        Select.of(Sql.STAR)
            .from(From.named(Target.CHANGE))
            .where(Differences.COMES, IN_PLACE)
            .qualify(Windows.numberAmong(replaces).eq(1));
    Target.Addition added =
        new Target.Addition(
            Target.CHANGE, fresh, Condition.all(Differences.COMES, IN_PLACE.holds().not()));
    return target.inSlices(
        Variables.WRITTEN.value().plus(Variables.REMOVED.value()),
        place -> Select.of(Sql.name(place.name()).as(Slices.VALUE)).from(From.named(Target.CHANGE)),
        slice ->
            Statement.of(
                Statement.when(
                    Variables.REMOVED.value().gt(CHANGED.value()),
                    target.delete(isStored(IN_PLACE.holds().not()), slice)),
                Statement.when(
                    CHANGED.isPositive(),
                    Statement.comment(
                        "An update keeps the row's commit time, and the columns that the consumer"
                            + " doesn't write."),
                    Dml.updateFrom(
                        target.rows(),
                        differences.compared(),
                        updates.rows(),
                        fresh,
                        Condition.all(
                            inPlaces(target),
                            target.isIn(slice),
                            differences
                                .digest(target.row())
                                .eq(fresh.column(Differences.REPLACES))))),
                Statement.when(
                    Variables.WRITTEN.value().gt(CHANGED.value()),
                    target.insert(added, slice, Statement.NOTHING))));
  }

  /** The target's rows that go, and whose difference meets the condition. */
  private Condition isStored(Condition chosen) {
    Target target = new Target(replay.consumer());
    return Condition.all(
        inPlaces(target),
        new Differences(replay)
            .digest(target.row())
            .isIn(
                Select.of(Sql.name(Differences.DIGEST))
                    .from(From.named(Target.CHANGE))
                    .where(Differences.GOES, chosen)));
  }

  private Condition inPlaces(Target target) {
    Column time = time();
    if (time == null) {
      return target.everything();
    }
    Expr column = target.row().column(time.name());
    return Condition.any(places(time).inRange(column), column.isNull());
  }

  private @Nullable Column time() {
    BoundConsumer.Assignment time = replay.time();
    return time == null ? null : time.target();
  }

  private static Days places(Column time) {
    return Days.named("place", time.kind(), TypeKind.DATE);
  }
}
