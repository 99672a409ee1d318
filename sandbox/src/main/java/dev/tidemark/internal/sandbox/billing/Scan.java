package dev.tidemark.internal.sandbox.billing;

import static dev.tidemark.internal.value.Sequences.concat;

import dev.tidemark.internal.sandbox.zeta.Tree;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** One place where a statement reads a table, with the WHERE that stands right beside it. */
record Scan(String alias, List<Tree> conditions) {
  private static final Set<String> COMPARISONS = Set.of("EQ", "LT", "LE", "GT", "GE", "IS");
  private static final Set<String> WRAPPERS =
      Set.of("DATE", "TIMESTAMP_TRUNC", "DATE_TRUNC", "DATETIME_TRUNC");

  static List<Scan> of(Tree statement, String table) {
    List<Scan> scans = new ArrayList<>();
    if (statement.is("MergeStatement")) {
      scans.addAll(ofMerge(statement, table));
    } else if (!statement.is("InsertStatement") && names(statement, "target_path", table)) {
      scans.add(new Scan(aliasOf(statement), conjuncts(statement.children("where"))));
    }
    statement
        .descendants()
        .filter(node -> node.is("Select"))
        .forEach(
            select ->
                select.children("from_clause", "table_expression").stream()
                    .flatMap(Scan::joined)
                    .filter(from -> names(from, "path_expr", table))
                    .forEach(
                        from ->
                            scans.add(
                                new Scan(
                                    aliasOf(from),
                                    conjuncts(select.children("where_clause", "expression"))))));
    return scans;
  }

  /** The target is read for the matches that ON allows, and for each NOT MATCHED BY SOURCE. */
  private static List<Scan> ofMerge(Tree statement, String table) {
    List<Scan> scans = new ArrayList<>();
    List<Tree> on = conjuncts(statement.children("merge_condition"));
    joined(statement.child("table_expression"))
        .filter(from -> names(from, "path_expr", table))
        .forEach(from -> scans.add(new Scan(aliasOf(from), List.of())));
    if (!names(statement, "target_path", table)) {
      return scans;
    }
    for (Tree clause : statement.children("when_clauses", "clause_list")) {
      List<Tree> own = conjuncts(clause.children("search_condition"));
      String match = clause.string("match_type");
      if (match.equals("NOT_MATCHED_BY_SOURCE")) {
        scans.add(new Scan(aliasOf(statement), own));
      } else if (on.stream().noneMatch(each -> each.text().equalsIgnoreCase("FALSE"))) {
        scans.add(new Scan(aliasOf(statement), match.equals("MATCHED") ? concat(on, own) : on));
      }
    }
    return scans;
  }

  private static boolean names(Tree node, String field, String table) {
    return node.children(field).stream().anyMatch(path -> path.name().equals(table));
  }

  private static String aliasOf(Tree node) {
    return node.child("alias").child("identifier").name();
  }

  private static Stream<Tree> joined(Tree from) {
    return from.is("Join") || from.is("ParenthesizedJoin")
        ? from.allChildren().stream().flatMap(Scan::joined)
        : Stream.of(from);
  }

  private static List<Tree> conjuncts(List<Tree> conditions) {
    return conditions.stream()
        .flatMap(
            each ->
                each.is("AndExpr")
                    ? conjuncts(each.children("conjuncts")).stream()
                    : Stream.of(each))
        .toList();
  }

  /**
   * The conditions in a form by which BigQuery documents that it prunes: comparisons of the column
   * with values, and {@code DATE(column) IN UNNEST(...)} outside any OR. A column of integer ranges
   * is listed bare.
   */
  List<Tree> pruning(Set<String> columns, boolean isByRange) {
    return constant().stream()
        .filter(each -> compares(each, columns) || isListed(each, columns, isByRange))
        .toList();
  }

  /** The conditions without a subquery. */
  List<Tree> constant() {
    return conditions.stream()
        .filter(each -> each.descendants().noneMatch(node -> node.is("Query")))
        .toList();
  }

  private boolean compares(Tree condition, Set<String> columns) {
    return switch (condition.kind()) {
      case "AndExpr", "OrExpr" ->
          condition.allChildren().stream().allMatch(each -> compares(each, columns));
      case "BinaryExpression" ->
          COMPARISONS.contains(condition.string("op"))
              && (isColumn(condition.child("lhs"), columns)
                  ^ isColumn(condition.child("rhs"), columns));
      case "BetweenExpression" -> isColumn(condition.child("lhs"), columns);
      case "InExpression" ->
          condition.find("in_list") != null && isColumn(condition.child("lhs"), columns);
      default -> false;
    };
  }

  private boolean isListed(Tree condition, Set<String> columns, boolean isByRange) {
    return condition.is("InExpression")
        && condition.child("lhs").children("arguments").size() == (isByRange ? 0 : 1)
        && isColumn(condition.child("lhs"), columns);
  }

  private boolean isColumn(Tree value, Set<String> columns) {
    if (value.is("FunctionCall")) {
      return WRAPPERS.contains(Text.upper(value.child("function").name()))
          && isColumn(value.children("arguments").get(0), columns);
    }
    return value.is("PathExpression")
        && columns.stream()
            .anyMatch(
                column ->
                    value.name().equalsIgnoreCase(column)
                        || value.name().equalsIgnoreCase(alias + "." + column));
  }
}
