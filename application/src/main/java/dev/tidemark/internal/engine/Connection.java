package dev.tidemark.internal.engine;

import dev.tidemark.internal.problem.Failure;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How to reach BigQuery. With none of the first four, application default credentials are used.
 *
 * @param timeout how long to wait for one job
 * @param concurrency how many requests or jobs may be under way at once
 */
public record Connection(
    @Nullable Path credentials,
    @Nullable String impersonate,
    @Nullable String endpoint,
    boolean noCredentials,
    Duration timeout,
    int concurrency,
    @Nullable Proxy proxy) {
  public static final String DEFAULT_TIMEOUT = "30m";
  public static final String DEFAULT_CONCURRENCY = "16";

  public Connection {
    if (concurrency < 1 || concurrency > 100) {
      throw Failure.cannotRun("Wrong concurrency: choose a number from 1 to 100.");
    }
  }

  /** An HTTP proxy. The hosts to bypass are patterns with {@code *}, separated by {@code |}. */
  public record Proxy(
      String host, int port, @Nullable String user, @Nullable String password, String bypass) {
    @Override
    public String toString() {
      return host + ":" + port;
    }
  }
}
