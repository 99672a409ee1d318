package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.query.DedupeSql;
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
import dev.tidemark.internal.sql.Windows;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The known copies that a batch has a copy of, and which of each two wins. */
final class Rivals {
  static final String TABLE = "tidemark_rivals";
  static final String STANDS_COLUMN = "tidemark_stands";
  static final Condition STANDS = Sql.flag(STANDS_COLUMN);

  final BoundConsumer consumer;
  final KeyTable keys;
  final Scope scope;

  /** True for a row of the batch that goes into the target if it wins. */
  final Condition delivered;

  private final CopyValues values;
  private final Aliases as;
  private final Target target;
  private final boolean recalls;

  Rivals(BoundConsumer consumer, KeyTable keys, Scope scope, boolean recalls) {
    this.consumer = consumer;
    this.keys = keys;
    this.values = keys.values;
    this.as = keys.aliases;
    this.scope = scope;
    this.target = new Target(consumer);
    this.recalls = recalls && !(scope instanceof Scope.CatchUp);
    this.delivered = !consumer.leavesRowsOut() ? Condition.NONE : Fate.delivered(consumer);
  }

  /** Makes the table of keys sound, and then does the rest. */
  Statement section(List<String> details, Statement rest) {
    Erasing erasing = Erasing.of(consumer);
    return new Statement.Section(
        "Compare the batch with the copies in " + keys.name().brief() + ".",
        details,
        Statement.of(
            Statement.when(KeyTable.STALE.isTrue(), keys.refill()),
            erasing == null
                ? Statement.NOTHING
                : Statement.when(Erasing.IS_DUE, keys.delete(keys.isErased(erasing))),
            rest));
  }

  Statement writingSection(Statement body) {
    return new Statement.Section(
        target.title(), List.of("A row leaves it when a better copy comes."), body);
  }

  /** Counts what has become of the winners in a temporary table. */
  Statement tally(String winners) {
    return Statement.of(
        !consumer.leavesRowsOut() || !consumer.spec().log()
            ? Statement.NOTHING
            : Variables.FILTERED.add(
                Select.of(Aggregates.countIf(Fate.LEFT_OUT)).from(From.named(winners)).value()),
        new Tally(consumer).countElements(winners));
  }

  List<Expr> key(Row row) {
    return values.dedupe.key().stream()
        .map(values.keyInKeys(row))
        .distinct()
        .collect(Collectors.toList());
  }

  /**
   * Each known copy beside the batch's. A call reads some days of the keys, and any other script
   * all.
   */
  Select pairs(List<Expr> columns, From known, Condition chosen) {
    return Select.of(columns)
        .from(
            known
                .join(keys.batch())
                .on(sameKey(values.keyInKeys(as.known()), values.keyInBatch(as.batch()))))
        .where(scope instanceof Scope.Window ? keys.search.searched() : Condition.NONE, chosen);
  }

  /** The column {@link #STANDS}, from an aggregate of the verdicts of a key's known copies. */
  Expr verdict(Function<Expr, Condition> any) {
    return any.apply(knownWins())
        .noted(
            "True if the known copy wins, by the same order as above. If they tie, it "
                + (knownWinsTies() ? "stays." : "gives way."))
        .as(STANDS_COLUMN);
  }

  /**
   * A key has several known copies if an earlier search was too narrow. They stand or fall
   * together.
   */
  Statement stage(From rows, List<Expr> more) {
    List<Expr> key = key(as.known());
    List<Expr> columns = new ArrayList<>(key);
    if (target.place() != null) {
      columns.add(as.known().column(KeyTable.PLACE));
    }
    columns = new ArrayList<>(columns);
    columns.addAll(more);
    columns.add(verdict(wins -> Windows.any(wins, key)));
    if (canExpire()) {
      columns.add(
          target
              .hasExpired(target.asStored(as.batch(), requireNonNull(target.place())))
              .as("tidemark_too_old"));
    }
    return Statement.of(
        new Statement.Stage(TABLE, pairs(columns, rows, Condition.NONE)), spareExpired());
  }

  boolean canExpire() {
    return consumer.outlivesTarget() && target.place() != null;
  }

  /**
   * An expired row can't be taken out of its totals, so a copy that is as old must not be added.
   */
  private Statement spareExpired() {
    if (!canExpire()) {
      return Statement.NOTHING;
    }
    Condition beaten = Condition.all(STANDS.not(), target.hasExpired(Sql.name(KeyTable.PLACE)));
    return Statement.of(
        Statement.comment(
            "A row that has expired can't be taken out of its totals, so it stays in place of a"
                + " copy that is as old."),
        scope instanceof Scope.Window
            ? Variables.UNCOUNTED.set(
                Select.of(Aggregates.countRows()).from(From.named(TABLE)).where(beaten).value())
            : Statement.NOTHING,
        Dml.update(
            From.named(TABLE),
            Map.of(STANDS_COLUMN, Condition.TRUE),
            beaten,
            Sql.flag("tidemark_too_old")));
  }

  private Expr knownWins() {
    Map<Condition, Condition> outcomes = new LinkedHashMap<>();
    if (recalls) {
      outcomes.put(Fate.recalled(consumer), Condition.TRUE);
    }
    if (scope instanceof Scope.Range range) {
      outcomes.put(isDeliveredIn(range.replay()), Condition.FALSE);
    }
    for (CopyValues.Value value : values.order) {
      // A replay works the event time out anew, so a delivered row must not beat its own self by
      // it.
      if (scope instanceof Scope.Range && value.ownName().equals(CopyValues.EVENT_TIME)) {
        if (!consumer.leavesRowsOut()) {
          break;
        }
        outcomes.put(wasDelivered(), Condition.FALSE);
      }
      outcomes.putAll(values.comparison(value, as.known(), as.batch()));
    }
    return Choices.firstThatHolds(outcomes, Condition.of(knownWinsTies()));
  }

  /**
   * In a call, a tie is between an earlier commit and a later one. A replay writes its rows again.
   * A catch-up mostly meets a row's own self, unless an update can tie with it.
   */
  private boolean knownWinsTies() {
    return scope instanceof Scope.Window
        ? values.dedupe.keep() == Dedupe.Keep.FIRST
        : scope instanceof Scope.CatchUp && !values.dependsOnCommits();
  }

  /**
   * A key that {@code where} left out has no place, and may be of a row that the source has lost.
   */
  Condition isDeliveredIn(Replay replay) {
    return Condition.all(wasDelivered(), replay.holds(unused -> as.known().column(KeyTable.PLACE)));
  }

  Condition wasDelivered() {
    return !consumer.leavesRowsOut()
        ? Condition.NONE
        : as.known().column(KeyTable.DELIVERED).isNotFalse();
  }

  Condition sameKey(Function<ColumnRef, Expr> one, Function<ColumnRef, Expr> other) {
    return DedupeSql.sameKey(values.dedupe, one, other);
  }
}
