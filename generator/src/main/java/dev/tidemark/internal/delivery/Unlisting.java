package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Variable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Notices that a key has left the list while the source still has its rows. A call does not bring
 * those back, since an emptied list must not undo every erasure, so it says that a replay is due.
 */
record Unlisting(BoundConsumer consumer, Erasing erasing) {
  /** The moment as of which the last commit read the list. */
  static final Variable BEFORE = Variable.of("tidemark_looked_up_before", TypeKind.TIMESTAMP);

  private static final Variable FOUND = Variable.of("tidemark_unlisted", TypeKind.BOOL);
  private static final String KEYS = "tidemark_former_keys";

  /**
   * BigQuery's words for a moment that a table can't be read at, or at which it lacked the column.
   */
  private static final String NO_PAST = "(?i)snapshot time|time travel|not found";

  /** Null for a table without {@code erase}. */
  static @Nullable Unlisting of(BoundConsumer consumer) {
    Erasing erasing = Erasing.of(consumer);
    return erasing == null ? null : new Unlisting(consumer, erasing);
  }

  /** Comes before the first commit. */
  Statement look() {
    ColumnRef key = erasing.erasure().key();
    Row listed = new Row("listed");
    Expr value = listed.column(key.column().name());
    var keys = listed.of(KEYS);
    SourceRows source = new SourceRows(consumer);
    Steps steps = source.withComputed(source.current(), Set.of(key.root()));
    return Statement.of(
        FOUND.set(Condition.FALSE),
        Statement.when(
            Condition.all(Erasing.IS_DUE, BEFORE.value().isNotNull()),
            Statement.comment(
                "See whether a key has left the list while the source has its rows. A list that is"
                    + " new has no past to compare with."),
            new Statement.Attempt(
                Statement.of(
                    new Statement.Stage(
                        KEYS,
                        Select.of(value)
                            .from(From.asOf(erasing.erasure().list(), listed, BEFORE.value()))),
                    Dml.delete(keys, Condition.any(value.isNull(), erasing.isListed(value))),
                    Statement.when(
                        Condition.exists(keys),
                        FOUND.set(
                            Condition.exists(
                                steps
                                    .select(List.of(Sql.number(1)))
                                    .from(steps.input())
                                    .where(
                                        source
                                            .row()
                                            .column(key)
                                            .isIn(Select.of(value).from(keys))))))),
                NO_PAST)));
  }

  /**
   * A replay records the list as seen, so one of a range would leave the key's other rows missing
   * without a word.
   */
  Statement refuseRange() {
    return Statement.when(
        Replay.ALL.isTrue().not(),
        look(),
        Statement.require(
            FOUND.isTrue().not(),
            Replay.REFUSED
                + "a key has left "
                + erasing.erasure().list().brief()
                + ", and its rows can lie outside the range. List it again, or run: "
                + Replay.command(consumer)));
  }

  /** Ends the call. */
  Statement report() {
    return Statement.when(
        FOUND.isTrue(),
        Statement.raise(
            Sql.string(
                consumer.address()
                    + " delivered its new rows, but a key has left "
                    + erasing.erasure().list().brief()
                    + ", so the views show its rows again."),
            Sql.string(" List it again, or delete those rows from the source."),
            Sql.string(
                Replay.obstacle(consumer) == null
                    ? " Or, to deliver them again, run: " + Replay.command(consumer)
                    : " They are not delivered again.")));
  }
}
