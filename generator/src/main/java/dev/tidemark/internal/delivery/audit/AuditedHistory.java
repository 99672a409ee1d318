package dev.tidemark.internal.delivery.audit;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.definition.LogDefinition;
import dev.tidemark.internal.delivery.plan.AuditScope;
import dev.tidemark.internal.delivery.rows.RowSteps;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.History;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import java.util.List;
import java.util.stream.Stream;

/** An audit's comparison of a history with its definition. */
record AuditedHistory(Context context, History history) {
  private static final String STATES = "tidemark_expected_states";
  private static final String EXPECTED = "tidemark_expected_versions";

  Audit.Part part() {
    AuditScope scope = context.plan().audit();
    JudgedRows judged = new JudgedRows(context);
    ObjectName name = history.table().name();
    Row row = context.as().old();
    boolean inPlace = context.source().isUpdatedInPlace();
    List<String> always =
        concat(
            scope.gapsOfTarget(),
            onlyIf(
                inPlace, "Its closed versions and its times, because the source keeps no past."));
    List<Audit.Gap> gaps =
        Stream.concat(
                always.stream().map(gap -> new Audit.Gap(name, gap)),
                Stream.concat(
                    judged.gapOfFormerMembers(history.table()),
                    judged.gapsOfConsumer(name).stream()))
            .toList();
    if (scope.obstacle() != null) {
      return new Audit.Part(Statement.NOTHING, List.of(), gaps);
    }
    Expr text =
        Jsons.jsonOf(
            concat(
                Jsons.exactly(
                    scope.compared().stream().map(BoundConsumer.Assignment::target).toList(),
                    column -> Sql.name(column.name())),
                Sql.names(onlyIf(!inPlace, History.VALID_FROM, History.VALID_TO))));
    Expr day =
        inPlace
                || requireNonNull(history.table().column(History.VALID_FROM)).kind()
                    != TypeKind.TIMESTAMP
            ? Times.unknownDay()
            : Times.safeDate(row.column(History.VALID_FROM), Audit.zoneOf(context));
    LogDefinition definition = new LogDefinition(context);
    // A table stores a NULL array as an empty one, and versions are told apart as they are stored.
    Statement preparation =
        inPlace
            ? Statement.NOTHING
            : Statement.section(
                "Work out the versions that " + name.brief() + " should have.",
                definition.statesOf(RowSteps.passed(context, null)).into(STATES),
                definition.versions(STATES).into(EXPECTED));
    return new Audit.Part(
        preparation,
        List.of(
            new Audit.Side(
                name,
                1,
                day,
                text,
                row.of(inPlace ? AuditedTarget.EXPECTED : EXPECTED),
                judged.isCovered(row)),
            new Audit.Side(
                name,
                -1,
                day,
                text,
                row.of(name),
                Condition.all(
                    PartitionSql.everything(history.table(), row),
                    judged.isCovered(row),
                    row.column(History.VALID_TO).isNull().onlyIf(inPlace)))),
        gaps);
  }
}
