package dev.tidemark.internal.delivery.plan;

import static dev.tidemark.internal.value.Sequences.optional;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.Basis;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Sessions;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a call of a consumer reads, as far as its descriptor says. It is meant for an estimate, and
 * supposes that no row is late or comes twice.
 *
 * @param minimums how often a small call pays BigQuery's minimum for a table
 * @param passes how often the new rows are read
 */
public record CallCost(int minimums, int passes, List<Read> reads) {
  /** Why a call reads all of a table. */
  public enum Growth {
    KEYS(
        "looks for copies among the hashes of every key",
        "a time in dedupe.key, or dedupe.within, would bound that"),
    CHANGES("looks for its keys among every row", "every change log does that"),
    TARGET("rewrites every row", "partition that table"),
    BASIS(
        "works figures out from every row",
        "partition by the event time, or use only measures that add up"),
    COUNT("counts every row", "only a table that requires no partition filter is counted for free"),
    TOTALS("rewrites every total", "a period would bound that");

    public final String deed;
    public final String remedy;

    Growth(String deed, String remedy) {
      this.deed = deed;
      this.remedy = remedy;
    }
  }

  /**
   * Some columns of a table.
   *
   * @param days how many days of it are read, unless all of it is
   * @param growth null unless all of it is read
   */
  public record Read(Table table, List<Column> columns, long days, @Nullable Growth growth) {
    private static Read of(Table table, List<Column> columns, boolean prunes, Growth otherwise) {
      return new Read(table, columns, 1, prunes ? null : otherwise);
    }
  }

  static CallCost of(
      BoundConsumer consumer, Watches watches, TargetPlan target, List<ViewPlan> views) {
    List<Read> reads = new ArrayList<>();
    int minimums = 6 + 2 * Math.max(0, consumer.members().size() - 1) + 2 * watches.tables().size();
    int passes = 2;
    if (target instanceof ChangeLogPlan changes) {
      minimums += consumer.history() == null ? 21 : 31;
      passes += 6;
      reads.add(
          new Read(changes.table(), named(changes.table(), ChangeLogPlan.HASH), 0, Growth.CHANGES));
      consumer.targetAndHistory().forEach(table -> reads.addAll(ofKeyedRows(consumer, table)));
    } else if (target instanceof KeyPlan keys) {
      minimums += 3;
      passes += 2;
      reads.addAll(ofKeys(keys));
      if (target.replacesRowsOften()) {
        reads.add(rewriting(consumer.target()));
      }
    }
    for (ViewPlan view : ViewPlan.all(views)) {
      if (!(view instanceof RollupPlan plan)) {
        continue;
      }
      minimums += plan.parts() == null ? 4 : 7;
      reads.addAll(
          ofRollup(
              plan,
              target.replacesRowsOften()
                  || !plan.rollup().basis().table().equals(consumer.target())));
    }
    for (Sessions sessions : consumer.sessions()) {
      minimums += 14;
      Basis basis = sessions.basis();
      reads.add(
          new Read(
              basis.table(),
              sessions.reads(sessions.measures()),
              3,
              basis.isPartitionedByTime() ? null : Growth.BASIS));
    }
    List<Table> counted =
        new ArrayList<>(consumer.summaries().isEmpty() ? List.of() : List.of(consumer.target()));
    if (RewritePlan.of(consumer).looks()) {
      minimums++;
      // A source is counted before and after the window.
      consumer.sources().forEach(source -> counted.addAll(List.of(source.table(), source.table())));
    }
    for (Table table : counted) {
      if (table.requiresFilter()) {
        reads.add(
            new Read(
                table,
                named(table, requireNonNull(table.partition()).columnName()),
                0,
                Growth.COUNT));
      }
    }
    return new CallCost(minimums, passes, List.copyOf(reads));
  }

  private static List<Read> ofKeys(KeyPlan keys) {
    Table table = keys.table();
    Read loose =
        new Read(
            table,
            keys.stored().stream().map(KeyValue::column).toList(),
            1,
            keys.store().packed() == null ? Growth.KEYS : null);
    return keys.store().packed() != null && keys.search() instanceof KeyPlan.Anywhere
        ? List.of(loose, new Read(table, named(table, KeyStore.DAY), 0, Growth.KEYS))
        : List.of(loose);
  }

  private static List<Read> ofKeyedRows(BoundConsumer consumer, Table table) {
    List<Column> finding =
        Stream.concat(
                requireNonNull(consumer.source().changeLog()).key().stream().map(ColumnRef::root),
                Stream.ofNullable(table.partition()).map(Partition::columnName))
            .flatMap(name -> named(table, name).stream())
            .toList();
    return List.of(new Read(table, finding, 0, Growth.CHANGES), rewriting(table));
  }

  private static Read rewriting(Table table) {
    return Read.of(table, table.columns(), table.partition() != null, Growth.TARGET);
  }

  private static List<Read> ofRollup(RollupPlan plan, boolean rowsLeave) {
    Rollup rollup = plan.rollup();
    List<AggregateStrategy> again =
        plan.strategies().stream()
            .filter(
                each ->
                    each instanceof AggregateStrategy.Recomputed
                        || (rowsLeave && each instanceof AggregateStrategy.Merged))
            .toList();
    List<Read> reads = new ArrayList<>();
    if (!again.isEmpty()) {
      // On average, half of the current period has passed.
      long days =
          switch (rollup.spec().every()) {
            case MONTH -> 15;
            case WEEK -> 4;
            case HOUR, DAY, NONE -> 1;
          };
      reads.add(
          new Read(
              rollup.basis().table(),
              plan.reads(again),
              days,
              plan.prunes() ? null : Growth.BASIS));
    }
    if (!rollup.hasPeriods() && !rollup.by().isEmpty()) {
      reads.add(new Read(rollup.table(), rollup.table().columns(), 0, Growth.TOTALS));
    }
    return reads;
  }

  private static List<Column> named(Table table, String name) {
    return optional(table.column(name));
  }

  /** The reasons for reading whole tables, as the procedure's mark has them. */
  String grows() {
    String reasons =
        reads.stream()
            .flatMap(read -> Stream.ofNullable(read.growth()))
            .map(each -> Text.lower(each.name()))
            .distinct()
            .sorted()
            .collect(joining(" "));
    return " [grows=" + (reasons.isEmpty() ? "no" : reasons) + "]";
  }

  /** True if the mark in a procedure's description shows that it did not grow for this reason. */
  public static boolean isNew(Growth growth, @Nullable String description) {
    Matcher field =
        Pattern.compile("\\[grows=([a-z ]+)]").matcher(requireNonNullElse(description, ""));
    return field.find() && !field.group(1).contains(Text.lower(growth.name()));
  }
}
