package dev.tidemark.internal.problem;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/** Ends a command with a message that needs no stack trace. */
public final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int exitStatus;

  private Failure(int exitStatus, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.exitStatus = exitStatus;
  }

  /** The user has something to fix in the project: exit status 1. */
  public static Failure toFix(String message) {
    return new Failure(1, message, null);
  }

  /** The command was used wrongly, or can't run here: exit status 2. */
  public static Failure cannotRun(String message) {
    return new Failure(2, message, null);
  }

  /** A service or the file system failed: exit status 2. */
  public static Failure cannotRun(String message, Throwable cause) {
    return new Failure(2, message, cause);
  }

  /** A file operation failed; the action reads like "write sql/raw/events.sql". */
  public static Failure io(String action, IOException cause) {
    return cannotRun("Could not " + action + ": " + reason(cause), cause);
  }

  /** Why a file operation failed, in words. Java's own message is often just the path. */
  public static String reason(IOException cause) {
    if (cause instanceof NoSuchFileException) {
      return "no such file";
    }
    if (cause instanceof AccessDeniedException) {
      return "permission denied";
    }
    if (cause instanceof FileAlreadyExistsException) {
      return "a file is in the way at " + cause.getMessage();
    }
    return String.valueOf(cause.getMessage());
  }

  public int exitStatus() {
    return exitStatus;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }

  /** The same in other words. */
  public Failure saying(String message) {
    return new Failure(exitStatus, message, getCause());
  }
}
