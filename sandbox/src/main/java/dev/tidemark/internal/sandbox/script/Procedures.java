package dev.tidemark.internal.sandbox.script;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.sandbox.zeta.Scope;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.sandbox.zeta.Tree;
import dev.tidemark.internal.sandbox.zeta.Types;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Passes a CALL's arguments to a procedure, whose variables are its own, and its results back. */
record Procedures(Session session, Assignments assignments) {
  private static final int MAX_DEPTH = 50;

  private static List<Tree> parameters(Tree procedure) {
    return procedure.children("parameters", "parameter_entries");
  }

  private static String nameOf(Tree parameter) {
    return parameter.child("name").name();
  }

  private static boolean hasMode(Tree parameter, String... modes) {
    return List.of(modes).contains(parameter.string("procedure_parameter_mode"));
  }

  /**
   * The function runs or analyses the procedure, given its CREATE statement. A failed call changes
   * no variable of its caller.
   */
  void call(Tree call, Consumer<Tree> body) {
    String name = call.child("procedure_name").name();
    Tree procedure = session.database.definition(name);
    if (procedure == null || !procedure.is("CreateProcedureStatement")) {
      throw new SqlError("Procedure is not found: " + name);
    }
    List<Tree> parameters = parameters(procedure);
    List<Tree> arguments = call.children("arguments", "expr");
    if (arguments.size() != parameters.size()) {
      throw new SqlError(
          "Procedure %s expects %s argument(s), but %s were given"
              .formatted(name, parameters.size(), arguments.size()));
    }
    Variables own = new Variables();
    Map<String, String> results = new LinkedHashMap<>();
    for (int i = 0; i < parameters.size(); i++) {
      Tree parameter = parameters.get(i);
      Tree argument = arguments.get(i);
      Scope.Variable given = assignments.evaluate(argument, parameter.child("type").text());
      if (hasMode(parameter, "OUT", "INOUT")) {
        if (!argument.is("PathExpression")
            || !session.variables.typeOf(argument.name()).equals(given.type())) {
          throw new SqlError(
              "The argument for " + nameOf(parameter) + " must be a variable of its type");
        }
        results.put(nameOf(parameter), argument.name());
      }
      own.declare(
          nameOf(parameter),
          hasMode(parameter, "OUT") ? new Scope.Variable(given.type(), Types.NULL) : given);
    }
    within(own, () -> body.accept(procedure));
    results.forEach(
        (parameter, variable) ->
            session.variables.set(variable, requireNonNull(own.find(parameter)).value()));
  }

  /** Enters a procedure that nothing has called, so that each parameter is NULL. */
  void enter(Tree procedure, Runnable body) {
    Variables own = new Variables();
    parameters(procedure)
        .forEach(each -> own.declare(nameOf(each), assignments.unknown(each.child("type"))));
    within(own, body);
  }

  private void within(Variables own, Runnable body) {
    if (session.callDepth == MAX_DEPTH) {
      throw new SqlError("Procedure calls are nested more than " + MAX_DEPTH + " deep");
    }
    Variables callers = session.variables;
    session.variables = own;
    session.callDepth++;
    try {
      body.run();
    } finally {
      session.callDepth--;
      session.variables = callers;
    }
  }
}
