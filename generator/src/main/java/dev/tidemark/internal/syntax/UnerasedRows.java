package dev.tidemark.internal.syntax;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Erasure;
import dev.tidemark.internal.text.Text;
import java.util.List;
import java.util.Set;

/** The subquery that a lookup reads in place of a table whose rows can be erased. */
public final class UnerasedRows {
  private static final String ALIAS = "tidemark_unerased";

  private UnerasedRows() {}

  public static String of(Descriptor table, List<Erasure> erasures) {
    Set<String> behind = Dependencies.behind(table, table.erasureColumns());
    List<ComputedColumn> computed =
        table.computed().stream()
            .filter(each -> behind.contains(Text.lower(each.column().name())))
            .toList();

    String rows = Identifiers.quote(table.name());
    for (ComputedColumn each : computed) {
      rows =
          "(SELECT *, SAFE_CAST(%s AS %s) AS %s FROM %s AS %s)"
              .formatted(
                  Expressions.bracketed(Reads.underAlias(each.sql(), ALIAS)),
                  ColumnSql.valueType(each.column()),
                  Identifiers.quote(each.column().name()),
                  rows,
                  ALIAS);
    }
    return "(SELECT *%s FROM %s AS %s WHERE (%s) IS NOT TRUE)"
        .formatted(
            computed.isEmpty()
                ? ""
                : computed.stream()
                    .map(each -> Identifiers.quote(each.column().name()))
                    .collect(joining(", ", " EXCEPT (", ")")),
            rows,
            ALIAS,
            erasures.stream()
                .map(
                    each ->
                        Identifiers.column(ALIAS, each.key()) + " IN (" + each.keys().text() + ")")
                .collect(joining(" OR ")));
  }
}
