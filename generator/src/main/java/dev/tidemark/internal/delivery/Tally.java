package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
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
 */
record Tally(BoundConsumer consumer) {
  /** The counters that this consumer has, besides the rows read. */
  List<Variable> counters() {
    Screening screening = Screening.of(consumer);
    ChangeLog log = consumer.source().changeLog();
    Map<Variable, Boolean> needed = new LinkedHashMap<>();
    needed.put(Variables.WRITTEN, true);
    needed.put(Variables.REMOVED, TargetKind.of(consumer).removesRows());
    needed.put(Variables.UNCOUNTED, consumer.outlivesTarget());
    needed.put(Variables.REJECTED, screening.setsAside());
    needed.put(
        Variables.FILTERED,
        log != null
            || consumer.source().erasure() != null
            || (consumer.leavesRowsOut() && consumer.spec().log()));
    needed.put(Variables.FLAGGED, screening.keepsFailures());
    needed.put(Variables.TIED, log != null && !log.isInPlace());
    needed.put(Variables.UNNESTED, consumer.unnest() != null && consumer.spec().log());
    needed.put(Variables.REREAD, log != null || !new Watches(consumer).isEmpty());
    return needed.keySet().stream().filter(each -> requireNonNull(needed.get(each))).toList();
  }

  Expr orZero(Variable counter) {
    return counters().contains(counter) ? counter.value() : Sql.number(0);
  }

  Expr read() {
    return counters().contains(Variables.REREAD)
        ? Variables.READ.value().plus(Variables.REREAD.value())
        : Variables.READ.value();
  }

  Expr unrejected() {
    return less(withElements(read()), Variables.REJECTED);
  }

  /** Comes once a temporary table has the rows that are to be delivered. */
  Statement countElements(String table) {
    return !counters().contains(Variables.UNNESTED)
        ? Statement.NOTHING
        : Statement.setFrom(
            Map.of(
                Variables.UNNESTED,
                Aggregates.countIf(Sql.name(consumer.positions().get(0).name()).gt(0))),
            From.named(table));
  }

  /** A number of source rows, with the rows that their elements have added. */
  Expr withElements(Expr rows) {
    return counters().contains(Variables.UNNESTED) ? rows.plus(Variables.UNNESTED.value()) : rows;
  }

  /** What is left over: the copies that lost, and the rows that the target had already. */
  Expr duplicates() {
    return less(less(unrejected(), Variables.FILTERED), Variables.WRITTEN);
  }

  private Expr less(Expr total, Variable counter) {
    return counters().contains(counter) ? total.minus(counter.value()) : total;
  }
}
