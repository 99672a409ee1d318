package dev.tidemark.internal.delivery.core;

import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Variable;

/** The variables that the parts of a commit share. */
public final class Variables {
  /** As the script found it; NULL before the first call. */
  public static final Variable WATERMARK = time("watermark");

  /** True until the consumer's first commit. */
  public static final Condition FIRST = WATERMARK.isNull();

  /** Where a call's window starts; NULL in the other modes, which have none. */
  public static final Variable START = time("start");

  /** The watermark after the commit. */
  public static final Variable END = time("end");

  /** The watermark after the last commit of this run. */
  public static final Variable STOP = time("stop");

  /** When the source was created. */
  public static final Variable CREATED = time("created");

  /** When the target was last replayed, as the script found it. */
  public static final Variable REPLAYED = time("replayed");

  /** The same once this commit is through. */
  public static final Variable NEXT_REPLAYED = time("next_replayed");

  /** The moment as of which other tables are read. */
  public static final Variable LOOKED_UP = time("looked_up");

  public static final Variable READ = count("read");
  public static final Variable WRITTEN = count("written");
  public static final Variable REMOVED = count("removed");

  /** The rows of a replay that are among both the written and the removed ones. */
  public static final Variable CHANGED = count("changed");

  public static final Variable VERSIONS_WRITTEN = count("versions_written");
  public static final Variable VERSIONS_REMOVED = count("versions_removed");

  /** The rows that were set aside. */
  public static final Variable REJECTED = count("rejected");

  /** The rows that were erased on arrival, or that {@code where} left out. */
  public static final Variable FILTERED = count("filtered");

  /** The rows that failed a check which keeps them. */
  public static final Variable FLAGGED = count("flagged");

  /** The changes that tie with a different one of their key. */
  public static final Variable TIED = count("tied");

  /** The rows of earlier commits that were read again, because another table has changed. */
  public static final Variable REREAD = count("reread");

  /** The rows that {@code unnest} has added: each delivered row's elements after the first. */
  public static final Variable UNNESTED = count("unnested");

  /** The rows that a rollup could not count, because others of their period have expired. */
  public static final Variable UNCOUNTED = count("uncounted");

  /** False while there is nothing to write, and so no batch. */
  public static final Variable BUSY = flag("busy");

  /** True if what the consumer remembers of its keys must be worked out again. */
  public static final Variable EVERY_KEY = flag("every_key");

  /** True if the list of erased keys has changed. */
  public static final Variable ERASING = flag("erasing");

  /** True if the commit delivers some partitions of the source again. */
  public static final Variable REWRITTEN = flag("rewritten");

  /** True if an earlier call has stopped at this watermark, over what it found in the source. */
  public static final Variable STOPPED = flag("stopped");

  /** True while the source has rows of a key that has left the list. */
  public static final Variable UNLISTED = flag("unlisted");

  /** The watermark at which the definition last changed; NULL if every row agrees with it. */
  public static final Variable REDEFINED = time("redefined");

  /** The facts of the definition that all delivered rows agree with. */
  public static final Variable FACTS = texts("facts");

  /** The time of the first change that loses to a much older one; NULL if none does. */
  public static final Variable REWOUND = time("rewound_at");

  /** True while a live key is missing from a later snapshot. */
  public static final Variable OUTLIVED = flag("has_outlived");

  /** True once a key has had copies in two shards. */
  public static final Variable COPIES_SPAN_SHARDS = flag("copies_span_shards");

  /** True if a followed table has changed. */
  public static final Variable FOLLOWING = flag("following");

  /** True if the views are known to be as the last commit left them. */
  public static final Variable INTACT = flag("intact");

  /** The names of the views' tables that are not, and so are filled again. */
  public static final Variable STALE = texts("stale");

  /**
   * True if totals are worked out from the whole basis: because a view is stale, or because a
   * replay takes out rows that may have been edited by hand.
   */
  public static final Variable AFRESH = flag("afresh");

  private Variables() {}

  public static Variable time(String name) {
    return Variable.of("tidemark_" + name, TypeKind.TIMESTAMP);
  }

  public static Variable count(String name) {
    return Variable.of("tidemark_" + name, TypeKind.INT64);
  }

  public static Variable flag(String name) {
    return Variable.of("tidemark_" + name, TypeKind.BOOL);
  }

  public static Variable text(String name) {
    return Variable.of("tidemark_" + name, TypeKind.STRING);
  }

  public static Variable texts(String name) {
    return Variable.arrayOf("tidemark_" + name, TypeKind.STRING);
  }
}
