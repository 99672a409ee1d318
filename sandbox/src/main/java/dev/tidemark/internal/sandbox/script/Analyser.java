package dev.tidemark.internal.sandbox.script;

import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.sandbox.zeta.Tree;
import dev.tidemark.internal.sandbox.zeta.Zeta;
import java.util.HashSet;
import java.util.Set;

/** Visits each statement and expression of a script once, whichever branch it is on. */
final class Analyser {
  private static final Set<String> CONTAINERS =
      Set.of(
          "Script",
          "StatementList",
          "IfStatement",
          "ElseifClauseList",
          "ElseifClause",
          "WhileStatement",
          "ExceptionHandlerList",
          "ExceptionHandler");

  private final Session session;
  private final Statements statements;

  /** The procedures whose bodies are being visited, since one may call itself. */
  private final Set<String> entered = new HashSet<>();

  Analyser(Session session) {
    this.session = session;
    this.statements = new Statements(session);
  }

  /** Throws the first error, with its line in the script. */
  void analyse(String script) {
    Zeta.parse(script).forEach(this::visit);
  }

  private void visit(Tree node) {
    if (CONTAINERS.contains(node.kind())) {
      Tree condition = node.find("condition");
      for (Tree child : node.allChildren()) {
        if (child == condition) {
          at(child, () -> statements.assignments.evaluate(child, "BOOL"));
        } else {
          visit(child);
        }
      }
      return;
    }
    switch (node.kind()) {
      case "BeginEndBlock" -> {
        session.variables.inBlock(() -> visit(node.child("statement_list_node")));
        node.children("handler_list").forEach(this::visit);
      }
      case "CreateProcedureStatement" -> {
        at(node, () -> statements.execute(node));
        statements.procedures.enter(node, () -> body(node));
      }
      case "RaiseStatement" ->
          node.children("message")
              .forEach(
                  message -> at(message, () -> statements.assignments.evaluate(message, "STRING")));
      case "CommitStatement", "RollbackStatement" -> session.abandon();
      case "CallStatement" -> at(node, () -> statements.procedures.call(node, this::called));
      default -> at(node, () -> statements.execute(node));
    }
  }

  /** Its body has the lines of another text, so an error names the line of the call. */
  private void called(Tree procedure) {
    try {
      body(procedure);
    } catch (SqlError error) {
      throw new SqlError("In " + procedure.child("name").name() + ": " + error.getMessage());
    }
  }

  /**
   * A body that has passed without any temporary table of its caller, and that leaves none, need
   * not be analysed again.
   */
  private void body(Tree procedure) {
    String text = procedure.text();
    if (session.database.soundProcedures.contains(text) || !entered.add(text)) {
      return;
    }
    boolean standsAlone = session.temporaries.isEmpty();
    visit(procedure.child("body"));
    entered.remove(text);
    if (standsAlone && session.temporaries.isEmpty()) {
      session.database.soundProcedures.add(text);
    }
  }

  private static void at(Tree node, Runnable analysis) {
    try {
      analysis.run();
    } catch (SqlError error) {
      int last = (int) node.text().lines().count();
      throw new SqlError(
          error.getMessage(), node.line() + Math.max(0, Math.min(error.line(), last) - 1));
    }
  }
}
