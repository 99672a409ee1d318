package dev.tidemark.internal.query;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.prepend;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.syntax.Dependencies;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.syntax.Measures;
import dev.tidemark.internal.syntax.Reads;
import dev.tidemark.internal.text.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The computed columns of a change. One that carries no whole row, or that is set aside, must still
 * say which row it is of, and must not fail on its other values.
 *
 * @param guards the checks that come before the computed columns
 */
public record ChangeValues(Descriptor source, List<UserSql> guards, UnaryOperator<UserSql> pinned) {
  private ChangeLog log() {
    return requireNonNull(source.changeLog());
  }

  /** The names behind what says which row a change is of, when, whose, and of which kind. */
  private Set<String> deciding() {
    return Dependencies.behind(
        source,
        Stream.concat(
                source.referencedColumns().stream().map(ColumnRef::root),
                log().userSql().flatMap(sql -> Reads.namesInRow(sql).stream()))
            .toList());
  }

  /**
   * Adds the steps for these columns.
   *
   * @param isSetAside no condition if no change is
   */
  public void add(
      Steps steps,
      List<ComputedColumn> columns,
      Condition isSetAside,
      Predicate<ComputedColumn> staysApart) {
    Set<String> deciding = deciding();
    Set<String> owners = Dependencies.behind(source, source.erasureColumns());
    Map<ComputedColumn, Expr> values = new HashMap<>();
    for (ComputedColumn each : columns) {
      values.put(
          each,
          !canFail(each)
              ? Sql.value(pinned.apply(each.sql()))
              : isAmong(each, owners)
                  ? ComputedSteps.safelyIf(
                      Condition.any(isSetAside, isSpared().onlyIf(!isSetAside.isAbsent())),
                      pinned.apply(each.sql()))
                  : isAmong(each, deciding)
                      ? ofDeciding(each, isSetAside)
                      : ofRow(each, isSetAside));
    }
    // The tests of a change's kind can read computed columns, which must then come first.
    boolean apart =
        log().userSql().anyMatch(this::readsComputed)
            && columns.stream().anyMatch(each -> canFail(each) && !isAmong(each, deciding));
    Map<Boolean, List<ComputedColumn>> first =
        columns.stream()
            .collect(Collectors.partitioningBy(each -> apart && isAmong(each, deciding)));
    Stream.of(true, false)
        .forEach(
            each ->
                new ComputedSteps(source, steps)
                    .add(
                        requireNonNull(first.get(each)),
                        column -> requireNonNull(values.get(column)),
                        staysApart));
  }

  private static boolean isAmong(ComputedColumn computed, Set<String> names) {
    return names.contains(Text.lower(computed.column().name()));
  }

  private boolean readsComputed(UserSql sql) {
    Set<String> names = Reads.namesInRow(sql);
    return source.computed().stream().anyMatch(each -> isAmong(each, names));
  }

  /** A preset casts a field to the type that it has. */
  boolean canFail(ComputedColumn computed) {
    String sql = computed.sql().text();
    return Expressions.canFail(sql)
        && !(sql.startsWith("CAST(")
            && sql.contains(" AS ")
            && Expressions.isCastTo(sql, computed.column().kind())
            && sql.substring(5, sql.lastIndexOf(" AS ")).matches("[\\w.`]+")
            && Measures.typeOf(sql.substring(5, sql.lastIndexOf(" AS ")), source.columns())
                == computed.column().kind());
  }

  private Expr ofRow(ComputedColumn computed, Condition isSetAside) {
    Condition isBlank =
        Condition.any(
            prepend(
                isSetAside,
                lacking(Set.of(computed.column().name())).stream().map(Sql::condition).toList()));
    Expr value = Sql.value(pinned.apply(computed.sql()));
    return isBlank.isAbsent() ? value : Choices.choose(isBlank, Sql.NULL, value);
  }

  /**
   * The tests for a change without a row, and for one that leaves out a value which these columns
   * are made from.
   */
  public List<UserSql> lacking(Set<String> columns) {
    return concat(
        log().rowless(),
        Dependencies.partialsBehind(source, columns).stream()
            .map(ChangeLog.Partial::unchangedWhen)
            .toList());
  }

  /**
   * Where a check may be all that keeps it from failing, a change that the check holds back or
   * spares gives what it can.
   */
  private Expr ofDeciding(ComputedColumn computed, Condition isSetAside) {
    UserSql sql = pinned.apply(computed.sql());
    Set<String> read = Dependencies.behind(source, Set.of(computed.column().name()));
    if (isSetAside.isAbsent()
        || guards.stream()
            .flatMap(check -> Reads.namesInRow(check).stream())
            .noneMatch(name -> read.contains(name) && source.table().column(name) != null)) {
      return Sql.value(sql);
    }
    String safe = Expressions.safely(sql.text());
    return Expressions.canFail(safe)
        ? Choices.choose(isSetAside, Sql.NULL, Sql.value(sql))
        : ComputedSteps.safelyIf(Condition.any(isSetAside, isSpared()), sql);
  }

  /** True for a change without a row, which passes every check. */
  private Condition isSpared() {
    return Condition.any(
        log().rowless().stream().filter(each -> !readsComputed(each)).map(Sql::condition).toList());
  }
}
