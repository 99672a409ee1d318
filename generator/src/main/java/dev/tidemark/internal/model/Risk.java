package dev.tidemark.internal.model;

import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Text;
import java.util.Set;

/**
 * Something that can give wrong data, but may be meant. A descriptor says so with {@code accept}.
 */
public enum Risk {
  HIDDEN_COLUMN,
  PICOSECONDS,
  WHERE_ON_COMMIT_TIME,
  UNORDERED_COPIES,
  NARROW_SEARCH,

  FIXED_TABLE_NAME,
  MERGED_SOURCE,
  ROLLUP_LOOKUP,
  ERASED_LOOKUP,
  EXPIRED_GROUPS,
  REVISED_TEXT,
  ROLLUP_FULL_SCAN,
  REMEMBERED_CHANGES,
  REMEMBERED_KEYS,
  REJECTED_ROWS;

  /** The same as an error, for what gives wrong data to a user who has not thought of it. */
  public void refuse(
      Set<Risk> accepted, Problems problems, Location at, String message, String fix) {
    if (!accepted.contains(this)) {
      problems.error(at, message, hint(fix));
    }
  }

  private String hint(String fix) {
    return fix + "; or, if it is meant, write accept: [" + Text.lower(name()) + "]";
  }

  /** Warns, unless this is among the accepted risks. The fix starts the hint. */
  public void warn(Set<Risk> accepted, Problems problems, Location at, String message, String fix) {
    if (!accepted.contains(this)) {
      problems.warning(at, message, hint(fix));
    }
  }
}
