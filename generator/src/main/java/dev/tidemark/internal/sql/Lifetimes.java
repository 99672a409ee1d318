package dev.tidemark.internal.sql;

import static dev.tidemark.internal.value.Sequences.append;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
    } else if (statement instanceof Statement.Counted loop) {
      assigned.add(loop.counter());
      visit(loop.body(), tests);
    } else if (statement instanceof Statement.Stage stage) {
      add(stage.table(), tests);
    } else if (statement instanceof Statement.Empty empty) {
      add(empty.table(), tests);
    } else if (statement instanceof Statement.Transaction transaction) {
      visit(transaction.body(), with(tests, transaction.stages()));
    } else if (statement instanceof Statement.Choice choice) {
      visit(choice.then(), with(tests, choice.test().onlyIf(lasting.contains(choice.test()))));
      visit(choice.otherwise(), tests);
    } else if (statement instanceof Statement.Block block) {
      visit(block.body(), null);
    } else {
      for (Statement part : parts(statement)) {
        visit(part, tests);
      }
    }
  }

  private void add(String table, @Nullable List<Condition> tests) {
    if (tests != null) {
      staged.merge(table, tests, (some, others) -> some.stream().filter(others::contains).toList());
    }
  }

  private static @Nullable List<Condition> with(@Nullable List<Condition> tests, Condition more) {
    return tests == null || more.isAbsent() ? tests : append(tests, more);
  }

  static List<Statement> parts(Statement statement) {
    if (statement instanceof Statement.Sequence sequence) {
      return sequence.parts();
    } else if (statement instanceof Statement.Loop loop) {
      return List.of(loop.body());

    } else if (statement instanceof Statement.Handled handled) {
      return List.of(handled.body());
    } else if (statement instanceof Statement.Explained explained) {
      return List.of(explained.body());
    } else if (statement instanceof Statement.Attempt attempt) {
      return List.of(attempt.body(), attempt.otherwise());
    }
    return statement instanceof Statement.Section section ? List.of(section.body()) : List.of();
  }
}
