package dev.tidemark.internal.testserver;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.sandbox.zeta.Tree;
import dev.tidemark.internal.sandbox.zeta.Zeta;
import dev.tidemark.internal.syntax.Lexer;
import dev.tidemark.internal.syntax.Token;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries out the SQL of a job. */
final class Queries {
  private static final Pattern TABLE_OPTIONS =
      Pattern.compile("`(.+)\\.INFORMATION_SCHEMA\\.TABLE_OPTIONS`");

  private final State state;
  private final @Nullable String location;

  /** Without a location, every dataset is found. */
  Queries(State state, @Nullable String location) {
    this.state = state;
    this.location = location;
  }

  /** The result, whose columns must be STRING or INT64. */
  List<List<String>> run(String sql, Map<String, Instant> parameters) {
    try {
      List<Tree> statements = Zeta.parse(sql);
      if (!statements.get(0).kind().matches("(Create|Alter|Drop).*")) {
        return query(sql, parameters);
      }
      statements.forEach(this::define);
      return List.of();
    } catch (SqlError error) {
      throw new ApiError(400, "invalidQuery", error.getMessage());
    }
  }

  /**
   * A dry run, which changes nothing. Of an ALTER or a DROP, it checks only that the dataset is
   * there.
   */
  void check(String sql) {
    for (Tree statement : Zeta.parse(sql)) {
      if (!statement.is("CreateSchemaStatement")) {
        Pattern.compile("`([^`]+)\\.[^.`]+`")
            .matcher(statement.text())
            .results()
            .limit(1)
            .forEach(name -> locate(name.group(1).replace(".INFORMATION_SCHEMA", "")));
      }
      if (statement.kind().matches("(Alter|Drop).*")) {
        return;
      }
    }
    state.rows.fork().analyse(sql);
  }

  private List<List<String>> query(String sql, Map<String, Instant> parameters) {
    Matcher options = TABLE_OPTIONS.matcher(sql);
    String script = sql;
    if (options.find() && sql.contains(Options.CHANGE_HISTORY)) {
      String dataset = options.group(1);
      locate(dataset);
      String option = Options.CHANGE_HISTORY;
      String rows =
          state.tables.entrySet().stream()
              .filter(table -> State.parent(table.getKey()).equals(dataset))
              .filter(table -> table.getValue().containsKey(option))
              .map(
                  table ->
                      "('%s', '%s', '%s')"
                          .formatted(
                              State.last(table.getKey()), option, table.getValue().get(option)))
              .collect(joining(", "));
      script =
          sql.replace(
              options.group(),
              "UNNEST(ARRAY<STRUCT<table_name STRING, option_name STRING, option_value STRING>>["
                  + rows
                  + "])");
    } else {
      Lexer.tokens(sql).stream()
          .filter(token -> token.kind() == Token.Kind.QUOTED_NAME && token.value().contains("."))
          .forEach(name -> locate(State.parent(name.value()).replace(".INFORMATION_SCHEMA", "")));
    }
    return state.rows.run(script, parameters, statement -> {}).values().stream()
        .map(
            row ->
                row.stream()
                    .map(
                        cell ->
                            cell.hasInt64Value()
                                ? Long.toString(cell.getInt64Value())
                                : cell.getStringValue())
                    .toList())
        .toList();
  }

  private void define(Tree statement) {
    switch (statement.kind()) {
      case "CreateSchemaStatement" -> createDataset(statement);
      case "CreateTableStatement" -> createTable(statement);
      case "CreateViewStatement" -> createView(statement);
      case "CreateTableFunctionStatement" ->
          createRoutine(
              statement, statement.child("function_declaration"), "TABLE_VALUED_FUNCTION", "query");
      case "CreateProcedureStatement" -> createRoutine(statement, statement, "PROCEDURE", "body");
      case "AlterTableStatement" -> alterTable(statement);
      case "AlterViewStatement" -> alterTable(statement);
      case "GrantStatement" -> {}
      case "DropStatement", "DropTableFunctionStatement" -> drop(statement);
      default -> throw ApiError.invalid("The test server has no " + statement.kind());
    }
  }

  private void locate(String dataset) {
    if (location != null && !state.dataset(dataset).text("location").equalsIgnoreCase(location)) {
      throw ApiError.notFound("Dataset " + dataset + " was not found in location " + location);
    }
  }

  private String named(Tree path) {
    locate(State.parent(path.name()));
    return state.spelling(path.name());
  }

  /** False if the statement has nothing to do. */
  private static boolean proceeds(Tree statement, Map<String, Doc> objects, String name) {
    if (objects.containsKey(name)
        && !statement.flag("is_if_not_exists")
        && !statement.flag("is_or_replace")) {
      throw new ApiError(409, "duplicate", "Already Exists: " + name);
    }
    return !objects.containsKey(name) || statement.flag("is_or_replace");
  }

  private void createDataset(Tree statement) {
    String name = statement.child("name").name();
    Doc dataset = state.resource("dataset", name);
    dataset.putAll(
        Doc.of("location", requireNonNullElse(location, "US"))
            .with("type", "DEFAULT")
            .with("maxTimeTravelHours", "168")
            .with(
                "access",
                new ArrayList<>(
                    List.of(Doc.of("role", "OWNER", "specialGroup", "projectOwners")))));
    Options.apply(statement, dataset);
    if (location != null && !dataset.text("location").equalsIgnoreCase(location)) {
      throw ApiError.invalid(
          "Location specified in query is not consistent with current execution region "
              + location);
    }
    if (proceeds(statement, state.datasets, name)) {
      state.store(state.datasets, name, dataset);
    }
  }

  private void createTable(Tree statement) {
    String name = named(statement.child("name"));
    if (!proceeds(statement, state.tables, name)) {
      return;
    }
    Doc table = state.resource("table", name);
    table.putAll(
        Doc.of("type", "TABLE")
            .with(
                "schema",
                Doc.of(
                    "fields",
                    Schemas.fields(statement.children("table_element_list", "elements")))));
    statement
        .children("query")
        .forEach(query -> table.put("schema", Schemas.of(state.rows.run(query.text()))));
    Options.layOut(statement, table);
    Doc dataset = state.dataset(State.parent(name));
    if (table.containsKey("timePartitioning")
        && dataset.containsKey("defaultPartitionExpirationMs")) {
      table
          .child("timePartitioning")
          .put("expirationMs", dataset.text("defaultPartitionExpirationMs"));
    } else {
      table.set("expirationTime", dataset.get("defaultTableExpirationMs"));
    }
    Options.apply(statement, table);
    state.rows.run(statement.text());
    state.store(state.tables, name, table);
  }

  private void createView(Tree statement) {
    String name = named(statement.child("name"));
    if (state.tables.containsKey(name) && !state.table(name).text("type").equals("VIEW")) {
      throw ApiError.invalid(
          name + " is not allowed for this operation because it is currently a TABLE");
    }
    if (proceeds(statement, state.tables, name)) {
      Doc view = state.resource("table", name);
      // The schema is frozen now, whatever happens to the table later.
      view.putAll(
          Doc.of("type", "VIEW")
              .with("view", Doc.of("query", statement.child("query").text(), "useLegacySql", false))
              .with("schema", Schemas.of(state.rows.columnsOfView(statement))));
      view.set("expirationTime", state.dataset(State.parent(name)).get("defaultTableExpirationMs"));
      Options.apply(statement, view);
      state.rows.run(statement.text());
      state.store(state.tables, name, view);
    }
  }

  private void createRoutine(Tree statement, Tree declaration, String type, String body) {
    String name = named(declaration.child("name"));
    if (Options.of(statement).containsKey("labels")) {
      throw ApiError.invalid("Unknown option: labels");
    }
    if (proceeds(statement, state.routines, name)) {
      state.rows.analyse(statement.text());
      Doc routine = state.resource("routine", name);
      routine.putAll(
          Doc.of("routineType", type)
              .with("language", "SQL")
              .with("definitionBody", statement.child(body).text()));
      Options.apply(statement, routine);
      state.store(state.routines, name, routine);
    }
  }

  private void alterTable(Tree statement) {
    String name = named(statement.child("path"));
    Doc table = state.table(name).copy();
    Doc schema = table.child("schema");
    List<Tree> actions = statement.children("action_list", "actions");
    if (actions.stream().anyMatch(action -> action.kind().matches("(Rename|Drop)ColumnAction"))) {
      renameOrDropColumns(statement, name, table);
      return;
    }
    for (Tree action : actions) {
      switch (action.kind()) {
        case "AddColumnAction" -> addColumn(action, schema);
        case "AlterColumnSetDefaultAction" ->
            column(action, schema)
                .put("defaultValueExpression", action.child("default_expression").text());
        case "AlterColumnDropDefaultAction" -> {
          if (column(action, schema).remove("defaultValueExpression") == null) {
            throw ApiError.invalid("The column has no default value to drop");
          }
        }
        case "AlterColumnTypeAction" ->
            Schemas.widen(column(action, schema), Schemas.field("", action.child("schema")));
        case "SetOptionsAction" -> Options.apply(action, table);
        case "RenameToClause" -> {
          String renamed = State.parent(name) + "." + action.child("new_name").name();
          state.rows.run(statement.text());
          state.tables.remove(name);
          table.child("tableReference").put("tableId", State.last(renamed));
          state.store(state.tables, renamed, table);
          return;
        }
        default -> throw ApiError.invalid("The test server has no " + action.kind());
      }
    }
    state.alter(name, table);
  }

  private void renameOrDropColumns(Tree statement, String name, Doc table) {
    for (Tree action : statement.children("action_list", "actions")) {
      Doc field = column(action, table.child("schema"));
      if (Stream.of("clustering", "timePartitioning", "rangePartitioning", "tableConstraints")
          .map(table::get)
          .anyMatch(
              part ->
                  Pattern.compile("(?i)\\b" + Pattern.quote(field.text("name")) + "\\b")
                      .matcher(String.valueOf(part))
                      .find())) {
        throw ApiError.invalid(
            "Cannot rename or drop a partitioning, clustering or key column: "
                + field.text("name"));
      }
      if (action.is("DropColumnAction")) {
        table.child("schema").list("fields").remove(field);
      } else {
        field.put("name", action.child("new_column_name").name());
      }
    }
    state.store(state.tables, name, table);
    state.rows.run(statement.text());
  }

  private static void addColumn(Tree action, Doc schema) {
    Doc field = Schemas.fields(action.children("column_definition")).get(0);
    Schemas.checkNew(field);
    if (schema.field(field.text("name")) == null) {
      schema.list("fields").add(field);
    } else if (!action.flag("is_if_not_exists")) {
      throw ApiError.invalid("Column already exists: " + field.text("name"));
    }
  }

  private static Doc column(Tree action, Doc schema) {
    Doc field = schema.field(action.child("column_name").name());
    if (field == null) {
      throw ApiError.invalid("Column not found: " + action.child("column_name").name());
    }
    return field;
  }

  private void drop(Tree statement) {
    if (statement.text().startsWith("DROP SCHEMA")) {
      dropDataset(statement.child("name").name());
      return;
    }
    String name = named(statement.child("name"));
    (statement.text().matches("DROP (VIEW|TABLE(?! FUNCTION)) .*") ? state.tables : state.routines)
        .remove(name);
    state.rows.run("DROP TABLE IF EXISTS `" + name + "`");
    state.authorisations.removeIf(each -> each.endsWith(" " + name));
  }

  private void dropDataset(String dataset) {
    for (SortedMap<String, Doc> objects : List.of(state.tables, state.routines)) {
      SortedMap<String, Doc> inside = objects.subMap(dataset + ".", dataset + "/");
      inside.keySet().forEach(name -> state.rows.run("DROP TABLE IF EXISTS `" + name + "`"));
      inside.clear();
    }
    state.datasets.remove(dataset);
  }
}
