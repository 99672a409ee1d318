package dev.tidemark.internal.delivery.view;

import static dev.tidemark.internal.value.Sequences.append;
import static dev.tidemark.internal.value.Sequences.concat;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.OtherValues;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.SessionsDefinition;
import dev.tidemark.internal.delivery.plan.SessionsPlan;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Sessions;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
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
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Brings a table of sessions up to date with a change of the target, and then its rollups.
 *
 * <p>A session is touched if it lies less than a gap from a row that comes or goes. Every other
 * session is a gap or more from those rows and from the touched ones, so it stays as it is.
 */
final class MaintainSessions implements Operator {
  private static final Variable REBUILD = Variables.flag("rebuild_sessions");

  private static final Variable MERGES = Variables.flag("merges_sessions");
  private final Context context;
  private final SessionsPlan plan;
  private final Sessions sessions;
  private final SessionsDefinition definition;
  private final Delta ofTarget;
  private final Delta own;
  private final Row old;
  private final Row near;

  /** The temporary table with the first and the last time of the change, for each user and day. */
  private final String moments;

  private final String before;
  private final String after;

  MaintainSessions(Context context, SessionsPlan plan, Delta ofTarget) {
    this.context = context;
    this.plan = plan;
    this.sessions = plan.sessions();
    this.definition = new SessionsDefinition(sessions);
    this.ofTarget = ofTarget;
    this.old = context.as().old();
    this.near = context.as().known();
    this.moments = "tidemark_moments_" + plan.position();
    this.before = "tidemark_old_sessions_" + plan.position();
    this.after = "tidemark_new_sessions_" + plan.position();
    Partition partition = sessions.table().partition();
    Column place =
        partition != null && bounds().stream().anyMatch(partition.columnName()::equalsIgnoreCase)
            ? sessions.table().column(partition.columnName())
            : null;
    this.own =
        Delta.of(
            context.plan(),
            sessions.table(),
            "tidemark_change_" + plan.position(),
            place,
            plan.rollups(),
            Variables.count("sessions_written"),
            Variables.count("sessions_removed"));
  }

  @Override
  public Statement apply() {
    return section(
        true,
        Condition.any(plan.kept().stream().map(each -> Views.isStale(each.table())).toList()),
        Operator::apply);
  }

  /** It works every session out again. */
  @Override
  public Statement repair() {
    return section(false, Condition.TRUE, Operator::repair);
  }

  private Statement section(
      boolean mayMerge, Condition rebuilds, Function<Operator, Statement> phase) {
    Condition isLarge = own.come().plus(own.go()).gt(own.slices().size());
    return Statement.section(
        "Keep up the sessions in " + sessions.table().brief() + ".",
        List.of(
            "Those that lie less than "
                + Durations.words(sessions.spec().gap())
                + " from a row that comes or goes are worked out again, from "
                + (sessions.basis().isPartitionedByTime()
                    ? "the days of the target that they span."
                    : "the whole target.")),
        REBUILD.set(rebuilds),
        Statement.when(
            REBUILD.holds(),
            Statement.of(
                plan.kept().stream().map(each -> Dml.truncate(each.table().name())).toList())),
        stageMoments(),
        findStarts(),
        plan.merges() && mayMerge
            ? Statement.of(
                MERGES.set(
                    Condition.all(REBUILD.holds().not(), merging().isPossible(ofTarget)).isTrue()),
                new Statement.Choice(
                    MERGES.holds(),
                    merging().write(ofTarget, before, after),
                    Statement.of(stageOld(), stageNew())))
            : Statement.of(stageOld(), stageNew()),
        Statement.setAll(
            List.of(own.come(), own.go()),
            List.of(Aggregates.rowsOf(From.named(after)), Aggregates.rowsOf(From.named(before)))),
        own.ifNeeded(
            isLarge,
            Select.of(own.signed(Sql.ONE, definition.asStored(near, own.columns())))
                .from(near.of(after))
                .unionAll(
                    Select.of(own.unnamed(Sql.number(-1), Sql.names(own.names()))).from(before))
                .into(own.table())),
        own.cut(isLarge, Condition.NONE),
        own.inSlices(MERGES.holds().not().onlyIf(plan.merges() && mayMerge), this::write),
        recordSpans(),
        Views.keepUp(context, own, REBUILD.holds(), phase));
  }

  private Statement stageMoments() {
    List<Expr> columns = new ArrayList<>(definition.groups());
    columns.add(Aggregates.min(definition.time()).as(Sessions.STARTED_AT));
    columns.add(Aggregates.max(definition.time()).as(Sessions.ENDED_AT));
    List<Expr> groups =
        append(Sql.positions(sessions.by().size()), Times.date(definition.time(), Zone.UTC));
    return Statement.of(
        Statement.comment(
            "Find the stretch of time that the change covers, for each "
                + String.join(" and ", sessions.groupNames())
                + " and day."),
        Select.of(columns)
            .from(ofTarget.rows(definition.row()))
            .where(Views.isWhole(REBUILD), definition.counts())
            .groupBy(groups)
            .into(moments));
  }

  private Statement stageOld() {
    return Select.of(
            old.columns(Stream.concat(bounds().stream(), own.names().stream()).distinct().toList()))
        .from(stored())
        .where(
            starts().hasTimed(old),
            Condition.exists(
                near.of(moments),
                sameGroup(definition.groupsIn(old)),
                definition.areClose(start(old), end(near)),
                definition.areClose(start(near), end(old))))
        .into(before);
  }

  private MergeSessions merging() {
    return new MergeSessions(context, plan, starts());
  }

  @Override
  public Statement stage() {
    return plan.merges() ? merging().prepare() : Statement.NOTHING;
  }

  private TimeReach starts() {
    return new TimeReach(sessions.asBasis(), "start_day");
  }

  private From spans() {
    return From.table(requireNonNull(plan.workingTable()).name());
  }

  private Statement findStarts() {
    if (!sessions.asBasis().isPartitionedByTime()) {
      return Statement.NOTHING;
    }
    Duration gap = sessions.spec().gap();
    Expr first =
        Choices.ifNull(
            Times.safeMinus(Sql.name(Sessions.STARTED_AT), gap), Times.literal(Times.FIRST));
    Expr last =
        Choices.ifNull(Times.safePlus(Sql.name(Sessions.ENDED_AT), gap), Times.literal(Times.LAST));
    Expr day = Sql.name("day");
    Expr startedOn = Sql.name(SessionsPlan.STARTED_ON);
    From earlier =
        spans()
            .join(
                Select.distinct(List.of(Times.date(first, Zone.UTC).as(day))).from(moments).rows())
            .on(startedOn.lt(day), day.le(Sql.name(SessionsPlan.ENDED_ON)));
    return Statement.of(
        Statement.comment(
            "A touched session began on a day near the change, or on one from which some session"
                + " has run that far."),
        starts()
            .setFrom(
                starts()
                    .stretches(
                        Times.startOf(Partition.Granularity.DAY, first, Zone.UTC),
                        last,
                        From.named(moments))
                    .unionAll(
                        starts()
                            .stretches(
                                Times.instant(startedOn, TypeKind.DATE, Zone.UTC),
                                Times.justBefore(Times.endOfDay(startedOn, Zone.UTC)),
                                earlier))));
  }

  private Statement stageNew() {
    TimeReach reach = new TimeReach(sessions.basis(), "spanned_day");
    From stretches =
        near.of(
            Select.of(Sql.names(bounds()))
                .from(moments)
                .unionAll(Select.of(Sql.names(bounds())).from(before))
                .rows());
    return Statement.of(
        sessions.basis().isPartitionedByTime()
            ? reach.setFrom(reach.stretches(start(near), end(near), stretches))
            : Statement.NOTHING,
        Views.stage(
            sessions,
            after,
            definition.of(
                definition.row().of(sessions.basis().table().name()),
                Condition.all(
                    reach.hasTimed(definition.row()),
                    Condition.exists(
                        stretches,
                        sameGroup(definition.groups()),
                        definition.time().between(start(near), end(near)))))));
  }

  private Statement write(Function<Row, Condition> slice) {
    return Statement.of(
        Statement.when(
            own.go().isPositive(),
            Dml.delete(
                stored(),
                starts().hasTimed(old),
                slice.apply(old),
                Condition.exists(
                    near.of(before),
                    sameGroup(definition.groupsIn(old)),
                    start(near).eq(start(old))),
                OtherValues.refuse(
                    sessions.table(), Set.copyOf(sessions.columnNames())::contains, old))),
        Dml.insert(
            sessions.table().name(),
            sessions.columnNames(),
            Select.of(Sql.names(sessions.columnNames())).from(after).where(slice.apply(Row.BARE))));
  }

  private Statement recordSpans() {
    Expr first = Times.date(Sql.name(Sessions.STARTED_AT), Zone.UTC);
    Expr last = Times.date(Sql.name(Sessions.ENDED_AT), Zone.UTC);
    List<String> columns = List.of(SessionsPlan.STARTED_ON, SessionsPlan.ENDED_ON);
    return Statement.of(
        Statement.comment(
            "Note the days of each session that runs past midnight. A pair that is out of date only"
                + " widens a search."),
        Dml.insert(
            spans(),
            columns,
            Select.distinct(List.of(first, last))
                .from(after)
                .where(
                    first.lt(last),
                    Condition.exists(spans(), areEqual(Sql.names(columns), List.of(first, last)))
                        .not())));
  }

  private List<String> bounds() {
    return concat(sessions.groupNames(), List.of(Sessions.STARTED_AT, Sessions.ENDED_AT));
  }

  private Condition sameGroup(List<Expr> groups) {
    return areEqual(definition.groupsIn(near), groups);
  }

  private static Condition areEqual(List<Expr> one, List<Expr> other) {
    return Condition.all(
        IntStream.range(0, one.size()).mapToObj(i -> one.get(i).eq(other.get(i))).toList());
  }

  private static Expr start(Row of) {
    return of.column(Sessions.STARTED_AT);
  }

  private static Expr end(Row of) {
    return of.column(Sessions.ENDED_AT);
  }

  private From stored() {
    return old.of(sessions.table().name());
  }
}
