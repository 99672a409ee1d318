package dev.tidemark.internal.sandbox.zeta;

/** A statement failed, as it would on BigQuery. A script's handler can catch this. */
public final class SqlError extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int line;

  public SqlError(String message) {
    this(message, 0);
  }

  public SqlError(String message, int line) {
    super(message, null, false, false);
    this.line = line;
  }

  /** The 1-based line in the script, or 0 if it is not known. */
  public int line() {
    return line;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
