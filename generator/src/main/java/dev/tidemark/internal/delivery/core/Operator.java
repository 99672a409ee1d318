package dev.tidemark.internal.delivery.core;

import dev.tidemark.internal.sql.Statement;

/**
 * One part of a commit. The commit asks each of its operators for each phase, in the order in which
 * they stand here, and knows no more of them.
 */
public interface Operator {
  /** Declares what it keeps in the watermark's row. */
  default void declare(State state) {}

  /** Runs once, when that row has been read. */
  default Statement start() {
    return Statement.NOTHING;
  }

  /** Runs for each window, before the transaction. */
  default Statement stage() {
    return Statement.NOTHING;
  }

  /** Opens the transaction, and only reads. Another script may still move the watermark. */
  default Statement inspect() {
    return Statement.NOTHING;
  }

  /** Writes its tables. */
  default Statement apply() {
    return Statement.NOTHING;
  }

  /** The same for a repair, which trusts nothing that is stored. */
  default Statement repair() {
    return apply();
  }

  /**
   * Comes before the claim of the watermark, and sets the variables that its state is written from.
   */
  default Statement record() {
    return Statement.NOTHING;
  }

  /** Comes after the claim, just before the commit. */
  default Statement report() {
    return Statement.NOTHING;
  }

  /** Runs when the transaction has failed, and has been rolled back. */
  default Statement onFailure() {
    return Statement.NOTHING;
  }

  /** The same, but also when the staging has failed. */
  default Statement onAnyFailure() {
    return Statement.NOTHING;
  }

  /** Runs once, after the last commit. */
  default Statement finish() {
    return Statement.NOTHING;
  }

  static Operator staging(Statement statement) {
    return new Operator() {
      @Override
      public Statement stage() {
        return statement;
      }
    };
  }

  static Operator applying(Statement statement) {
    return new Operator() {
      @Override
      public Statement apply() {
        return statement;
      }
    };
  }
}
