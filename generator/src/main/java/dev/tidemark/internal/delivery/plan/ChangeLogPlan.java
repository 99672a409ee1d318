package dev.tidemark.internal.delivery.plan;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Erasure;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.query.ChangeSteps;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A target with one row for each live key of a change log, or of a table that is updated in place.
 * Its table of changes has them as the source stored them. The rows of a key are worked out from
 * these alone, so the source may lose them.
 *
 * @param forgets true if it forgets the changes that can never count again
 */
public record ChangeLogPlan(
    BoundConsumer consumer, ChangeLog log, boolean forgets, Table table, String fingerprint)
    implements TargetPlan {
  public static final String HASH = "tidemark_hash";
  public static final String DEFINITION = "changes_definition";
  public static final String WATERMARK = "changes_watermark";
  public static final String COUNT = "changes_count";
  public static final String HISTORY_WATERMARK = "history_watermark";
  public static final String HISTORY_COUNT = "history_count";

  static ChangeLogPlan of(BoundConsumer consumer, ChangeLog log, Fingerprints hashes) {
    Location at = consumer.spec().at();
    List<Column> columns =
        new ArrayList<>(
            List.of(
                Column.described(
                    HASH, TypeKind.INT64, at, "A hash of the key, which narrows a search."),
                Column.described(
                    Appends.COMMITTED_AT,
                    TypeKind.TIMESTAMP,
                    at,
                    "When the change was committed; NULL if it was not read by a window.")));
    if (log.isInPlace()) {
      columns.add(
          Column.described(
              ChangeSteps.SIGN,
              TypeKind.INT64,
              at,
              "1 for a row that came, and -1 for one that went."));
      columns.add(
          Column.described(
              ChangeSteps.ORDER, TypeKind.TIMESTAMP, at, "When that happened, or was first seen."));
    }
    consumer
        .source()
        .table()
        .columns()
        .forEach(column -> columns.add(nullable(column).withDefault(Setting.unstated())));
    Table table =
        Bookkeeping.remembering(
            consumer,
            "changes",
            "The changes from which "
                + consumer.address()
                + " works out the rows of a key. Its partitions stand for days, and hold no real"
                + " dates.",
            columns,
            Bookkeeping.foldedDays(at),
            HASH);
    Erasure erasure = consumer.source().erasure();
    // An erased change can give way to an earlier one, unless all of a key's changes go together.
    boolean forgets =
        consumer.history() == null
            && (erasure == null
                || log.isInPlace()
                || log.key().stream().anyMatch(erasure.key()::isSameAs));
    return new ChangeLogPlan(consumer, log, forgets, table, hashes.ofChanges(forgets));
  }

  private static Column nullable(Column column) {
    return column
        .nullable()
        .withFields(column.fields().stream().map(ChangeLogPlan::nullable).toList());
  }

  @Override
  public boolean replacesRowsOften() {
    return true;
  }

  @Override
  public boolean canDouble() {
    return false;
  }

  @Override
  public List<DerivedColumn> derivedColumns() {
    Descriptor source = consumer.source();
    Stream<DerivedColumn> stored =
        source.table().columns().stream()
            .flatMap(column -> column.leaves(""))
            .map(path -> new DerivedColumn(table.name(), path, source.name(), path));
    Stream<DerivedColumn> versions =
        Stream.ofNullable(consumer.history())
            .flatMap(
                history ->
                    consumer.assignments().stream()
                        .flatMap(each -> each.target().leaves(""))
                        .map(
                            path ->
                                new DerivedColumn(
                                    history.table().name(), path, consumer.target().name(), path)));
    return Stream.concat(stored, versions).toList();
  }

  @Override
  public List<Column> watermarkColumns() {
    Location at = consumer.spec().at();
    List<Column> columns =
        new ArrayList<>(
            List.of(
                Column.described(
                    DEFINITION,
                    TypeKind.STRING,
                    at,
                    "A hash of the definition by which every key was last worked out."),
                Column.described(
                    WATERMARK,
                    TypeKind.TIMESTAMP,
                    at,
                    "The watermark that the table of changes has kept up with."),
                Column.described(
                    COUNT, TypeKind.INT64, at, "The rows that the table of changes had then.")));
    if (consumer.history() != null) {
      columns.add(
          Column.described(
              HISTORY_WATERMARK,
              TypeKind.TIMESTAMP,
              at,
              "The watermark that the history has kept up with."));
      columns.add(
          Column.described(
              HISTORY_COUNT, TypeKind.INT64, at, "The rows that the history had then."));
    }
    return columns;
  }

  @Override
  public boolean recallsSource() {
    return true;
  }
}
