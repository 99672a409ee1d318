package dev.tidemark.internal.delivery.plan;

import static dev.tidemark.internal.value.Sequences.concat;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Table;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that is decided about a consumer, before any SQL is written.
 *
 * @param read the source's declared columns that it needs
 * @param views each rollup of the target, and then each table of sessions
 * @param replay null if {@link Replay#obstacle} says why not
 * @param runLog null if it keeps none
 * @param viewState the table that says how the last commit left each view; null without views
 */
public record ConsumerPlan(
    BoundConsumer consumer,
    Duration timeTravel,
    Thresholds thresholds,
    Lineage lineage,
    List<Column> read,
    Validation validation,
    Watches watches,
    RewritePlan rewrites,
    TargetPlan target,
    List<ViewPlan> views,
    @Nullable Replay replay,
    AuditScope audit,
    DefinitionFacts facts,
    @Nullable Table runLog,
    @Nullable Table viewState,
    ConsumerMark mark,
    CallCost cost) {

  public static ConsumerPlan of(
      BoundConsumer consumer, Duration timeTravel, Thresholds thresholds) {
    return of(consumer, timeTravel, thresholds, unused -> false);
  }

  /** The same with the fingerprints that it had before these columns were renamed. */
  public ConsumerPlan before(Predicate<Column> renamed) {
    return of(consumer, timeTravel, thresholds, renamed);
  }

  private static ConsumerPlan of(
      BoundConsumer consumer,
      Duration timeTravel,
      Thresholds thresholds,
      Predicate<Column> renamed) {
    Fingerprints hashes = new Fingerprints(consumer, renamed);
    Lineage lineage = new Lineage(consumer);
    List<Column> read = lineage.columnsRead();
    LookupPlan lookups = LookupPlan.of(consumer, lineage);
    Validation validation = Validation.of(consumer, lineage, read, lookups);
    Watches watches = Watches.of(consumer, lookups, validation.rejected(), hashes);
    RewritePlan rewrites = RewritePlan.of(consumer);
    TargetPlan target = TargetPlan.of(consumer, validation, hashes);
    List<ViewPlan> views =
        ViewPlan.of(
            consumer,
            !(target instanceof TargetPlan.Append) || !watches.isEmpty() || rewrites.follows(),
            hashes);
    DefinitionFacts facts = DefinitionFacts.of(hashes, lineage, watches, target);
    return new ConsumerPlan(
        consumer,
        timeTravel,
        thresholds,
        lineage,
        read,
        validation,
        watches,
        rewrites,
        target,
        views,
        Replay.of(consumer),
        AuditScope.of(consumer, lineage),
        facts,
        RunLog.table(consumer, validation),
        ViewPlan.stateTable(consumer),
        ConsumerMark.of(hashes, facts, read, watches, target, views),
        CallCost.of(consumer, target, views));
  }

  /** The procedure that does the work of calls, catch-ups and replays. */
  public ObjectName commitProcedure() {
    return consumer.source().stem().routine(consumer.spec().name() + COMMIT_SUFFIX);
  }

  public static final String COMMIT_SUFFIX = "_commit";

  /** One of its scripts, such as {@code replay}. */
  public ObjectName script(String suffix) {
    return consumer.source().stem().withSuffix(consumer.spec().name() + "_" + suffix);
  }

  /** The replay that mends what an audit finds; null if it can't be replayed. */
  public @Nullable Replay repair() {
    return replay == null ? null : replay.asRepair(audit);
  }

  /**
   * True if the source's rows can be staged as the batch at once, which saves reading them again.
   */
  public boolean stagesBatchAtOnce() {
    Descriptor source = consumer.source();
    return consumer.targetIsGenerated()
        && target instanceof TargetPlan.Append
        && source.computed().isEmpty()
        && !validation.isNeeded()
        && consumer.expressions().isEmpty()
        && (source.eventTime() == null
            || (consumer.members().isEmpty()
                && source.replacedColumn() == null
                && consumer.assignments().stream()
                    .filter(each -> each.copies(each.name()))
                    .map(BoundConsumer.Assignment::name)
                    .collect(Collectors.toSet())
                    .containsAll(Column.names(read))));
  }

  /** True if a copy that has lost can come to win, because its winner is erased or deleted. */
  public boolean revives() {
    return watches.revives() || rewrites.revives();
  }

  /** Every view, with the rollups of sessions before the tables of sessions. */
  public List<ViewPlan> allViews() {
    return ViewPlan.all(views);
  }

  public List<RollupPlan> rollups() {
    return allViews().stream()
        .filter(RollupPlan.class::isInstance)
        .map(RollupPlan.class::cast)
        .toList();
  }

  /** The table of the rows that are set aside; null if none can be. */
  public @Nullable Table rejected() {
    return validation.rejected();
  }

  public ObjectName rejectedName() {
    return Bookkeeping.name(consumer, "rejected").actual();
  }

  /** The columns that the watermark table has after {@code watermark} and {@code created_at}. */
  public List<Column> watermarkColumns() {
    return Watermark.columns(consumer, target, watches);
  }

  /** The tables that the consumer can fill again. */
  public List<Table> workingTables() {
    return concat(
        target.tables(),
        allViews().stream().flatMap(view -> Stream.ofNullable(view.workingTable())).toList());
  }

  public List<Table> revisions() {
    return rollups().stream().flatMap(each -> Stream.ofNullable(each.revisions())).toList();
  }

  /** Every table besides the watermark and the results. */
  public List<Table> bookkeeping() {
    return concat(
        Stream.of(runLog, viewState, rejected()).filter(Objects::nonNull).toList(),
        workingTables(),
        revisions());
  }

  /**
   * The columns of those tables that reveal values, and so need the protection of their origins.
   */
  public List<DerivedColumn> derivedColumns() {
    return concat(
        target.derivedColumns(),
        allViews().stream().flatMap(view -> view.derivedColumns().stream()).toList(),
        validation.derivedColumns(consumer));
  }

  /** The table of the changes that it remembers; null unless its source is a change log. */
  public @Nullable Table changes() {
    return target instanceof ChangeLogPlan log ? log.table() : null;
  }
}
