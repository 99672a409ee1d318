package dev.tidemark.internal.delivery.core;

import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Variable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What the operators of a commit keep in the watermark's row. */
public final class State {
  /** The variables that are read from the row, with their values. */
  public final Map<Variable, Expr> reads = new LinkedHashMap<>();

  /** The columns that each commit writes. */
  public final Map<String, Expr> writes = new LinkedHashMap<>();

  /** The values that variables have for the next window. */
  public final Map<Variable, Expr> next = new LinkedHashMap<>();

  /**
   * The counts of rows that are taken again, all in one statement, if a commit may have written.
   */
  public final Map<Variable, Expr> recounts = new LinkedHashMap<>();

  /** While one of these holds, a commit may write although it has no batch. */
  public final List<Condition> mends = new ArrayList<>();

  /** While one of these holds, the watermark is held before anything is written. */
  public final List<Condition> doubts = new ArrayList<>();

  /**
   * Conditions that stay as they are during a commit. A table that is made under one is dropped
   * under it.
   */
  public final List<Condition> lasting =
      new ArrayList<>(List.of(Variables.BUSY.holds(), Mode.REPLAY.holds()));

  public static State of(List<? extends Operator> operators) {
    State state = new State();
    operators.forEach(operator -> operator.declare(state));
    return state;
  }

  /** Reads the variable from this column, and writes it back there. */
  public void keep(Variable variable, String column) {
    reads.put(variable, Sql.name(column));
    writes.put(column, variable);
  }

  /** True if the column has the watermark, as it does unless a commit went by without it. */
  public static Condition keptUp(String column) {
    return Sql.name(column).eq(Sql.name(Watermark.COLUMN));
  }
}
