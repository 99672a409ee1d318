package dev.tidemark.internal.delivery.view;

import static dev.tidemark.internal.value.Sequences.append;
import static dev.tidemark.internal.value.Sequences.concat;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.OtherValues;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.SessionsDefinition;
import dev.tidemark.internal.delivery.plan.SessionsPlan;
import dev.tidemark.internal.model.Sessions;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.sql.Windows;
import java.util.List;
import java.util.Set;

/**
 * Merges new rows into the stored sessions, without reading the target. It writes each day near
 * those rows again whole, since deleting a whole partition is free.
 *
 * @param starts the days on which a touched session can have begun
 */
record MergeSessions(Context context, SessionsPlan plan, TimeReach starts) {
  private static final Condition IS_NEW = Sql.flag("tidemark_new");
  private static final Condition STARTS = Sql.flag("tidemark_starts");
  private static final Expr FIRST = Sql.name("tidemark_started");
  private static final String CHANGED = "tidemark_changed";
  private static final String REPLACED = "tidemark_replaced";

  private Sessions sessions() {
    return plan.sessions();
  }

  private SessionsDefinition definition() {
    return new SessionsDefinition(sessions());
  }

  /** True if the live table has no column whose values writing a day again would lose. */
  Variable isSafe() {
    return Variables.flag("only_own_columns_" + plan.position());
  }

  /** Comes before the transaction. */
  Statement prepare() {
    return Statement.when(
        Variables.BUSY.holds(),
        isSafe()
            .set(
                OtherValues.areImpossible(
                    sessions().table(), Set.copyOf(sessions().columnNames())::contains)));
  }

  /**
   * Comes once the days are known. Scattered ones cost less if only their touched sessions are
   * written.
   */
  Condition isPossible(Delta change) {
    return Condition.all(
        Mode.CALL.holds(),
        isSafe().holds(),
        change.go().isZero(),
        starts.isDense(context.plan().thresholds().sliceSize()));
  }

  /** The columns of a session, but for its id, which is made from them. */
  private List<String> columns() {
    return sessions().columnNames().stream()
        .filter(name -> !name.equalsIgnoreCase(Sessions.ID))
        .toList();
  }

  private List<Expr> withId(Row row) {
    Expr id = SessionsDefinition.id(definition().groupsIn(row), row.column(Sessions.STARTED_AT));
    return sessions().columnNames().stream()
        .map(name -> name.equalsIgnoreCase(Sessions.ID) ? id.as(name) : row.column(name))
        .toList();
  }

  /** Writes the table, and stages the touched sessions as they were before and are after. */
  Statement write(Delta change, String before, String after) {
    String days = "tidemark_days_of_sessions_" + plan.position();
    Row old = context.as().old();
    Row changed = new Row(CHANGED);
    return Statement.of(
        Statement.comment(
            "No row has left, so the new rows are merged into the stored sessions, and their days"
                + " are written again whole."),
        Views.stage(sessions(), days, merged(change)),
        Select.of(withId(old))
            .from(
                old.of(
                    Select.of(changed.all())
                        .from(days)
                        .where(Sql.name(CHANGED).isNotNull())
                        .rows()))
            .into(after),
        Select.of(withId(old))
            .from(From.named(days).crossJoin(From.unnest(Sql.name(REPLACED), old.alias())))
            .into(before),
        Dml.delete(old.of(sessions().table().name()), starts.hasWholeDay(old)),
        Dml.insert(
            sessions().table().name(),
            sessions().columnNames(),
            Select.of(withId(old)).from(old.of(days))));
  }

  private Select merged(Delta change) {
    SessionsDefinition definition = definition();
    Row old = context.as().old();
    Row part = context.as().part();
    List<Expr> groups = definition.groupsIn(part);
    Expr start = part.column(Sessions.STARTED_AT);
    Expr end = part.column(Sessions.ENDED_AT);
    Select stored =
        Select.of(append(old.columns(columns()), Condition.FALSE.as(IS_NEW)))
            .from(old.of(sessions().table().name()))
            .where(starts.hasWholeDay(old));
    Select moments =
        Select.of(
                concat(
                    definition.groups(),
                    List.of(definition.time(), definition.time()),
                    sessions().measures().stream().map(each -> Sql.value(each.sql())).toList(),
                    List.of(Condition.TRUE)))
            .from(change.rows(definition.row()))
            .where(Delta.WHOLE.not(), definition.counts())
            .groupBy(groups.size() + 2);
    Steps steps = Steps.from(part, "pieces", stored.unionAll(moments));
    steps.add(
        "marked",
        steps.passing(
            definition
                .areClose(start, Windows.overEarlier(Aggregates.max(end), groups, start))
                .isNotTrue()
                .as(STARTS)));
    steps.add(
        "placed",
        steps.passing(
            Windows.over(Aggregates.max(Choices.only(STARTS, start)), groups, List.of(start))
                .as(FIRST)));
    Expr session = Structs.of(part.columns(columns()));
    Condition isTouched = Aggregates.any(part.column(IS_NEW.sql()));
    steps.add(
        "joined",
        steps
            .next(
                concat(
                    groups,
                    List.of(
                        FIRST.as(Sessions.STARTED_AT), Aggregates.max(end).as(Sessions.ENDED_AT)),
                    plan.merged().stream()
                        .map(
                            each ->
                                RollupTotals.merged(each, part).as(each.measure().column().name()))
                        .toList(),
                    List.of(
                        isTouched.as(IS_NEW),
                        Choices.only(
                                isTouched,
                                Aggregates.knownValues(
                                    Choices.only(part.column(IS_NEW.sql()).holds().not(), session)))
                            .as(REPLACED))))
            .groupBy(groups.size() + 1));
    return steps.last(
        part.all(),
        Choices.only(IS_NEW, session)
            .noted("A NULL costs nothing to read, so the touched sessions are found cheaply.")
            .as(CHANGED));
  }
}
