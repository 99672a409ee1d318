package dev.tidemark.internal.delivery.plan;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TableName;
import dev.tidemark.internal.model.TableOptions;
import dev.tidemark.internal.problem.Location;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tables beside a consumer's watermark in which it records its work. They never expire. */
public final class Bookkeeping {
  /**
   * The label of a table that the consumer can fill again. Its columns follow the descriptor, so
   * they can't show whose it is.
   */
  public static final String WORKING_LABEL = "tidemark_working_table";

  /** One statement can write this many partitions, however wrong the clocks of its rows are. */
  public static final int FOLDED_DAYS = 4000;

  private Bookkeeping() {}

  /** Partitions by a pseudo-column, so that finding a row's day reads no second column. */
  static Partition foldedDays(Location at) {
    return Partition.lasting(null, Partition.Granularity.DAY, at);
  }

  static TableName name(BoundConsumer consumer, String suffix) {
    String name = consumer.source().stem().name() + "_" + consumer.spec().name() + "_" + suffix;
    return new TableName(
        consumer.spec().into().written().datasetName().object(name),
        consumer.watermark().datasetName().object(name),
        consumer.spec().at());
  }

  /** Ends the name of a summary's working table. */
  static String suffixFor(BoundConsumer consumer, Summary summary, String noun) {
    ObjectName into = summary.table().id().written();
    return (into.datasetName().equals(consumer.spec().into().written().datasetName())
            ? ""
            : into.dataset() + "_")
        + into.name()
        + "_"
        + noun;
  }

  static Table table(
      BoundConsumer consumer, String suffix, String description, List<Column> columns) {
    TableOptions options = TableOptions.described(description).withoutExpiry();
    return new Table(name(consumer, suffix), true, columns, null, Setting.unstated(), options);
  }

  /** It holds values of the rows, so it has the target's KMS key. */
  static Table withValues(
      BoundConsumer consumer, String suffix, String description, List<Column> columns) {
    TableOptions options = consumer.optionsFor(description);
    return new Table(name(consumer, suffix), true, columns, null, Setting.unstated(), options);
  }

  /** The same for a table that the consumer can fill again. */
  static Table working(
      BoundConsumer consumer,
      String suffix,
      String description,
      List<Column> columns,
      @Nullable Partition partition) {
    TableOptions options = consumer.optionsFor(description).withLabel(WORKING_LABEL, "true");
    return new Table(name(consumer, suffix), true, columns, partition, Setting.unstated(), options);
  }

  /** A working table that only a replay can fill again, since the source may have lost its rows. */
  static Table remembering(
      BoundConsumer consumer,
      String suffix,
      String description,
      List<Column> columns,
      Partition partition,
      String clusterBy) {
    TableOptions options = irreplaceable(consumer, description, "changes");
    return new Table(
        name(consumer, suffix), true, columns, partition, Setting.of(List.of(clusterBy)), options);
  }

  /**
   * The options of a table whose columns follow the descriptor, and that no call can fill again.
   */
  static TableOptions irreplaceable(BoundConsumer consumer, String description, String contents) {
    return consumer.optionsFor(description).withLabel(WORKING_LABEL, contents);
  }

  public static boolean isFilledByACall(Table table) {
    return Setting.of("true").equals(table.options().labels().get(WORKING_LABEL));
  }

  /** The columns that every release has given a table that is no working table. */
  public static List<Column> identifying(Table table) {
    return table.columns().subList(0, 4);
  }

  public static boolean isWorkingTable(Table table) {
    return table.options().labels().containsKey(WORKING_LABEL);
  }
}
