package dev.tidemark.internal.sandbox.process;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * The child process. It passes calls from its standard input to the native engine, and ends when
 * that input does.
 */
public final class ChildMain {
  private ChildMain() {}

  @SuppressWarnings("FutureReturnValueIgnored") // A failed write ends the process.
  public static void main(String[] arguments) {
    DataInputStream in = new DataInputStream(new BufferedInputStream(System.in));
    DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
    System.setOut(System.err);
    try {
      Channel engine = new NativeChannel();
      out.writeBytes(Frame.GREETING);
      Executors.newSingleThreadScheduledExecutor()
          .scheduleWithFixedDelay(() -> send(Frame.ALIVE, out), 0, 1, TimeUnit.SECONDS);
      ExecutorService calls = Executors.newCachedThreadPool();
      Thread.setDefaultUncaughtExceptionHandler((thread, error) -> stop(error.toString()));
      while (true) {
        Frame call = Frame.read(in);
        calls.execute(
            () -> {
              Channel.Reply reply = engine.call(call.label(), call.body());
              send(new Frame(call.id(), Integer.toString(reply.code()), reply.body()), out);
            });
      }
    } catch (LinkageError e) {
      stop(NativeChannel.explain(e));
    } catch (IOException parentIsGone) {
      System.exit(0);
    }
  }

  private static void send(Frame frame, DataOutputStream out) {
    try {
      frame.write(out);
    } catch (IOException parentIsGone) {
      System.exit(0);
    }
  }

  private static void stop(String reason) {
    System.err.println(reason);
    System.exit(2);
  }
}
