package dev.tidemark.internal.sql;

import dev.tidemark.internal.syntax.ColumnSql;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A statement tree as text, with the DECLAREs and DROPs that it needs. */
public record Script(String sql) {
  /** BigQuery returns the rows of the last statement, so the result comes after the DROPs. */
  public static Script of(Statement body, @Nullable Select result) {
    return ofPart(body, result, Statement.NOTHING);
  }

  /** The same for some steps of a whole, which may read variables that only its other steps set. */
  public static Script ofPart(Statement body, @Nullable Select result, Statement whole) {
    return of(
        Statement.of(
            new Statement.Block(body, List.of()),
            result == null ? Statement.NOTHING : new Statement.Plain(result)),
        whole,
        List.of());
  }

  /** The body of a procedure. */
  public static Script ofProcedure(Statement body, List<Variable> parameters) {
    return of(new Statement.Block(body, List.of()), Statement.NOTHING, parameters);
  }

  private static Script of(Statement body, Statement whole, List<Variable> parameters) {
    Map<String, List<String>> byType = new LinkedHashMap<>();
    new Lifetimes(Statement.of(body, whole), List.of())
        .assigned.stream()
            .filter(each -> !parameters.contains(each))
            .forEach(
                each ->
                    byType
                        .computeIfAbsent(each.type(), unused -> new ArrayList<>())
                        .add(each.name()));
    List<Doc> declared = new ArrayList<>();
    byType.forEach(
        (type, names) -> declared.add(Doc.of("DECLARE ", Doc.list(names), " ", type, ";")));
    List<Doc> lines =
        new ArrayList<>(
            declared.isEmpty() ? List.of() : List.of(Doc.items(Doc.Style.CLAUSES, declared)));
    Layout layout = new Layout();
    layout.add(body, lines);
    return new Script(Printer.print(Doc.lines(lines), true));
  }

  private static final class Layout {

    /** A comment stands where it first applies. */
    private final Set<String> comments = new HashSet<>();

    private static final String HANDLER = "EXCEPTION WHEN ERROR THEN";

    private int sections;
    private boolean inTransaction;

    void add(Statement statement, List<Doc> lines) {
      if (statement instanceof Statement.Sequence sequence) {
        sequence.parts().forEach(part -> add(part, lines));
      } else if (statement instanceof Statement.Comment comment) {
        if (comments.add(comment.text())) {
          lines.add(comment(comment.text()));
        }
      } else if (statement instanceof Statement.Section section) {
        String title = ++sections + ". " + Text.oneLine(section.title());
        if (!lines.isEmpty()) {
          lines.add(Doc.text(""));
        }
        String sentences = String.join(" ", section.details());
        // Short details share the title's line, and the others get one each.
        boolean isShort = title.length() + sentences.length() < Printer.WIDTH - 10;
        lines.add(comment(isShort ? (title + " " + Text.oneLine(sentences)).strip() : title));
        if (!isShort) {
          section.details().forEach(detail -> lines.add(comment("   " + Text.oneLine(detail))));
        }
        add(section.body(), lines);
      } else if (statement instanceof Statement.Block block) {
        add(block.body(), lines);
        addDrops(new Lifetimes(block.body(), block.lasting()).staged, lines);
      } else if (statement instanceof Statement.Transaction transaction) {
        addTransaction(transaction.body(), lines);
      } else {
        lines.add(one(statement));
      }
    }

    /** Nothing may follow it on its line. */
    private static Doc comment(String text) {
      return Doc.text("-- " + text, Doc.TOO_WIDE);
    }

    private Doc one(Statement statement) {
      if (statement instanceof Statement.Plain plain) {
        return Doc.of(plain.sql(), ";");
      } else if (statement instanceof Statement.Raise raise) {
        return Doc.of("RAISE USING MESSAGE = ", raise.message(), ";");
      } else if (statement instanceof Statement.Assign assign) {
        Doc names = Doc.list(assign.variables().stream().map(Variable::name).toList());
        return Doc.of(
            "SET ",
            assign.variables().size() == 1 ? names : Doc.of("(", names, ")"),
            " = ",
            assign.value(),
            ";");
      } else if (statement instanceof Statement.Call call) {
        Object[] arguments =
            Stream.concat(call.arguments().stream(), Stream.of(call.result())).toArray();
        return Doc.of("CALL ", Expr.call(Identifiers.quote(call.procedure()), arguments), ";");
      } else if (statement instanceof Statement.Stage stage) {
        // BigQuery documents no OR REPLACE inside a transaction.
        String start =
            "CREATE "
                + (inTransaction ? "" : "OR REPLACE ")
                + "TEMP TABLE "
                + stage.table()
                + " AS";
        return Doc.of(
            stage.rows().hasSteps()
                ? Doc.of(start, " ", stage.rows())
                : Doc.items(Doc.Style.CLAUSES, List.of(start, stage.rows())),
            ";");
      } else if (statement instanceof Statement.Empty empty) {
        List<String> columns =
            empty.columns().stream()
                .map(column -> Identifiers.quote(column.name()) + " " + ColumnSql.valueType(column))
                .toList();
        return Doc.of("CREATE TEMP TABLE ", empty.table(), " (", Doc.list(columns), ");");
      } else if (statement instanceof Statement.Choice choice) {
        return choice("IF ", choice);
      } else if (statement instanceof Statement.Loop loop) {
        return Doc.nested(Doc.of("WHILE ", loop.test(), " DO"), body(loop.body()), "END WHILE;");
      } else if (statement instanceof Statement.Counted loop) {
        Variable counter = loop.counter();
        Expr step = Sql.number(Math.abs(loop.step()));
        return Doc.nested(
            Doc.of(one(counter.set(Sql.number(loop.first()))), " WHILE ", loop.test(), " DO"),
            body(
                Statement.of(
                    loop.body(),
                    counter.set(loop.step() > 0 ? counter.plus(step) : counter.minus(step)))),
            "END WHILE;");
      } else if (statement instanceof Statement.Attempt attempt) {
        Doc test =
            Doc.of(
                "IF ",
                Texts.matches(Sql.ERROR_MESSAGE, attempt.pattern()).not(),
                " THEN RAISE; END IF;");
        Doc body = body(attempt.body());
        return handled(
            "BEGIN",
            body,
            attempt.otherwise().isNothing()
                ? test
                : Doc.lines(List.of(test, body(attempt.otherwise()))));
      } else if (statement instanceof Statement.Handled handled) {
        Doc body = body(handled.body());
        Doc handler = raising(handled.onError());
        // A whole commit is not indented once more.
        return handled.body() instanceof Statement.Block block && !block.lasting().isEmpty()
            ? Doc.lines(
                List.of(Doc.text("BEGIN"), body, Doc.nested(Doc.text(HANDLER), handler, "END;")))
            : handled("BEGIN", body, handler);
      }
      Statement.Explained explained = (Statement.Explained) statement;
      // It only adds a hint to an error. Unindented, it can come and go without moving other lines.
      return Doc.lines(
          List.of(
              Doc.text("BEGIN"),
              body(explained.body()),
              Doc.of(
                  HANDLER + " ",
                  one(Statement.raise(Sql.ERROR_MESSAGE, explained.hint())),
                  " END;")));
    }

    private Doc choice(String word, Statement.Choice choice) {
      Doc opening = Doc.of(word, choice.test(), " THEN");
      if (choice.otherwise().isNothing() && choice.then() instanceof Statement.Handled handled) {
        Doc body = body(handled.body());
        return Doc.of(
            handled(Doc.of(opening, " BEGIN"), body, raising(handled.onError())), " END IF;");
      }
      if (choice.otherwise().isNothing()) {
        return Doc.nested(opening, body(choice.then()), "END IF;");
      }
      Doc first = Doc.nested(opening, body(choice.then()), "");
      return Doc.lines(
          List.of(
              first,
              choice.otherwise() instanceof Statement.Choice next
                  ? choice("ELSEIF ", next)
                  : Doc.nested(Doc.text("ELSE"), body(choice.otherwise()), "END IF;")));
    }

    /** One statement may share a line with what holds it. */
    private Doc body(Statement statement) {
      List<Doc> lines = new ArrayList<>();
      add(statement, lines);
      return lines.size() == 1 ? lines.get(0) : Doc.lines(lines);
    }

    private Doc raising(Statement onError) {
      return Doc.lines(List.of(body(onError), Doc.text("RAISE;")));
    }

    private static Doc handled(Object opening, Doc body, Doc handler) {
      return Doc.lines(
          List.of(
              Doc.nested(Doc.of(opening), Doc.lines(List.of(body)), ""),
              Doc.nested(Doc.text(HANDLER), handler, "END;")));
    }

    /** Rolls back before it raises, or BigQuery would leave the transaction open. */
    private void addTransaction(Statement body, List<Doc> lines) {
      inTransaction = true;
      lines.add(
          handled(
              "BEGIN TRANSACTION; BEGIN",
              Doc.lines(List.of(body(body), Doc.text("COMMIT TRANSACTION;"))),
              Doc.lines(
                  List.of(
                      comment(
                          "The rollback fails if the transaction has ended already, and the first"
                              + " error is the one to raise."),
                      Doc.text(
                          "BEGIN ROLLBACK TRANSACTION; EXCEPTION WHEN ERROR THEN END; RAISE;")))));
      inTransaction = false;
    }

    /**
     * A bare name that is no temporary table would be looked for in a default dataset, and fail.
     */
    private static void addDrops(Map<String, List<Condition>> tables, List<Doc> lines) {
      Map<Condition, List<String>> drops = new LinkedHashMap<>();
      tables.forEach(
          (table, tests) ->
              drops
                  .computeIfAbsent(
                      tests.isEmpty() ? Condition.NONE : tests.get(tests.size() - 1),
                      unused -> new ArrayList<>())
                  .add("DROP TABLE IF EXISTS _SESSION." + table + ";"));
      List<Doc> groups = new ArrayList<>();
      drops.forEach(
          (test, all) ->
              groups.add(
                  test.isAbsent()
                      ? Doc.items(Doc.Style.CLAUSES, all)
                      : Doc.nested(
                          Doc.of("IF ", test, " THEN"),
                          Doc.items(Doc.Style.CLAUSES, all),
                          "END IF;")));
      if (!groups.isEmpty()) {
        lines.add(Doc.items(Doc.Style.CLAUSES, groups));
      }
    }
  }
}
