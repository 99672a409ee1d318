package dev.tidemark.internal.importer;

import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.syntax.Lexer;
import dev.tidemark.internal.syntax.Token;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Finds the CREATE TABLE statements among those of one file. */
final class DdlScript {
  /** So many columns fit into a small heap, and so many other statements bound the messages. */
  private static final int MAX_ITEMS = 100_000;

  private final Placeholders placeholders;
  private final Problems problems;
  private int items;

  DdlScript(Placeholders placeholders, Problems problems) {
    this.placeholders = placeholders;
    this.problems = problems;
  }

  /** Each statement that can't be read is reported, and the others are still read. */
  List<Candidate> read(String text, IntFunction<Location> locate) {
    List<Candidate> tables = new ArrayList<>();
    DdlCursor sql;
    try {
      sql = new DdlCursor(text, locate, this::count);
    } catch (BadValue bad) {
      bad.report(locate.apply(Math.max(0, bad.offset())), problems);
      return tables;
    }
    while (!sql.tokens.isAtEnd() && items <= MAX_ITEMS) {
      int start = sql.tokens.peek().start();
      try {
        Candidate table = statement(sql);
        if (table != null
            && !reportPlaceholders(
                text.substring(start, sql.tokens.peek().start()),
                offset -> locate.apply(start + offset),
                false)) {
          tables.add(table);
        }
      } catch (BadValue bad) {
        Location at = bad.offset() < 0 ? sql.here() : locate.apply(bad.offset());
        sql.skipStatement();
        if (items > MAX_ITEMS) {
          bad.report(at, problems);
          return List.of();
        }
        if (!reportPlaceholders(
            text.substring(start, sql.tokens.peek().start()),
            offset -> locate.apply(start + offset),
            true)) {
          bad.report(at, problems);
        }
      }
    }
    return tables;
  }

  private void count() {
    if (++items > MAX_ITEMS) {
      throw new BadValue(
          "this file has more than the limit of %s columns and definitions"
              .formatted(Text.number(MAX_ITEMS)),
          "split it into several files");
    }
  }

  /**
   * In a comment or a description, what looks like a placeholder may be meant as text. In any other
   * string, only the forms that start with two signs count.
   */
  private boolean reportPlaceholders(
      String statement, IntFunction<Location> locate, boolean failed) {
    if (!failed && !statement.contains("{")) {
      return false;
    }
    BitSet code = new BitSet();
    BitSet values = new BitSet();
    boolean describes = false;
    for (Iterator<Token> tokens = Lexer.stream(statement).iterator(); tokens.hasNext(); ) {
      Token token = tokens.next();
      if (token.kind() != Token.Kind.STRING) {
        code.set(token.start(), token.end(), failed);
        describes = token.is("description") || (describes && token.is("="));
      } else if (!describes) {
        values.set(token.start(), token.end());
      }
    }
    return placeholders.reportUnfilled(
        statement,
        at ->
            code.get(at)
                || (values.get(at)
                    && (statement.startsWith("${", at) || statement.startsWith("{{", at))),
        locate,
        problems);
  }

  private @Nullable Candidate statement(DdlCursor sql) {
    Location at = sql.here();
    if (sql.take(";") || (sql.take("BEGIN") && !sql.tokens.peek().is("TRANSACTION"))) {
      return null;
    }
    if (sql.take("ALTER TABLE")) {
      count();
      throw sql.fault(
          "import does not apply ALTER TABLE, so the descriptor would be out of date",
          "put the change into the CREATE TABLE, or import the live table's dataset");
    }
    if (sql.take("CREATE OR REPLACE") || sql.take("CREATE")) {
      count();
      if (!sql.tokens.peek(1).is("FUNCTION") && sql.take("TABLE")) {
        return new DdlReader(sql, at).table(placeholders, problems);
      }
      if (!sql.take("SCHEMA") && !sql.take("TEMP") && !sql.take("TEMPORARY")) {
        problems.warning(
            at,
            "this statement creates no ordinary table, so it is left out",
            "only CREATE TABLE is imported");
      }
    }
    sql.skipStatement();
    return null;
  }
}
