package dev.tidemark.internal.testserver;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.tidemark.internal.document.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** BigQuery's REST API on a free loopback port, with faults on request. */
public final class TestServer implements AutoCloseable {
  /** What can go wrong with a request. */
  public enum Fault {
    NONE,
    UNAVAILABLE,
    /** The request takes effect, and a 500 comes back. */
    ERROR_AFTER_EFFECT,
    RATE_LIMIT,
    /** The request takes effect, and the connection is closed. */
    DROPPED_REPLY,
    FAILED_JOB,
    DENIED,
    /** A proxy answers with its own page. */
    HTML_NOT_FOUND
  }

  public final State state;
  private final JobApi jobs;
  private final Api api;
  private final HttpServer http;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Request> requests = new ArrayList<>();
  private final AtomicInteger underWay = new AtomicInteger();
  private final AtomicInteger mostUnderWay = new AtomicInteger();
  private Function<Request, Fault> faults = request -> Fault.NONE;
  private volatile Duration latency = Duration.ZERO;
  private final Supplier<Duration> clock;
  private @Nullable Duration followed;

  public TestServer() throws IOException {
    this(() -> Duration.ofNanos(System.nanoTime()));
  }

  /** The clock is for rate limits. */
  public TestServer(Supplier<Duration> clock) throws IOException {
    // Without this, each reply waits some 40 ms for an acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    this.clock = clock;
    this.state = new State(clock);
    this.jobs = new JobApi(state);
    this.api = new Api(state, jobs);
    this.http = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 128);
    http.createContext("/", this::serve);
    http.setExecutor(threads);
    http.start();
  }

  /**
   * Serves until standard input ends, for trying commands by hand. Runs the given SQL files first.
   */
  public static void main(String[] arguments) throws IOException {
    try (TestServer server = new TestServer()) {
      for (String file : arguments) {
        server.sql(Files.readString(Path.of(file)));
      }
      server.followClock();
      System.out.println(server.endpoint());
      System.in.transferTo(OutputStream.nullOutputStream());
    }
  }

  public String endpoint() {
    return "http://127.0.0.1:" + port();
  }

  public int port() {
    return http.getAddress().getPort();
  }

  /** Runs SQL as someone else would, outside any request. */
  public synchronized List<String> sql(String sql) {
    return new Queries(state, null).run(sql, Map.of()).stream().map(row -> row.get(0)).toList();
  }

  /** The function sees each request before it is served, and may also change the state. */
  public synchronized void inject(Function<Request, Fault> chosen) {
    faults = chosen;
  }

  /** Runs other SQL in place of a job's, as if BigQuery had other rules. */
  public synchronized void rewrite(UnaryOperator<String> sql) {
    jobs.rewriting = sql;
  }

  /**
   * From now on the tables' clock runs with the server's own, and each request takes at least a
   * millisecond.
   */
  public synchronized void followClock() {
    followed = clock.get();
  }

  public void latency(Duration delay) {
    latency = delay;
  }

  public synchronized void enableTransfers(boolean enabled) {
    api.transfers.enabled = enabled;
  }

  public synchronized void pageSize(int size) {
    api.pageSize = size;
  }

  /** Lists routines without their bodies whatever the request asks for, as an emulator may. */
  public synchronized void ignoreMasks() {
    api.honoursMasks = false;
  }

  public synchronized void pollsUntilDone(int polls) {
    jobs.pollsUntilDone = polls;
  }

  /** The requests since the last call. */
  public synchronized List<Request> takeRequests() {
    List<Request> taken = List.copyOf(requests);
    requests.clear();
    return taken;
  }

  /** The SQL of every job that has taken effect. */
  public synchronized List<String> statements() {
    return List.copyOf(jobs.started);
  }

  public synchronized int cancelledJobs() {
    return jobs.cancelled.size();
  }

  public synchronized int rateLimitedChanges() {
    return state.rateLimited;
  }

  public int mostRequestsAtOnce() {
    return mostUnderWay.get();
  }

  private record Reply(int status, String body) {}

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Request request = Request.read(exchange);
      mostUnderWay.accumulateAndGet(underWay.incrementAndGet(), Math::max);
      LockSupport.parkNanos(latency.toNanos());
      Reply reply = answer(request);
      underWay.decrementAndGet();
      if (reply == null) {
        throw new IOException("The reply is dropped");
      }
      byte[] body = reply.body().getBytes(UTF_8);
      exchange
          .getResponseHeaders()
          .set(
              "Content-Type",
              reply.body().startsWith("<") ? "text/html" : "application/json; charset=UTF-8");
      exchange.sendResponseHeaders(reply.status(), body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private synchronized @Nullable Reply answer(Request request) {
    requests.add(request);
    if (followed != null) {
      Duration now = clock.get();
      state.rows.advanceTo(state.rows.now().plusMillis(1 + now.minus(followed).toMillis()));
      followed = now;
    }
    Fault fault = faults.apply(request);
    if (fault == Fault.HTML_NOT_FOUND) {
      return new Reply(404, "<html><body>Not Found</body></html>");
    }
    try {
      Doc body =
          switch (fault) {
            case UNAVAILABLE ->
                throw new ApiError(503, "backendError", "The service is unavailable");
            case RATE_LIMIT ->
                throw new ApiError(
                    403, "rateLimitExceeded", "Exceeded rate limits: too many api requests");
            case DENIED ->
                throw new ApiError(
                    403, "accessDenied", "Access Denied: Permission denied on " + request.name());
            default -> api.answer(request, fault == Fault.FAILED_JOB);
          };
      if (fault == Fault.ERROR_AFTER_EFFECT) {
        throw new ApiError(500, "internalError", "An internal error occurred");
      }
      return fault == Fault.DROPPED_REPLY ? null : new Reply(200, Json.compact(body));
    } catch (ApiError error) {
      Doc body = request.route().contains("transferConfigs") ? error.statusBody() : error.body();
      return new Reply(Integer.parseInt(body.child("error").text("code")), Json.compact(body));
    } catch (RuntimeException bug) {
      return new Reply(
          400, Json.compact(ApiError.invalid("The test server failed: " + bug).body()));
    }
  }

  @Override
  public void close() {
    http.stop(0);
    threads.shutdownNow();
  }
}
