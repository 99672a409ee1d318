package dev.tidemark.internal.delivery.core;

import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.query.EventRows;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.syntax.Reads;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A plan as its SQL is being written.
 *
 * @param replay the replay that this SQL carries out in that mode; null if it has none
 * @param watched the other tables that are read as of {@link Variables#LOOKED_UP}
 */
public record Context(
    ConsumerPlan plan,
    @Nullable Replay replay,
    Aliases as,
    Target target,
    Tally tally,
    List<ObjectName> watched) {
  /** The temporary table of the source's rows. */
  public static final String SOURCE = "tidemark_source";

  /** These begin the hints to an error of the user's SQL, by which a client can tell one. */
  public static final String ROW_HINT = "If a row caused this";

  public static final String LOOKUP_HINT = "A lookup fails for rows that were already delivered";

  /** The temporary table of the source's rows after the user's logic. */
  public static final String BATCH = "tidemark_batch";

  public static Context of(ConsumerPlan plan, @Nullable Replay replay) {
    Aliases as = Aliases.of(plan.consumer());
    return new Context(
        plan,
        replay,
        as,
        Target.of(plan.consumer(), as.target()),
        Tally.of(plan),
        plan.watches().tables());
  }

  /** For SQL that has no variables, and reads other tables as they are now. */
  public Context unpinned() {
    return new Context(plan, null, as, target, tally, List.of());
  }

  public BoundConsumer consumer() {
    return plan.consumer();
  }

  public Descriptor source() {
    return plan.consumer().source();
  }

  public From watermark() {
    return From.table(consumer().watermark());
  }

  /** Where the source's rows are staged. */
  public String staged() {
    return plan.stagesBatchAtOnce() ? BATCH : SOURCE;
  }

  /**
   * The user's SQL as a commit runs it. One statement can't read a table at two moments, so a
   * frozen lookup in the list is pinned too.
   */
  public UserSql pinned(UserSql sql) {
    return sql.lookups().isEmpty() ? sql : Reads.asOf(sql, watched, Variables.LOOKED_UP.name());
  }

  public boolean erases() {
    return source().erases();
  }

  /** For a row with these values of the source's columns; no condition without {@code erase}. */
  public Condition isErased(Function<ColumnRef, Expr> value) {
    return EventRows.isListed(source().erasures(), value, this::pinned);
  }

  /** For a row with the target's columns. */
  public Condition isErased(Row row) {
    return isErased(key -> target.column(row, key));
  }

  /** The opposite, which NOT IN is not when either side has a NULL. */
  public Condition isUnerased(Row row) {
    return erases() ? isErased(row).isNotTrue() : Condition.NONE;
  }

  /** When a call may add rows of earlier commits to its own; no condition if never. */
  public Condition recalls() {
    return Condition.any(
        Variables.EVERY_KEY.holds().onlyIf(plan.target().recallsSource()),
        Variables.ERASING.holds().onlyIf(plan.watches().revives()),
        redelivers());
  }

  /** When a commit follows a rewrite; no condition if never. */
  public Condition redelivers() {
    return Variables.REWRITTEN.holds().onlyIf(plan.rewrites().follows());
  }

  /** True if the commit may reach more rows than its window has. */
  public Condition goesBack() {
    return Condition.any(
        Mode.CALL.holdsNot(),
        recalls(),
        Variables.ERASING.holds().onlyIf(erases()),
        Variables.FOLLOWING.holds().onlyIf(plan.watches().lookups() != null));
  }

  /** True if the commit has much to do. */
  public Condition isLarge() {
    return Condition.any(Variables.READ.gt(plan.thresholds().sliceSize()), goesBack());
  }

  /** Runs in a replay alone. */
  public Statement inReplay(Function<Replay, Statement> body) {
    return inReplayOr(body, Statement.NOTHING);
  }

  /** The usual statements come first, where a reader looks for them. */
  public Statement inReplayOr(Function<Replay, Statement> body, Statement usual) {
    return replay == null
        ? usual
        : usual.isNothing()
            ? Statement.when(Mode.REPLAY.holds(), body.apply(replay))
            : new Statement.Choice(Mode.REPLAY.holdsNot(), usual, body.apply(replay));
  }

  public String stopped(String cause) {
    return consumer().address() + " stopped: " + cause;
  }

  /** Starts a message that a replay can end with too. */
  public Expr stoppedOrRefused() {
    return Choices.choose(Mode.REPLAY.holds(), Sql.string(Replay.REFUSED), Sql.string(stopped("")));
  }

  /**
   * Comes before an error of a call that only a new watermark gets past, and lets a replay give it
   * one.
   */
  public Statement markStopped() {
    return Dml.update(watermark(), Map.of(Watermark.OVERWRITTEN_AT, Variables.WATERMARK));
  }

  /** Ends the error of SQL that a row's values can make fail. */
  public static Statement explained(boolean canFail, Statement body) {
    return !canFail
        ? body
        : new Statement.Explained(
            body,
            ROW_HINT
                + ", 'tidemark run' names it. Correct the SQL, or add a check on stored columns"
                + " that quarantines the row. Then generate and apply.");
  }
}
