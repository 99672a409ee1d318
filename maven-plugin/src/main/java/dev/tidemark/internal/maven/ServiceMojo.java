package dev.tidemark.internal.maven;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.engine.Connection;
import dev.tidemark.internal.engine.ReportFormat;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.task.Inputs;
import dev.tidemark.internal.task.Service;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Durations;
import dev.tidemark.internal.value.Values;
import java.io.File;
import java.time.Duration;
import java.util.Comparator;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.settings.crypto.DefaultSettingsDecryptionRequest;
import org.apache.maven.settings.crypto.SettingsDecrypter;
import org.eclipse.aether.RepositorySystem;
import org.jspecify.annotations.Nullable;

/** What the goals that reach BigQuery share. None of them has a default phase. */
@SuppressWarnings("NullAway.Init") // Maven sets the parameters.
abstract class ServiceMojo extends TidemarkMojo {
  private final RepositorySystem repositories;
  private final SettingsDecrypter decrypter;

  /**
   * The path of a key file. By default, application default credentials are used.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.credentials")
  @Nullable File credentials;

  /**
   * A service account to act as.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.impersonate")
  @Nullable String impersonate;

  /**
   * Another host than Google's, such as an emulator's.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.endpoint")
  @Nullable String endpoint;

  /**
   * Sends no credentials; for an emulator at the endpoint.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.noCredentials", defaultValue = "false")
  boolean noCredentials;

  /**
   * How long to wait for one job.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.timeout", defaultValue = Connection.DEFAULT_TIMEOUT)
  String timeout;

  /**
   * How many requests may be under way at once.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.concurrency", defaultValue = Connection.DEFAULT_CONCURRENCY)
  int concurrency;

  ServiceMojo(RepositorySystem repositories, SettingsDecrypter decrypter) {
    this.repositories = repositories;
    this.decrypter = decrypter;
  }

  Engines engines() {
    return new Engines(repositories, this);
  }

  Service service() {
    // Maven's own check would skip the goal silently when it is bound to a phase.
    if (session.isOffline()) {
      throw Failure.cannotRun(
          "Maven is offline, and tidemark:%s needs BigQuery. Run it without -o."
              .formatted(execution.getGoal()));
    }
    Duration wait = Inputs.parse("timeout", timeout, Durations::parsePositive);
    return new Service(
        engines()::warehouse,
        new Connection(
            credentials == null ? null : credentials.toPath(),
            impersonate,
            endpoint,
            noCredentials,
            wait,
            concurrency,
            proxy()));
  }

  /** The active proxy of Maven's settings; one for HTTPS goes before one for HTTP. */
  private Connection.@Nullable Proxy proxy() {
    return session.getSettings().getProxies().stream()
        .filter(proxy -> proxy.isActive() && Text.lower(proxy.getProtocol()).startsWith("http"))
        .min(Comparator.comparing(proxy -> !proxy.getProtocol().equalsIgnoreCase("https")))
        .map(proxy -> decrypter.decrypt(new DefaultSettingsDecryptionRequest(proxy)).getProxy())
        .map(
            proxy ->
                new Connection.Proxy(
                    proxy.getHost(),
                    proxy.getPort(),
                    proxy.getUsername(),
                    proxy.getPassword(),
                    requireNonNullElse(proxy.getNonProxyHosts(), "")))
        .orElse(null);
  }

  static ReportFormat format(String name) {
    return Inputs.parse("format", name, text -> Values.keyword(text, ReportFormat.class, "format"));
  }
}
