package dev.tidemark.internal.sandbox.process;

import com.google.protobuf.ByteString;

/** A way to call the SQL engine. Any thread may use it. */
public interface Channel {
  /** What came back: gRPC's status code, and the reply's bytes or else the text of the error. */
  record Reply(int code, ByteString body) {}

  /** Calls a method of ZetaSQL's local service by its full name. */
  Reply call(String method, ByteString request);
}
