package dev.tidemark.internal.sandbox.script;

import dev.tidemark.internal.sandbox.zeta.Tree;
import dev.tidemark.internal.sandbox.zeta.Zeta;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The engine analyses a MERGE but can't run one. So each WHEN clause becomes a statement of its
 * own, and all of them are evaluated on the table as it was before.
 */
record Merge(Tree statement) {
  List<Tree> clauses() {
    // The first clause that applies to a row takes it.
    Map<String, String> untaken = new HashMap<>();
    List<Tree> statements = new ArrayList<>();
    for (Tree clause : statement.children("when_clauses", "clause_list")) {
      String match = clause.string("match_type");
      Tree condition = clause.find("search_condition");
      String own = condition == null ? "TRUE" : "(" + condition.text() + "\n)";
      String before = untaken.getOrDefault(match, "");
      statements.add(Zeta.parse(sql(match, clause.child("action"), before + own)).get(0));
      untaken.put(match, before + own + " IS NOT TRUE AND ");
    }
    return statements;
  }

  private String sql(String match, Tree action, String chosen) {
    String path = statement.child("target_path").text();
    Tree alias = statement.find("alias");
    String target = path + (alias == null ? "" : " " + alias.text());
    String source = statement.child("table_expression").text();
    String pairs = "(" + statement.child("merge_condition").text() + "\n)";
    if (match.equals("NOT_MATCHED_BY_TARGET")) {
      Tree columns = action.find("insert_column_list");
      List<String> values =
          action.children("insert_row", "values").stream().map(Tree::text).toList();
      return "INSERT %s %s SELECT %s FROM %s WHERE %s AND NOT EXISTS (SELECT 1 FROM %s WHERE %s)"
          .formatted(
              path,
              columns == null ? "" : columns.text(),
              values.isEmpty() ? "*" : String.join(", ", values),
              source,
              chosen,
              target,
              pairs);
    }
    Tree items = action.find("update_item_list");
    String start = items == null ? "DELETE " + target : "UPDATE " + target + " SET " + items.text();
    if (match.equals("NOT_MATCHED_BY_SOURCE")) {
      return "%s WHERE %s AND NOT EXISTS (SELECT 1 FROM %s WHERE %s)"
          .formatted(start, chosen, source, pairs);
    }
    return (items == null
            ? "%s WHERE EXISTS (SELECT 1 FROM %s WHERE %s AND %s)"
            : "%s FROM %s WHERE %s AND %s")
        .formatted(start, source, pairs, chosen);
  }
}
