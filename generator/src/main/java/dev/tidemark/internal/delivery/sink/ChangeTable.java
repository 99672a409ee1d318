package dev.tidemark.internal.delivery.sink;

import static dev.tidemark.internal.value.Sequences.append;
import static dev.tidemark.internal.value.Sequences.optional;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.PartitionSet;
import dev.tidemark.internal.delivery.core.ReportDifferences;
import dev.tidemark.internal.delivery.core.State;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.Bookkeeping;
import dev.tidemark.internal.delivery.plan.ChangeLogPlan;
import dev.tidemark.internal.delivery.plan.KnownDifference;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.History;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The statements on the table of a {@link ChangeLogPlan}. */
record ChangeTable(Context context, ChangeLogPlan plan) implements Operator {
  /** The partition that a staged change is filed in. */
  static final String FILED = "tidemark_filed";

  /**
   * True if it can't account for the target and the history. It can't be filled again without the
   * user's word.
   */
  static final Variable BROKEN = Variables.flag("broken");

  /**
   * The rows that it should have. They are not counted afresh, or rows that expire at once would go
   * unnoticed.
   */
  static final Variable SIZE = Variables.count("remembered");

  private static final Variable VERSIONS = Variables.count("versions");

  /** A pseudo-column, so that finding a hash's day reads no second column. */
  static final Expr DAY = Sql.name("_PARTITIONDATE");

  static final PartitionSet DAYS = PartitionSet.named("day", TypeKind.DATE, TypeKind.DATE);

  /** The partition time of a change that belongs to that day. */
  static Expr filed(Expr dayNumber) {
    return Times.instant(Times.folded(dayNumber, Bookkeeping.FOLDED_DAYS), TypeKind.DATE, Zone.UTC)
        .noted(
            "This is no real date: the day is folded into the "
                + Text.number(Bookkeeping.FOLDED_DAYS)
                + " partitions that one statement can write.");
  }

  ObjectName name() {
    return plan.table().name();
  }

  List<String> names() {
    return Column.names(plan.table().columns());
  }

  Expr hash(Function<ColumnRef, Expr> key) {
    return Texts.fingerprint(ChangeSteps.key(context.source(), key));
  }

  /**
   * Every key is worked out again if the definition has changed, or the history has lost or gained
   * rows.
   */
  @Override
  public void declare(State state) {
    History history = context.consumer().history();
    Expr definition = Sql.string(plan.fingerprint());
    List<Condition> isWhole =
        new ArrayList<>(
            List.of(
                State.keptUp(ChangeLogPlan.WATERMARK),
                Sql.name(ChangeLogPlan.COUNT).eq(Aggregates.rowsOf(From.table(name())))));
    List<Condition> isCurrent =
        new ArrayList<>(
            List.of(
                Mode.CALL.holds(),
                Sql.name(Watermark.COLUMN).isNotNull(),
                Sql.name(ChangeLogPlan.DEFINITION).eq(definition)));
    state.keep(SIZE, ChangeLogPlan.COUNT);
    state.writes.put(ChangeLogPlan.DEFINITION, definition);
    state.writes.put(ChangeLogPlan.WATERMARK, Variables.END);
    if (history != null) {
      Expr versions = Target.rowCount(history.table());
      isWhole.add(Condition.any(State.keptUp(ChangeLogPlan.HISTORY_WATERMARK), versions.eq(0)));
      isCurrent.add(Sql.name(ChangeLogPlan.HISTORY_COUNT).eq(versions));
      state.writes.put(ChangeLogPlan.HISTORY_WATERMARK, Variables.END);
      state.keep(VERSIONS, ChangeLogPlan.HISTORY_COUNT);
      state.recounts.put(VERSIONS, versions);
    }
    state.reads.put(BROKEN, Condition.all(isWhole).isNotTrue());
    state.reads.put(Variables.EVERY_KEY, Condition.all(isCurrent).isNotTrue());
    if (plan.log().doubtsPositions()) {
      state.keep(Variables.REWOUND, ChangeLogPlan.RESTART_SEEN_AT);
    }
    if (plan.log().doubtsSnapshots()) {
      state.reads.put(
          Variables.OUTLIVED, ReportDifferences.isStored(KnownDifference.MISSING_FROM_SNAPSHOT));
    }
    state.next.put(BROKEN, Condition.FALSE);
    state.next.put(Variables.EVERY_KEY, Condition.FALSE);
    state.doubts.add(Variables.BUSY.holds());
    optional(indexed()).forEach(each -> each.declare(state));
  }

  @Override
  public Statement record() {
    return ifIndexed(IndexedChanges::record);
  }

  @Override
  public Statement start() {
    return ifIndexed(IndexedChanges::start);
  }

  /** Null if the log never has an index. */
  @Nullable IndexedChanges indexed() {
    return plan.index() == null ? null : new IndexedChanges(this, plan.index());
  }

  Statement ifIndexed(Function<IndexedChanges, Statement> statement) {
    IndexedChanges indexed = indexed();
    return indexed == null ? Statement.NOTHING : statement.apply(indexed);
  }

  /** For a marked change. One that bears on every key has the hash 0. */
  Expr hashOfKey(Row row) {
    Expr hash = Texts.fingerprint(row.column(ChangeSteps.KEY));
    return plan.log().reachesEveryKey() ? Choices.orZero(hash) : hash;
  }

  Statement insert(Row row, From from, Condition... chosen) {
    List<Expr> cells = new ArrayList<>(List.of(hashOfKey(row)));
    cells.addAll(row.columns(append(names().stream().skip(1).toList(), FILED)));
    return Statement.of(
        Dml.insert(
            name(),
            append(names(), Partition.PSEUDO_COLUMN),
            Select.of(cells).from(from).where(chosen)),
        SIZE.add(Sql.ROW_COUNT));
  }
}
