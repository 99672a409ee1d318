package dev.tidemark.internal.problem;

/** Thrown by a parser of one value, whose caller knows where the value stands. */
public final class BadValue extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String hint;
  private final int offset;

  public BadValue(String message, String hint) {
    this(message, hint, -1);
  }

  /** The offset says where the fault is in a long text. */
  public BadValue(String message, String hint, int offset) {
    super(message, null, false, false);
    this.offset = offset;
    this.hint = hint;
  }

  public String hint() {
    return hint;
  }

  public void report(Location at, Problems problems) {
    problems.error(at, getMessage(), hint);
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }

  /** Negative if the fault is with the value as a whole. */
  public int offset() {
    return offset;
  }
}
