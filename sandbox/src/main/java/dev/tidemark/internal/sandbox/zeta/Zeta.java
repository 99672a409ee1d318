package dev.tidemark.internal.sandbox.zeta;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.zetasql.LocalService;
import com.google.zetasql.SimpleCatalogProtos.SimpleCatalogProto;
import com.google.zetasql.TableRefProto;
import com.google.zetasql.ZetaSQLOptions;
import com.google.zetasql.ZetaSQLOptionsProto.AnalyzerOptionsProto;
import com.google.zetasql.ZetaSQLType.TypeProto;
import dev.tidemark.internal.engine.EngineLaunch;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The calls into ZetaSQL. Each depends only on its SQL and the scope that it is given. */
public final class Zeta {
  /** Each call of a procedure parses its body again. A tree is large, so few are kept. */
  private static final Cache<String, List<Tree>> PARSED =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(500_000)
          .<String, List<Tree>>weigher((script, statements) -> script.length())
          .softValues()
          .build();

  private static final Pattern PRECISE_TIMESTAMP =
      Pattern.compile("(?i)TIMESTAMP\\s*\\(\\s*\\d+\\s*\\)");
  private static final Pattern UNREPEATABLE =
      Pattern.compile("(?i)RAND|UUID|CURRENT_|TABLESAMPLE|ENCRYPT|KEYSET");

  private Zeta() {}

  /** Without this, the first call starts the engine wherever the system's settings say. */
  public static void start(EngineLaunch launch) {
    Engine.start(() -> launch);
  }

  /** The statements of a script, which may call no function that BigQuery lacks. */
  public static List<Tree> parse(String script) {
    List<Tree> statements = PARSED.getIfPresent(script);
    if (statements == null) {
      statements = parseAnew(script);
      PARSED.put(script, statements);
    }
    return statements;
  }

  private static List<Tree> parseAnew(String script) {
    Engine engine = Engine.get();
    ByteString reply =
        engine.remembered(
            "Parse",
            LocalService.ParseRequest.newBuilder()
                .setSqlStatement(script)
                .setAllowScript(true)
                .setOptions(engine.language)
                .build());
    Tree root =
        Tree.ofReply(LocalService.ParseResponse.getDescriptor(), reply, script.getBytes(UTF_8));
    BigQueryFunctions.refuseOthers(root, engine.builtins);
    return root.children("parsed_script", "statement_list_node", "statement_list");
  }

  /** Resolves a statement's names and types. The tree is built only if it is asked for. */
  public static Supplier<Tree> analyse(String sql, Scope scope) {
    Supplier<Tree> resolved = analyse(sql, scope, options(scope));
    CorrelatedLimits.refuse(sql, resolved);
    return resolved;
  }

  private static Supplier<Tree> analyse(String sql, Scope scope, AnalyzerOptionsProto options) {
    LocalService.AnalyzeRequest.Builder request =
        LocalService.AnalyzeRequest.newBuilder()
            .setSqlStatement(sql)
            .setOptions(options)
            .setDescriptorPoolList(Engine.POOLS);
    if (PRECISE_TIMESTAMP.matcher(sql).find()) {
      request
          .getOptionsBuilder()
          .getLanguageOptionsBuilder()
          .addAllEnabledLanguageFeatures(Dialect.PICOSECONDS);
    }
    ByteString reply =
        scope.isEmpty()
            ? send(
                "Analyze", sql, request.setRegisteredCatalogId(Engine.get().functionsOnly).build())
            : withCatalog(
                "Analyze",
                sql,
                scope.catalog(false),
                catalog -> request.setSimpleCatalog(catalog).build());
    return () ->
        Tree.ofReply(LocalService.AnalyzeResponse.getDescriptor(), reply, new byte[0])
            .child("resolved_statement");
  }

  /** The columns of a table that a statement names, in any part of it but the list of an INSERT. */
  public static Set<String> columnsRead(String sql, Scope scope, String table) {
    Tree statement =
        analyse(sql, scope, options(scope).toBuilder().setPruneUnusedColumns(true).build()).get();
    // The scan of a MERGE's target also lists the columns that it only writes.
    Tree merged = statement.is("MergeStmt") ? statement.find("table_scan") : null;
    Tree inserted = statement.is("InsertStmt") ? statement.find("table_scan") : null;
    return statement
        .descendants()
        .filter(node -> node.is("TableScan") && node != inserted)
        .filter(
            scan ->
                requireNonNull(scan.value("table", TableRefProto.parser())).getName().equals(table))
        .flatMap(
            scan ->
                scan.children("column_list").stream()
                    .filter(
                        column ->
                            !scan.equals(merged)
                                || referenced(statement).contains(column.string("column_id"))))
        .map(column -> column.string("name"))
        .collect(Collectors.toSet());
  }

  private static Set<String> referenced(Tree statement) {
    Set<Tree> written =
        statement
            .descendants()
            .filter(node -> node.is("UpdateItem"))
            .map(item -> item.child("target"))
            .collect(Collectors.toSet());
    return statement
        .descendants()
        .filter(node -> !written.contains(node))
        .filter(node -> node.is("ColumnRef"))
        .map(node -> node.child("column").string("column_id"))
        .collect(Collectors.toSet());
  }

  public static Rows query(String sql, Scope scope) {
    LocalService.EvaluateQueryRequest.Builder request =
        LocalService.EvaluateQueryRequest.newBuilder()
            .setSql(sql)
            .setOptions(options(scope))
            .setDescriptorPoolList(Engine.POOLS)
            .putAllTableContent(scope.contents());
    scope
        .parameters()
        .forEach(
            (name, variable) ->
                request.addParamsBuilder().setName(name).setValue(variable.value()));
    LocalService.EvaluateQueryResponse response =
        Engine.decode(
            LocalService.EvaluateQueryResponse.parser(),
            scope.isEmpty()
                ? send(
                    "EvaluateQuery",
                    sql,
                    request.setRegisteredCatalogId(Engine.get().functionsOnly).build())
                : withCatalog(
                    "EvaluateQuery",
                    sql,
                    scope.catalog(false),
                    catalog -> request.setSimpleCatalog(catalog).build()));
    return new Rows(
        response.getPrepared().getColumnsList().stream()
            .map(column -> new Rows.Heading(column.getName(), column.getType()))
            .toList(),
        response.getContent().getTableData().getRowList().stream()
            .map(row -> row.getCellList())
            .toList());
  }

  /** Evaluates DML without applying it. With {@code keyed}, each change names its row's id. */
  public static List<LocalService.EvaluateModifyResponse.Row> modify(
      String sql, Scope scope, boolean keyed) {
    LocalService.EvaluateModifyRequest.Builder request =
        LocalService.EvaluateModifyRequest.newBuilder()
            .setSql(sql)
            .setOptions(options(scope))
            .setDescriptorPoolList(Engine.POOLS)
            .putAllTableContent(scope.contents());
    return Engine.decode(
            LocalService.EvaluateModifyResponse.parser(),
            withCatalog(
                "EvaluateModify",
                sql,
                scope.catalog(keyed),
                catalog -> request.setSimpleCatalog(catalog).build()))
        .getContentList();
  }

  /**
   * The engine rewrites some SQL into functions that it doesn't name, so only a failure with all of
   * them counts.
   */
  private static ByteString withCatalog(
      String method,
      String sql,
      SimpleCatalogProto.Builder tables,
      Function<SimpleCatalogProto, MessageLite> request) {
    Builtins builtins = Engine.get().builtins;
    try {
      return send(
          method,
          sql,
          request.apply(tables.setBuiltinFunctionOptions(builtins.namedIn(sql)).build()));
    } catch (SqlError | NotModelled perhapsForWantOfAFunction) {
      return send(
          method, sql, request.apply(tables.setBuiltinFunctionOptions(builtins.all).build()));
    }
  }

  private static ByteString send(String method, String sql, MessageLite request) {
    return UNREPEATABLE.matcher(sql).find()
        ? Engine.get().call(method, request)
        : Engine.get().remembered(method, request);
  }

  private static AnalyzerOptionsProto options(Scope scope) {
    AnalyzerOptionsProto.Builder options =
        AnalyzerOptionsProto.newBuilder()
            .setLanguageOptions(Engine.get().language)
            .setErrorMessageMode(ZetaSQLOptions.ErrorMessageMode.ERROR_MESSAGE_ONE_LINE)
            .addDdlPseudoColumns(named("_PARTITIONTIME", Types.TIMESTAMP))
            .addDdlPseudoColumns(named("_PARTITIONDATE", Types.DATE))
            .setDefaultTimezone(scope.zone().name());
    scope
        .parameters()
        .forEach((name, variable) -> options.addQueryParameters(named(name, variable.type())));
    return options.build();
  }

  private static AnalyzerOptionsProto.QueryParameterProto named(String name, TypeProto type) {
    return AnalyzerOptionsProto.QueryParameterProto.newBuilder()
        .setName(name)
        .setType(type)
        .build();
  }
}
