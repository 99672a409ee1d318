package dev.tidemark.internal.sandbox.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.protobuf.ByteString;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Durations;
import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The engine in a child process, reached over its standard input and output. */
public final class ChildChannel implements Channel, AutoCloseable {
  private static final int ERROR_TEXT_KEPT = 600;

  private final List<String> command;
  private final Duration patience;
  private final Process process;
  private final DataOutputStream calls;
  private final AtomicLong ids = new AtomicLong();
  private final Map<Long, CompletableFuture<Frame>> waiting = new ConcurrentHashMap<>();
  private final CompletableFuture<String> errorText = new CompletableFuture<>();

  /** Completed with what happened, once the child is of no more use. */
  private final CompletableFuture<String> ended = new CompletableFuture<>();

  private volatile long lastHeard = System.nanoTime();

  /**
   * A child that is silent for longer than the patience counts as hung. A busy one still gives
   * signs of life.
   */
  public ChildChannel(List<String> command, @Nullable Path folder, Duration patience) {
    this.command = command;
    this.patience = patience;
    try {
      this.process =
          new ProcessBuilder(command).directory(folder == null ? null : folder.toFile()).start();
    } catch (IOException e) {
      throw failure("could not be started: " + requireNonNullElse(e.getCause(), e).getMessage());
    }
    this.calls = new DataOutputStream(process.getOutputStream());
    inBackground(this::readErrors);
    inBackground(this::readReplies);
    inBackground(this::watch);
  }

  @Override
  public Reply call(String method, ByteString request) {
    long id = ids.incrementAndGet();
    CompletableFuture<Frame> reply = new CompletableFuture<>();
    waiting.put(id, reply);
    try {
      if (!ended.isDone()) {
        new Frame(id, method, request).write(calls);
        Frame frame = reply.join();
        return new Reply(Integer.parseInt(frame.label()), frame.body());
      }
    } catch (IOException | CancellationException childIsGone) {
      // The thread that reads its replies finds out why.
    } finally {
      waiting.remove(id);
    }
    throw failure(ended.join());
  }

  private void readReplies() {
    try (DataInputStream replies = new DataInputStream(process.getInputStream())) {
      StringBuilder start = new StringBuilder();
      while (start.indexOf(Frame.GREETING) < 0) {
        start
            .append((char) replies.readUnsignedByte())
            .delete(0, Math.max(0, start.length() - Frame.GREETING.length()));
      }
      while (true) {
        Frame frame = Frame.read(replies);
        lastHeard = System.nanoTime();
        Stream.ofNullable(waiting.get(frame.id())).forEach(call -> call.complete(frame));
      }
    } catch (IOException e) {
      Process exited = process.onExit().completeOnTimeout(process, 2, TimeUnit.SECONDS).join();
      end(
          (exited.isAlive()
                  ? "stopped answering."
                  : "ended with status " + exited.exitValue() + ".")
              + errorText.completeOnTimeout("", 2, TimeUnit.SECONDS).join());
    }
  }

  private void readErrors() {
    StringBuilder last = new StringBuilder();
    try (BufferedReader errors = process.errorReader(UTF_8)) {
      for (String line = errors.readLine(); line != null; line = errors.readLine()) {
        last.append(' ').append(line).delete(0, Math.max(0, last.length() - ERROR_TEXT_KEPT));
      }
    } catch (IOException closed) {
      // What was read so far is all that there is.
    }
    errorText.complete(last.isEmpty() ? "" : " It said: " + Text.oneLine(last.toString().strip()));
  }

  /** Silence is counted in turns, so that a laptop's sleep is not taken for it. */
  private void watch() {
    int silentTurns = 0;
    for (long heard = lastHeard; !ended.isDone(); heard = lastHeard) {
      LockSupport.parkNanos(patience.toNanos() / 10);
      silentTurns = heard == lastHeard ? silentTurns + 1 : 0;
      if (silentTurns == 10) {
        end("gave no sign of life for " + Durations.words(patience) + ", and was stopped.");
      }
    }
  }

  private void end(String what) {
    ended.complete(what);
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    // Unlike Process's own method, this does not wait to close a pipe that a call is stuck in.
    process.toHandle().destroyForcibly();
    waiting.values().forEach(call -> call.cancel(false));
  }

  /**
   * Lets the child end by itself, so that it can remove its temporary files, and then makes sure.
   */
  @Override
  public void close() {
    inBackground(
        () -> {
          try {
            calls.close();
          } catch (IOException alreadyGone) {
            end("was closed.");
          }
        });
    process.onExit().completeOnTimeout(process, 2, TimeUnit.SECONDS).join();
    end("was closed.");
  }

  private Failure failure(String what) {
    return Failure.cannotRun(
        "The SQL engine's process "
            + what
            + "\n  Its command was: "
            + command.stream()
                .map(word -> Text.abbreviate(Text.shellWord(word), 120))
                .collect(joining(" "))
            + "\n"
            + "  It must be a Java 17 or later for x86-64 Linux or macOS. TIDEMARK_ENGINE_JAVA or"
            + " TIDEMARK_ENGINE_COMMAND names it.");
  }

  private static void inBackground(Runnable task) {
    Thread thread = new Thread(task, "tidemark-engine");
    thread.setDaemon(true);
    thread.start();
  }
}
