package dev.tidemark.internal.delivery.source;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Where the consumer of one table stands. Its watermark says all that there is to know. */
record TableOffset(Context context) implements SourceOffsets {
  @Override
  public Expr creation() {
    return new OneTable(context.consumer())
        .describedIn("TABLES", List.of(Sql.name("creation_time")))
        .value();
  }

  @Override
  public Condition isAt(Expr watermark) {
    return Condition.NONE;
  }

  @Override
  public Statement awaitTables(BiFunction<Condition, List<Expr>, Statement> stopIf) {
    Expr start = Variables.START;
    Expr created = Variables.CREATED;
    return Statement.when(
        Condition.any(Variables.FIRST, created.isNull()),
        Variables.CREATED.set(creation()),
        Statement.comment("A first call waits until both tables are older than the lag."),
        Variables.START.set(
            Choices.choose(Condition.all(Variables.FIRST, created.gt(start)), created, start)));
  }

  @Override
  public Statement stage(Statement window, Statement snapshot) {
    return new Statement.Choice(
        Condition.all(
            Mode.CALL.holds(),
            Variables.WATERMARK.isNotNull().onlyIf(context.consumer().backfills())),
        window,
        snapshot);
  }

  @Override
  public Condition wasSwapped() {
    Expr created = Variables.CREATED;
    return Condition.any(Variables.WATERMARK.le(created), creation().ne(created));
  }

  @Override
  public Condition backfills() {
    return Condition.any(
        Mode.CALL.holdsNot(), Variables.FIRST.onlyIf(context.consumer().backfills()));
  }

  @Override
  public Condition isBackfilled(Function<String, Expr> column) {
    return backfills();
  }

  @Override
  public Condition covers(Function<ColumnRef, Expr> value) {
    return Condition.NONE;
  }
}
