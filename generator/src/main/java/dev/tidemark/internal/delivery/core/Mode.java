package dev.tidemark.internal.delivery.core;

import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.text.Text;

/**
 * What a commit is asked for. It is an argument of the one procedure, so only the SQL branches on
 * it.
 */
public enum Mode {
  /** The rows that were committed since the watermark. */
  CALL,
  /** A call whose batch is the whole source. */
  CATCH_UP,
  /** What the source gives for a range, in place of what the target has there. */
  REPLAY;

  public static final Variable PARAMETER = Variable.of("tidemark_mode", TypeKind.STRING);

  public Expr value() {
    return Sql.string(Text.lower(name()));
  }

  public Condition holds() {
    return PARAMETER.eq(value());
  }

  public Condition holdsNot() {
    return PARAMETER.ne(value());
  }
}
