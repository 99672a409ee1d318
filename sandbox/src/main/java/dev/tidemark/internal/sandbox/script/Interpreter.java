package dev.tidemark.internal.sandbox.script;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.sandbox.zeta.NotModelled;
import dev.tidemark.internal.sandbox.zeta.Rows;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.sandbox.zeta.Tree;
import dev.tidemark.internal.sandbox.zeta.Zeta;
import dev.tidemark.internal.text.Text;
import java.util.List;

/** Runs a script's control flow. */
final class Interpreter {
  private static final int MAX_TURNS = 10_000;

  private final Session session;
  private final Statements statements;
  private final Database.Observer observer;

  Interpreter(Session session, Database.Observer observer) {
    this.session = session;
    this.statements = new Statements(session);
    this.observer = observer;
  }

  /** A transaction that is still open when the script ends, in any way, is rolled back. */
  Rows run(String script) {
    try {
      Zeta.parse(script).forEach(this::execute);
      return statements.lastResult();
    } finally {
      session.abandon();
    }
  }

  private void execute(Tree statement) {
    switch (statement.kind()) {
      case "BeginEndBlock" -> block(statement);
      case "IfStatement" -> choose(statement);
      case "WhileStatement" -> loop(statement);
      case "CallStatement" ->
          statements.procedures.call(
              statement, procedure -> executeAll(procedure.child("body"), "statement_list_node"));
      case "RaiseStatement" -> throw raised(statement);
      default -> {
        statements.execute(statement);
        observer.after(statement);
      }
    }
  }

  private void executeAll(Tree parent, String list) {
    parent.children(list, "statement_list").forEach(this::execute);
  }

  private void block(Tree block) {
    List<Tree> handlers = block.children("handler_list", "exception_handler_list");
    try {
      session.variables.inBlock(() -> executeAll(block, "statement_list_node"));
    } catch (SqlError error) {
      if (handlers.isEmpty()) {
        throw error;
      }
      SqlError outer = session.handledError;
      session.handledError = error;
      try {
        executeAll(handlers.get(0), "statement_list");
      } finally {
        session.handledError = outer;
      }
    }
  }

  private void choose(Tree statement) {
    if (holds(statement)) {
      executeAll(statement, "then_list");
      return;
    }
    for (Tree clause : statement.children("elseif_clauses", "elseif_clauses")) {
      if (holds(clause)) {
        executeAll(clause, "body");
        return;
      }
    }
    executeAll(statement, "else_list");
  }

  private void loop(Tree statement) {
    if (statement.find("condition") == null) {
      throw new NotModelled("LOOP");
    }
    for (int turn = 0; holds(statement); turn++) {
      if (turn == MAX_TURNS) {
        throw new NotModelled("a loop of more than " + Text.number(MAX_TURNS) + " turns");
      }
      executeAll(statement, "body");
    }
  }

  private boolean holds(Tree statement) {
    boolean result = statements.assignments.isTrue(statement.child("condition"));
    observer.after(statement);
    return result;
  }

  private SqlError raised(Tree statement) {
    Tree message = statement.find("message");
    if (message != null) {
      return new SqlError(
          statements.assignments.evaluate(message, "STRING").value().getStringValue());
    }
    return requireNonNullElse(
        session.handledError, new SqlError("RAISE without a message is for exception handlers"));
  }
}
