package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Functions;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import java.util.List;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/**
 * The values of a cluster column that a commit needs, held in variables so that BigQuery can skip
 * the other blocks. It only narrows a search.
 */
record Shortlist(Days held) {
  /** More values than this would touch nearly every block. */
  private static final int MOST = 1000;

  static Shortlist named(String noun, TypeKind kind) {
    return new Shortlist(Days.named(noun, kind, kind));
  }

  /** Without any row, it narrows nothing. */
  Statement setFrom(Field<?> value, org.jooq.Table<?> rows, Condition chosen) {
    Field<Object> each = Sql.name(Slices.VALUE);
    return new Statement.Assign(
        held.variables(),
        Functions.valueFrom(
            DSL.select(
                    Functions.asStruct(
                        List.of(
                            Aggregates.min(each),
                            Aggregates.max(each),
                            Aggregates.ifFew(each, MOST))))
                .from(
                    Sql.derived(
                        DSL.selectDistinct(Sql.as(value, Slices.VALUE))
                            .from(rows)
                            .where(Sql.clause(chosen))))));
  }

  Condition mayHold(Field<Object> column) {
    return Sql.all(
        Sql.either(held.first().value().isNull(), held.inRange(column)),
        Sql.either(Functions.length(held.list().value()).eq(Sql.number(0)), held.inList(column)));
  }
}
