package dev.tidemark.internal.sandbox.script;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.sandbox.billing.TableUse;
import dev.tidemark.internal.sandbox.storage.StoredTable;
import dev.tidemark.internal.sandbox.zeta.NotModelled;
import dev.tidemark.internal.sandbox.zeta.Rows;
import dev.tidemark.internal.sandbox.zeta.Scope;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.sandbox.zeta.Tree;
import dev.tidemark.internal.sandbox.zeta.Types;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Literals;
import dev.tidemark.internal.text.Text;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a statement, at parse-tree positions, into one that ZetaSQL can evaluate: views and
 * table functions are inlined, the clock is a literal, and history is a table. Lines keep their
 * numbers.
 */
final class Binder {
  private static final int MAX_DEPTH = 16;

  final Scope scope;

  /** The tables that the statement reads, by their names in the scope. */
  final Map<String, TableUse> uses;

  private final Session session;
  private final Map<String, String> arguments;
  private final int depth;
  private boolean readsNoTable;

  Binder(Session session) {
    this(session, new Scope(session.database.zone()), new LinkedHashMap<>(), Map.of(), 0);
  }

  private Binder(
      Session session,
      Scope scope,
      Map<String, TableUse> uses,
      Map<String, String> arguments,
      int depth) {
    this.uses = uses;
    this.session = session;
    this.scope = scope;
    this.arguments = arguments;
    this.depth = depth;
  }

  /** The node's text, rewritten. Whatever that names is added to the scope. */
  String bind(Tree node) {
    SortedMap<Tree, String> edits = new TreeMap<>(Comparator.comparingInt(Tree::start));
    collect(node, edits);
    StringBuilder out = new StringBuilder();
    int done = node.start();
    for (Map.Entry<Tree, String> edit : edits.entrySet()) {
      Tree replaced = edit.getKey();
      out.append(node.slice(done, replaced.start())).append(Expressions.compact(edit.getValue()));
      out.append("\n".repeat((int) replaced.text().chars().filter(c -> c == '\n').count()));
      done = replaced.end();
    }
    return out.append(node.slice(done, node.end())).toString();
  }

  /**
   * The same for an expression of the script. Outside a subquery, no column can shadow a variable.
   */
  String bindExpression(Tree expression) {
    readsNoTable =
        expression
            .descendants()
            .noneMatch(node -> node.is("Query") || node.is("Lambda") || node.is("WithExpression"));
    return bind(expression);
  }

  private void collect(Tree node, Map<Tree, String> edits) {
    String replacement =
        switch (node.kind()) {
          case "TablePathExpression" -> node.find("path_expr") == null ? null : table(node);
          case "Select" -> {
            InformationSchema.checkLimit(session, node);
            yield count(node);
          }
          case "TVF" -> function(node);
          case "FunctionCall" -> standIn(node);
          case "SystemVariableExpr" -> systemVariable(Text.lower(node.child("path").name()));
          case "ParameterExpr" -> parameter(node.text().substring(1));
          case "PathExpression" -> name(node);
          default -> null;
        };
    if (replacement != null) {
      edits.put(node, replacement);
      return;
    }
    Tree target = node.find("target_path");
    if (target != null) {
      boolean implicitAlias = !node.is("InsertStatement") && node.find("alias") == null;
      StoredTable table = session.existingTable(target.name());
      // An INSERT needs its target's rows only if it reads them too, which is bound after this.
      edits.put(
          target,
          (node.is("InsertStatement") ? stored(table, List.of()) : read(table))
              + (implicitAlias ? alias(node, target.name()) : ""));
    }
    for (Tree child : node.allChildren()) {
      if (child != target) {
        collect(child, edits);
      }
    }
  }

  /**
   * The engine takes only about 4 MB of rows at once, and a plain count of a table needs none of
   * them.
   */
  private @Nullable String count(Tree select) {
    Tree from =
        select.children("from_clause", "table_expression").stream().findFirst().orElse(null);
    if (from == null
        || !from.is("TablePathExpression")
        || from.find("path_expr") == null
        || !select.text().equals(select.slice(select.start(), from.end()))
        || !select.slice(select.start(), from.start()).matches("SELECT COUNT\\(\\*\\)\\s+FROM\\s+")
        || from.allChildren().stream()
            .anyMatch(part -> !part.kind().matches("PathExpression|Alias|ForSystemTime"))) {
      return null;
    }
    String name = from.child("path_expr").name();
    if (name.endsWith("*")
        || Text.upper(name).contains("INFORMATION_SCHEMA.")
        || session.table(name) == null) {
      return null;
    }
    Binder apart = new Binder(session);
    apart.table(from);
    if (apart.scope.requiresAFilter()) {
      return null;
    }
    Rows one =
        new Rows(List.of(new Rows.Heading("unread", Types.INT64)), List.of(List.of(Types.of(0))));
    return "SELECT "
        + apart.scope.rowCount()
        + " FROM "
        + add(one, session.existingTable(name).name, TableUse.Way.COUNT, Rows.NONE);
  }

  private @Nullable String table(Tree node) {
    String name = node.child("path_expr").name();
    String alias = alias(node, name);
    Tree asOf = node.find("for_system_time");
    if (Text.upper(name).contains("INFORMATION_SCHEMA.")) {
      return add(InformationSchema.view(session, name), name, TableUse.Way.WHOLE, Rows.NONE)
          + alias;
    }
    if (asOf != null) {
      return new TablePast(session, session.existingTable(name))
              .snapshot(asOf.child("expression"), this)
          + alias;
    }
    if (name.endsWith("*")) {
      Wildcards.bind(name, session, scope);
      use(session.database.qualify(name), session.database.qualify(name));
      return Identifiers.backticks(session.database.qualify(name)) + alias;
    }
    StoredTable table = session.table(name);
    if (table != null) {
      return read(table) + alias;
    }
    Tree view = session.database.definition(name);
    // Anything else is a CTE, an array, or for ZetaSQL to refuse.
    return view == null || !view.is("CreateViewStatement") ? null : inline(view, Map.of()) + alias;
  }

  private String stored(StoredTable table, List<StoredTable.Row> rows) {
    scope.add(table.name, table.schema, StoredTable.content(table.schema, rows));
    return Identifiers.backticks(table.name);
  }

  private String read(StoredTable table) {
    String name = stored(table, session.rows(table));
    use(table.name, table.name);
    return name;
  }

  /** Notes that the statement queries a table which the scope has. */
  void use(String table, String boundAs) {
    uses.put(
        boundAs,
        new TableUse(table, TableUse.Way.QUERY, boundAs, requireNonNull(scope.rows(boundAs))));
  }

  /** Adds rows that stand for a table, which bills all of the other rows whatever is selected. */
  String add(Rows rows, String table, TableUse.Way way, Rows billed) {
    String name = add(rows);
    uses.put(name, new TableUse(table, way, name, billed));
    return name;
  }

  String add(Rows rows) {
    String name = scope.freshName();
    scope.add(name, rows);
    return name;
  }

  private String function(Tree call) {
    String name = call.child("name").name();
    String alias = call.find("alias") == null ? "" : alias(call, name);
    List<Tree> given = call.children("argument_entries");
    if (name.equalsIgnoreCase("APPENDS") || name.equalsIgnoreCase("CHANGES")) {
      List<Tree> table =
          given.isEmpty() ? List.of() : given.get(0).children("table_clause", "table_path");
      List<Tree> bounds = call.children("argument_entries", "expr");
      if (table.isEmpty() || bounds.size() > 2) {
        throw new SqlError(name + " takes TABLE name, a start and an end");
      }
      return new TablePast(session, session.existingTable(table.get(0).name()))
              .window(Text.upper(name), bounds, this)
          + alias;
    }
    Tree definition = session.database.definition(name);
    if (definition == null || !definition.is("CreateTableFunctionStatement")) {
      throw new SqlError("Table-valued function not found: " + name);
    }
    List<Tree> parameters =
        definition.children("function_declaration", "parameters", "parameter_entries");
    List<Tree> values = call.children("argument_entries", "expr");
    if (parameters.size() != values.size()) {
      throw new SqlError(
          name + " takes " + Text.count(parameters.size(), "argument") + ", not " + values.size());
    }
    Map<String, String> bound = new HashMap<>();
    for (int i = 0; i < values.size(); i++) {
      Tree value = values.get(i);
      Tree parameter =
          value.is("NamedArgument")
              ? named(parameters, value.child("name").name())
              : parameters.get(i);
      String sql = bind(value.is("NamedArgument") ? value.child("expr") : value);
      bound.put(
          Text.lower(parameter.child("name").name()),
          Assignments.coerced(sql, parameter.child("type").text()));
    }
    return inline(definition, bound) + alias;
  }

  private static Tree named(List<Tree> parameters, String name) {
    return parameters.stream()
        .filter(each -> each.child("name").name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(() -> new SqlError("Named argument " + name + " not found"));
  }

  private String inline(Tree definition, Map<String, String> bound) {
    if (depth == MAX_DEPTH) {
      throw new SqlError("Too many levels of nested views");
    }
    return "("
        + new Binder(session, scope, uses, bound, depth + 1).bind(definition.child("query"))
        + "\n)";
  }

  private static String alias(Tree node, String path) {
    Tree alias = node.find("alias");
    return " AS "
        + Identifiers.backticks(
            alias != null
                ? alias.child("identifier").name()
                : path.substring(path.lastIndexOf('.') + 1));
  }

  /** An analysis sees an estimating function itself, and so checks its arguments. */
  private @Nullable String standIn(Tree call) {
    String exact = session.mode == Session.Mode.RUN ? Estimates.exactly(call, this::bind) : null;
    if (exact == null) {
      return clock(call);
    }
    session.database.madeExact.add(Text.upper(call.child("function").name()));
    return exact;
  }

  private @Nullable String clock(Tree call) {
    String function = Text.upper(call.child("function").name());
    if (!Set.of("CURRENT_TIMESTAMP", "CURRENT_DATE", "CURRENT_DATETIME", "CURRENT_TIME")
        .contains(function)) {
      return null;
    }
    String now = Literals.timestamp(session.now());
    String zone =
        call.children("arguments").stream()
            .map(argument -> ", " + bind(argument))
            .collect(joining());
    return function.equals("CURRENT_TIMESTAMP")
        ? now
        : function.substring("CURRENT_".length()) + "(" + now + zone + ")";
  }

  private String systemVariable(String name) {
    if (name.equals("row_count")) {
      return "CAST(" + (session.rowCount == null ? "NULL" : session.rowCount) + " AS INT64)";
    }
    if (name.equals("script.bytes_billed")) {
      return Long.toString(session.billed);
    }
    if (name.equals("error.message")) {
      return Literals.string(session.handledError == null ? "" : session.handledError.getMessage());
    }
    throw new NotModelled("@@" + name);
  }

  private String parameter(String name) {
    Instant value =
        session.mode == Session.Mode.ANALYSE
            ? session.now()
            : session.parameters.get(Text.lower(name));
    if (value == null) {
      throw new SqlError("Query parameter '" + name + "' not found");
    }
    return Literals.timestamp(value);
  }

  /** A table function's argument is put in its parameter's place; a variable joins the scope. */
  private @Nullable String name(Tree path) {
    String first = path.children("names").get(0).name();
    Scope.Variable variable = depth == 0 ? session.variables.find(first) : null;
    if (variable != null && readsNoTable && Identifiers.isWord(first)) {
      scope.addParameter(Text.lower(first), variable);
      return "@"
          + Identifiers.backticks(Text.lower(first))
          + path.slice(path.children("names").get(0).end(), path.end());
    }
    if (variable != null) {
      scope.add(Text.lower(first), variable);
    }
    return arguments.get(Text.lower(path.name()));
  }
}
