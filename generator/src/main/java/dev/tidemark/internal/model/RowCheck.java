package dev.tidemark.internal.model;

import dev.tidemark.internal.problem.Location;

/** A condition that each row of a consumer must meet. NULL fails it too. */
public record RowCheck(String name, UserSql sql, Otherwise otherwise, Location at) {
  /** What happens to a row that fails. */
  public enum Otherwise {
    SET_ASIDE,
    KEEP,
    STOP
  }

  public boolean keepsRow() {
    return otherwise == Otherwise.KEEP;
  }
}
