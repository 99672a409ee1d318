package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.syntax.Dependencies;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.syntax.Reads;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The checks of a change log's consumer. A change can lack values that a whole row would have, and
 * must not fail for that.
 */
record ChangeChecks(BoundConsumer consumer, ChangeLog log) {
  static final String KEY = "change_key";
  static final String ORDER = "change_order";

  /** That a change has a key and an order, and then the user's own. */
  List<RowCheck> all() {
    Row row = Row.beside(consumer.target().columns());
    Descriptor source = consumer.source();
    Function<ColumnRef, Expr> stored =
        column ->
            row.column(
                source.isReplaced(column.root())
                    ? column.under(requireNonNull(source.eventTime()).names().stored())
                    : column);
    List<RowCheck> checks =
        new ArrayList<>(List.of(present(KEY, log.key().stream().map(stored).toList())));
    if (!log.isInPlace()) {
      checks.add(present(ORDER, ChangeSteps.orderValues(log, stored)));
    }
    consumer.spec().checks().forEach(check -> checks.add(sparing(check)));
    return checks;
  }

  private RowCheck present(String name, List<Expr> values) {
    String sql =
        Condition.all(values.stream().map(Expr::isNotNull).toArray(Condition[]::new)).sql();
    return new RowCheck(
        name,
        Expressions.userSql(sql, List.of(), log.at()),
        RowCheck.Otherwise.SET_ASIDE,
        log.at());
  }

  /**
   * Each part that AND joins is judged on its own, so that a value which is left out excuses no
   * other.
   */
  private RowCheck sparing(RowCheck check) {
    UserSql sql = check.sql();
    List<UserSql> parts =
        (log.partials().isEmpty() ? List.of(sql.text()) : Expressions.conjuncts(sql.text()))
            .stream().map(part -> Expressions.userSql(part, List.of(), sql.at())).toList();
    Function<UserSql, Condition> lacks =
        part -> lacksOneOf(Dependencies.beforeEventTime(consumer.source(), Reads.namesInRow(part)));
    if (parts.stream().map(lacks).allMatch(Condition::isAbsent)) {
      return check;
    }
    Condition spared =
        Condition.all(
            parts.stream()
                .map(
                    part ->
                        lacks.apply(part).isAbsent()
                            ? Sql.condition(part)
                            : Choices.choose(lacks.apply(part), Condition.TRUE, Sql.value(part))
                                .holds())
                .toList());
    return new RowCheck(
        check.name(),
        Expressions.userSql(spared.sql(), sql.lookups(), sql.at()),
        check.otherwise(),
        check.at());
  }

  /**
   * True for a delete, and for a change that leaves out a value which these columns are made from.
   */
  Condition lacksOneOf(Set<String> columns) {
    return Condition.any(
        Stream.concat(
                Stream.ofNullable(log.deletedWhen()),
                Dependencies.partialsBehind(consumer.source(), columns).stream()
                    .map(ChangeLog.Partial::unchangedWhen))
            .map(Sql::condition)
            .toArray(Condition[]::new));
  }
}
