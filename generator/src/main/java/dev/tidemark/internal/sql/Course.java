package dev.tidemark.internal.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a script evaluates if these simple tests hold, and no others. A loop takes one turn. */
public final class Course {
  /** One statement or test, and the temporary table that it makes, if any. */
  public record Step(String sql, @Nullable String stages, boolean isExpression) {}

  private final Predicate<String> holds;
  private final List<Step> steps = new ArrayList<>();

  private Course(Predicate<String> holds) {
    this.holds = holds;
  }

  public static List<Step> of(Statement script, Predicate<String> holds) {
    Course course = new Course(holds);
    course.follow(script);
    return List.copyOf(course.steps);
  }

  private void follow(Statement statement) {
    if (statement instanceof Statement.Choice choice) {
      follow(passes(choice.test()) ? choice.then() : choice.otherwise());
    } else if (statement instanceof Statement.Counted loop) {
      follow(loop.body().onlyIf(passes(loop.test())));
    } else if (statement instanceof Statement.Stage stage) {
      steps.add(new Step(stage.rows().sql(), stage.table(), false));
    } else if (statement instanceof Statement.Assign assign) {
      steps.add(new Step(assign.value().sql(), null, true));
    } else if (statement instanceof Statement.Plain plain) {
      steps.add(new Step(plain.sql().sql(), null, false));
    } else if (statement instanceof Statement.Block block) {
      follow(block.body());
    } else if (statement instanceof Statement.Transaction transaction) {
      follow(transaction.body());
    } else if (statement instanceof Statement.Attempt attempt) {
      follow(attempt.body());
    } else {
      Lifetimes.parts(statement).forEach(this::follow);
    }
  }

  private boolean passes(Condition test) {
    steps.add(new Step(test.sql(), null, true));
    return test.holdsIf(holds);
  }
}
