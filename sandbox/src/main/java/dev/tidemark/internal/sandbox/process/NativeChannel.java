package dev.tidemark.internal.sandbox.process;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import com.google.zetasql.JniChannelProvider;
import com.google.zetasql.io.grpc.CallOptions;
import com.google.zetasql.io.grpc.MethodDescriptor;
import com.google.zetasql.io.grpc.StatusRuntimeException;
import com.google.zetasql.io.grpc.stub.ClientCalls;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The engine's native library, loaded into this process. */
public final class NativeChannel implements Channel {
  /** Held so that its level lasts: gRPC warns of a missing DNS resolver that nothing here needs. */
  private static final Logger GRPC_LOG = Logger.getLogger("com.google.zetasql.io.grpc");

  private final com.google.zetasql.io.grpc.Channel channel;

  /** Throws a {@link LinkageError} where the library can't be loaded. */
  public NativeChannel() {
    GRPC_LOG.setLevel(Level.SEVERE);
    this.channel = new JniChannelProvider().newChannel();
  }

  public static String explain(LinkageError error) {
    return "It needs x86-64 macOS, or x86-64 Linux with glibc 2.29 or later, and a temporary folder"
        + " that allows execution: "
        + requireNonNullElse(error.getCause(), error);
  }

  @Override
  public Reply call(String method, ByteString request) {
    MethodDescriptor<ByteString, ByteString> descriptor =
        MethodDescriptor.newBuilder(new Bytes(), new Bytes())
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName(method)
            .build();
    try {
      return new Reply(
          0,
          ClientCalls.blockingUnaryCall(
              channel,
              descriptor,
              CallOptions.DEFAULT.withMaxInboundMessageSize(Integer.MAX_VALUE),
              request));
    } catch (StatusRuntimeException e) {
      return new Reply(
          e.getStatus().getCode().value(),
          ByteString.copyFromUtf8(String.valueOf(e.getStatus().getDescription())));
    }
  }

  private static final class Bytes implements MethodDescriptor.Marshaller<ByteString> {
    @Override
    public InputStream stream(ByteString message) {
      return message.newInput();
    }

    @Override
    public ByteString parse(InputStream message) {
      try {
        return ByteString.readFrom(message);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
