package dev.tidemark.internal.delivery.plan;

import static dev.tidemark.internal.value.Sequences.optional;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Table;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a target holds. The descriptor chooses the kind once, here. */
public sealed interface TargetPlan permits TargetPlan.Append, KeyPlan, ChangeLogPlan {
  /**
   * Every row that passes {@code where}. Only a replay, a rewrite, an erasure or a changed lookup
   * takes rows out.
   */
  record Append() implements TargetPlan {}

  static TargetPlan of(BoundConsumer consumer, Validation validation, Fingerprints hashes) {
    ChangeLog log = consumer.source().changeLog();
    Dedupe dedupe = consumer.source().dedupe();
    return log != null
        ? ChangeLogPlan.of(consumer, log, validation, hashes)
        : dedupe != null ? KeyPlan.of(consumer, dedupe, hashes) : new Append();
  }

  /** The table in which it remembers more than the target shows. */
  default @Nullable Table table() {
    return null;
  }

  /** That table, and those that serve to search it. */
  default List<Table> tables() {
    return optional(table());
  }

  /** A hash of what decides that table's rows. */
  default String fingerprint() {
    return "";
  }

  /** The columns that hold values of the source, in that table or in a history. */
  default List<DerivedColumn> derivedColumns() {
    return List.of();
  }

  /** The columns of the watermark table that say whether that table can be trusted. */
  default List<Column> watermarkColumns() {
    return List.of();
  }

  /** True if it can tell which rows of a snapshot the target has already. */
  default boolean catchesUp() {
    return table() != null;
  }

  /** True if taking rows out is what the target is for, and not the exception. */
  default boolean replacesRowsOften() {
    return false;
  }

  /** True if it reads the whole source when it must learn its keys again. */
  default boolean recallsSource() {
    return false;
  }

  /** How far apart it takes copies to lie at most; null if it finds them all. */
  default @Nullable Duration within() {
    return null;
  }
}
