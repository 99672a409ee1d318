package dev.tidemark.internal.sandbox.zeta;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.cache.CacheBuilder;
import com.google.zetasql.JniChannelProvider;
import com.google.zetasql.LocalService;
import com.google.zetasql.SimpleCatalogProtos.SimpleCatalogProto;
import com.google.zetasql.ZetaSQLOptions;
import com.google.zetasql.ZetaSQLOptions.LanguageFeature;
import com.google.zetasql.ZetaSQLOptionsProto.AnalyzerOptionsProto;
import com.google.zetasql.ZetaSQLOptionsProto.LanguageOptionsProto;
import com.google.zetasql.ZetaSQLOptionsProto.ZetaSQLBuiltinFunctionOptionsProto;
import com.google.zetasql.ZetaSQLType.TypeProto;
import com.google.zetasql.ZetaSqlLocalServiceGrpc;
import com.google.zetasql.io.grpc.MethodDescriptor;
import com.google.zetasql.io.grpc.Status;
import com.google.zetasql.io.grpc.StatusRuntimeException;
import com.google.zetasql.io.grpc.stub.ClientCalls;
import dev.tidemark.internal.problem.Failure;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The calls into ZetaSQL. Each is a pure function of its SQL and the scope that it is given. */
public final class Zeta {
  /** Held so that its level lasts: gRPC warns of a missing DNS resolver that nothing here needs. */
  @SuppressWarnings("UnusedVariable")
  private static final Logger GRPC_LOG = quiet("com.google.zetasql.io.grpc");

  private static final Pattern POSITION = Pattern.compile(" \\[at (\\d+):\\d+]");
  private static final LocalService.DescriptorPoolListProto POOLS =
      LocalService.DescriptorPoolListProto.newBuilder()
          .addDefinitions(
              LocalService.DescriptorPoolListProto.Definition.newBuilder()
                  .setBuiltin(LocalService.DescriptorPoolListProto.Builtin.getDefaultInstance()))
          .build();
  private static final ZetaSqlLocalServiceGrpc.ZetaSqlLocalServiceBlockingStub SERVICE =
      ZetaSqlLocalServiceGrpc.newBlockingStub(new JniChannelProvider().newChannel())
          .withMaxInboundMessageSize(Integer.MAX_VALUE);
  private static final List<LanguageFeature> PICOSECONDS =
      List.of(LanguageFeature.FEATURE_TIMESTAMP_PRECISION, LanguageFeature.FEATURE_TIMESTAMP_PICOS);
  private static final Pattern PRECISE_TIMESTAMP =
      Pattern.compile("(?i)TIMESTAMP\\s*\\(\\s*\\d+\\s*\\)");
  private static final LanguageOptionsProto LANGUAGE = language();
  private static final AnalyzerOptionsProto OPTIONS =
      AnalyzerOptionsProto.newBuilder()
          .setLanguageOptions(LANGUAGE)
          .setErrorMessageMode(ZetaSQLOptions.ErrorMessageMode.ERROR_MESSAGE_ONE_LINE)
          .addDdlPseudoColumns(named("_PARTITIONTIME", Types.TIMESTAMP))
          .addDdlPseudoColumns(named("_PARTITIONDATE", Types.DATE))
          .build();

  /**
   * Loading the built-in functions is most of a small call, so calls that need no more share them.
   */
  private static final long FUNCTIONS_ONLY =
      SERVICE
          .registerCatalog(
              LocalService.RegisterCatalogRequest.newBuilder()
                  .setSimpleCatalog(catalog(new Scope(), false))
                  .setDescriptorPoolList(POOLS)
                  .build())
          .getRegisteredId();

  /** Every table's scripts declare the same variables, so those few analyses are remembered. */
  private static final Map<LocalService.AnalyzeRequest, byte[]> TABLELESS_ANALYSES =
      CacheBuilder.newBuilder()
          .maximumSize(256)
          .<LocalService.AnalyzeRequest, byte[]>build()
          .asMap();

  private Zeta() {}

  private static Logger quiet(String name) {
    Logger logger = Logger.getLogger(name);
    logger.setLevel(Level.SEVERE);
    return logger;
  }

  private static LanguageOptionsProto language() {
    LanguageOptionsProto most =
        SERVICE.getLanguageOptions(
            LocalService.LanguageOptionsRequest.newBuilder().setMaximumFeatures(true).build());
    Set<LanguageFeature> features = EnumSet.copyOf(most.getEnabledLanguageFeaturesList());
    // BigQuery refuses a seventh fractional digit.
    features.remove(LanguageFeature.FEATURE_TIMESTAMP_NANOS);
    features.removeAll(PICOSECONDS);
    features.addAll(
        List.of(
            LanguageFeature.FEATURE_CREATE_VIEWS_WITH_COLUMN_OPTIONS,
            LanguageFeature.FEATURE_COLLATION_SUPPORT,
            LanguageFeature.FEATURE_ALTER_COLUMN_SET_DATA_TYPE));
    return most.toBuilder()
        .clearEnabledLanguageFeatures()
        .addAllEnabledLanguageFeatures(features)
        .setProductMode(ZetaSQLOptions.ProductMode.PRODUCT_EXTERNAL)
        .clearSupportedStatementKinds()
        .addReservedKeywords("QUALIFY")
        .build();
  }

  private static AnalyzerOptionsProto.QueryParameterProto named(String name, TypeProto type) {
    return AnalyzerOptionsProto.QueryParameterProto.newBuilder()
        .setName(name)
        .setType(type)
        .build();
  }

  /** The statements of a script. */
  public static List<Tree> parse(String script) {
    LocalService.ParseRequest request =
        LocalService.ParseRequest.newBuilder()
            .setSqlStatement(script)
            .setAllowScript(true)
            .setOptions(LANGUAGE)
            .build();
    byte[] reply = undecoded(ZetaSqlLocalServiceGrpc.getParseMethod(), request);
    return Tree.ofReply(LocalService.ParseResponse.getDescriptor(), reply, script.getBytes(UTF_8))
        .children("parsed_script", "statement_list_node", "statement_list");
  }

  /** Resolves a statement's names and types. The tree is built only if it is asked for. */
  public static Supplier<Tree> analyse(String sql, Scope scope) {
    LocalService.AnalyzeRequest.Builder request =
        LocalService.AnalyzeRequest.newBuilder()
            .setSqlStatement(sql)
            .setOptions(options(scope))
            .setDescriptorPoolList(POOLS);
    if (PRECISE_TIMESTAMP.matcher(sql).find()) {
      request
          .getOptionsBuilder()
          .getLanguageOptionsBuilder()
          .addAllEnabledLanguageFeatures(PICOSECONDS);
    }
    if (scope.isEmpty()) {
      request.setRegisteredCatalogId(FUNCTIONS_ONLY);
    } else {
      request.setSimpleCatalog(catalog(scope, false));
    }
    byte[] reply =
        scope.hasTables()
            ? analysis(request.build())
            : TABLELESS_ANALYSES.computeIfAbsent(request.build(), Zeta::analysis);
    return () ->
        Tree.ofReply(LocalService.AnalyzeResponse.getDescriptor(), reply, new byte[0])
            .child("resolved_statement");
  }

  private static byte[] analysis(LocalService.AnalyzeRequest request) {
    return undecoded(ZetaSqlLocalServiceGrpc.getAnalyzeMethod(), request);
  }

  public static Rows query(String sql, Scope scope) {
    LocalService.EvaluateQueryRequest.Builder request =
        LocalService.EvaluateQueryRequest.newBuilder()
            .setSql(sql)
            .setOptions(options(scope))
            .setDescriptorPoolList(POOLS);
    if (scope.isEmpty()) {
      request.setRegisteredCatalogId(FUNCTIONS_ONLY);
    } else {
      request.setSimpleCatalog(catalog(scope, false)).putAllTableContent(scope.contents());
    }
    scope
        .parameters()
        .forEach(
            (name, variable) ->
                request.addParamsBuilder().setName(name).setValue(variable.value()));
    LocalService.EvaluateQueryResponse response =
        call(() -> SERVICE.evaluateQuery(request.build()));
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
    LocalService.EvaluateModifyRequest request =
        LocalService.EvaluateModifyRequest.newBuilder()
            .setSql(sql)
            .setOptions(options(scope))
            .setDescriptorPoolList(POOLS)
            .setSimpleCatalog(catalog(scope, keyed))
            .putAllTableContent(scope.contents())
            .build();
    return call(() -> SERVICE.evaluateModify(request)).getContentList();
  }

  private static SimpleCatalogProto catalog(Scope scope, boolean keyed) {
    return scope
        .catalog(keyed)
        .setBuiltinFunctionOptions(
            ZetaSQLBuiltinFunctionOptionsProto.newBuilder().setLanguageOptions(LANGUAGE))
        .build();
  }

  private static <R> byte[] undecoded(MethodDescriptor<R, ?> method, R request) {
    MethodDescriptor<R, byte[]> raw =
        method.toBuilder(method.getRequestMarshaller(), new Bytes()).build();
    return call(
        () ->
            ClientCalls.blockingUnaryCall(
                SERVICE.getChannel(), raw, SERVICE.getCallOptions(), request));
  }

  private static final class Bytes implements MethodDescriptor.Marshaller<byte[]> {
    @Override
    public InputStream stream(byte[] message) {
      return new ByteArrayInputStream(message);
    }

    @Override
    public byte[] parse(InputStream message) {
      try {
        return message.readAllBytes();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static <T> T call(Supplier<T> request) {
    try {
      return request.get();
    } catch (StatusRuntimeException e) {
      String message = String.valueOf(e.getStatus().getDescription());
      Status.Code code = e.getStatus().getCode();
      if (code == Status.Code.UNAVAILABLE || code == Status.Code.CANCELLED) {
        throw Failure.cannotRun("The SQL engine stopped answering: " + message, e);
      }
      if (code != Status.Code.INVALID_ARGUMENT && code != Status.Code.OUT_OF_RANGE) {
        throw new NotModelled("this, as its engine says: " + message);
      }
      LackingFunctions.refuse(message);
      Matcher position = POSITION.matcher(message);
      int line = position.find() ? Integer.parseInt(position.group(1)) : 0;
      throw new SqlError(position.replaceAll(""), line);
    }
  }

  private static AnalyzerOptionsProto options(Scope scope) {
    AnalyzerOptionsProto.Builder options =
        OPTIONS.toBuilder().setDefaultTimezone(scope.zone().name());
    scope
        .parameters()
        .forEach((name, variable) -> options.addQueryParameters(named(name, variable.type())));
    return options.build();
  }
}
