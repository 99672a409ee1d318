package dev.tidemark.internal.delivery.audit;

import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.plan.AuditScope;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Summary;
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
import dev.tidemark.internal.syntax.Measures;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** How much an audit has compared: the rows of each side, and the totals of its summed measures. */
public final class AuditTotals {
  /** In a row of the result, the JSON of one side's rows and of its total at one {@link #PLACE}. */
  public static final String COLUMN = "compared";

  /** 1 for the definition, and -1 for the table. */
  public static final String SIDE = "side";

  /** A position among the {@link #summed} measures; NULL if the table has none. */
  public static final String PLACE = "place";

  public static final String ROWS = "row_count";
  public static final String TOTAL = "total";

  private static final Expr AMOUNTS = Sql.name("amounts");

  /** The result has a column of the table's name too. */
  private static final Row SIDES = new Row("side_row");

  private AuditTotals() {}

  /** The measures that are a plain SUM, COUNT or COUNTIF, since only those add up over groups. */
  public static List<Column> summed(Summary summary) {
    Set<Measures.Aggregate> adding =
        Set.of(Measures.Aggregate.SUM, Measures.Aggregate.COUNT, Measures.Aggregate.COUNTIF);
    Set<TypeKind> numbers =
        Set.of(TypeKind.INT64, TypeKind.NUMERIC, TypeKind.BIGNUMERIC, TypeKind.FLOAT64);
    return summary.measures().stream()
        .filter(AuditScope::compares)
        .filter(
            each ->
                Stream.ofNullable(Measures.plainCall(each.sql().text()))
                    .anyMatch(call -> adding.contains(call.aggregate())))
        .map(ComputedColumn::column)
        .filter(column -> numbers.contains(column.kind()))
        .toList();
  }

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
