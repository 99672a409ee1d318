package dev.tidemark.internal.model;

import java.util.List;

/** The names by which a rollup keeps every value that it has had. */
public final class Revisions {
  public static final String REVISED_AT = "revised_at";
  public static final String CAUSE = "cause";
  public static final String IS_REMOVED = "is_removed";

  /** It tells the groups of an earlier {@code by} apart, whose columns may be gone. */
  public static final String GROUP = "tidemark_group";

  /** It orders two commits that have the same time. */
  public static final String NUMBER = "tidemark_revision";

  /** The columns that a revision has besides the rollup's. */
  public static final List<String> COLUMNS = List.of(REVISED_AT, CAUSE, IS_REMOVED, GROUP, NUMBER);

  /** The cause of a revision that a rollup got by being worked out again. */
  public static final String REBUILD = "rebuild";

  private Revisions() {}
}
