package dev.tidemark.internal.delivery.script;

import static dev.tidemark.internal.value.Sequences.optional;

import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.protocol.Commit;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Course;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.syntax.Lexer;
import dev.tidemark.internal.syntax.Token;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What the statements of a call come to, if it has a few new rows and nothing else to do.
 *
 * @param minimums how often it pays BigQuery's minimum for a table
 * @param passes how often it copies the new rows
 */
public record UsualCall(int minimums, int passes) {
  private static final Set<String> HOLDING =
      Stream.of(
              Mode.CALL.holds(),
              Mode.REPLAY.holdsNot(),
              Variables.WATERMARK.isNotNull(),
              Variables.BUSY.holds(),
              Variables.INTACT.holds())
          .map(Condition::sql)
          .collect(Collectors.toSet());

  /** It writes rows, in one slice, and finds its tables as the last commit left them. */
  private static final Pattern ALSO_HOLDING =
      Pattern.compile(
          "\\w+(written|read) > 0|\\w+_slice <= .*|\\w+_records = .*|\\w+_merges_sessions");

  public static UsualCall of(ConsumerPlan plan) {
    Operators operators = Operators.of(plan, plan.replay());
    Statement script =
        new Commit(operators.context(), operators.all()).everyWindow(Operator::apply);
    Set<String> staged = new HashSet<>();
    int minimums = 0;
    int passes = 0;
    for (Course.Step step :
        Course.of(script, test -> HOLDING.contains(test) || ALSO_HOLDING.matcher(test).matches())) {
      Set<String> read = onlyCounts(step) ? Set.of() : tablesRead(step.sql(), staged);
      minimums += read.size();
      boolean readsWindow = step.stages() != null && staged.isEmpty();
      passes +=
          readsWindow
                  || (!step.isExpression()
                      && !Collections.disjoint(read, staged)
                      && copies(step.sql(), plan.consumer().written()))
              ? 1
              : 0;
      staged.addAll(optional(step.stages()));
    }
    return new UsualCall(minimums, passes);
  }

  /** True if it selects all columns of some rows, or names most of these. */
  private static boolean copies(String sql, List<String> columns) {
    Set<String> names = Lexer.stream(sql).map(Token::value).collect(Collectors.toSet());
    return sql.contains(".*")
        || 3 * columns.stream().filter(names::contains).count() > 2L * columns.size();
  }

  /** Counting whole tables is free. */
  private static boolean onlyCounts(Course.Step step) {
    return step.isExpression()
        && !Pattern.compile("WHERE|SELECT (?!COUNT\\(\\*\\)\\s+FROM)").matcher(step.sql()).find();
  }

  private static Set<String> tablesRead(String sql, Set<String> staged) {
    List<Token> tokens = Lexer.tokens(sql);
    return IntStream.range(1, tokens.size())
        .filter(i -> !tokens.get(0).is("TRUNCATE") && !tokens.get(i - 1).is("INTO"))
        .mapToObj(tokens::get)
        .filter(Token::isName)
        .map(Token::value)
        .filter(name -> staged.contains(name) || name.contains("."))
        .collect(Collectors.toSet());
  }
}
