package dev.tidemark.internal.testserver;

import java.util.List;

/** A refusal, with the status and reason that BigQuery gives it. */
public final class ApiError extends RuntimeException {
  private static final long serialVersionUID = 1L;

  final int status;
  final String reason;

  ApiError(int status, String reason, String message) {
    super(message, null, false, false);
    this.status = status;
    this.reason = reason;
  }

  static ApiError invalid(String message) {
    return new ApiError(400, "invalid", message);
  }

  static ApiError notFound(String what) {
    return new ApiError(404, "notFound", "Not found: " + what);
  }

  Doc entry() {
    return Doc.of("message", getMessage())
        .with("domain", "global")
        .with("reason", reason)
        .with("location", "q")
        .with("locationType", "parameter");
  }

  Doc body() {
    return Doc.of(
        "error",
        Doc.of("code", status)
            .with("message", getMessage())
            .with("errors", List.of(entry()))
            .with("status", "FAILED"));
  }

  /** As newer APIs, such as Data Transfer, put it. */
  Doc statusBody() {
    return Doc.of(
        "error",
        Doc.of("code", reason.equals("rateLimitExceeded") ? 429 : status)
            .with("message", getMessage())
            .with("status", "FAILED")
            .with("details", List.of(Doc.of("reason", reason))));
  }
}
