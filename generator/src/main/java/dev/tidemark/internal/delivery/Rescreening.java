package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;

/**
 * Runs the checks on the remembered changes when every key is worked out again, so that a new check
 * keeps those from SQL that would fail on them.
 */
record Rescreening(Journal journal, Scope scope) {
  private static final String TABLE = "tidemark_rescreened";

  private BoundConsumer consumer() {
    return journal.consumer();
  }

  private boolean applies() {
    return consumer().spec().checks().stream()
        .anyMatch(check -> check.otherwise() == RowCheck.Otherwise.SET_ASIDE);
  }

  private Condition isDue() {
    return scope instanceof Scope.Window ? Journal.EVERY_KEY.isTrue() : Condition.NONE;
  }

  /** Stages those that are set aside now. */
  Statement stage() {
    if (!applies()) {
      return Statement.NOTHING;
    }
    BoundConsumer consumer = consumer();
    Row row = Row.beside(consumer.target().columns());
    Select screened =
        RowSteps.unscreened(consumer, journal.asSource(new SourceRows(consumer).row(), isDue()))
            .screened();
    return Statement.of(
        Statement.comment(
            "When every key is worked out again, the remembered changes must pass today's checks"
                + " too."),
        new Statement.Stage(
            TABLE,
            Select.of(Sql.STAR)
                .from(row.of(screened.rows()))
                .where(
                    Screening.anyOf(
                        Screening.of(consumer).flagsOf(RowCheck.Otherwise.SET_ASIDE)))));
  }

  /** For a row of the journal. */
  Condition passes(Row row) {
    if (!applies()) {
      return Condition.NONE;
    }
    RowSteps failed = new RowSteps(consumer(), null);
    SourceRows source = new SourceRows(consumer());

    return Jsons.jsonOf(journal.asStored(row))
        .isIn(Select.of(Jsons.jsonOf(source.asStored(failed))).from(failed.row.of(TABLE)))
        .not();
  }

  /**
   * The source may have lost them. A table that is updated in place has an entry only for a row
   * that it still has, which a replay writes.
   */
  Statement setAside() {
    return !applies() || journal.log().isInPlace()
        ? Statement.NOTHING
        : Statement.when(isDue(), new Rejected(consumer()).addMissing(TABLE));
  }
}
