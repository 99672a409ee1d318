package dev.tidemark.internal.sql;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The variables and temporary tables that a part of a script makes. */
final class Lifetimes {
  private final List<Condition> lasting;

  final Set<Variable> assigned = new LinkedHashSet<>();

  /** For each table, the lasting tests that hold wherever it is made. */
  final Map<String, List<Condition>> staged = new LinkedHashMap<>();

  Lifetimes(Statement body, List<Condition> lasting) {
    this.lasting = lasting;
    visit(body, List.of());
  }

  /** The tests are null inside a block, which drops its own tables. */
  private void visit(Statement statement, @Nullable List<Condition> tests) {
    if (statement instanceof Statement.Assign assign) {
      assigned.addAll(assign.variables());
    } else if (statement instanceof Statement.Call call) {
      assigned.add(call.result());
    } else if (statement instanceof Statement.Stage stage && tests != null) {
      staged.merge(
          stage.table(), tests, (some, others) -> some.stream().filter(others::contains).toList());
    } else if (statement instanceof Statement.Choice choice) {
      visit(
          choice.then(),
          tests != null && lasting.contains(choice.test())
              ? Stream.concat(tests.stream(), Stream.of(choice.test())).toList()
              : tests);
      visit(choice.otherwise(), tests);
    } else if (statement instanceof Statement.Block block) {
      visit(block.body(), null);
    } else {
      parts(statement).forEach(part -> visit(part, tests));
    }
  }

  private static List<Statement> parts(Statement statement) {
    if (statement instanceof Statement.Sequence sequence) {
      return sequence.parts();
    } else if (statement instanceof Statement.Loop loop) {
      return List.of(loop.body());
    } else if (statement instanceof Statement.Transaction transaction) {
      return List.of(transaction.body());
    } else if (statement instanceof Statement.Handled handled) {
      return List.of(handled.body());
    } else if (statement instanceof Statement.Explained explained) {
      return List.of(explained.body());
    } else if (statement instanceof Statement.Attempt attempt) {
      return List.of(attempt.body());
    }
    return statement instanceof Statement.Section section ? List.of(section.body()) : List.of();
  }
}
