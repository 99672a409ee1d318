package dev.tidemark.internal.sandbox.zeta;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import com.google.zetasql.LocalService;
import com.google.zetasql.ZetaSQLOptionsProto.LanguageOptionsProto;
import com.google.zetasql.ZetaSQLOptionsProto.ZetaSQLBuiltinFunctionOptionsProto;
import com.google.zetasql.io.grpc.Status;
import dev.tidemark.internal.engine.EngineLaunch;
import dev.tidemark.internal.engine.Platform;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.sandbox.process.Channel;
import dev.tidemark.internal.sandbox.process.Launcher;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The running engine: its calls, its language, and the catalog of its built-in functions. */
final class Engine {
  static final LocalService.DescriptorPoolListProto POOLS =
      LocalService.DescriptorPoolListProto.newBuilder()
          .addDefinitions(
              LocalService.DescriptorPoolListProto.Definition.newBuilder()
                  .setBuiltin(LocalService.DescriptorPoolListProto.Builtin.getDefaultInstance()))
          .build();

  private static final Pattern POSITION = Pattern.compile(" \\[at (\\d+):\\d+]");
  private static final int REMEMBERED_BYTES = 16 << 20;
  private static @Nullable Engine running;

  final LanguageOptionsProto language;
  final Builtins builtins;

  /** A catalog with every function and no table, which the engine keeps. */
  final long functionsOnly;

  private final Channel channel;

  /** Scripts ask the same small questions again and again. */
  private final Cache<ByteString, ByteString> replies =
      CacheBuilder.newBuilder()
          .maximumWeight(REMEMBERED_BYTES)
          .<ByteString, ByteString>weigher((request, reply) -> request.size() + reply.size())
          .build();

  private Engine(Channel channel) {
    this.channel = channel;
    this.language =
        Dialect.within(
            decode(
                LanguageOptionsProto.parser(),
                call(
                    "GetLanguageOptions",
                    LocalService.LanguageOptionsRequest.newBuilder()
                        .setMaximumFeatures(true)
                        .build())));
    ZetaSQLBuiltinFunctionOptionsProto all =
        ZetaSQLBuiltinFunctionOptionsProto.newBuilder().setLanguageOptions(language).build();
    this.builtins =
        new Builtins(
            all,
            decode(
                    LocalService.GetBuiltinFunctionsResponse.parser(),
                    call("GetBuiltinFunctions", all))
                .getFunctionList());
    this.functionsOnly =
        decode(
                LocalService.RegisterResponse.parser(),
                call(
                    "RegisterCatalog",
                    LocalService.RegisterCatalogRequest.newBuilder()
                        .setSimpleCatalog(new Scope().catalog(false).setBuiltinFunctionOptions(all))
                        .setDescriptorPoolList(POOLS)
                        .build()))
            .getRegisteredId();
  }

  /** A process has one engine, since the native library can be loaded only once. */
  static synchronized Engine start(Supplier<EngineLaunch> launch) {
    if (running == null) {
      running = new Engine(Launcher.start(launch.get()));
    }
    return running;
  }

  static Engine get() {
    return start(() -> Platform.current().require(""));
  }

  /** For a request that always has the same answer. */
  ByteString remembered(String method, MessageLite request) {
    ByteString key = ByteString.copyFromUtf8(method).concat(request.toByteString());
    ByteString reply = replies.getIfPresent(key);
    if (reply == null) {
      reply = call(method, request);
      replies.put(key, reply);
    }
    return reply;
  }

  /**
   * Throws {@link SqlError} for a fault in the SQL, and {@link NotModelled} for what the engine
   * can't do.
   */
  ByteString call(String method, MessageLite request) {
    Channel.Reply reply =
        channel.call("zetasql.local_service.ZetaSqlLocalService/" + method, request.toByteString());
    Status.Code code = Status.fromCodeValue(reply.code()).getCode();
    if (code == Status.Code.OK) {
      return reply.body();
    }
    String message = reply.body().toStringUtf8();
    if (code == Status.Code.UNAVAILABLE || code == Status.Code.CANCELLED) {
      throw Failure.cannotRun("The SQL engine stopped answering: " + message);
    }
    if (code != Status.Code.INVALID_ARGUMENT && code != Status.Code.OUT_OF_RANGE) {
      throw new NotModelled("this, as its engine says: " + message);
    }
    BigQueryFunctions.refuseLacking(message);
    Matcher position = POSITION.matcher(message);
    int line = position.find() ? Integer.parseInt(position.group(1)) : 0;
    throw new SqlError(position.replaceAll(""), line);
  }

  static <T> T decode(Parser<T> parser, ByteString reply) {
    try {
      return parser.parseFrom(reply);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
