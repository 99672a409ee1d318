package dev.tidemark.internal.delivery.plan;

import static dev.tidemark.internal.value.Sequences.onlyIf;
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
 * What a call of a consumer reads besides its new rows, as far as its descriptor says. It is meant
 * for an estimate, and supposes that no row is late or comes twice.
 */
public record CallCost(List<Read> reads) {
  /** Why a call reads all of a table. */
  public enum Growth {
    KEYS(
        "looks for duplicates among every key",
        "to limit that, set dedupe.within, add a time to the key, or use keys that rise with time"),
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
   * @param columns none for the heads of its packed keys
   * @param days how many days of it are read, unless all of it is
   * @param growth null unless all of it is read
   */
  public record Read(Table table, List<Column> columns, long days, @Nullable Growth growth) {
    private static Read of(Table table, List<Column> columns, boolean prunes, Growth otherwise) {
      return new Read(table, columns, 1, prunes ? null : otherwise);
    }
  }

  static CallCost of(BoundConsumer consumer, TargetPlan target, List<ViewPlan> views) {
    List<Read> reads = new ArrayList<>();
    if (target instanceof ChangeLogPlan changes) {
      ChangeIndex index = changes.index();
      reads.add(
          index == null
              ? new Read(
                  changes.table(), named(changes.table(), ChangeLogPlan.HASH), 0, Growth.CHANGES)
              : ofHeads(changes.table(), Growth.CHANGES));
      for (Table table : consumer.targetAndHistory()) {
        reads.addAll(
            onlyIf(
                index == null || index.place() == null || !table.equals(consumer.target()),
                finding(consumer, table)));
        reads.add(rewriting(table));
      }
    } else if (target instanceof KeyPlan keys) {
      reads.addAll(ofKeys(keys));
      if (target.replacesRowsOften()) {
        reads.add(rewriting(consumer.target()));
      }
    }
    for (ViewPlan view : ViewPlan.all(views)) {
      if (!(view instanceof RollupPlan plan)) {
        continue;
      }
      reads.addAll(
          ofRollup(
              plan,
              target.replacesRowsOften()
                  || !plan.rollup().basis().table().equals(consumer.target())));
    }
    for (Sessions sessions : consumer.sessions()) {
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
    return new CallCost(List.copyOf(reads));
  }

  /** The packed keys have a head for about each row of that table. */
  private static Read ofHeads(Table table, Growth growth) {
    return new Read(table, List.of(), 0, growth);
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
        ? List.of(loose, ofHeads(keys.consumer().target(), Growth.KEYS))
        : List.of(loose);
  }

  private static Read finding(BoundConsumer consumer, Table table) {
    List<Column> finding =
        Stream.concat(
                requireNonNull(consumer.source().changeLog()).key().stream().map(ColumnRef::root),
                Stream.ofNullable(table.partition()).map(Partition::columnName))
            .flatMap(name -> named(table, name).stream())
            .toList();
    return new Read(table, finding, 0, Growth.CHANGES);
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
