package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Numbers;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.sql.Windows;
import dev.tidemark.internal.text.Text;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the writes to a table into slices of partitions. One statement can write to 4,000, and wrong
 * clocks can spread a single commit over more.
 *
 * @param noun tells its variables from those of another table
 */
record Slices(Partition partition, String noun) {
  /** Half of the limit, since a row that moves touches two partitions. */
  static final int SIZE = 2000;

  /** The name of the one column of the rows that say which partitions are written. */
  static final String VALUE = "tidemark_value";

  /** The statements of one slice. They get the test of a partition column's value. */
  interface Body extends Function<Function<Expr, Condition>, Statement> {}

  /** Null if the partitions are too coarse for any table to have that many. */
  static @Nullable Slices of(Table table, String noun) {
    Partition partition = table.partition();
    return partition == null
            || partition.column() == null
            || !partition.kind().isCalendar()
            || partition.granularity().compareTo(Partition.Granularity.DAY) > 0
        ? null
        : new Slices(partition, noun);
  }

  static Statement whole(Body body) {
    return body.apply(unused -> Condition.NONE);
  }

  /** The values are read only if there may be many, so that a small commit pays nothing. */
  Statement each(Condition mayBeMany, Select values, Body body) {
    Variable slice = Variable.of("tidemark_" + noun + "_slice", TypeKind.INT64);
    Variable cuts =
        Variable.arrayOf(
            "tidemark_" + noun + "_cuts_" + Text.lower(partition.kind().name()), partition.kind());
    return Statement.of(
        Statement.comment(
            "A statement can write 4,000 partitions, so rows with scattered times go in slices of "
                + Text.number(SIZE)
                + "."),
        new Statement.Assign(
            List.of(slice, cuts), Structs.tuple(List.of(Sql.number(0), cuts.noElements()))),
        Statement.when(mayBeMany, cuts.set(cuts(values).array())),
        new Statement.Loop(
            slice.value().le(Lists.length(cuts.value())),
            Statement.of(
                body.apply(value -> Lists.bucket(value, cuts.value()).eq(slice.value())),
                slice.add(Sql.number(1)))));
  }

  private Select cuts(Select values) {
    Expr value = Sql.name(VALUE);
    Expr first = Aggregates.min(value);
    return Select.of(first)
        .from(values.rows())
        .groupBy(
            partition.granularity() == Partition.Granularity.HOUR
                ? Times.startOf(
                    Partition.Granularity.HOUR,
                    Times.instant(value, partition.kind(), Zone.UTC),
                    Zone.UTC)
                : Times.day(value, partition.kind()))
        .qualify(Numbers.remainder(Windows.number(List.of(), List.of(first)), SIZE).eq(0))
        .orderBy(Sql.positions(1));
  }
}
