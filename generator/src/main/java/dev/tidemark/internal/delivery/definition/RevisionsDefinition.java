package dev.tidemark.internal.delivery.definition;

import static dev.tidemark.internal.value.Sequences.append;
import static dev.tidemark.internal.value.Sequences.onlyIf;

import dev.tidemark.internal.model.Revisions;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Windows;
import java.util.List;

/** How a rollup is read from its revisions. */
public record RevisionsDefinition(Rollup rollup, Table revisions) {
  private static final Row ROW = new Row("tidemark_row");
  private static final Expr AT = Sql.name("tidemark_at");

  /** True for the last of a group's revisions. */
  private Condition isLatest() {
    return Windows.number(
            Sql.names(append(onlyIf(rollup.hasPeriods(), Rollup.PERIOD), Revisions.GROUP)),
            List.of(Sql.name(Revisions.NUMBER).nullsLast(true)))
        .eq(1);
  }

  /** The rollup as it stood at {@code tidemark_at}. */
  public Select asOf() {
    From rows = ROW.of(revisions.name());
    Expr time = Sql.name(Revisions.REVISED_AT);
    Expr number = Sql.name(Revisions.NUMBER);
    Expr message =
        Texts.joined(
            "The revisions of " + rollup.table().brief() + " begin at ",
            Jsons.json(time),
            ", and say nothing of the time before.");
    Expr known =
        Select.of(Choices.choose(Condition.all(AT.lt(time), number.eq(0)), Sql.error(message), AT))
            .from(Select.of(time, number).from(rows).orderBy(time, number).first().rows())
            .value();
    Condition hasNone =
        Select.of(
                Choices.choose(
                    Aggregates.countRows().eq(0),
                    Sql.error(
                        Sql.string(
                            "The revisions of "
                                + rollup.table().brief()
                                + " begin with the next call.")),
                    Condition.FALSE))
            .from(rows)
            .value()
            .holds();
    Select unrecorded =
        Select.of(Sql.names(rollup.columnNames()))
            .from(ROW.of(rollup.table().name()))
            .where(
                PartitionSql.ifRequired(rollup.table(), ROW),
                hasNone.noted(
                    "This gives no row. It only fails while the rollup has figures and no"
                        + " revisions."));
    return Select.of(Sql.names(rollup.columnNames()))
        .from(rows)
        .where(
            time.le(known)
                .noted(
                    "If the first revision has the number 0, the rollup may have had figures before"
                        + " it."))
        .qualify(Condition.all(isLatest(), Sql.flag(Revisions.IS_REMOVED).not()))
        .unionAll(unrecorded);
  }
}
