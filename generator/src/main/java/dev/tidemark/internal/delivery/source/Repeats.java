package dev.tidemark.internal.delivery.source;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Finds new rows that repeat rows which the source has lost. One exact repeat shows a reload. So do
 * rows with other values but the same times, if they are too many to be chance.
 *
 * @param partitions selects those that matter
 * @param chosen selects the rows that matter
 */
record Repeats(Descriptor source, SourceRows rows, Condition partitions, Condition chosen) {
  private static final String TABLE = "tidemark_repeats";
  private static final Expr LIKENESS = Sql.name("tidemark_likeness");
  private static final Expr LOOSE = Sql.name("tidemark_loose");
  private static final Expr COPIES = Sql.name("copies");
  private static final Expr IS_OLD = Sql.name("tidemark_is_old");

  /**
   * Runs {@code stop} if there are such rows. The explanation is for a source that can't be read as
   * it was.
   */
  Statement find(From fresh, Condition isNew, Expr lost, Expr explanation, Statement stop) {
    SourceTables.Reading before =
        rows.tables()
            .past(
                Variables.CHECKED,
                SourceGuard.THEN,
                rows.tables().telling(rows.context().plan().read()),
                partitions);
    SourceTables.Reading after =
        rows.tables()
            .past(
                Variables.END,
                SourceGuard.NOW,
                rows.tables().telling(rows.context().plan().read()),
                partitions);
    Function<Expr, List<Expr>> values =
        isOld ->
            prepend(
                isOld, Sql.names(compared().stream().flatMap(List::stream).distinct().toList()));
    Select both =
        before
            .select(values.apply(Sql.ONE.as(IS_OLD)), chosen)
            .unionAll(Select.of(values.apply(Sql.ZERO)).from(fresh).where(isNew));
    Select missing =
        Select.of(LOOSE, COPIES)
            .from(TABLE)
            .unionAll(
                Select.of(LOOSE, Sql.number(-1))
                    .from(after.rows().crossJoin(likenesses()))
                    .where(after.filter(), chosen, LIKENESS.isIn(Select.of(LIKENESS).from(TABLE))));
    Expr needed =
        Choices.choose(
            LOOSE.eq(0), Sql.ONE, Choices.greatest(Sql.ONE, Choices.least(lost, Variables.READ)));
    return Statement.of(
        Statement.comment(
            "These are among both the old and the new rows: whole, or by the looser likeness that a"
                + " corrected row keeps."),
        new Statement.Explained(
            Select.of(LIKENESS, LOOSE, Aggregates.countRows().as(COPIES))
                .from(both.rows().crossJoin(likenesses()))
                .groupBy(2)
                .having(Aggregates.min(IS_OLD).lt(Aggregates.max(IS_OLD)))
                .into(TABLE),
            explanation),
        Statement.comment(
            "A copy that the source lacks was overwritten. Loose ones must be half of the lost or"
                + " of the new rows."),
        Statement.when(
            Condition.exists(
                Select.of(Sql.ONE)
                    .from(missing.rows())
                    .groupBy(LOOSE)
                    .having(Sql.number(2).times(Aggregates.sum(COPIES)).ge(needed))),
            stop));
  }

  /**
   * A day is too coarse to be a row's own time. Without an own time, only the stamp tells equal
   * rows apart.
   */
  private List<List<String>> compared() {
    List<Clock> own = source.eventTime() == null ? List.of() : source.eventTime().ownTimes();
    List<String> all = Column.names(rows.tables().telling(rows.context().plan().read()));
    ColumnRef stamp = source.ingestionColumn();
    List<String> unstamped =
        all.stream().filter(name -> stamp == null || !stamp.root().equals(name)).toList();
    List<String> times =
        own.stream()
            .filter(clock -> clock.column().kind() != TypeKind.DATE)
            .map(clock -> clock.column().root())
            .filter(all::contains)
            .distinct()
            .toList();
    return Stream.of(
            own.isEmpty() ? all : unstamped,
            times.isEmpty()
                ? unstamped
                : concat(rows.tables().labels().stream().map(ColumnRef::root).toList(), times))
        .distinct()
        .toList();
  }

  private From likenesses() {
    return From.numbered(
        Lists.of(compared().stream().map(names -> Jsons.digest(Sql.names(names))).toList()),
        LIKENESS.sql(),
        LOOSE.sql());
  }
}
