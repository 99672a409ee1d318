package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.History;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import java.util.List;
import java.util.stream.Stream;

/** An audit's comparison of a history with its definition. */
record AuditedHistory(AuditedTarget target, History history) {
  private static final String STATES = "tidemark_expected_states";
  private static final String EXPECTED = "tidemark_expected_versions";

  Audit.Part part() {
    BoundConsumer consumer = target.consumer;
    ObjectName name = history.table().name();
    Row row = Aliases.of(consumer).old();
    boolean inPlace = consumer.source().isUpdatedInPlace();
    List<Select> gaps =
        Stream.concat(
                Stream.concat(
                        target.scope.gapsOfTarget().stream(),
                        inPlace
                            ? Stream.of(
                                "Its closed versions and its times, because the source keeps no"
                                    + " past.")
                            : Stream.empty())
                    .map(gap -> Audit.gap(name, Condition.NONE, Sql.string(gap))),
                target.judged.gapOfFormerMembers(history.table()))
            .toList();
    if (target.scope.obstacle() != null) {
      return new Audit.Part(Statement.NOTHING, List.of(), gaps);
    }
    Expr text =
        Jsons.jsonOf(
            (inPlace ? target.names() : LogCommit.withBounds(target.names()))
                .stream().map(row::column).toList());
    Expr day =
        inPlace
                || requireNonNull(history.table().column(History.VALID_FROM)).kind()
                    != TypeKind.TIMESTAMP
            ? Times.unknownDay()
            : Times.safeDate(row.column(History.VALID_FROM), Audit.zoneOf(consumer));
    LogRows definition = new LogRows(consumer);
    return new Audit.Part(
        inPlace
            ? Statement.NOTHING
            : Statement.section(
                "Work out the versions that " + name.brief() + " should have.",

                // A table stores a NULL array as an empty one, and versions are told apart as they
                // are stored.
                new Statement.Stage(STATES, definition.statesOf(new RowSteps(consumer, null))),
                new Statement.Stage(EXPECTED, definition.versions(From.named(STATES)))),
        List.of(
            Audit.side(
                name,
                1,
                day,
                text,
                row.of(inPlace ? AuditedTarget.EXPECTED : EXPECTED),
                target.judged.isCovered(row)),
            Audit.side(
                name,
                -1,
                day,
                text,
                row.of(name),
                PartitionSql.everything(history.table(), row),
                target.judged.isCovered(row),
                inPlace ? row.column(History.VALID_TO).isNull() : Condition.NONE)),
        gaps);
  }
}
