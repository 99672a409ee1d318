package dev.tidemark.internal.cli;

import dev.tidemark.internal.engine.Connection;
import dev.tidemark.internal.task.Inputs;
import dev.tidemark.internal.task.Service;
import dev.tidemark.internal.value.Durations;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How a command reaches BigQuery. */
final class ServiceOptions {
  @Option(
      names = "--credentials",
      paramLabel = "FILE",
      description = "A key file (default: application default credentials).")
  @Nullable Path credentials;

  @Option(
      names = "--impersonate",
      paramLabel = "ACCOUNT",
      description = "A service account to act as.")
  @Nullable String impersonate;

  @Option(names = "--endpoint", paramLabel = "URL", description = "Another host than Google's.")
  @Nullable String endpoint;

  @Option(names = "--no-credentials", description = "Send none; for an emulator at --endpoint.")
  boolean noCredentials;

  @Option(
      names = "--timeout",
      paramLabel = "DURATION",
      description = "How long to wait for one job (default: ${DEFAULT-VALUE}).")
  String timeout = Connection.DEFAULT_TIMEOUT;

  @Option(
      names = "--concurrency",
      paramLabel = "N",
      description = "Requests under way at once (default: ${DEFAULT-VALUE}).")
  int concurrency = Integer.parseInt(Connection.DEFAULT_CONCURRENCY);

  Service service() {
    return new Service(
        Engines::warehouse,
        new Connection(
            credentials,
            impersonate,
            endpoint,
            noCredentials,
            Inputs.parse("timeout", timeout, Durations::parsePositive),
            concurrency,
            null));
  }
}
