package dev.tidemark.internal.sandbox.script;

import static java.util.stream.Collectors.joining;

import com.google.zetasql.ZetaSQLValue.ValueProto;
import dev.tidemark.internal.sandbox.zeta.Rows;
import dev.tidemark.internal.sandbox.zeta.Scope;
import dev.tidemark.internal.sandbox.zeta.Tree;
import dev.tidemark.internal.sandbox.zeta.Types;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** DECLARE and SET, and the evaluation of a script's expressions. */
record Assignments(Session session) {

  /** The expression as this type, converted only as an assignment would convert it. */
  static String coerced(String expression, String type) {
    return "STRUCT<value " + type + ">(" + expression + "\n).value";
  }

  /** NULL when only analysing. */
  Scope.Variable evaluate(Tree expression, @Nullable String type) {
    Binder binder = new Binder(session);
    String sql = binder.bindExpression(expression);
    return first(session.query("SELECT " + (type == null ? sql : coerced(sql, type)), binder));
  }

  boolean isTrue(Tree condition) {
    return evaluate(condition, "BOOL").value().getBoolValue();
  }

  void declare(Tree statement) {
    Tree type = statement.find("type");
    Tree initial = statement.find("default_value");
    Scope.Variable variable =
        initial != null
            ? evaluate(initial, type == null ? null : type.text())
            : unknown(statement.child("type"));
    statement
        .children("variable_list", "identifier_list")
        .forEach(name -> session.variables.declare(name.name(), variable));
  }

  Scope.Variable unknown(Tree type) {
    return first(session.query("SELECT CAST(NULL AS " + type.text() + ")", new Binder(session)));
  }

  void set(Tree statement) {
    String name = statement.child("variable").name();
    session.variables.set(
        name,
        evaluate(statement.child("expression"), Types.name(session.variables.typeOf(name)))
            .value());
  }

  void setFromStruct(Tree statement) {
    List<String> names =
        statement.children("variables", "identifier_list").stream().map(Tree::name).toList();
    String type =
        names.stream()
            .map(name -> Types.name(session.variables.typeOf(name)))
            .collect(joining(", ", "STRUCT<", ">"));
    ValueProto struct = evaluate(statement.child("struct_expression"), type).value();
    for (int i = 0; i < names.size(); i++) {
      session.variables.set(
          names.get(i), Types.isNull(struct) ? Types.NULL : struct.getStructValue().getField(i));
    }
  }

  private static Scope.Variable first(Rows rows) {
    return new Scope.Variable(
        rows.headings().get(0).type(),
        rows.values().isEmpty() ? Types.NULL : rows.values().get(0).get(0));
  }
}
