package dev.tidemark.internal.delivery.source;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.PartitionSet;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.RewritePlan;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Variable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Stages the source's rewritten partitions as they are at the end of the window. A catch-up knows
 * nothing of what it has missed, and so takes every partition for rewritten.
 */
public record Redelivery(Context context) {
  /** The noun of their {@link PartitionSet}. */
  static final String PARTS = "part";

  private SourceParts parts() {
    return new SourceParts(context);
  }

  /** True for a row from one of them, given the source's values in that row. */
  public Condition has(Function<ColumnRef, Expr> value) {
    SourceParts parts = parts();
    return Condition.all(
        parts.holds(PARTS, value), parts.lasts(value), SourceOffsets.of(context).covers(value));
  }

  /** False for a staged row that a call has recalled from an earlier commit. */
  public Condition isNew(Function<String, Expr> column) {
    return Condition.any(
        column.apply(Appends.COMMITTED_AT).isNotNull(),
        SourceOffsets.of(context).isBackfilled(column),
        context.plan().rewrites().follows()
            ? Condition.all(context.redelivers(), has(value -> column.apply(value.root())))
            : Condition.NONE);
  }

  /**
   * The step of a commit that does so.
   *
   * @param first finds what the commit must know of the rows that it takes back
   * @param staging makes what is staged of a query of the source
   */
  public Statement stage(Statement first, UnaryOperator<Select> staging) {
    SourceRows source = SourceRows.of(context);
    Row row = source.row();
    Statement whole =
        Statement.when(
            Mode.CALL.holds(),
            Dml.delete(row.of(context.staged()), has(row::column)),
            Variables.READ.set(Variables.READ.minus(Sql.ROW_COUNT)),
            Dml.insert(
                From.named(context.staged()),
                List.of(),
                staging.apply(
                    source.snapshot(
                        parts().holds(PARTS, row::column), parts().lasts(row::column)))),
            Variables.READ.add(Sql.ROW_COUNT));
    // A shard is staged whole in any case, and has no past that could lack a column.
    boolean isSharded = context.consumer().shards() != null;
    return Statement.section(
        isSharded
            ? "Prepare to deliver those days again."
            : "Stage the rewritten partitions whole, in place of the window's rows there.",
        Statement.when(Mode.CATCH_UP.holds(), everyPartition())
            .onlyIf(context.plan().target().catchesUp()),
        Statement.when(
            Variables.REWRITTEN.holds(),
            Statement.require(
                    SourceParts.EXPIRY.isNull(),
                    context.stopped(
                        "its source has lost or changed rows, and has a partition expiry. It can't"
                            + " follow that, because "
                            + RewritePlan.UNPLACED
                            + ". Remove the expiry, or write 'rewrites: stop' or 'rewrites:"
                            + " keep'."))
                .onlyIf(!parts().exist() && parts().canExpire()),
            Variables.BUSY.set(Condition.TRUE),
            isSharded
                ? first
                : Statement.of(
                    new Statement.Handled(
                        new Statement.Explained(
                            Statement.of(first, whole),
                            "If the source has just gained a column, call again after the lag."),
                        context.markStopped()),
                    SourceGuard.stopIfSwapped(context))));
  }

  private Statement everyPartition() {
    SourceParts parts = parts();
    Row row = SourceRows.of(context).row();
    if (!parts.exist()) {
      return Statement.of(Variables.REWRITTEN.set(Condition.TRUE), parts.readExpiry());
    }
    Target target = context.target();
    Select all =
        Select.of(parts.of(row::column).as(SourceParts.PART))
            .from(row.of(context.staged()))
            .unionAll(
                Select.of(parts.of(column -> target.column(target.row(), column)))
                    .from(target.rows())
                    .where(target.everything()));
    return Statement.of(
        Statement.comment(
            "A catch-up can't tell what it has missed, so it takes every partition for rewritten."),
        Variables.REWRITTEN.set(Condition.TRUE),
        parts.readExpiry(),
        Statement.setFrom(parts.spanning(PARTS), all.rows()));
  }

  /**
   * Adds the rows of the other partitions that meet a condition. Those are found first, by the
   * columns that it needs alone.
   *
   * @param matching selects these values of the rows that meet it, from a query of the source
   */
  public Statement recall(Set<String> needed, BiFunction<Select, List<Expr>, Select> matching) {
    SourceRows source = SourceRows.of(context);
    Row row = source.row();
    Variable found = Variables.count("found");
    Map<Variable, Expr> figures = new LinkedHashMap<>(Map.of(found, Aggregates.countRows()));
    figures.putAll(parts().spanning("rival"));
    Condition elsewhere = has(row::column).isNotTrue();
    return Statement.of(
        Statement.setFrom(
            figures,
            matching
                .apply(
                    source.only(needed, elsewhere),
                    List.of(parts().of(row::column).as(SourceParts.PART)))
                .rows()),
        Statement.when(
            found.isPositive(),
            Dml.insert(
                From.named(Context.SOURCE),
                List.of(),
                matching.apply(
                    source.snapshot(parts().holds("rival", row::column), elsewhere),
                    row.columns(source.names()))),
            Variables.REREAD.add(Sql.ROW_COUNT)));
  }
}
