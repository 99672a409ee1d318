package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.engine.Connection;
import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.engine.ReportFormat;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.output.Generate;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.task.Deploy;
import dev.tidemark.internal.task.RunAudit;
import dev.tidemark.internal.task.RunConsumer;
import dev.tidemark.internal.task.RunReplay;
import dev.tidemark.internal.task.Service;
import dev.tidemark.internal.task.ShowStatus;
import dev.tidemark.internal.testserver.Doc;
import dev.tidemark.internal.testserver.Recorder;
import dev.tidemark.internal.testserver.Request;
import dev.tidemark.internal.testserver.TestServer;
import dev.tidemark.internal.warehouse.client.CredentialSource;
import dev.tidemark.internal.warehouse.client.Ticker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** A project folder, a test server, and the real client between them. No real time passes. */
final class Deployment implements AutoCloseable {
  static final Path ROOT = Path.of(System.getProperty("tidemark.root"));
  static final String PROJECT =
      "name: ours\nproject: acme-prod\nlocation: EU\ndatasets: [raw, mart]\n";

  /** Fails a test that reaches for real credentials. */
  static final CredentialSource NO_LOOKUP =
      (CredentialSource)
          java.lang.reflect.Proxy.newProxyInstance(
              Deployment.class.getClassLoader(),
              new Class<?>[] {CredentialSource.class},
              (proxy, method, arguments) -> {
                throw new AssertionError("credentials were looked up");
              });

  final AtomicLong nanos = new AtomicLong();
  final Ticker ticker =
      new Ticker() {
        @Override
        public Duration elapsed() {
          return Duration.ofNanos(nanos.get());
        }

        @Override
        public void sleep(Duration duration) {
          nanos.addAndGet(duration.toNanos());
        }
      };
  final TestServer server = new TestServer(ticker::elapsed);
  final Path folder;
  Workspace workspace;
  Recorder console = new Recorder();
  int concurrency = 4;
  boolean validate;
  boolean showSql;
  Connection.Proxy proxy;

  Deployment(Path folder) throws IOException {
    this.folder = folder;
    this.workspace = Workspace.of(folder, null, null);
    StagedFiles.write(folder.resolve("tidemark.yaml"), PROJECT);
  }

  /** Replaces the descriptors and regenerates their SQL. */
  Deployment describe(String descriptors) {
    StagedFiles.write(folder.resolve("tables/t.yaml"), descriptors);
    try {
      Generate.run(workspace, console);
    } catch (Failure e) {
      throw new AssertionError(console.toString(), e);
    }
    return this;
  }

  Service service() {
    return new Service(
        () -> new BigQueryEngine(NO_LOOKUP, ticker),
        new Connection(
            null, null, server.endpoint(), true, Duration.ofHours(1), concurrency, proxy));
  }

  /** Flags are permits' names, or else patterns for --only. */
  PlanOptions options(String... flags) {
    List<String> given = List.of(flags);
    PlanOptions options =
        PlanOptions.covering(
            given.stream().filter(flag -> !flag.matches("[A-Z]+")).toList(), console);
    for (PlanOptions.Permit permit : PlanOptions.Permit.values()) {
      options = options.with(permit, given.contains(permit.name()));
    }
    return options;
  }

  /** Returns the exit status. */
  int apply(String... flags) {
    console = new Recorder();
    nanos.addAndGet(Duration.ofMinutes(1).toNanos());
    try {
      Deploy.apply(workspace, service(), options(flags), false, console);
      return 0;
    } catch (Failure failure) {
      console.error(failure.getMessage());
      return failure.exitStatus();
    }
  }

  /** Applies, and shows that a second apply has nothing to write. */
  Deployment converge(String... flags) {
    assertThat(apply(flags)).as(() -> console.toString()).isZero();
    assertThat(console.toString()).doesNotContain("read back");
    server.takeRequests();
    assertThat(apply(flags)).as(() -> console.toString()).isZero();
    assertThat(server.takeRequests())
        .as(() -> console.toString())
        .isNotEmpty()
        .noneMatch(Request::isWrite);
    assertThat(server.rateLimitedChanges()).isZero();
    return this;
  }

  /** Applies, shows that nothing was written, and returns what the user was told. */
  String refused(String... flags) {
    server.takeRequests();
    assertThat(apply(flags)).as(() -> console.toString()).isEqualTo(1);
    assertThat(server.takeRequests()).noneMatch(Request::isWrite);
    return console.toString();
  }

  String plan(ReportFormat format, String... flags) {
    console = new Recorder();
    try {
      Deploy.plan(
          workspace,
          service(),
          options(flags),
          new Deploy.PlanOutput(format, null, false, validate, showSql),
          console);
    } catch (Failure failure) {
      assertThat(failure.getMessage()).contains("refused");
    }
    return console.messages().get(console.messages().size() - 1);
  }

  String plan(String... flags) {
    return plan(ReportFormat.TEXT, flags);
  }

  /** Calls the consumer an hour later, and returns what the user was told. */
  String call(String consumer) {
    server.state.rows.advanceTo(server.state.rows.now().plusSeconds(3600));
    Recorder told = new Recorder();
    RunConsumer.run(workspace, service(), consumer, "100GiB", told);
    return told.toString();
  }

  /** Calls a consumer that delivers its new rows, and then reports a changed definition. */
  void callChanged(String consumer) {
    assertThatThrownBy(() -> call(consumer)).hasMessageContaining("its definition has changed");
  }

  String replay(RunReplay.Request request) {
    Recorder told = new Recorder();
    RunReplay.run(workspace, service(), request, told);
    return told.toString();
  }

  /** Returns what the user was told, and then the exit status unless that is 0. */
  String status(String day, ReportFormat format) {
    return status(day, "100GiB", format);
  }

  String status(String day, String cap, ReportFormat format) {
    Recorder told = new Recorder();
    server.takeRequests();
    try {
      ShowStatus.run(
          workspace, service(), new ShowStatus.Request(null, day, cap, format, null), told);
    } catch (Failure failure) {
      told.error("exit " + failure.exitStatus() + ": " + failure.getMessage());
    }
    assertThat(server.takeRequests()).noneMatch(Request::isWrite);
    return told.toString();
  }

  /** Makes the folder that of a project with other settings. */
  Deployment as(String settings) {
    StagedFiles.write(folder.resolve("tidemark.yaml"), settings);
    return this;
  }

  /** Runs SQL that names the tables of raw and mart without their project. */
  List<String> sql(String sql) {
    return server.sql(sql.replaceAll("\\b(raw|mart)\\.\\w+", "`acme-prod.$0`"));
  }

  /**
   * Audits all of history, perhaps with a repair, and returns what the user was told. It throws if
   * rows still differ.
   */
  String audit(String consumer, boolean repairs) {
    Recorder told = new Recorder();
    RunAudit.run(
        workspace,
        service(),
        new RunAudit.Request(
            consumer,
            null,
            null,
            "100GiB",
            ReportFormat.TEXT,
            null,
            new RunAudit.Repair(repairs, repairs, false)),
        told);
    return told.toString();
  }

  Doc table(String name) {
    return server.state.table("acme-prod." + name);
  }

  @Override
  public void close() {
    server.close();
  }
}
