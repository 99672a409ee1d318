package dev.tidemark.internal.sandbox.billing;

import dev.tidemark.internal.sandbox.zeta.Tree;
import java.util.List;

/**
 * What a script costs.
 *
 * @param jobs the statements that BigQuery runs as child jobs, each of which takes a second or more
 */
public record Bill(List<Charge> charges, List<String> jobs) {
  /** Control flow and variables need no job, unless their expression has a subquery. */
  public static boolean isJob(Tree statement) {
    Tree evaluated =
        switch (statement.kind()) {
          case "IfStatement", "ElseifClause", "WhileStatement" -> statement.child("condition");
          case "VariableDeclaration", "SingleAssignment", "AssignmentFromStruct" -> statement;
          default -> null;
        };
    return evaluated == null || evaluated.descendants().anyMatch(node -> node.is("Query"));
  }

  public double mebibytes(Weights weights) {
    return (double) charges.stream().mapToLong(charge -> charge.billed(weights)).sum() / (1 << 20);
  }
}
