package dev.tidemark.internal.delivery.plan;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.optional;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.query.ChangeValues;
import dev.tidemark.internal.syntax.Dependencies;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.syntax.Identifiers;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The checks of a change log's consumer. A change can lack values that a whole row would have, and
 * must not fail for that.
 */
public record ChangeChecks(BoundConsumer consumer, ChangeLog log) {
  public static final String KEY = "change_key";
  public static final String ORDER = "change_order";

  /** That a change has a key and an order, and then the user's own. */
  List<RowCheck> all() {
    List<RowCheck> checks =
        new ArrayList<>(
            List.of(
                present(
                    KEY,
                    log.key().stream(),
                    concat(optional(log.truncatedWhen()), optional(log.ignoredWhen())))));
    UserSql absentWhen = log.positions().absentWhen();
    if (!log.isInPlace()) {
      checks.add(
          present(
              ORDER,
              Stream.concat(
                  log.orderBy().stream().map(Dedupe.SortKey::column),
                  Stream.ofNullable(absentWhen == null ? null : log.changedAt())
                      .map(Clock::column)),
              concat(optional(absentWhen), optional(log.ignoredWhen()))));
    }
    consumer.spec().checks().forEach(check -> checks.add(sparing(check)));
    return checks;
  }

  /** True for the checks that a change has a key and an order. */
  public static boolean isOwn(RowCheck check) {
    return check.name().equals(KEY) || check.name().equals(ORDER);
  }

  /**
   * True for the check of an order for which a time has to be read. Its SQL then only names the
   * columns.
   */
  public static boolean readsClocks(ChangeLog log, RowCheck check) {
    return check.name().equals(ORDER)
        && (log.positions().absentWhen() != null
            || log.orderBy().stream()
                .anyMatch(
                    each -> each.clock() != null && each.column().kind() != TypeKind.TIMESTAMP));
  }

  /** Where a check finds a stored column, whose name the event time may have taken. */
  public ColumnRef asStored(ColumnRef column) {
    Descriptor source = consumer.source();
    return source.isReplaced(column.root())
        ? column.under(requireNonNull(source.eventTime()).names().stored())
        : column;
  }

  private RowCheck present(String name, Stream<ColumnRef> columns, List<UserSql> excuses) {
    String alias = Validation.alias(consumer);
    String sql =
        columns
            .map(column -> Identifiers.column(alias, asStored(column)) + " IS NOT NULL")
            .collect(joining(" AND "));
    String excused =
        excuses.stream()
            .map(each -> " OR " + Expressions.bracketed(each.text()))
            .collect(joining());
    return new RowCheck(
        name,
        Expressions.userSql(sql + excused, List.of(), log.at()),
        RowCheck.Otherwise.SET_ASIDE,
        log.at());
  }

  /**
   * Each part that AND joins is judged on its own, so that a value which is left out excuses no
   * other.
   */
  RowCheck sparing(RowCheck check) {
    UserSql sql = check.sql();
    List<String> spared = new ArrayList<>();
    boolean isExcused = false;
    for (String part :
        log.partials().isEmpty() ? List.of(sql.text()) : Expressions.conjuncts(sql.text())) {
      Set<String> read =
          Dependencies.ofChange(consumer.source(), Expressions.userSql(part, List.of(), sql.at()));
      String lacks =
          new ChangeValues(consumer.source(), List.of(), UnaryOperator.identity())
              .lacking(read).stream()
                  .map(each -> Expressions.bracketed(each.text()))
                  .collect(joining(" OR "));
      isExcused |= !lacks.isEmpty();
      spared.add(
          lacks.isEmpty()
              ? Expressions.bracketed(part)
              : "IF(" + lacks + ", TRUE, " + Expressions.bracketed(part) + ")");
    }
    return !isExcused
        ? check
        : new RowCheck(
            check.name(),
            Expressions.userSql(String.join(" AND ", spared), sql.lookups(), sql.at()),
            check.otherwise(),
            check.at());
  }
}
