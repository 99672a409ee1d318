package dev.tidemark.internal.doctor;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Something that BigQuery's documentation leaves open, put so that "yes" is what Tidemark assumes.
 *
 * @param dependants what depends on the answer
 * @param ask SQL that BigQuery refuses counts as a no
 */
public record Question(String text, String dependants, Weight weight, Predicate<Lab> ask) {
  /** What a no means. */
  public enum Weight {
    /** Something fails, gives wrong rows, or costs more than the manual says. */
    ASSUMED,
    /** Nothing: Tidemark works with either answer. */
    NONE
  }

  /** Every question, in the order in which they are asked. */
  public static List<Question> all() {
    return Stream.of(
            HistoryQuestions.ALL, ScriptQuestions.ALL, CostQuestions.ALL, PipelineQuestions.ALL)
        .flatMap(List::stream)
        .toList();
  }
}
