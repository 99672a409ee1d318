package dev.tidemark.internal.query;

import dev.tidemark.internal.model.Replay;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Functions;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Times;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** The range of a replay, in the source's rows and in the target. */
public record ReplayQueries(Replay replay) {
  /** The bare column meets constants, so that BigQuery can prune. */
  Condition isInRange(Field<?> time) {
    TypeKind kind = replay.time().target().kind();
    Field<Object> value = time.coerce(Object.class);
    return Sql.all(
        value.ge(Times.stored(Sql.parameter("replay_start"), kind, replay.zone())),
        value.lt(Times.stored(Sql.parameter("replay_end"), kind, replay.zone())));
  }

  Condition isReplaced() {
    return isInRange(WriteQueries.TARGET.column(replay.time().target().name()));
  }

  /** Counts the rows that a replay would replace. */
  public String rowsInRange() {
    return Sql.render(
        DSL.select(Functions.countRows())
            .from(WriteQueries.TARGET.of(Sql.table(replay.consumer().target().name())))
            .where(Sql.clause(isReplaced())));
  }
}
