package dev.tidemark.internal.delivery.core;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Variable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The counters of one commit. Each row that is read or unnested is written, rejected, filtered or a
 * duplicate.
 *
 * @param counters those that this consumer has, besides the rows read
 */
public record Tally(BoundConsumer consumer, List<Variable> counters) {
  static Tally of(ConsumerPlan plan) {
    BoundConsumer consumer = plan.consumer();
    ChangeLog log = consumer.source().changeLog();
    Map<Variable, Boolean> needed = new LinkedHashMap<>();
    needed.put(Variables.WRITTEN, true);
    needed.put(Variables.REMOVED, true);
    needed.put(Variables.UNCOUNTED, consumer.outlivesTarget());
    needed.put(Variables.REJECTED, plan.rejected() != null);
    needed.put(
        Variables.FILTERED,
        log != null
            || consumer.source().erases()
            || (consumer.leavesRowsOut() && consumer.spec().log()));
    needed.put(Variables.FLAGGED, plan.validation().has(RowCheck.Otherwise.KEEP));
    needed.put(Variables.TIED, log != null && !log.isInPlace());
    needed.put(Variables.UNNESTED, consumer.unnest() != null && consumer.spec().log());
    needed.put(
        Variables.REREAD, log != null || !plan.watches().isEmpty() || plan.rewrites().revives());
    return new Tally(
        consumer,
        needed.keySet().stream().filter(each -> requireNonNull(needed.get(each))).toList());
  }

  public Statement reset(Expr read) {
    Map<Variable, Expr> values = new LinkedHashMap<>(Map.of(Variables.READ, read));
    counters.forEach(counter -> values.put(counter, Sql.ZERO));
    return Statement.setAll(values);
  }

  public Expr orZero(Variable counter) {
    return counters.contains(counter) ? counter : Sql.ZERO;
  }

  public Expr read() {
    return more(Variables.READ, Variables.REREAD);
  }

  public Expr unrejected() {
    return less(withElements(read()), Variables.REJECTED);
  }

  /** Comes once a temporary table has the rows that are to be delivered. */
  public Statement countElements(String table) {
    return !counters.contains(Variables.UNNESTED)
        ? Statement.NOTHING
        : Statement.setFrom(
            Map.of(
                Variables.UNNESTED,
                Aggregates.countIf(Sql.name(consumer.positions().get(0).name()).gt(0))),
            From.named(table));
  }

  /** A number of source rows, with the rows that their elements have added. */
  public Expr withElements(Expr rows) {
    return more(rows, Variables.UNNESTED);
  }

  /** What is left over: the copies that lost, and the rows that the target had already. */
  public Expr duplicates() {
    return less(less(unrejected(), Variables.FILTERED), Variables.WRITTEN);
  }

  private Expr more(Expr total, Variable counter) {
    return counters.contains(counter) ? total.plus(counter) : total;
  }

  private Expr less(Expr total, Variable counter) {
    return counters.contains(counter) ? total.minus(counter) : total;
  }
}
