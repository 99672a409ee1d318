package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Risk;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.query.DedupeSql;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.sql.Windows;
import dev.tidemark.internal.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A target with the winning copy of each key, if that copy passes {@code where}, and with the rows
 * that have no key.
 */
final class OneRowPerKey implements TargetKind {
  private final BoundConsumer consumer;
  private final Dedupe dedupe;
  private final KeyTable keys;
  private final CopyValues values;

  OneRowPerKey(BoundConsumer consumer, Dedupe dedupe) {
    this.consumer = consumer;
    this.dedupe = dedupe;
    this.keys = new KeyTable(consumer, dedupe);
    this.values = keys.values;
  }

  @Override
  public Select definition(RowSteps rows) {
    Map<String, Expr> helpers =
        helpers(rows, dedupe.key().stream().map(values::partOfKey).toList());
    if (!consumer.leavesRowsOut()) {
      return rows.withHelpers(helpers, Condition.NONE, values.isAmongBest(rows));
    }
    rows.judge("winners", Fate.of(null, Condition.NONE, rows.where()), values.isAmongBest(rows));
    if (!consumer.positions().isEmpty()) {
      helpers.put(
          COPY,
          rows.add(
              "numbered",
              COPY,
              Windows.number(dedupe.key().stream().map(rows::stored).toList(), List.of())));
    }
    return rows.withHelpers(helpers, Condition.NONE, Condition.NONE);
  }

  /** Those of the values that the target's columns don't hold. */
  private static Map<String, Expr> helpers(RowSteps rows, List<CopyValues.Value> needed) {
    Map<String, Expr> helpers = new LinkedHashMap<>();
    needed.stream()
        .filter(each -> each.carrier() == null)
        .forEach(each -> helpers.put(each.ownName(), each.inSource().apply(rows)));
    return helpers;
  }

  @Override
  public List<String> story() {
    return List.of(
        "Of the copies with one "
            + dedupe.key().stream().map(ColumnRef::toString).collect(joining(" and "))
            + ", the "
            + Text.lower(dedupe.keep().name())
            + " wins.");
  }

  /**
   * The batch's own winners. One that fails {@code where} stays, since it can still beat a copy in
   * the target.
   */
  @Override
  public Select batch(RowSteps rows, Scope scope) {
    Map<String, Expr> helpers = helpers(rows, values.all());
    Condition due = isDue(rows, scope);
    if (!consumer.leavesRowsOut()) {
      if (due == null) {
        return rows.withHelpers(helpers, Condition.NONE, values.winner(rows));
      }
      rows.narrow("winners", values.winner(rows));
      return rows.withHelpers(helpers, due, Condition.NONE);
    }
    rows.judge(
        "winners",
        Fate.of(
            due,
            Erasing.revives(consumer)
                ? Condition.all(
                    Erasing.IS_DUE, DedupeSql.hasKey(dedupe, rows::stored), mayBeRevived(rows))
                : Condition.NONE,
            rows.where()),
        values.winner(rows));
    return rows.withHelpers(
        helpers,
        scope instanceof Scope.Range
            ? Condition.any(Fate.DUE, requireNonNullElse(recallsSource(), Condition.NONE))
            : Condition.NONE,
        Condition.NONE);
  }

  /** Whether a winner may change the target; null if every one may. */
  private @Nullable Condition isDue(RowSteps rows, Scope scope) {
    if (scope instanceof Scope.Range range) {
      return range.replay().time() == null
          ? Replay.ALL.isTrue()
          : Condition.any(
              range.replay().corrects(rows::operand),
              DedupeSql.keyless(dedupe, rows::stored),
              new SparedKeys(consumer, values, scope).apply()
                  ? Condition.NONE
                  : hasCopyInRange(rows, range.replay())
                      .noted(
                          "A row that leaves the range gives way to its key's winner, wherever that"
                              + " lies."),
              Erasing.revives(consumer) && !consumer.leavesRowsOut()
                  ? revival().hasErasedWinner(rows::stored).noted("So does an erased row.")
                  : Condition.NONE);
    }
    return scope instanceof Scope.Window && recallsSource() != null
        ? Condition.any(
            rows.row.column(Appends.COMMITTED_AT).isNotNull(),
            Standing.of(consumer).isBackfilled(rows.row::column))
        : null;
  }

  @Override
  public Writing write(Scope scope, List<Column> wanted) {
    Rivals rivals = new Rivals(consumer, keys, scope, recallsSource() != null);
    return new Writing(
        scope instanceof Scope.Window
            ? new CallContest(rivals, wanted).statements()
            : new CopyContest(rivals).statements(wanted),
        Target.stagedChange());
  }

  @Override
  public boolean removesRows() {
    return true;
  }

  @Override
  public boolean replacesRowsOften() {
    return dedupe.keep() == Dedupe.Keep.LAST;
  }

  @Override
  public void check(Problems problems) {
    new CopyRules(consumer, dedupe, problems).check(keys.search);
  }

  @Override
  public boolean catchesUp() {
    return true;
  }

  @Override
  public Condition unrecognisable() {
    return Condition.all(
        DedupeSql.keyless(dedupe, values.keyInBatch(keys.aliases.batch())),
        !consumer.leavesRowsOut() ? Condition.NONE : Fate.delivered(consumer));
  }

  @Override
  public boolean canDouble() {
    return dedupe.ownKey().stream()
        .anyMatch(part -> part.isNested() || part.column().mode() != Column.Mode.REQUIRED);
  }

  @Override
  public Statement compare(Replay replay) {
    return new CopyContest(
            new Rivals(consumer, keys, new Scope.Range(replay), recallsSource() != null))
        .preview(replay);
  }

  @Override
  public Statement checkSnapshot(Scope scope) {
    return Statement.of(
        checkTies(),
        scope instanceof Scope.Range range
                && range.replay().time() != null
                && consumer.spec().start() != ConsumerSpec.Start.BACKFILL
            ? checkWinnersAreInRange(range)
            : Statement.NOTHING);
  }

  /**
   * Of copies that tie, the last is the one that was committed last, and a snapshot doesn't say
   * which that was.
   */
  private Statement checkTies() {
    if (!values.dependsOnCommits() || consumer.spec().accepted().contains(Risk.UNORDERED_COPIES)) {
      return Statement.NOTHING;
    }
    RowSteps rows = new RowSteps(consumer, null);
    Condition ties = values.tiesWithWinner(rows);
    return Statement.require(
        Condition.exists(
                rows.select(List.of(Sql.number(1)))
                    .where(DedupeSql.hasKey(dedupe, rows::stored))
                    .qualify(ties))
            .not(),
        consumer.address()
            + " stopped: its source has different copies of a key, and nothing in them says which"
            + " is the last. Give dedupe an order_by that tells them apart; or, if any copy will"
            + " do, write accept: [unordered_copies].");
  }

  /**
   * A snapshot also holds the rows from before a {@code start: now}, which no one has asked for
   * outside the range.
   */
  private Statement checkWinnersAreInRange(Scope.Range range) {
    Replay replay = range.replay();
    RowSteps rows = new RowSteps(consumer, null);
    rows.narrow("winners", values.winner(rows));
    Condition outside = replay.corrects(rows::operand).isNotTrue();
    SparedKeys spared = new SparedKeys(consumer, values, range);
    if (spared.apply()) {
      return spared.stage(rows, Condition.all(outside, hasCopyInRange(rows, replay)));
    }
    return Statement.require(
        Condition.exists(
                rows.select(List.of(Sql.number(1))).where(outside, hasCopyInRange(rows, replay)))
            .not(),
        Replay.REFUSED
            + "a row of this range has a better copy outside it, which may be from before the"
            + " consumer started. To deliver that copy instead, widen the range.");
  }

  private Condition hasCopyInRange(RowSteps rows, Replay replay) {
    Target target = new Target(consumer);
    return Condition.exists(
        target.rows(),
        replay.time() == null ? target.everything() : replay.holds(target.row()),
        DedupeSql.sameKey(dedupe, values.keyInTarget(target.row()), rows::stored));
  }

  @Override
  public List<Table> tables() {
    return List.of(keys.table());
  }

  @Override
  public List<DerivedColumn> derivedColumns() {
    return keys.derivedColumns();
  }

  @Override
  public List<Column> watermarkColumns() {
    return keys.watermarkColumns();
  }

  @Override
  public Map<Variable, Expr> stateBefore() {
    return keys.stateBefore();
  }

  @Override
  public Statement look() {
    return keys.look();
  }

  @Override
  public Condition isInDoubt() {
    return KeyTable.STALE.isTrue();
  }

  @Override
  public Map<Variable, Expr> stateAfter() {
    return Map.of(KeyTable.STALE, Condition.FALSE);
  }

  @Override
  public Map<String, Expr> claimed(Scope scope) {
    return keys.claimed(scope);
  }

  /**
   * Only the source knows the winners that {@code where} left out. With {@code start: now}, it
   * can't say which of them count.
   */
  private @Nullable Condition recallsSource() {
    return consumer.leavesRowsOut() && consumer.spec().start() == ConsumerSpec.Start.BACKFILL
        ? KeyTable.STALE.isTrue()
        : null;
  }

  /**
   * A table of keys that is filled again has forgotten the expired rows, which are in the totals
   * already.
   */
  private Condition mayBeRevived(RowSteps rows) {
    BoundConsumer.Assignment time = RowTime.ofPartition(consumer);
    return consumer.retention() == null || time == null
        ? Condition.NONE
        : Condition.all(
                KeyTable.STALE.isTrue(), new Target(consumer).hasExpired(rows.operand(time)))
            .isNotTrue();
  }

  private Revival revival() {
    return new Revival(consumer, keys, requireNonNull(Erasing.of(consumer)));
  }

  @Override
  public Statement recall(String staged) {
    Statement revive = Erasing.revives(consumer) ? revival().recall(staged) : Statement.NOTHING;
    Condition stale = recallsSource();
    return stale == null
        ? revive
        : new Statement.Choice(
            Condition.all(stale, Variables.WATERMARK.value().isNotNull()),
            Statement.of(
                Statement.comment(
                    "The table of keys is filled again, and only the source knows the keys that"
                        + " have no row in the target."),
                new Statement.Explained(
                    Statement.of(
                        Dml.insert(
                            From.named(staged), List.of(), new SourceRows(consumer).recalled()),
                        consumer.source().erasure() == null
                            ? Statement.NOTHING
                            : Variables.REREAD.add(Sql.ROW_COUNT)),
                    SourceRows.NEW_COLUMN_HINT)),
            revive);
  }

  @Override
  public Condition recalls() {
    return Condition.any(
        requireNonNullElse(recallsSource(), Condition.NONE),
        Erasing.revives(consumer) ? Erasing.IS_DUE : Condition.NONE);
  }
}
