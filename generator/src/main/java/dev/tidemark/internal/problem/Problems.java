package dev.tidemark.internal.problem;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Collects problems so that one run reports them all. A repeated problem is kept once. */
public final class Problems {
  private static final Comparator<Problem> FILE_ORDER =
      Comparator.<Problem, String>comparing(problem -> problem.at().source().name())
          .thenComparingInt(problem -> problem.at().line())
          .thenComparingInt(problem -> problem.at().column())
          .thenComparing(Problem::message);

  private final Set<Problem> found = new TreeSet<>(FILE_ORDER);
  private int errorReports;

  public void error(Location at, String message, String hint) {
    add(new Problem(Problem.Severity.ERROR, at, message, hint));
  }

  public void warning(Location at, String message, String hint) {
    add(new Problem(Problem.Severity.WARNING, at, message, hint));
  }

  public synchronized void add(Problem problem) {
    found.add(problem);
    if (problem.severity() == Problem.Severity.ERROR) {
      errorReports++;
    }
  }

  public void addAll(Problems other) {
    other.all().forEach(this::add);
  }

  public synchronized boolean hasErrors() {
    return errorReports > 0;
  }

  public synchronized List<Problem> all() {
    return List.copyOf(found);
  }
}
