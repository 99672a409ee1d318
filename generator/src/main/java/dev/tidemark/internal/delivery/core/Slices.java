package dev.tidemark.internal.delivery.core;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.plan.Thresholds;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Numbers;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.sql.Windows;
import dev.tidemark.internal.text.Text;
import java.util.List;
import java.util.Map;

/**
 * Cuts a commit's writes into slices of time. One statement can write 4,000 partitions, and wrong
 * clocks can spread a single commit over more.
 *
 * @param times the columns of the staged rows that say which partitions are written; none if no
 *     table can have that many
 */
public record Slices(List<Column> times, boolean isHourly, Variable cuts, int size) {
  private static final Variable SLICE = Variables.count("slice");

  /**
   * The slices that some tables share.
   *
   * @param tables each of them that is written in slices, with the time that decides its rows'
   *     partitions
   * @param noun tells its variable from that of other slices in use at the same time
   */
  public static Slices of(Map<Table, Column> tables, String noun, Thresholds thresholds) {
    boolean isHourly =
        tables.keySet().stream()
            .anyMatch(
                table ->
                    requireNonNull(table.partition()).granularity() == Partition.Granularity.HOUR);
    return new Slices(
        tables.values().stream().distinct().toList(),
        isHourly,
        Variable.arrayOf(
            "tidemark_" + noun + (isHourly ? "hourly_" : "") + "cuts",
            isHourly ? TypeKind.TIMESTAMP : TypeKind.DATE),
        thresholds.sliceSize());
  }

  /** False if the partitions are too coarse for any table to have that many. */
  public static boolean areNeeded(Table table) {
    Partition partition = table.partition();
    return partition != null
        && partition.column() != null
        && partition.kind().isCalendar()
        && partition.granularity().compareTo(Partition.Granularity.DAY) <= 0;
  }

  /** Says why there are slices, if there are. */
  public List<String> story() {
    return times.isEmpty()
        ? List.of()
        : List.of(
            "A statement can write 4,000 partitions, so scattered rows go in slices of %s."
                .formatted(Text.count(size, isHourly ? "hour" : "day")));
  }

  /** The hour or day of a time. */
  Expr unit(Expr time, TypeKind kind) {
    return isHourly
        ? Times.startOf(Partition.Granularity.HOUR, Times.instant(time, kind, Zone.UTC), Zone.UTC)
        : Times.day(time, kind);
  }

  /**
   * The rows are read only if there may be many, so that a small commit pays nothing. The statement
   * comes first then.
   */
  public Statement cut(From rows, Condition mayBeMany, Statement first) {
    if (times.isEmpty()) {
      return Statement.NOTHING;
    }
    Expr cut = Sql.name("tidemark_cut");
    List<Expr> units =
        times.stream().map(time -> unit(Sql.name(time.name()), time.kind())).toList();
    Select all =
        units.size() == 1
            ? Select.of(units.get(0).as(cut)).from(rows)
            : Select.of(cut).from(rows.crossJoin(From.unnest(Lists.of(units), cut.sql())));
    return Statement.of(
        cuts.set(Lists.EMPTY),
        Statement.when(
            mayBeMany,
            first,
            cuts.set(
                all.groupBy(1)
                    .qualify(Numbers.remainder(Windows.number(List.of(), List.of(cut)), size).eq(0))
                    .orderBy(cut)
                    .array())));
  }

  /** NULL for no time. */
  private Expr numberOf(Expr time, TypeKind kind) {
    return Lists.bucket(unit(time, kind), cuts);
  }

  /** True for a time of the current slice. A row without a time is in the first. */
  public Condition hasRow(Expr time, TypeKind kind) {
    return Choices.orZero(numberOf(time, kind)).eq(SLICE);
  }

  /** Runs the body for each slice, if the condition holds. */
  public Statement each(Condition due, Statement body) {
    return new Statement.Counted(
        SLICE, 0, 1, Condition.all(due, SLICE.le(Lists.length(cuts))), body);
  }
}
