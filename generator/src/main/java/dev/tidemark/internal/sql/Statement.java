package dev.tidemark.internal.sql;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.syntax.Literals;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** A part of a script. Nothing here declares a variable or drops a table: {@link Script} does. */
public sealed interface Statement {
  @SuppressWarnings("ClassInitializationDeadlock") // Only this interface makes a sequence.
  Statement NOTHING = new Sequence(List.of());

  /** Statements one after another. */
  record Sequence(List<Statement> parts) implements Statement {}

  /** A statement that holds no other. */
  record Plain(Part sql) implements Statement {}

  /** Fails with this message. */
  record Raise(Expr message) implements Statement {}

  /** One line of comment. */
  record Comment(String text) implements Statement {}

  /** Sets one variable to a value, or several to the fields of a STRUCT. */
  record Assign(List<Variable> variables, Expr value) implements Statement {}

  /** Calls a procedure, whose last argument is for its result. */
  record Call(ObjectName procedure, List<Expr> arguments, Variable result) implements Statement {}

  /** Fills a temporary table. */
  record Stage(String table, Select rows) implements Statement {}

  /** Makes one without rows. */
  record Empty(String table, List<Column> columns) implements Statement {}

  /** IF, with an ELSE unless that is {@link #NOTHING}. */
  record Choice(Condition test, Statement then, Statement otherwise) implements Statement {}

  /** WHILE. */
  record Loop(Condition test, Statement body) implements Statement {}

  /** A loop that adds the step to its variable after each turn. */
  record Counted(Variable counter, long first, long step, Condition test, Statement body)
      implements Statement {}

  /**
   * Drops the tables of its body when that has ended. Those that exist only while one of the tests
   * holds are left alone otherwise.
   */
  record Block(Statement body, List<Condition> lasting) implements Statement {}

  /**
   * Gives way to the other statement after an error whose message has the pattern. Any other is
   * raised.
   */
  record Attempt(Statement body, String pattern, Statement otherwise) implements Statement {
    public Attempt(Statement body, String pattern) {
      this(body, pattern, NOTHING);
    }
  }

  /**
   * Takes effect as a whole, or not at all. It makes temporary tables only while the condition
   * holds.
   */
  record Transaction(Statement body, Condition stages) implements Statement {}

  /** Ends any error of its body with a hint. */
  record Explained(Statement body, Expr hint) implements Statement {
    public Explained(Statement body, String hint) {
      this(body, Sql.string(" Hint: " + hint));
    }
  }

  /** Runs the second statement after an error of the first, and then raises that error. */
  record Handled(Statement body, Statement onError) implements Statement {}

  /** A numbered step, with a line of comment for each detail. */
  record Section(String title, List<String> details, Statement body) implements Statement {}

  default boolean isNothing() {
    return this instanceof Sequence sequence && sequence.parts().isEmpty();
  }

  /** This statement if the fact holds, and else none. */
  default Statement onlyIf(boolean fact) {
    return fact ? this : NOTHING;
  }

  static Statement of(Statement... parts) {
    return of(Arrays.asList(parts));
  }

  static Statement of(List<Statement> parts) {
    List<Statement> flat = new ArrayList<>();
    for (Statement part : parts) {
      if (part instanceof Sequence sequence) {
        flat.addAll(sequence.parts());
      } else {
        flat.add(part);
      }
    }
    return flat.size() == 1 ? flat.get(0) : new Sequence(flat);
  }

  static Statement comment(String text) {
    return new Comment(Text.oneLine(text));
  }

  /** Without a condition, the body always runs. */
  static Statement when(Condition test, Statement... body) {
    Statement all = of(body);
    return test.isAbsent() || all.isNothing() ? all : new Choice(test, all, NOTHING);
  }

  static Statement section(String title, Statement... body) {
    return new Section(title, List.of(), of(body));
  }

  static Statement section(String title, List<String> details, Statement... body) {
    return new Section(title, details, of(body));
  }

  /** Sets each variable to its value, all in one statement. */
  static Statement setAll(List<Variable> variables, List<? extends Expr> values) {
    return variables.isEmpty()
        ? NOTHING
        : new Assign(variables, variables.size() == 1 ? values.get(0) : Structs.tuple(values));
  }

  static Statement setAll(Map<Variable, Expr> values) {
    return setAll(List.copyOf(values.keySet()), List.copyOf(values.values()));
  }

  /** Sets each variable to its aggregate of these rows. */
  static Statement setFrom(Map<Variable, Expr> aggregates, From rows, Condition... chosen) {
    List<Expr> values = List.copyOf(aggregates.values());
    return new Assign(
        List.copyOf(aggregates.keySet()),
        (values.size() == 1 ? Select.of(values) : Select.asStruct(values))
            .from(rows)
            .where(chosen)
            .value());
  }

  /** Raises an error whose message is these pieces, as {@link Texts#joined} takes them. */
  static Statement raise(Object... pieces) {
    return raiseIf(Condition.NONE, pieces);
  }

  static Statement raiseIf(Condition test, Object... pieces) {
    return when(test, new Raise(Texts.joined(pieces)));
  }

  /** Fills a temporary table that is not dropped, because the script's result is read from it. */
  static Statement result(String table, Select rows) {
    return new Plain(Expr.of("CREATE TEMP TABLE ", table, " AS ", rows));
  }

  /** BigQuery runs an ASSERT as a job of its own, so a call's usual path has none. */
  static Statement require(Condition test, String message) {
    return new Plain(
        Expr.of(
            Doc.items(
                Doc.Style.CLAUSES,
                List.of(Doc.of("ASSERT ", test), "AS " + Literals.string(message)))));
  }
}
