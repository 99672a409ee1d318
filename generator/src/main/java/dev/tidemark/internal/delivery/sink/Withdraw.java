package dev.tidemark.internal.delivery.sink;

import static dev.tidemark.internal.value.Sequences.concat;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.PartitionSet;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.Copies;
import dev.tidemark.internal.delivery.rows.RejectedRows;
import dev.tidemark.internal.delivery.rows.RowFlags;
import dev.tidemark.internal.delivery.source.Redelivery;
import dev.tidemark.internal.delivery.source.SourceRows;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes back what was delivered from the source's rewritten partitions. Their rows then come again
 * like any others, in the same commit.
 *
 * @param copies null without {@code dedupe}
 */
public record Withdraw(
    Context context, Delta delta, @Nullable Copies copies, UnaryOperator<Select> staging)
    implements Operator {
  private static final String TABLE = "tidemark_withdrawn";

  private Redelivery again() {
    return new Redelivery(context);
  }

  /** Null if the source's partition column tells where the rows lie, or if nothing does. */
  private @Nullable Column place() {
    Column place = context.consumer().place();
    ColumnRef part = context.plan().rewrites().part();
    return place == null
            || part == null
            || !place.kind().isCalendar()
            || place.isNamed(requireNonNull(context.consumer().inTarget(part)).root())
        ? null
        : place;
  }

  private static PartitionSet places(Column place) {
    return PartitionSet.named("stale_place", place.kind(), TypeKind.DATE);
  }

  private Condition isFromThere() {
    Target target = context.target();
    return again().has(column -> target.column(target.row(), column));
  }

  /** For a row of the target. */
  private Condition goes() {
    Column place = place();
    Expr value = place == null ? null : context.target().row().column(place.name());
    return Condition.all(
        place == null || value == null
            ? context.target().everything()
            : places(place).holdsOrIsNull(value, Times.day(value, place.kind())),
        isFromThere());
  }

  @Override
  public Statement stage() {
    Target target = context.target();
    Column place = place();
    Statement find =
        place == null
            ? Statement.NOTHING
            : Statement.setFrom(
                places(place)
                    .spanning(
                        Sql.name(place.name()), Times.day(Sql.name(place.name()), place.kind())),
                target.rows(),
                target.everything(),
                isFromThere());
    return again()
        .stage(
            Statement.of(
                find,
                copies != null && context.plan().rewrites().revives()
                    ? recall(copies)
                    : Statement.NOTHING),
            staging);
  }

  /**
   * Only the table of keys knows the winners that {@code where} left out. While it is stale, every
   * row has been recalled already.
   */
  private Statement recall(Copies copies) {
    Target target = context.target();
    boolean fromKeys = context.consumer().leavesRowsOut();
    Row stale = fromKeys ? context.as().known() : target.row();
    KeyTable keys = new KeyTable(copies);
    Select winners =
        fromKeys
            ? Select.all(keys.everyKey(concat(keys.identity(), keys.origins())))
                .where(keys.isRedelivered())
            : Select.all(target.rows()).where(goes());
    Row row = SourceRows.of(context).row();
    Condition isRival =
        copies.isAmong(
            copies.keyInSource(row),
            stale.of(winners.rows()),
            fromKeys ? copies.keyInKeys(stale) : copies.keyInTarget(stale),
            Condition.NONE);
    Set<String> roots =
        copies.dedupe().key().stream().map(ColumnRef::root).collect(Collectors.toSet());
    return Statement.when(
        Condition.all(
            Mode.CALL.holds(),
            Variables.EVERY_KEY.holds().not().onlyIf(fromKeys),
            Variables.COPIES_SPAN_SHARDS.holds().onlyIf(context.plan().rewrites().tracksCopies())),
        Statement.comment(
            "A copy that lost to one of their rows may win now. Only the keys are read, unless"
                + " there is such a copy."),
        again()
            .recall(
                roots,
                (rows, values) ->
                    RowFlags.of(context).withComputed(rows, roots).last(values).where(isRival)));
  }

  @Override
  public Statement apply() {
    Target target = context.target();
    return Statement.section(
        "Take back what was delivered from the rewritten partitions.",
        Statement.when(
            Variables.REWRITTEN.holds(),
            Select.of(Sql.names(delta.names()))
                .from(target.rows())
                .where(goes())
                .into(TABLE)
                .onlyIf(!delta.views().isEmpty()),
            Dml.delete(target.rows(), goes(), target.losesNothing()),
            Variables.REMOVED.add(Sql.ROW_COUNT),
            copies == null
                ? Statement.NOTHING
                : Dml.delete(new KeyTable(copies).rows(), new KeyTable(copies).isRedelivered()),
            context.plan().rejected() == null
                ? Statement.NOTHING
                : Dml.delete(
                    new RejectedRows(context).rows(), again().has(RejectedRows::valueOf))));
  }

  /** Adds those rows to the change, once that is staged. */
  static Statement addTo(Context context, Delta delta) {
    return Statement.when(
            context.redelivers(),
            delta.add(
                Select.of(delta.unnamed(Sql.number(-1), Sql.names(delta.names()))).from(TABLE)))
        .onlyIf(context.plan().rewrites().follows() && !delta.views().isEmpty());
  }
}
