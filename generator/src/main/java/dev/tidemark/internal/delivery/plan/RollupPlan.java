package dev.tidemark.internal.delivery.plan;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.optional;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.Location;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A rollup with the strategy of each of its measures.
 *
 * @param rowsLeave true if a call can take a row out of its basis
 * @param needsNoBasis true if the rows of a change have every value that any of the measures reads
 * @param revisions the table of every value that it has had; null if it keeps none
 */
public record RollupPlan(
    Rollup rollup,
    int position,
    boolean rowsLeave,
    List<AggregateStrategy> strategies,
    boolean needsNoBasis,
    List<Column> wanted,
    List<Kept> kept,
    @Nullable Table revisions)
    implements ViewPlan {
  /** The rows of a group. When the last one leaves, the group does too. */
  public static final String ROWS = "tidemark_rows";

  static RollupPlan of(
      BoundConsumer consumer,
      Rollup rollup,
      int position,
      boolean rowsLeave,
      boolean mayHaveParts,
      Fingerprints hashes) {
    StrategyChoice choice = new StrategyChoice(rollup);
    List<AggregateStrategy> strategies = choice.choose(rowsLeave, mayHaveParts);
    boolean needsNoBasis =
        consumer.outlivesTarget()
            && strategies.stream().allMatch(each -> choice.obstacle(each.measure()) == null);
    List<ComputedColumn> fed =
        strategies.stream()
            .filter(each -> needsNoBasis || !(each instanceof AggregateStrategy.Recomputed))
            .map(AggregateStrategy::measure)
            .toList();
    String fingerprint = hashes.of(rollup);
    List<Kept> kept = new ArrayList<>(List.of(new Kept(rollup.table(), fingerprint)));
    List<AggregateStrategy.Subtracted> subtracted =
        those(strategies, AggregateStrategy.Subtracted.class);
    if (!subtracted.isEmpty()) {
      Table parts = partsTable(consumer, rollup, subtracted);
      kept.add(new Kept(parts, hashes.ofParts(fingerprint, parts)));
    }
    return new RollupPlan(
        rollup,
        position,
        rowsLeave,
        strategies,
        needsNoBasis,
        fed.isEmpty() ? List.of(rollup.basis().witness()) : rollup.reads(fed),
        List.copyOf(kept),
        rollup.spec().revisions() ? RevisionsTable.of(consumer, rollup) : null);
  }

  private static <T> List<T> those(List<AggregateStrategy> strategies, Class<T> kind) {
    return strategies.stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  public List<AggregateStrategy.Subtracted> subtracted() {
    return those(strategies, AggregateStrategy.Subtracted.class);
  }

  public List<AggregateStrategy.Merged> merged() {
    return those(strategies, AggregateStrategy.Merged.class);
  }

  public List<AggregateStrategy.Recomputed> recomputed() {
    return those(strategies, AggregateStrategy.Recomputed.class);
  }

  public boolean onlyRecomputes() {
    return recomputed().size() == strategies.size();
  }

  /**
   * The columns of the basis that these measures read, with the event time, the groups and the
   * filter's.
   */
  public List<Column> reads(List<? extends AggregateStrategy> some) {
    return rollup.reads(some.stream().map(AggregateStrategy::measure).toList());
  }

  /** The table of the sums and counts behind the subtracted measures; null if there are none. */
  public @Nullable Table parts() {
    return workingTable();
  }

  /** True if the rows of a period can be read without the others. */
  public boolean prunes() {
    return rollup.hasPeriods() && rollup.basis().isPartitionedByTime();
  }

  public boolean isByPeriod(Table table) {
    return isByPeriod(rollup, table);
  }

  static boolean isByPeriod(Rollup rollup, Table table) {
    Partition partition = table.partition();
    return rollup.hasPeriods()
        && partition != null
        && partition.columnName().equalsIgnoreCase(Rollup.PERIOD);
  }

  @Override
  public Summary summary() {
    return rollup;
  }

  @Override
  public List<Kept> watched() {
    return concat(
        kept, optional(revisions).stream().map(table -> new Kept(table, "revisions")).toList());
  }

  @Override
  public List<DerivedColumn> derivedColumns() {
    return concat(
        derivedInParts(),
        revisions == null
            ? List.of()
            : rollup.columnNames().stream()
                .map(name -> new DerivedColumn(revisions.name(), name, rollup.table().name(), name))
                .toList());
  }

  private List<DerivedColumn> derivedInParts() {
    Table parts = parts();
    if (parts == null) {
      return List.of();
    }
    Map<String, String> origins = new LinkedHashMap<>();
    rollup.keyNames().forEach(name -> origins.put(name, name));
    subtracted().forEach(each -> origins.put(each.total(), each.measure().column().name()));
    return origins.entrySet().stream()
        .map(
            each ->
                new DerivedColumn(
                    parts.name(), each.getKey(), rollup.table().name(), each.getValue()))
        .toList();
  }

  private static Table partsTable(
      BoundConsumer consumer, Rollup rollup, List<AggregateStrategy.Subtracted> subtracted) {
    Location at = rollup.spec().at();
    List<Column> columns = new ArrayList<>();
    for (String name : rollup.keyNames()) {
      Column from = requireNonNullElse(rollup.table().column(name), Column.timestamp(name, at));
      columns.add(
          Column.of(name, from.type(), Column.Mode.NULLABLE, List.of(), at).formerly(from.was()));
    }
    columns.add(Column.described(ROWS, TypeKind.INT64, at, "The rows of the group."));
    for (AggregateStrategy.Subtracted each : subtracted) {
      Column measure = each.measure().column();
      columns.add(
          namedAfter(
              measure,
              Column.described(
                  each.total(),
                  each.isAverage() ? TypeKind.BIGNUMERIC : measure.kind(),
                  at,
                  "The total behind " + measure.name() + ".")));
      if (each.count() != null) {
        columns.add(
            namedAfter(
                measure,
                Column.described(
                    each.count(),
                    TypeKind.INT64,
                    at,
                    "The values of " + measure.name() + " that are not NULL.")));
      }
    }
    Partition partition = rollup.table().partition();
    return Bookkeeping.working(
        consumer,
        Bookkeeping.suffixFor(consumer, rollup, "parts"),
        "The sums and counts behind %s, which %s adds to and subtracts from."
            .formatted(rollup.spec().into().written().brief(), consumer.address()),
        columns,
        partition == null || !isByPeriod(rollup, rollup.table())
            ? null
            : Partition.lasting(columns.get(0), partition.granularity(), at));
  }

  /** A column of the parts is renamed with its measure. */
  private static Column namedAfter(Column measure, Column part) {
    String name = part.name();
    return part.formerly(
        measure.was() == null || !name.endsWith(measure.name())
            ? null
            : name.substring(0, name.length() - measure.name().length()) + measure.was());
  }
}
