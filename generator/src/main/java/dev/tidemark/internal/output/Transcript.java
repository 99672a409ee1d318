package dev.tidemark.internal.output;

import dev.tidemark.internal.problem.Problem;
import java.util.ArrayList;
import java.util.List;

/** A console that keeps what it is told. */
public class Transcript implements Console {
  private final List<String> messages = new ArrayList<>();

  private final List<Problem> problems = new ArrayList<>();

  public synchronized List<Problem> problems() {
    return List.copyOf(problems);
  }

  @Override
  public synchronized void problem(Problem problem) {
    problems.add(problem);
    Console.super.problem(problem);
  }

  public synchronized List<String> messages() {
    return List.copyOf(messages);
  }

  @Override
  public synchronized void info(String text) {
    messages.add(text);
  }

  @Override
  public void progress(String text) {
    info(text);
  }

  @Override
  public void warn(String text) {
    info(text);
  }

  @Override
  public void error(String text) {
    info(text);
  }

  @Override
  public String toString() {
    return String.join("\n", messages());
  }
}
