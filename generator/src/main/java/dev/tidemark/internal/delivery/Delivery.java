package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.sql.Script;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.syntax.Identifiers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A consumer with the ways in which its tables are kept up.
 *
 * <p>A script reads the source rows of its {@link Scope}. The {@link TargetKind} turns those into a
 * {@link Delta}, from which each {@link Upkeep} follows, and one {@link Commit} writes it all.
 */
public final class Delivery {
  /**
   * A transaction may change 100 tables, and the consumer's own and its temporary ones are among
   * them.
   */
  static final int MAX_ROLLUP_TABLES = 90;

  final BoundConsumer consumer;
  final TargetKind kind;
  final List<RollupPlan> rollups;

  /** The rollups, and then the tables of sessions. */
  final List<Upkeep> upkeeps;

  public Delivery(BoundConsumer consumer) {
    this.consumer = consumer;
    this.kind = TargetKind.of(consumer);
    List<RollupPlan> plans = new ArrayList<>();
    int spareTables = MAX_ROLLUP_TABLES - consumer.summaries().size() - consumer.sessions().size();
    for (Rollup rollup : consumer.rollups()) {
      RollupPlan plan =
          RollupPlan.of(
              consumer, rollup, kind.removesRows() || !hangsOnTarget(rollup), spareTables > 0);
      spareTables -= plan.parts() == null ? 0 : 1;
      plans.add(plan);
    }
    this.rollups = List.copyOf(plans);
    this.upkeeps =
        Stream.<Upkeep>concat(
                plans.stream(),
                consumer.sessions().stream()
                    .map(
                        sessions ->
                            new SessionsPlan(
                                consumer,
                                sessions,
                                plans.stream()
                                    .filter(
                                        plan ->
                                            plan.rollup().basis().table().equals(sessions.table()))
                                    .toList())))
            .toList();
  }

  private boolean hangsOnTarget(Summary summary) {
    return summary.basis().table().equals(consumer.target());
  }

  /** Those that follow from the target's own change. */
  List<Upkeep> ofTarget() {
    return upkeeps.stream().filter(each -> hangsOnTarget(each.summary())).toList();
  }

  /** The project's tables, with those that its consumers keep for themselves. */
  public static List<Table> allTables(Project project) {
    return Stream.concat(
            project.tables().stream(),
            project.consumers().stream().flatMap(each -> new Delivery(each).bookkeeping().stream()))
        .toList();
  }

  /** The statement that runs a consumer's procedure. */
  public static String callOf(BoundConsumer consumer) {
    return "CALL " + Identifiers.quote(consumer.procedure()) + "();";
  }

  /** The body of the procedure. */
  public Script call(Duration timeTravel) {
    return new CallScript(this, timeTravel).script();
  }

  /** Null if rows that were delivered can't be told from those that were not. */
  public @Nullable Script catchUp() {
    return kind.catchesUp() ? new CatchUpScript(this).script() : null;
  }

  public Script replay(Replay replay, Duration timeTravel) {
    return new ReplayScript(this, replay, timeTravel).script();
  }

  /** Writes the periods from {@code @audit_start} to {@code @audit_end} again from the target. */
  public Script rebuild() {
    return Script.of(
        new Commit(this, new Scope.Rebuild()).ofRollups(),
        Select.of(Variables.HELD.value().as("rows_in_target")));
  }

  /** Only reads, and gives the rows that {@link ReplayPreview} describes. */
  public String preview(Replay replay, Duration timeTravel) {
    return new ReplayScript(this, replay, timeTravel).preview().sql();
  }

  /** The target's columns that the summaries want in its change. */
  List<Column> wanted() {
    Set<Column> wanted =
        ofTarget().stream().flatMap(plan -> plan.wanted().stream()).collect(Collectors.toSet());
    return consumer.target().columns().stream().filter(wanted::contains).toList();
  }

  /** The columns that the watermark table has after {@code watermark} and {@code created_at}. */
  public List<Column> watermarkColumns() {
    return Stream.of(
            new Watermark(consumer).laterColumns(),
            Standing.of(consumer).watermarkColumns(),
            kind.watermarkColumns(),
            new Watches(consumer).watermarkColumns(),
            Seal.watermarkColumns(consumer))
        .flatMap(List::stream)
        .toList();
  }

  /** The query that gives a new watermark table its one row. */
  public String firstWatermark() {
    return Watermark.firstRow(watermarkColumns());
  }

  /** The tables that the next call fills again if they are dropped. */
  public List<Table> workingTables() {
    return Stream.concat(
            kind.tables().stream(),
            upkeeps.stream().flatMap(plan -> Stream.ofNullable(plan.workingTable())))
        .toList();
  }

  /**
   * The columns beside the watermark that reveal values, and so need the protection of their
   * origins.
   */
  public List<DerivedColumn> derivedColumns() {
    return Stream.of(
            kind.derivedColumns().stream(),
            upkeeps.stream().flatMap(plan -> plan.derivedColumns().stream()),
            rejected() == null
                ? Stream.<DerivedColumn>empty()
                : new Rejected(consumer).derivedColumns().stream())
        .flatMap(each -> each)
        .toList();
  }

  public static ObjectName rejectedName(BoundConsumer consumer) {
    return new Rejected(consumer).name();
  }

  /** The table of the rows that are set aside; null if none can be. */
  public @Nullable Table rejected() {
    return Screening.of(consumer).setsAside() ? new Rejected(consumer).table() : null;
  }

  /** The other tables whose changes it keeps up with. */
  public List<ObjectName> watched() {
    return new Watches(consumer).tables();
  }

  /** Every table beside the watermark. */
  public List<Table> bookkeeping() {
    return Stream.concat(
            Stream.of(RunLog.table(consumer), new RollupState(consumer).table(), rejected())
                .filter(Objects::nonNull),
            workingTables().stream())
        .toList();
  }
}
