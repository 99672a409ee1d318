package dev.tidemark.internal.sandbox.zeta;

import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * BigQuery runs a correlated subquery on a table only if it can make a join of it, and the first
 * rows of an order for each outer row are no join.
 */
final class CorrelatedLimits {
  /** Saves building the tree of most statements. */
  private static final Pattern LIMIT = Pattern.compile("(?i)\\bLIMIT\\b");

  private CorrelatedLimits() {}

  static void refuse(String sql, Supplier<Tree> resolved) {
    if (LIMIT.matcher(sql).find()
        && resolved
            .get()
            .descendants()
            .filter(node -> node.is("SubqueryExpr"))
            .anyMatch(CorrelatedLimits::limitsEachRow)) {
      throw new SqlError(
          "BigQuery can't run ORDER BY with LIMIT in a correlated subquery on a table. Use an"
              + " aggregate, such as ARRAY_AGG(x ORDER BY y LIMIT 1)[SAFE_OFFSET(0)]");
    }
  }

  private static boolean limitsEachRow(Tree subquery) {
    Set<String> outer =
        subquery.children("parameter_list").stream()
            .map(CorrelatedLimits::column)
            .collect(Collectors.toSet());
    return subquery
        .child("subquery")
        .descendants()
        .filter(node -> node.is("LimitOffsetScan"))
        .map(limit -> limit.child("input_scan"))
        .filter(rows -> rows.is("OrderByScan") && isOfTable(rows))
        .flatMap(Tree::descendants)
        .anyMatch(node -> node.is("ColumnRef") && outer.contains(column(node)));
  }

  /** The elements of an array don't count, even if a subquery in some expression reads a table. */
  private static boolean isOfTable(Tree node) {
    return node.is("TableScan")
        || (!node.is("SubqueryExpr")
            && node.allChildren().stream().anyMatch(CorrelatedLimits::isOfTable));
  }

  private static String column(Tree reference) {
    return reference.child("column").string("column_id");
  }
}
