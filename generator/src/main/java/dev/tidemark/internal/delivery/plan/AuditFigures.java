package dev.tidemark.internal.delivery.plan;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.syntax.Measures;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The figures by which an audit says how much it has compared. */
public final class AuditFigures {
  /** The table that a finding or a figure is about. */
  public static final String TABLE = "table_name";

  /** In a row of the result, the JSON of one side's rows and of its total at one {@link #PLACE}. */
  public static final String COLUMN = "compared";

  /** 1 for the definition, and -1 for the table. */
  public static final String SIDE = "side";

  /** A position among the {@link #summed} measures; NULL if the table has none. */
  public static final String PLACE = "place";

  public static final String ROWS = "row_count";
  public static final String TOTAL = "total";

  private AuditFigures() {}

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
}
