package dev.tidemark.internal.delivery.audit;

import static dev.tidemark.internal.delivery.plan.AuditFigures.PLACE;
import static dev.tidemark.internal.delivery.plan.AuditFigures.ROWS;
import static dev.tidemark.internal.delivery.plan.AuditFigures.SIDE;
import static dev.tidemark.internal.delivery.plan.AuditFigures.TOTAL;

import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.plan.AuditFigures;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.sql.Texts;
import java.util.List;

/** Adds up the {@link AuditFigures} of each side. */
final class AuditTotals {
  private static final Expr AMOUNTS = Sql.name("amounts");

  /** The result has a column of the table's name too. */
  private static final Row SIDES = new Row("side_row");

  private AuditTotals() {}

  /** An exact number is added up exactly, and a FLOAT64 apart from those. */
  static Expr amount(Row row, Column measure) {
    Expr value = row.column(measure.name());
    return Structs.tuple(
        measure.kind() == TypeKind.FLOAT64
            ? List.of(Sql.NULL, value)
            : List.of(Casts.number(value, TypeKind.BIGNUMERIC), Sql.NULL));
  }

  static Expr column(List<Expr> amounts) {
    return Lists.typed("STRUCT<exact BIGNUMERIC, rough FLOAT64>", amounts).as(AMOUNTS);
  }

  static Expr json(Expr table) {
    Expr total =
        Choices.ifNull(
            Texts.of(Aggregates.sum(Sql.name("exact"))),
            Texts.of(Aggregates.sum(Sql.name("rough"))));
    return Jsons.jsonOf(
        List.of(
            SIDES.column(table.sql()),
            Delta.SIGN.as(SIDE),
            Sql.name(PLACE),
            Aggregates.countRows().as(ROWS),
            total.as(TOTAL)));
  }

  /** Completes a select list with {@link #json} to a query of the rows of all sides. */
  static Select of(Select list, Expr table, From sides) {
    return list.from(SIDES.of(sides).leftJoin(From.numbered(AMOUNTS, "amount", PLACE)))
        .groupBy(SIDES.column(table.sql()), Delta.SIGN, Sql.name(PLACE));
  }
}
