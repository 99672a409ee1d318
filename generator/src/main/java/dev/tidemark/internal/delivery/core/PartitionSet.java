package dev.tidemark.internal.delivery.core;

import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Variable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Some of a table's partitions, held in variables. BigQuery documents that it prunes by the range.
 * The list may save the days in between, where one late row has stretched that range.
 */
public record PartitionSet(Variable first, Variable last, Variable list) {
  private static final Expr VALUE = Sql.name("tidemark_value");

  /**
   * The variables are {@code tidemark_first_<noun>}, {@code tidemark_last_<noun>} and {@code
   * tidemark_<noun>s}.
   */
  public static PartitionSet named(String noun, TypeKind kind, TypeKind listed) {
    return new PartitionSet(
        Variable.of("tidemark_first_" + noun, kind),
        Variable.of("tidemark_last_" + noun, kind),
        Variable.arrayOf("tidemark_" + noun + "s", listed));
  }

  public List<Variable> variables() {
    return List.of(first, last, list);
  }

  /** The aggregates that give the range its values. */
  public Map<Variable, Expr> spanning(Expr value) {
    Map<Variable, Expr> figures = new LinkedHashMap<>(Map.of(first, Aggregates.min(value)));
    figures.put(last, Aggregates.max(value));
    return figures;
  }

  /** The same with the list. */
  public Map<Variable, Expr> spanning(Expr value, Expr listed) {
    Map<Variable, Expr> figures = spanning(value);
    figures.put(list, Aggregates.distinctValues(listed));
    return figures;
  }

  /** Sets the variables from one value of these rows. */
  public Statement setFrom(Expr value, From rows, Condition... chosen) {
    return setFrom(value, Condition.NONE, rows, chosen);
  }

  /** The same, but the list has the values of only some of those rows. */
  public Statement setFrom(Expr value, Condition listed, From rows, Condition... chosen) {
    return Statement.setFrom(
        spanning(VALUE, Choices.only(listed, VALUE)),
        rows.crossJoin(From.unnest(Lists.of(List.of(value)), VALUE.sql())),
        chosen);
  }

  public Condition inRange(Expr column) {
    return column.between(first, last);
  }

  public Condition holds(Expr column) {
    return Condition.all(inRange(column), list.has(column));
  }

  public Condition inRangeOrIsNull(Expr column) {
    return Condition.any(inRange(column), column.isNull());
  }

  /** An array can't hold NULL, so that partition always counts. */
  public Condition holdsOrIsNull(Expr column, Expr listed) {
    return holdsOr(column, listed, column.isNull());
  }

  /** The range stays a condition of its own, by which BigQuery can prune. */
  public Condition holdsOr(Expr column, Expr listed, Condition otherwise) {
    return Condition.all(
        Condition.any(inRange(column), otherwise), Condition.any(list.has(listed), otherwise));
  }

  /**
   * For values of a cluster column, by which BigQuery can skip blocks. More than a thousand would
   * touch nearly every block, and so only get the range.
   */
  public Statement setFewFrom(Expr value, From rows, Condition chosen) {
    Map<Variable, Expr> figures = spanning(VALUE);
    figures.put(list, Aggregates.ifFew(VALUE, 1000));
    return Statement.setFrom(
        figures, Select.distinct(List.of(value.as(VALUE))).from(rows).where(chosen).rows());
  }

  /** It only narrows a search, and without any value it narrows nothing. */
  public Condition mayHold(Expr column) {
    return Condition.all(
        Condition.any(first.isNull(), inRange(column)),
        Condition.any(Lists.length(list).eq(0), list.has(column)));
  }
}
