package dev.tidemark.internal.delivery.plan;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.optional;
import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Columns;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.query.ChangeDoubts;
import dev.tidemark.internal.query.ChangeSteps;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A target with one row for each live key of a change log, or of a table that is updated in place.
 * Its table of changes has them as the source stored them. The rows of a key are worked out from
 * these alone, so the source may lose them.
 *
 * @param forgets true if it forgets the changes that can never count again
 * @param setsAside true if it remembers the changes that fail a check too
 * @param index null if it always searches the table of changes itself
 * @param ofOrder a hash of what a key and a position are made from
 */
public record ChangeLogPlan(
    BoundConsumer consumer,
    ChangeLog log,
    boolean forgets,
    boolean setsAside,
    Table table,
    @Nullable ChangeIndex index,
    String fingerprint,
    String ofOrder)
    implements TargetPlan {
  public static final String HASH = "tidemark_hash";
  public static final String TRACE = "tidemark_trace";
  public static final String RESTART_SEEN_AT = "restart_seen_at";
  public static final String DEFINITION = "changes_definition";
  public static final String WATERMARK = "changes_watermark";
  public static final String COUNT = "changes_count";
  public static final String HISTORY_WATERMARK = "history_watermark";
  public static final String HISTORY_COUNT = "history_count";

  static ChangeLogPlan of(
      BoundConsumer consumer, ChangeLog log, Validation validation, Fingerprints hashes) {
    Location at = consumer.spec().at();
    Columns columns =
        new Columns(at)
            .count(HASH, "A hash of the key, which narrows a search.")
            .time(
                Appends.COMMITTED_AT,
                "When the change was committed; NULL if it was not read by a window.");
    if (log.isInPlace()) {
      columns.count(ChangeSteps.SIGN, "1 for a row that came, and -1 for one that went.");
      columns.time(ChangeSteps.ORDER, "When that happened, or was first seen.");
    }
    boolean setsAside = !log.isInPlace() && validation.setsChangesAside();
    if (setsAside) {
      columns.add(
          ChangeSteps.SET_ASIDE,
          TypeKind.BOOL,
          "True if the change fails a check, and so leaves its key without a row.");
    }
    if (log.doubtsPositions()) {
      columns.time(ChangeDoubts.SEEN, "A time by which the change had reached BigQuery.");
    }
    if (ChangeSteps.hasTraces(consumer.source())) {
      columns.text(
          TRACE,
          "All that is kept of an erased change, a truncate or the end of a snapshot: its order,"
              + " its time, and a digest of its key.");
    }
    columns.addAll(
        consumer.source().table().columns().stream()
            .map(column -> nullable(column).withDefault(Setting.unstated()))
            .toList());
    Table table =
        Bookkeeping.remembering(
            consumer,
            "changes",
            "The changes from which "
                + consumer.address()
                + " works out the rows of a key. Its partitions stand for days, and hold no real"
                + " dates.",
            columns.list(),
            Bookkeeping.foldedDays(at),
            HASH);
    // A change that is erased later ends the values that the changes after it have left out.
    boolean forgets =
        consumer.history() == null
            && (log.partials().isEmpty()
                || ChangeSteps.erasingChanges(consumer.source()).isEmpty());
    return new ChangeLogPlan(
        consumer,
        log,
        forgets,
        setsAside,
        table,
        ChangeIndex.of(consumer, log, forgets),
        hashes.ofChanges(
            forgets,
            Stream.of(ChangeSteps.SET_ASIDE, ChangeDoubts.SEEN, TRACE)
                .filter(name -> table.column(name) != null)
                .toList()),
        hashes.ofOrder());
  }

  /** For SQL that touches every key, and only reads. */
  public ChangeLogPlan withoutIndex() {
    return new ChangeLogPlan(consumer, log, forgets, setsAside, table, null, fingerprint, ofOrder);
  }

  @Override
  public List<Table> tables() {
    return prepend(table, index == null ? List.of() : index.store().tables());
  }

  public boolean hasTraces() {
    return table.column(TRACE) != null;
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
    return concat(
        stored.toList(),
        versions.toList(),
        index == null ? List.of() : index.derivedColumns(consumer, log).toList());
  }

  @Override
  public List<Column> watermarkColumns() {

    Columns columns =
        new Columns(consumer.spec().at())
            .text(DEFINITION, "A hash of the definition by which every key was last worked out.")
            .time(WATERMARK, "The watermark that the table of changes has kept up with.")
            .count(COUNT, "The rows that the table of changes had then.");
    if (log.doubtsPositions()) {
      columns.time(
          RESTART_SEEN_AT,
          "The time of the first change that loses to a much older one; NULL if none does.");
    }
    if (consumer.history() != null) {
      columns.time(HISTORY_WATERMARK, "The watermark that the history has kept up with.");
      columns.count(HISTORY_COUNT, "The rows that the history had then.");
    }
    optional(index).forEach(each -> columns.addAll(each.watermarkColumns(consumer.spec().at())));
    return columns.list();
  }

  @Override
  public boolean recallsSource() {
    return true;
  }
}
