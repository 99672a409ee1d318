package dev.tidemark.internal.doctor;

import static dev.tidemark.internal.value.Sequences.concat;

import java.util.List;
import java.util.function.Predicate;

/**
 * Something that BigQuery's documentation leaves open, put so that "yes" is what Tidemark assumes.
 *
 * @param dependants what depends on the answer
 * @param isAssumed true if a no means that something fails, gives wrong rows, or costs more than
 *     the manual says
 * @param ask SQL that BigQuery refuses counts as a no
 */
public record Question(String text, String dependants, boolean isAssumed, Predicate<Lab> ask) {
  public Question(String text, String dependants, Predicate<Lab> ask) {
    this(text, dependants, true, ask);
  }

  /** One that Tidemark works with either answer to. */
  public static Question harmless(String text, String dependants, Predicate<Lab> ask) {
    return new Question(text, dependants, false, ask);
  }

  /** Every question, in the order in which they are asked. */
  public static List<Question> all() {
    return concat(
        HistoryQuestions.ALL, ScriptQuestions.ALL, CostQuestions.ALL, PipelineQuestions.ALL);
  }
}
