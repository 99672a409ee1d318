package dev.tidemark.internal.delivery.source;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.PartitionSet;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.RewritePlan;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The time partitions of a source: which of them a row is from, and which have expired. */
public record SourceParts(Context context) {
  /** The start of a partition, in the rows that list some. */
  static final Expr PART = Sql.name("tidemark_part");

  /** A partition that ends before this has expired. For a union, the latest such time. */
  static final Variable EXPIRY = Variables.time("expiry");

  private static final Variable EXPIRIES = Variable.of("tidemark_expiries", TypeKind.JSON);

  /** False if each table counts as one partition. */
  boolean exist() {
    return context.plan().rewrites().part() != null;
  }

  ColumnRef column() {
    return requireNonNull(context.plan().rewrites().part());
  }

  private Partition.Granularity unit() {
    return requireNonNull(context.source().table().partition()).granularity();
  }

  private List<ColumnRef> labels() {
    return SourceTables.of(context.consumer()).labels();
  }

  /** Some partitions. The one of the rows without a time always counts among them. */
  PartitionSet named(String noun) {
    return PartitionSet.named(noun, column().kind(), column().kind());
  }

  Expr of(Function<ColumnRef, Expr> value) {
    return exist() ? Times.partitionOf(value.apply(column()), column().kind(), unit()) : Sql.NULL;
  }

  Expr ofId(Expr id) {
    return exist() ? stored(Times.ofPartitionId(id, unit())) : Sql.NULL;
  }

  /** What the PARTITIONS view calls a row's partition. */
  Expr idOf(Function<ColumnRef, Expr> value) {
    return exist()
        ? Choices.ifNull(
            Times.partitionId(
                Times.instant(value.apply(column()), column().kind(), Zone.UTC), unit()),
            Sql.string("__NULL__"))
        : Sql.NULL;
  }

  Expr stored(Expr time) {
    return Times.stored(time, column().kind(), Zone.UTC);
  }

  /** The aggregates that make a set of the rows' {@link #PART}. */
  Map<Variable, Expr> spanning(String noun) {
    if (!exist()) {
      return Map.of();
    }
    PartitionSet set = named(noun);
    Map<Variable, Expr> figures = set.spanning(PART, PART);
    // The range must reach the end of its last partition, however long that month or year is.
    Duration length =
        unit().length().plusDays(unit().compareTo(Partition.Granularity.DAY) > 0 ? 1 : 0);
    Expr end =
        Times.safePlus(Times.instant(Aggregates.max(PART), column().kind(), Zone.UTC), length);
    figures.put(set.last(), Choices.ifNull(stored(end), Times.last(column().kind())));
    return figures;
  }

  /** True for a row in that set; no condition if there are no partitions. */
  Condition holds(String noun, Function<ColumnRef, Expr> value) {
    return exist() ? holds(named(noun), value) : Condition.NONE;
  }

  Condition holds(PartitionSet set, Function<ColumnRef, Expr> value) {
    return set.holdsOrIsNull(value.apply(column()), of(value));
  }

  boolean canExpire() {
    return context.consumer().shards() == null
        && context.consumer().sources().stream()
            .anyMatch(each -> RewritePlan.hasTimePartitions(each.table()));
  }

  /** Asks the tables themselves, since anyone may have set an expiry. */
  Statement readExpiry() {
    if (!canExpire()) {
      return Statement.NOTHING;
    }
    Expr time = Times.daysAgo(Sql.name("option_value"));
    Select options =
        SourceTables.of(context.consumer())
            .describedIn(
                "TABLE_OPTIONS",
                List.of(Sql.name("option_value")),
                Sql.name("option_name").eq(Sql.string("partition_expiration_days")));
    Map<Variable, Expr> figures = new LinkedHashMap<>(Map.of(EXPIRY, Aggregates.max(time)));
    if (!labels().isEmpty()) {
      figures.put(
          EXPIRIES,
          Choices.only(Aggregates.countRows().gt(0), Jsons.timesByName(MemberOffsets.LABEL, time)));
    }
    return Statement.setFrom(figures, options.rows());
  }

  /** False for a row whose partition has expired; no condition if no column says so. */
  Condition lasts(Function<ColumnRef, Expr> value) {
    return !exist() || !canExpire() ? Condition.NONE : lasts(value.apply(column()), value);
  }

  /** The same, given what the row is partitioned by. */
  Condition lasts(Expr time, Function<ColumnRef, Expr> value) {
    return lasts(
        context.source(),
        time,
        labels().isEmpty() ? EXPIRY : Jsons.timeIn(EXPIRIES, value.apply(labels().get(0))));
  }

  /** The same as a filter on one table, which can also ask a pseudo-column. */
  Condition lastsIn(Descriptor table, Row row) {
    return !RewritePlan.hasTimePartitions(table.table())
        ? Condition.NONE
        : lasts(
            table,
            row.column(requireNonNull(table.table().partition()).columnName()),
            labels().isEmpty() ? EXPIRY : Jsons.timeIn(EXPIRIES, Union.labelOf(table)));
  }

  private static Condition lasts(Descriptor table, Expr value, Expr expiry) {
    Partition partition = requireNonNull(table.table().partition());
    return value
        .lt(
            Times.stored(
                Times.startOf(partition.granularity(), expiry, Zone.UTC),
                partition.kind(),
                Zone.UTC))
        .isNotTrue();
  }
}
