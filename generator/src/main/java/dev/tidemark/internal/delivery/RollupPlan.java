package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.syntax.Measures;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A rollup with the way of each of its measures.
 *
 * @param parts the table of the sums and counts behind the subtracted measures; null if there are
 *     none
 */
record RollupPlan(BoundConsumer consumer, Rollup rollup, List<Way> ways, @Nullable Table parts)
    implements Upkeep {
  /** The rows of a group. When the last one leaves, the group does too. */
  static final String ROWS = "tidemark_rows";

  static RollupPlan of(
      BoundConsumer consumer, Rollup rollup, boolean rowsLeave, boolean mayHaveParts) {
    List<Way> ways = new WayChoice(rollup).choose(rowsLeave, mayHaveParts);
    RollupPlan plan = new RollupPlan(consumer, rollup, ways, null);
    return plan.of(Way.Subtracted.class).isEmpty()
        ? plan
        : new RollupPlan(consumer, rollup, ways, plan.partsTable());
  }

  <T extends Way> List<T> of(Class<T> way) {
    return ways.stream().filter(way::isInstance).map(way::cast).toList();
  }

  /**
   * The target's columns that these measures read, with the event time, the groups and the
   * filter's.
   */
  List<Column> reads(List<? extends Way> some) {
    return rollup.reads(some.stream().map(Way::measure).toList());
  }

  @Override
  public Summary summary() {
    return rollup;
  }

  @Override
  public @Nullable Table workingTable() {
    return parts;
  }

  @Override
  public Statement section(Scope scope, Delta delta) {
    return new RollupUpkeep(this, scope, delta).section();
  }

  @Override
  public String fingerprint(Table kept, Fingerprints hashes) {
    return kept.name().equals(rollup.table().name())
        ? hashes.of(rollup)
        : hashes.ofParts(this, kept);
  }

  /** True if the rows of a change have every value that any of the measures reads. */
  boolean needsNoTarget() {
    WayChoice choice = new WayChoice(rollup);
    return ways.stream().allMatch(way -> choice.obstacle(way.measure()) == null);
  }

  @Override
  public List<Column> wanted() {
    if (consumer.outlivesTarget() && needsNoTarget()) {
      return reads(ways);
    }
    List<Way> incremental = ways.stream().filter(way -> !(way instanceof Way.Recomputed)).toList();
    return incremental.isEmpty() ? List.of(rollup.basis().witness()) : reads(incremental);
  }

  /** The column that counts the values of a SUM or AVG, so that a total of no value is NULL. */
  String countOf(Way.Subtracted way) {
    return own("count", way);
  }

  /** The column that is added up: the measure's own, or the sum behind an average. */
  String totalOf(Way.Subtracted way) {
    return way.call().aggregate() == Measures.Aggregate.AVG
        ? own("sum", way)
        : way.measure().column().name();
  }

  /** A name that is too long to take a prefix gives way to its position. */
  private String own(String role, Way way) {
    String name = way.measure().column().name();
    return "tidemark_"
        + role
        + "_"
        + (name.length() > 200 ? String.valueOf(ways.indexOf(way) + 1) : name);
  }

  @Override
  public List<DerivedColumn> derivedColumns() {
    if (parts == null) {
      return List.of();
    }
    Map<String, String> origins = new LinkedHashMap<>();
    rollup.keyNames().forEach(name -> origins.put(name, name));
    of(Way.Subtracted.class)
        .forEach(way -> origins.put(totalOf(way), way.measure().column().name()));
    return origins.entrySet().stream()
        .map(
            each ->
                new DerivedColumn(
                    parts.name(), each.getKey(), rollup.table().name(), each.getValue()))
        .toList();
  }

  /** The earlier name of a column of the parts that is named after a measure. */
  private static @Nullable String formerly(String name, Column measure) {
    return measure.was() == null || !name.endsWith(measure.name())
        ? null
        : name.substring(0, name.length() - measure.name().length()) + measure.was();
  }

  private Table partsTable() {
    Location at = rollup.spec().at();
    List<Column> columns = new ArrayList<>();
    for (String name : rollup.keyNames()) {
      Column from = requireNonNullElse(rollup.table().column(name), Column.timestamp(name, at));
      columns.add(
          Column.of(name, from.type(), Column.Mode.NULLABLE, List.of(), at).formerly(from.was()));
    }
    columns.add(Column.described(ROWS, TypeKind.INT64, at, "The rows of the group."));
    for (Way.Subtracted way : of(Way.Subtracted.class)) {
      boolean average = way.call().aggregate() == Measures.Aggregate.AVG;
      Column measure = way.measure().column();
      columns.add(
          Column.described(
                  totalOf(way),
                  average ? TypeKind.BIGNUMERIC : measure.kind(),
                  at,
                  "The total behind " + measure.name() + ".")
              .formerly(formerly(totalOf(way), measure)));
      if (way.call().aggregate().canBeNull()) {
        columns.add(
            Column.described(
                    countOf(way),
                    TypeKind.INT64,
                    at,
                    "The values of " + measure.name() + " that are not NULL.")
                .formerly(formerly(countOf(way), measure)));
      }
    }
    Partition partition = rollup.table().partition();
    ObjectName into = rollup.spec().into().written();
    return Bookkeeping.working(
        consumer,
        Bookkeeping.suffixFor(consumer, rollup, "parts"),
        "The sums and counts behind "
            + into.brief()
            + ", which "
            + consumer.address()
            + " adds to and subtracts from.",
        columns,
        partition == null
                || !rollup.hasPeriods()
                || !partition.columnName().equalsIgnoreCase(Rollup.PERIOD)
            ? null
            : new Partition(
                ColumnRef.to(columns.get(0)),
                partition.granularity(),
                null,
                null,
                Setting.cleared(),
                Setting.unstated(),
                at));
  }

  String basisNoun() {
    return rollup.basis().table().equals(consumer.target()) ? "target" : "table of sessions";
  }

  /** Says how each measure is kept up, and why, for the header. */
  List<String> story(boolean rowsLeave) {
    String basis = basisNoun();
    String source =
        (new Periods(consumer, rollup).prune() ? "the touched days of the " : "the whole ") + basis;
    Map<String, List<String>> sentences = new LinkedHashMap<>();
    for (Way way : ways) {
      String how;
      if (way instanceof Way.Recomputed recomputed) {
        how = "recomputed from " + source + ", because " + recomputed.reason();
      } else if (way instanceof Way.Merged && rowsLeave) {
        how = "merged with the old totals, but recomputed from " + source + " if a row leaves";
      } else {
        how =
            "added "
                + (rowsLeave ? "and subtracted" : "to the old totals")
                + ", without reading the "
                + basis;
      }
      sentences
          .computeIfAbsent(how, unused -> new ArrayList<>())
          .add(way.measure().column().name());
    }
    return sentences.entrySet().stream()
        .map(
            each ->
                (each.getValue().size() == 1 ? "The measure " : "The measures ")
                    + Text.abbreviate(String.join(", ", each.getValue()), 200)
                    + (each.getValue().size() == 1 ? " is " : " are ")
                    + each.getKey()
                    + ".")
        .toList();
  }

  /** The definition of the parts: an aggregate for each column after the groups. */
  Map<String, Expr> sumsAndCounts() {
    Map<String, Expr> values = new LinkedHashMap<>(Map.of(ROWS, Aggregates.countRows()));
    for (Way.Subtracted way : of(Way.Subtracted.class)) {
      Expr argument = Sql.value(new UserSql(way.call().argument(), way.measure().sql().at()));
      // An average can be worked out where a sum of the values' own type would overflow.
      values.put(
          totalOf(way),
          way.call().aggregate() == Measures.Aggregate.AVG
              ? Aggregates.sum(Casts.number(argument, TypeKind.BIGNUMERIC))
              : Sql.value(way.measure().sql()));
      if (way.call().aggregate().canBeNull()) {
        values.put(countOf(way), Aggregates.count(argument));
      }
    }
    return values;
  }
}
