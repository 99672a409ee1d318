package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Variable;

/** The variables that the parts of a consumer's scripts share. */
final class Variables {
  /** As the script found it; NULL before the first call. */
  static final Variable WATERMARK = Variable.of("tidemark_watermark", TypeKind.TIMESTAMP);

  static final Variable START = Variable.of("tidemark_start", TypeKind.TIMESTAMP);

  /** The watermark after the commit. */
  static final Variable END = Variable.of("tidemark_end", TypeKind.TIMESTAMP);

  /** When the source was created. */
  static final Variable CREATED = Variable.of("tidemark_created", TypeKind.TIMESTAMP);

  static final Variable READ = Variable.of("tidemark_read", TypeKind.INT64);
  static final Variable WRITTEN = Variable.of("tidemark_written", TypeKind.INT64);
  static final Variable REMOVED = Variable.of("tidemark_removed", TypeKind.INT64);

  /** The rows that were set aside. */
  static final Variable REJECTED = Variable.of("tidemark_rejected", TypeKind.INT64);

  /** The rows that were erased on arrival, or that {@code where} left out. */
  static final Variable FILTERED = Variable.of("tidemark_filtered", TypeKind.INT64);

  /** The rows that failed a check which keeps them. */
  static final Variable FLAGGED = Variable.of("tidemark_flagged", TypeKind.INT64);

  /** The changes that tie with a different one of their key. */
  static final Variable TIED = Variable.of("tidemark_tied", TypeKind.INT64);

  /** The rows of earlier commits that were read again, because another table has changed. */
  static final Variable REREAD = Variable.of("tidemark_reread", TypeKind.INT64);

  /** The rows that {@code unnest} has added: each delivered row's elements after the first. */
  static final Variable UNNESTED = Variable.of("tidemark_unnested", TypeKind.INT64);

  /** When the target was last replayed, as the script found it. */
  static final Variable REPLAYED = Variable.of("tidemark_replayed", TypeKind.TIMESTAMP);

  /** The rows that the target had when the transaction began. */
  static final Variable HELD = Variable.of("tidemark_held", TypeKind.INT64);

  /** The rows that a rollup could not count, because others of their period have expired. */
  static final Variable UNCOUNTED = Variable.of("tidemark_uncounted", TypeKind.INT64);

  /** True until the consumer's first commit. */
  static final Condition FIRST = WATERMARK.value().isNull();

  private Variables() {}
}
