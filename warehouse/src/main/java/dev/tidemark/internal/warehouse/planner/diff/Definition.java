package dev.tidemark.internal.warehouse.planner.diff;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.syntax.Lexer;
import dev.tidemark.internal.syntax.Token;
import dev.tidemark.internal.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a CREATE VIEW, FUNCTION or PROCEDURE statement that BigQuery gives back. They are
 * read from the SQL itself, so that an overridden template is compared by what it says.
 *
 * @param labelsEnd where the list of labels closes in the SQL, or -1
 * @param otherOptions the names of the options that are not compared
 * @param moreStatements true if the file holds more than this one statement
 */
record Definition(
    String body,
    @Nullable String description,
    Map<String, String> labels,
    int labelsEnd,
    Set<String> otherOptions,
    boolean moreStatements) {
  boolean hasMore() {
    return moreStatements || !otherOptions.isEmpty();
  }

  static Definition of(Artifact artifact) {
    String sql = artifact.sql();
    List<Token> tokens = Lexer.tokens(sql);
    boolean procedure = artifact.kind() == Kind.PROCEDURE;
    List<Token> options = List.of();
    int start = 0;
    while (start < tokens.size() && !tokens.get(start).is(procedure ? "BEGIN" : "AS")) {
      int next =
          tokens.get(start).is("(")
              ? Math.min(Expressions.closing(tokens, start) + 1, tokens.size())
              : start + 1;
      if (start > 0 && tokens.get(start - 1).is("OPTIONS")) {
        options = tokens.subList(start, next);
      }
      start = next;
    }
    start += procedure ? 0 : 1;
    int end = procedure ? lastEnd(tokens) + 1 : firstSemicolon(tokens, start);
    String body =
        start < end ? sql.substring(tokens.get(start).start(), tokens.get(end - 1).end()) : "";
    return withOptions(
        body,
        options,
        end + 1 < tokens.size() || (!tokens.isEmpty() && !tokens.get(0).is("CREATE")));
  }

  private static Definition withOptions(String body, List<Token> options, boolean moreStatements) {
    Set<String> others = new TreeSet<>();
    String description = null;
    Map<String, String> labels = new TreeMap<>();
    int labelsEnd = -1;
    for (int i = 0; i + 2 < options.size(); i++) {
      if (options.get(i).is("description")) {
        description = options.get(i + 2).value();
      } else if (options.get(i).is("labels") && options.get(i + 2).is("[")) {
        int close = Math.min(Expressions.closing(options, i + 2), options.size() - 1);
        List<String> texts =
            options.subList(i, close).stream()
                .filter(token -> token.kind() == Token.Kind.STRING)
                .map(Token::value)
                .toList();
        for (int key = 0; key + 1 < texts.size(); key += 2) {
          labels.put(texts.get(key), texts.get(key + 1));
        }
        labelsEnd = options.get(close).start();
      } else if (options.get(i + 1).is("=")) {
        others.add(Text.lower(options.get(i).value()));
      }
    }
    return new Definition(body, description, labels, labelsEnd, others, moreStatements);
  }

  private static int lastEnd(List<Token> tokens) {
    return IntStream.range(0, tokens.size()).filter(i -> tokens.get(i).is("END")).max().orElse(-1);
  }

  private static int firstSemicolon(List<Token> tokens, int from) {
    return IntStream.range(from, tokens.size())
        .filter(i -> tokens.get(i).is(";"))
        .findFirst()
        .orElse(tokens.size());
  }
}
