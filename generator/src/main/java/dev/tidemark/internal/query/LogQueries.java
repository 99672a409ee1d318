package dev.tidemark.internal.query;

import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.sql.Functions;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import org.jooq.impl.DSL;

/** What the commands ask a consumer's run log. */
public final class LogQueries {
  private LogQueries() {}

  /** The windows that were delivered since a time, oldest first, each as JSON. */
  public static String since(ObjectName log, String variable) {
    return Sql.render(
        DSL.select(Functions.json(Row.T.whole()))
            .from(Row.T.of(Sql.table(log)))
            .where(Row.T.timestamp("delivered_at").ge(Sql.timestamp(variable)))
            .orderBy(Row.T.timestamp("window_end")));
  }
}
