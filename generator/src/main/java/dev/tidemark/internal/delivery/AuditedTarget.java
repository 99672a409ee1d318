package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Basis;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Erasure;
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
import dev.tidemark.internal.sql.SelectList;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Texts;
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

  static final String DEFINED = "tidemark_defined";
  private static final String STORED = "tidemark_stored";

  final BoundConsumer consumer;
  final AuditScope scope;
  private final @Nullable RowTime time;
  final JudgedRows judged;
  private final Target target;
  private final Row row;
  private final @Nullable Dedupe dedupe;

  AuditedTarget(BoundConsumer consumer) {
    this.consumer = consumer;
    this.scope = new AuditScope(consumer);
    this.time = RowTime.of(consumer);
    this.judged = new JudgedRows(consumer);
    this.target = new Target(consumer);
    this.row = target.row();
    this.dedupe = consumer.source().dedupe();
  }

  Statement readWatermark() {
    Map<Variable, Expr> values = new LinkedHashMap<>(Map.of(Variables.END, Watermark.COLUMN));
    if (!new Watches(consumer).isEmpty()) {
      values.put(Watches.LOOKED_UP, Choices.ifNull(Sql.name(Watches.LOOKED_UP_AT), Times.now()));
    }
    judged.cutoffs().values().stream()
        .reduce(Choices::greatest)
        .ifPresent(cutoff -> values.put(JudgedRows.CUTOFF, cutoff));
    Standing standing = Standing.of(consumer);
    values.putAll(standing.stateBefore());
    Condition isWhole = standing.isAt(Variables.END.value());
    return Statement.of(
        Statement.setFrom(values, From.table(consumer.watermark())),
        Statement.require(
            Variables.END.value().isNotNull(),
            Audit.REFUSED
                + consumer.address()
                + " has not delivered yet. Call it once its lag has passed."),
        standing.look(),
        isWhole.isAbsent()
            ? Statement.NOTHING
            : Statement.require(
                isWhole,
                Audit.REFUSED
                    + "a member of "
                    + consumer.address()
                    + " is new, has come back or was recreated. Call the consumer first."));
  }

  Audit.Part part() {
    ObjectName name = consumer.target().name();
    Rejected rejected = new Rejected(consumer);
    boolean setsAside = Screening.of(consumer).setsAside() && !scope.leansOnJournal();
    List<Select> gaps = new ArrayList<>();
    scope.gapsOfTarget().forEach(gap -> gaps.add(Audit.gap(name, Condition.NONE, Sql.string(gap))));
    if (scope.leansOnJournal()) {
      gaps.add(
          Audit.gap(
              rejected.name(),
              Condition.NONE,
              Sql.string("Its rows, because they expire from the source.")));
    }
    if (setsAside && scope.obstacle() != null) {
      gaps.add(
          Audit.gap(
              rejected.name(),
              Condition.NONE,
              Sql.string(
                  "Its rows, because their checks can't be run again with the same outcome.")));
    }
    if (scope.obstacle() != null) {
      return new Audit.Part(Statement.NOTHING, List.of(), gaps);
    }
    gaps.addAll(
        gapsOfTimes(
            name, target.rows(), everyPartition(), row, time == null ? "" : time.column().name()));
    if (setsAside) {
      gaps.addAll(
          gapsOfTimes(
              rejected.name(), rejected.rows(), Condition.NONE, Rejected.ENTRY, Rejected.ROW_TIME));
    }
    gaps.addAll(gapsOfRows());
    List<Select> sides =
        new ArrayList<>(
            List.of(
                Audit.side(name, 1, day(row), text(row), row.of(EXPECTED)),
                Audit.side(name, -1, day(row), text(row), row.of(STORED))));
    if (setsAside) {
      Row entry = Rejected.ENTRY;
      Expr at = entry.column(Rejected.ROW_TIME);
      Expr day = time == null ? Times.unknownDay() : dayOf(time.stored(at));
      Condition inRange = judged.hasEntry(entry);
      sides.add(
          Audit.side(
              rejected.name(),
              1,
              day,
              Rejected.text(entry),
              entry.of(rejected.entries(Condition.NONE).rows()),
              inRange));
      sides.add(
          Audit.side(rejected.name(), -1, day, Rejected.text(entry), rejected.rows(), inRange));
    }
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

  private List<Select> gapsOfTimes(
      ObjectName name, From rows, Condition every, Row of, String column) {
    List<Select> gaps = new ArrayList<>();
    Expr cutoff = JudgedRows.CUTOFF.value();
    if (!judged.cutoffs().isEmpty()) {
      gaps.add(
          Audit.gap(
              name,
              Audit.START.value().ge(cutoff).isNotTrue(),
              Texts.joined(
                  List.of(
                      Sql.string("The rows from before "),
                      Times.inUtc(cutoff),
                      Sql.string(
                          ", because " + String.join(" and ", judged.cutoffs().keySet()) + ".")))));
    }
    if (!scope.judgesTimeless()) {
      gaps.add(
          Audit.gap(
              name,
              Condition.exists(rows, every, of.column(column).isNull()),
              Sql.string("The rows without " + column + ", because the consumer has start: now.")));
    }
    return gaps;
  }

  private List<Select> gapsOfRows() {
    ObjectName name = consumer.target().name();
    List<Select> gaps = new ArrayList<>();
    judged.gapOfFormerMembers(consumer.target()).forEach(gaps::add);
    Erasure erasure = consumer.source().erasure();
    if (erasure != null) {
      gaps.add(
          Audit.gap(
              name,
              Condition.exists(
                  row.of(EXPECTED),
                  row.column(requireNonNull(consumer.inTarget(erasure.key())))
                      .isIn(erasure.keys())),
              Sql.string(
                  "The rows of keys that were listed after the last commit. The next one erases"
                      + " them.")));
    }
    if (dedupe != null
        && dedupe.tieBreak() != Dedupe.TieBreak.ROW
        && consumer.source().ingestionColumn() == null) {
      Function<ColumnRef, Expr> key = new CopyValues(consumer, dedupe).keyInBatch(row);
      gaps.add(
          Audit.gap(
              name,
              Condition.exists(
                  Select.of(Sql.number(1))
                      .from(row.of(DEFINED))
                      .where(DedupeSql.hasKey(dedupe, key), judged.has(row))
                      .groupBy(
                          Stream.concat(
                                  dedupe.key().stream().map(key),
                                  consumer.positions().stream()
                                      .map(each -> row.column(each.name())))
                              .toList())
                      .having(Aggregates.countDistinct(text(row)).gt(1))),
              Sql.string(
                  "Which of a key's different copies should have won, because they tie and the"
                      + " source does not show the order of their commits.")));
    }
    return gaps;
  }

  private Statement stage() {
    AuditedSource source = new AuditedSource(consumer, scope.rangeTime(), judged.range);
    boolean screens = Screening.of(consumer).isNeeded();
    RowSteps rows = new RowSteps(consumer, source.snapshot());

    return Statement.of(
        new Statement.Explained(
            Statement.of(
                source.findPartitions(),
                screens
                    ? new Statement.Stage(
                        Screening.TABLE,
                        RowSteps.unscreened(consumer, source.snapshot()).screened())
                    : Statement.NOTHING,
                new Statement.Stage(DEFINED, asWritten(TargetKind.of(consumer).definition(rows)))),
            "If a table has changed its columns or was made again since the watermark, or that is"
                + " older than time travel, call the consumer first."),
        judged.stageDoubtfulKeys(),
        new Statement.Stage(
            STORED,
            Select.of(row.columns(names()))
                .from(target.rows())
                .where(everyPartition(), judged.has(row))),
        new Statement.Stage(EXPECTED, expected()));
  }

  private Condition everyPartition() {
    return RowTime.ofPartition(consumer) == null ? target.everything() : Condition.NONE;
  }

  AuditedBasis asBasis() {
    return new AuditedBasis(
        Basis.targetOf(consumer),
        EXPECTED,
        scope.obstacle() != null
            ? List.of()
            : scope.compared().stream().map(BoundConsumer.Assignment::target).toList(),
        judged::has);
  }

  List<String> names() {
    return scope.compared().stream().map(each -> each.target().name()).toList();
  }

  /** The definition's values in the target's types, with any further columns that it has. */
  private Select asWritten(Select definition) {
    SelectList changed = new SelectList(row);

    for (BoundConsumer.Assignment each : scope.compared()) {
      Expr value = target.asWritten(row, each.target());
      if (value != null) {
        changed.add(each.target().name(), value);
      }
    }
    return changed.fields().isEmpty()
        ? definition
        : Select.of(row.allReplacing(changed.fields())).from(row.of(definition.rows()));
  }

  private Select expected() {
    From defined = row.of(DEFINED);
    if (dedupe == null) {
      return Select.of(row.columns(names())).from(defined).where(judged.has(row));
    }
    Expr held = Sql.name("tidemark_held");
    Condition counts = Sql.flag("tidemark_counts");
    Function<ColumnRef, Expr> key = new CopyValues(consumer, dedupe).keyInBatch(row);
    Steps steps = new Steps(row, defined, List.of(), Condition.NONE);
    steps.add(
        "candidates",
        Select.of(
                row.all(),
                held,
                Condition.all(
                        !consumer.leavesRowsOut() ? Condition.TRUE : Fate.PASSES, judged.has(row))
                    .isTrue()
                    .as("tidemark_counts"))
            .from(
                defined
                    .leftJoin(
                        Select.distinct(List.of(text(row).as(held))).from(row.of(STORED)).rows())
                    .on(held.eq(text(row)))));
    Expr choice =
        placeOfCopy(steps, dedupe.key().stream().map(key).toList(), held.isNotNull(), counts);
    steps.add(
        "winners",
        Select.of(row.all())
            .from(steps.input())
            .qualify(
                Condition.any(DedupeSql.keyless(dedupe, key), choice.eq(1))
                    .noted(
                        "Of copies that tie, any one is right. So the one that the target has is"
                            + " taken, or else one that it need not have.")));
    return steps.select(row.columns(names())).from(steps.input()).where(counts);
  }

  /**
   * Orders the copies of a key by how well the target agrees with them. The rows of one copy share
   * a place.
   */
  private Expr placeOfCopy(Steps steps, List<Expr> key, Condition isHeld, Condition counts) {
    if (consumer.positions().isEmpty()) {
      return Windows.number(key, List.of(Condition.all(isHeld, counts).not(), counts));
    }
    Expr copy = row.column(TargetKind.COPY);
    steps.add(
        "scored",
        Map.of(
            "tidemark_misses",
            Windows.over(
                Aggregates.sum(
                    Choices.choose(
                        counts,
                        Choices.choose(isHeld, Sql.number(-1), Sql.number(1)),
                        Sql.number(0))),
                Stream.concat(key.stream(), Stream.of(copy)).toList(),
                List.of())));
    return Windows.rank(key, List.of(row.column("tidemark_misses"), copy));
  }

  private Expr day(Row of) {
    return time == null ? Times.unknownDay() : dayOf(of.column(time.column().name()));
  }

  private Expr dayOf(Expr value) {
    return judged.range.kind() == TypeKind.TIMESTAMP
        ? Times.safeDate(value, Audit.zoneOf(consumer))
        : Times.day(value, judged.range.kind());
  }

  private Expr text(Row of) {
    return Jsons.jsonOf(names().stream().map(of::column).toList());
  }
}
