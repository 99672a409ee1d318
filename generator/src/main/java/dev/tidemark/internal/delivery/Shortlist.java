package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import java.util.List;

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
  Statement setFrom(Expr value, From rows, Condition chosen) {
    Expr each = Sql.name(Slices.VALUE);
    return new Statement.Assign(
        held.variables(),
        Select.asStruct(
                List.of(Aggregates.min(each), Aggregates.max(each), Aggregates.ifFew(each, MOST)))
            .from(Select.distinct(List.of(value.as(Slices.VALUE))).from(rows).where(chosen).rows())
            .value());
  }

  Condition mayHold(Expr column) {
    return Condition.all(
        Condition.any(held.first().value().isNull(), held.inRange(column)),
        Condition.any(Lists.length(held.list().value()).eq(0), held.inList(column)));
  }
}
