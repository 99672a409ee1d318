package dev.tidemark.internal.delivery.audit;

import static dev.tidemark.internal.value.Sequences.append;
import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.State;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.Copies;
import dev.tidemark.internal.delivery.definition.TargetDefinition;
import dev.tidemark.internal.delivery.plan.AuditScope;
import dev.tidemark.internal.delivery.plan.DefinitionFacts;
import dev.tidemark.internal.delivery.plan.KeyPlan;
import dev.tidemark.internal.delivery.plan.RowTime;
import dev.tidemark.internal.delivery.plan.Validation;
import dev.tidemark.internal.delivery.plan.Watches;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.delivery.rows.RejectedRows;
import dev.tidemark.internal.delivery.rows.RowFlags;
import dev.tidemark.internal.delivery.rows.RowOutcome;
import dev.tidemark.internal.delivery.rows.RowSteps;
import dev.tidemark.internal.delivery.source.SourceOffsets;
import dev.tidemark.internal.model.Basis;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.DedupeSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.sql.Windows;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An audit's comparison of the target, and of the rows that are set aside, with their definitions.
 */
final class AuditedTarget {
  /** The temporary table of the rows that the target should have, as far as they are judged. */
  static final String EXPECTED = "tidemark_expected";

  /** With {@code dedupe}, that of every best copy of a key. */
  static final String DEFINED = "tidemark_defined";

  private static final String STORED = "tidemark_stored";

  private final Context context;
  private final BoundConsumer consumer;
  private final AuditScope scope;
  private final @Nullable RowTime time;
  private final JudgedRows judged;
  private final Target target;
  private final Row row;
  private final @Nullable Copies copies;

  AuditedTarget(Context context) {
    this.context = context;
    this.consumer = context.consumer();
    this.scope = context.plan().audit();
    this.time = RowTime.of(consumer);
    this.judged = new JudgedRows(context);
    this.target = context.target();
    this.row = target.row();
    this.copies =
        context.plan().target() instanceof KeyPlan keys ? new Copies(context, keys) : null;
  }

  Statement readWatermark() {
    SourceOffsets offsets = SourceOffsets.of(context);
    Map<Variable, Expr> values =
        new LinkedHashMap<>(Map.of(Variables.END, Sql.name(Watermark.COLUMN)));
    if (!context.plan().watches().isEmpty()) {
      values.put(Variables.LOOKED_UP, Choices.ifNull(Sql.name(Watches.LOOKED_UP_AT), Times.now()));
    }
    judged.cutoffs().values().stream()
        .reduce(Choices::greatest)
        .ifPresent(cutoff -> values.put(JudgedRows.CUTOFF, cutoff));
    if (new KeptRows(context).keepsOldRows()) {
      values.put(Variables.REDEFINED, Sql.name(DefinitionFacts.CHANGED_AT));
    }
    values.putAll(State.of(List.of(offsets)).reads);
    Condition isWhole = offsets.isAt(Variables.END);
    return Statement.of(
        Statement.setFrom(values, context.watermark()),
        Statement.require(
            Variables.END.isNotNull(),
            AuditScope.REFUSED
                + consumer.address()
                + " has not delivered yet. Call it once its lag has passed."),
        offsets.start(),
        Statement.require(
                isWhole,
                AuditScope.REFUSED
                    + "a member of "
                    + consumer.address()
                    + " is new, has come back or was recreated. Call the consumer first.")
            .onlyIf(!isWhole.isAbsent()));
  }

  Audit.Part part() {
    ObjectName name = consumer.target().name();
    ObjectName rejectedName = context.plan().rejectedName();
    RejectedRows rejected = new RejectedRows(context);
    boolean setsAside = context.plan().rejected() != null && !scope.leansOnStoredChanges();
    List<Audit.Gap> gaps =
        new ArrayList<>(
            scope.gapsOfTarget().stream().map(gap -> new Audit.Gap(name, gap)).toList());
    if (scope.leansOnStoredChanges()) {
      gaps.add(new Audit.Gap(rejectedName, "Its rows, because they expire from the source."));
    }
    if (scope.obstacle() != null) {
      gaps.addAll(
          onlyIf(
              setsAside,
              new Audit.Gap(
                  rejectedName,
                  "Its rows, because their checks can't be run again with the same outcome.")));
      return new Audit.Part(Statement.NOTHING, List.of(), gaps);
    }
    gaps.addAll(
        judged.gapsOfTimes(
            name, target.rows(), everyPartition(), time == null ? "" : time.column().name()));
    Expr day = day(each -> Sql.name(each.column().name()));
    List<Audit.Side> sides =
        new ArrayList<>(
            List.of(
                new Audit.Side(name, 1, day, text(), row.of(EXPECTED), Condition.NONE),
                new Audit.Side(name, -1, day, text(), row.of(STORED), Condition.NONE)));
    if (setsAside) {
      gaps.add(judged.gapOfIdleConsumer(rejectedName));
      gaps.addAll(
          judged.gapsOfTimes(rejectedName, rejected.rows(), Condition.NONE, Validation.ROW_TIME));
      From entries = RejectedRows.ENTRY.of(rejected.entries(RowFlags.TABLE, Condition.NONE).rows());
      sides.add(
          new Audit.Side(
              rejectedName,
              1,
              day(RejectedRows::timeAsStored),
              RejectedRows.text(),
              entries,
              judged.hasEntry()));
      sides.add(
          new Audit.Side(
              rejectedName,
              -1,
              day(RejectedRows::timeAsStored),
              RejectedRows.text(),
              rejected.rows(),
              judged.hasEntry()));
    }
    gaps.addAll(gapsOfRows());
    return new Audit.Part(
        Statement.section(
            "Work out the rows that "
                + name.brief()
                + " should have, from the source as it was at the watermark.",
            judged.setRange(),
            stage()),
        sides,
        gaps);
  }

  private List<Audit.Gap> gapsOfRows() {
    ObjectName name = consumer.target().name();
    List<Audit.Gap> gaps = new ArrayList<>(judged.gapOfFormerMembers(consumer.target()).toList());
    gaps.addAll(judged.gapsOfConsumer(name));
    if (context.erases()) {
      gaps.add(
          new Audit.Gap(
              name,
              Condition.exists(row.of(EXPECTED), context.unpinned().isErased(row)),
              Sql.string(
                  "The rows of keys that were listed after the last commit. The next one erases"
                      + " them.")));
    }
    if (copies != null
        && copies.dedupe().tieBreak() != Dedupe.TieBreak.ROW
        && context.source().ingestionColumn() == null) {
      Function<ColumnRef, Expr> key = copies.keyInBatch(row);
      Select tied =
          Select.of(Sql.ONE)
              .from(row.of(DEFINED))
              .where(DedupeSql.hasKey(copies.dedupe(), key), judged.has(row))
              .groupBy(
                  Stream.concat(
                          copies.dedupe().key().stream().map(key),
                          consumer.positions().stream().map(each -> row.column(each.name())))
                      .toList())
              .having(Aggregates.countDistinct(Jsons.jsonOf(compared())).gt(1));
      gaps.add(
          new Audit.Gap(
              name,
              Condition.exists(tied),
              Sql.string(
                  "Which of a key's different copies should have won, because they tie and the"
                      + " source does not show the order of their commits.")));
    }
    return gaps;
  }

  private Statement stage() {
    AuditedSource source = new AuditedSource(context, scope.rangeTime(), judged.range);
    Select defined =
        asWritten(
            TargetDefinition.of(
                context, RowSteps.passed(context, source.snapshot()), TargetDefinition.Ties.EACH));
    return Statement.of(
        new Statement.Explained(
            Statement.of(
                source.findPartitions(),
                context.plan().validation().isNeeded()
                    ? RowSteps.unvalidated(context, source.snapshot())
                        .validated()
                        .into(RowFlags.TABLE)
                    : Statement.NOTHING,
                copies != null
                    ? new Statement.Stage(DEFINED, defined)
                    : Select.of(compared())
                        .from(row.of(defined.rows()))
                        .where(judged.has(row))
                        .into(EXPECTED)),
            "If a table has changed its columns or was made again since the watermark, or that is"
                + " older than time travel, call the consumer first."),
        judged.stageDoubtfulKeys(),
        Select.of(compared())
            .from(target.rows())
            .where(everyPartition(), judged.has(row))
            .into(STORED),
        copies == null ? Statement.NOTHING : winners(copies).into(EXPECTED));
  }

  private Condition everyPartition() {
    return target.everything().onlyIf(RowTime.ofPartition(consumer) == null || !judged.isRanged());
  }

  AuditedBasis asBasis() {
    return new AuditedBasis(
        Basis.targetOf(consumer),
        EXPECTED,
        scope.obstacle() != null || new KeptRows(context).exist()
            ? List.of()
            : scope.compared().stream().map(BoundConsumer.Assignment::target).toList(),
        judged::has,
        scope.rangeTime() == null ? null : requireNonNull(scope.rangeTime()).column().name(),
        context.plan().views());
  }

  private List<Expr> nulls() {
    return Jsons.nulls(
        scope.compared().stream().map(BoundConsumer.Assignment::target).toList(),
        column -> Sql.name(column.name()));
  }

  /** For a row that has only the compared columns. */
  private Expr text() {
    return nulls().isEmpty() ? Jsons.json(row.whole()) : Jsons.jsonOf(concat(compared(), nulls()));
  }

  private List<Expr> compared() {
    return Sql.names(scope.comparedNames());
  }

  /** The definition's values in the target's types, with any further columns that it has. */
  private Select asWritten(Select definition) {
    List<Expr> changed =
        scope.compared().stream()
            .map(BoundConsumer.Assignment::target)
            .filter(column -> !target.asWritten(row, column).equals(row.column(column.name())))
            .map(column -> target.asWritten(row, column).as(column.name()))
            .toList();
    return changed.isEmpty()
        ? definition
        : Select.of(row.allReplacing(changed)).from(row.of(definition.rows()));
  }

  private Select winners(Copies of) {
    Expr held = Sql.name("tidemark_held");
    Condition counts = Sql.flag("tidemark_counts");
    Function<ColumnRef, Expr> key = of.keyInBatch(row);
    Select stored = Select.distinct(List.of(text().as(held))).from(row.of(STORED));
    Steps steps =
        Steps.from(
            row,
            "candidates",
            Select.of(
                    row.all(),
                    held,
                    Condition.all(
                            RowOutcome.DELIVER.holds().onlyIf(consumer.leavesRowsOut()),
                            judged.has(row))
                        .isTrue()
                        .as(counts))
                .from(
                    row.of(DEFINED)
                        .leftJoin(stored.rows())
                        .on(held.eq(Jsons.jsonOf(concat(compared(), nulls()))))));
    Expr choice =
        placeOfCopy(steps, of.dedupe().key().stream().map(key).toList(), held.isNotNull(), counts);
    return steps
        .last(compared())
        .qualify(
            Condition.all(counts, Condition.any(DedupeSql.keyless(of.dedupe(), key), choice.eq(1)))
                .noted(
                    "Of copies that tie, any one is right. So the one that the target has is taken,"
                        + " or else one that it need not have."));
  }

  /**
   * Orders the copies of a key by how well the target agrees with them. The rows of one copy share
   * a place.
   */
  private Expr placeOfCopy(Steps steps, List<Expr> key, Condition isHeld, Condition counts) {
    if (consumer.positions().isEmpty()) {
      return Windows.number(key, List.of(Condition.all(isHeld, counts).not(), counts));
    }
    Expr copy = row.column(Copies.COPY);
    steps.add(
        "scored",
        Map.of(
            "tidemark_misses",
            Windows.over(
                Aggregates.sum(
                    Choices.choose(
                        counts, Choices.choose(isHeld, Sql.number(-1), Sql.ONE), Sql.ZERO)),
                append(key, copy),
                List.of())));
    return Windows.rank(key, List.of(row.column("tidemark_misses"), copy));
  }

  private Expr day(Function<RowTime, Expr> value) {
    return time == null
        ? Times.unknownDay()
        : judged.range.kind() == TypeKind.TIMESTAMP
            ? Times.safeDate(value.apply(time), Audit.zoneOf(context))
            : Times.day(value.apply(time), judged.range.kind());
  }
}
