package dev.tidemark.internal.sandbox.script;

import dev.tidemark.internal.sandbox.zeta.NotModelled;
import dev.tidemark.internal.sandbox.zeta.Rows;
import dev.tidemark.internal.sandbox.zeta.Scope;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.sandbox.zeta.Tree;
import dev.tidemark.internal.sandbox.zeta.Zeta;

/** Carries out the statements that hold no other statements. */
final class Statements {
  final Assignments assignments;
  final Procedures procedures;
  private final Session session;
  private final Ddl ddl;
  private final Dml dml;
  private Rows lastResult = Rows.NONE;

  Statements(Session session) {
    this.session = session;
    this.assignments = new Assignments(session);
    this.procedures = new Procedures(session, assignments);
    this.ddl = new Ddl(session);
    this.dml = new Dml(session);
  }

  Rows lastResult() {
    return lastResult;
  }

  void execute(Tree statement) {
    switch (statement.kind()) {
      case "QueryStatement" -> query(statement);
      case "InsertStatement", "UpdateStatement", "DeleteStatement", "MergeStatement" ->
          dml.execute(statement);
      case "TruncateStatement" -> dml.truncate(statement);
      case "CreateTableStatement" -> ddl.createTable(statement);
      case "CreateViewStatement", "CreateTableFunctionStatement" ->
          ddl.createViewOrFunction(statement);
      case "CreateProcedureStatement" -> ddl.createProcedure(statement);
      case "AlterTableStatement" -> ddl.alterTable(statement);
      case "DropStatement" -> ddl.drop(statement);
      case "VariableDeclaration" -> assignments.declare(statement);
      case "SingleAssignment" -> assignments.set(statement);
      case "AssignmentFromStruct" -> assignments.setFromStruct(statement);
      case "AssertStatement" -> check(statement);
      case "BeginStatement" -> session.begin();
      case "CommitStatement" -> session.end(true);
      case "RollbackStatement" -> session.end(false);
      // These statements can be skipped, because they store no rows and don't change what a query
      // returns.
      case "CreateSchemaStatement" -> Zeta.analyse(statement.text(), new Scope());
      case "GrantStatement" -> {}
      default -> throw new NotModelled("a " + statement.label());
    }
  }

  private void query(Tree statement) {
    Binder binder = new Binder(session);
    String sql = binder.bind(statement);
    if (session.mode == Session.Mode.ANALYSE) {
      session.analyse(sql, binder.scope);
    } else {
      lastResult = session.query(sql, binder);
    }
  }

  private void check(Tree assertion) {
    if (!assignments.isTrue(assertion.child("expr")) && session.mode != Session.Mode.ANALYSE) {
      Tree description = assertion.find("description");
      throw new SqlError(
          description != null
              ? description.string("string_value")
              : "Assertion failed: " + assertion.child("expr").text());
    }
  }
}
