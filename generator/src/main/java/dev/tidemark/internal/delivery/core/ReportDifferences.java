package dev.tidemark.internal.delivery.core;

import static dev.tidemark.internal.value.Sequences.concat;

import dev.tidemark.internal.delivery.plan.DefinitionFacts;
import dev.tidemark.internal.delivery.plan.KnownDifference;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Stores each {@link KnownDifference} with the commit, and ends a call with the first one's error.
 */
public record ReportDifferences(Context context) implements Operator {
  private static final Expr STORED = Sql.name(KnownDifference.COLUMN);

  /** Those that outlast a commit, the gravest first. */
  private Map<KnownDifference, Condition> found() {
    Map<KnownDifference, Condition> found = new LinkedHashMap<>();
    found.put(KnownDifference.UNLISTED_KEY, Variables.UNLISTED.holds());
    found.put(KnownDifference.ROWS_WITHOUT_KEY, lacksAKey());
    found.put(KnownDifference.DEFINITION, Variables.REDEFINED.isNotNull());
    found.put(KnownDifference.RESTARTED_POSITIONS, Variables.REWOUND.isNotNull());
    found.put(KnownDifference.MISSING_FROM_SNAPSHOT, Variables.OUTLIVED.holds());
    found.keySet().retainAll(KnownDifference.of(context.plan()));
    return found;
  }

  private Condition lacksAKey() {
    return Condition.all(
        Variables.REDEFINED.isNotNull(),
        Variables.FACTS.has(Sql.string(DefinitionFacts.UNKNOWN)).not(),
        Condition.any(
            context.source().erasureKeys().stream()
                .flatMap(key -> Stream.ofNullable(context.consumer().inTarget(key)))
                .map(
                    key ->
                        Condition.any(
                                context.plan().facts().about(key).stream()
                                    .map(fact -> Variables.FACTS.has(Sql.string(fact)))
                                    .toList())
                            .not())
                .toList()));
  }

  @Override
  public void declare(State state) {
    Map<Condition, String> words = new LinkedHashMap<>();
    found().forEach((cause, holds) -> words.put(holds, cause.word()));
    state.writes.put(
        KnownDifference.COLUMN, words.isEmpty() ? Lists.EMPTY : Lists.wordsThatHold(words));
  }

  /** For a cause under which nothing can be delivered. The next commit takes it off the list. */
  public Statement stop(KnownDifference cause) {
    Expr word = Sql.string(cause.word());
    return Statement.of(
        Dml.update(
            context.watermark(),
            Map.of(KnownDifference.COLUMN, Lists.joinedTo(STORED, Lists.of(List.of(word)))),
            word.isIn(STORED).not(),
            Sql.name(Watermark.COLUMN).isSame(Variables.WATERMARK)),
        Statement.raise(cause.sentences(context.consumer()).toArray()));
  }

  /**
   * With {@code old_rows: replay}, the caller replays instead. Never after an unlisted key, whose
   * erasure that would undo.
   */
  @Override
  public Statement finish() {
    Map<KnownDifference, Condition> found = found();
    if (context.consumer().spec().oldRows() == ConsumerSpec.OldRows.REPLAY) {
      found.remove(KnownDifference.DEFINITION);
    }
    return Statement.of(
        found.entrySet().stream()
            .map(
                each ->
                    Statement.raiseIf(
                        Condition.all(Mode.CALL.holds(), each.getValue()),
                        concat(each.getKey().sentences(context.consumer()), detail(each.getKey()))
                            .toArray()))
            .toList());
  }

  private static List<Object> detail(KnownDifference cause) {
    return cause != KnownDifference.RESTARTED_POSITIONS
        ? List.of()
        : List.of(" The first change that has lost is of ", Times.inUtc(Variables.REWOUND), ".");
  }

  /** True if the watermark's row lists the cause. */
  public static Condition isStored(KnownDifference cause) {
    return Sql.string(cause.word()).isIn(STORED).isTrue();
  }
}
