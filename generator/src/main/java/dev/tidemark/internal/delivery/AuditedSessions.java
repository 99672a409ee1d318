package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.ComputedColumn;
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
record AuditedSessions(AuditedBasis target, SessionsPlan plan) {
  private Sessions sessions() {
    return plan.sessions();
  }

  private String noun(String start) {
    return start + "_" + (plan.consumer().summaries().indexOf(sessions()) + 1);
  }

  private Span judged() {
    return Span.named(noun("start"), TypeKind.TIMESTAMP);
  }

  private ComparedSummary compared() {
    return new ComparedSummary(
        sessions(),
        Aliases.of(plan.consumer()),
        row -> Times.safeDate(row.column(Sessions.STARTED_AT), sessions().basis().zone()));
  }

  Audit.Part part() {
    SessionRows definition = new SessionRows(sessions());
    Row row = definition.row();
    Row old = Aliases.of(plan.consumer()).old();
    List<ComputedColumn> measures = AuditScope.compared(sessions());
    Expr earliest = Times.safeMinus(judged().from().value(), sessions().spec().gap());
    Select all =
        definition.of(
            target.rows(row, sessions().reads(measures), target.isInReach(noun("reach"), row)),
            definition.time().lt(earliest).isNotTrue(),
            measures,
            compared().measures());
    Statement preparation =
        Statement.section(
            "Work out the sessions that "
                + sessions().table().name().brief()
                + " should have, of those that start in the range.",
            judged().setOrOpen(Audit.START.value(), Times.justBefore(Audit.END.value())),
            Statement.comment(
                "The gap before the range shows which sessions began earlier. A session can be of"
                    + " any length, so all later rows are read."),
            target.setReach(noun("reach"), earliest, Times.unknown()),
            new Statement.Stage(
                noun("tidemark_expected"),
                Select.of(Sql.STAR)
                    .from(all.rows())
                    .where(judged().holds(Sql.name(Sessions.STARTED_AT)))));
    return new Audit.Part(
        preparation,
        compared()
            .sides(
                noun("tidemark_expected"),
                Condition.all(
                    isJudged(old),
                    sessions().asBasis().isPartitionedByTime()
                        ? Condition.NONE
                        : PartitionSql.ifRequired(sessions().table(), old))),
        compared().gaps());
  }

  private Condition isJudged(Row row) {
    return judged().holdsOrIsNull(row.column(Sessions.STARTED_AT));
  }

  /** A value that is compared loosely is taken as it is stored. */
  AuditedBasis asBasis() {
    List<String> exact =
        Stream.concat(
                sessions().keyNames().stream(),
                AuditScope.compared(sessions()).stream().map(each -> each.column().name()))
            .filter(name -> !compared().loose().containsKey(name))
            .toList();
    return new AuditedBasis(
        sessions().asBasis(),
        noun("tidemark_expected"),
        sessions().table().columns().stream()
            .filter(column -> exact.stream().anyMatch(column::isNamed))
            .toList(),
        this::isJudged);
  }
}
