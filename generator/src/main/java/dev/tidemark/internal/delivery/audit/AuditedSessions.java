package dev.tidemark.internal.delivery.audit;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Span;
import dev.tidemark.internal.delivery.definition.SessionsDefinition;
import dev.tidemark.internal.delivery.plan.SessionsPlan;
import dev.tidemark.internal.model.Sessions;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import java.util.List;
import java.util.stream.Stream;

/** An audit's comparison of the sessions that start in its range with their definition. */
record AuditedSessions(Context context, AuditedBasis target, SessionsPlan plan) {
  private static final Span JUDGED = Span.named("start", TypeKind.TIMESTAMP);

  private Sessions sessions() {
    return plan.sessions();
  }

  private String expected() {
    return "tidemark_expected_" + plan.position();
  }

  private ComparedSummary compared() {
    return new ComparedSummary(
        sessions(),
        context.as(),
        row -> Times.safeDate(row.column(Sessions.STARTED_AT), sessions().basis().zone()));
  }

  Audit.Part part() {
    SessionsDefinition definition = new SessionsDefinition(sessions());
    ComparedSummary compared = compared();

    Row old = context.as().old();
    Expr earliest = Times.safeMinus(JUDGED.from(), sessions().spec().gap());
    Select all =
        definition.of(
            target.rows(sessions()),
            definition.time().lt(earliest).isNotTrue(),
            compared.measures,
            compared.values());
    Statement preparation =
        Statement.section(
            "Work out the sessions that "
                + sessions().table().brief()
                + " should have, of those that start in the range.",
            JUDGED.setOrOpen(Audit.FIRST, Audit.LAST),
            Select.all(all.rows())
                .where(JUDGED.holds(Sql.name(Sessions.STARTED_AT)))
                .into(expected()),
            asBasis().stage());
    return new Audit.Part(
        preparation,
        compared.sides(
            expected(),
            Condition.all(
                isJudged(old),
                PartitionSql.ifRequired(sessions().table(), old)
                    .onlyIf(!sessions().asBasis().isPartitionedByTime()))),
        compared.gaps());
  }

  private static Condition isJudged(Row row) {
    return JUDGED.holdsOrIsNull(row.column(Sessions.STARTED_AT));
  }

  /** A value that is compared loosely is taken as it is stored. */
  AuditedBasis asBasis() {
    ComparedSummary compared = compared();
    List<String> exact =
        Stream.concat(
                sessions().keyNames().stream(),
                compared.measures.stream().map(each -> each.column().name()))
            .filter(name -> !compared.loose.containsKey(name))
            .toList();
    return new AuditedBasis(
        sessions().asBasis(),
        expected(),
        sessions().table().columns().stream()
            .filter(column -> exact.stream().anyMatch(column::isNamed))
            .toList(),
        AuditedSessions::isJudged,
        Sessions.STARTED_AT,
        plan.rollups());
  }
}
