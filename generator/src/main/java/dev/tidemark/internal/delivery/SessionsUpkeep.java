package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Sessions;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.query.PartitionSql;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The statements that bring a table of sessions up to date with a change of the target.
 *
 * <p>A session is touched if it lies less than a gap from a row that comes or goes. Every other
 * session is a gap or more from those rows and from the touched ones, so it stays as it is.
 */
final class SessionsUpkeep {
  /** For each user and day, the first and the last time of the change. */
  private static final String MOMENTS = "tidemark_moments";

  private static final String OLD = "tidemark_old_sessions";
  private static final String NEW = "tidemark_new_sessions";
  private static final Variable REBUILD = Variable.of("tidemark_rebuild_sessions", TypeKind.BOOL);
  private static final Delta.Counts COUNTS =
      new Delta.Counts(
          Variable.of("tidemark_sessions_held", TypeKind.INT64),
          Variable.of("tidemark_sessions_written", TypeKind.INT64),
          Variable.of("tidemark_sessions_removed", TypeKind.INT64));

  private final SessionsPlan plan;
  private final Sessions sessions;
  private final Scope scope;
  private final Delta delta;
  private final SessionRows definition;
  private final RollupState state;
  private final Row old;
  private final Row near;

  SessionsUpkeep(SessionsPlan plan, Scope scope, Delta delta) {
    this.plan = plan;
    this.sessions = plan.sessions();
    this.scope = scope;
    this.delta = delta;
    this.definition = new SessionRows(sessions);
    this.state = new RollupState(plan.consumer());
    this.old = Aliases.of(plan.consumer()).old();
    this.near = Aliases.of(plan.consumer()).known();
  }

  Statement section() {
    Delta own = new Delta(this::change, true, COUNTS, REBUILD.isTrue());
    return new Statement.Section(
        "Keep up the sessions in " + sessions.table().name().brief() + ".",
        List.of(
            "Those that lie less than "
                + Durations.words(sessions.spec().gap())
                + " from a row that comes or goes are worked out again, from "
                + (sessions.basis().isPartitionedByTime()
                    ? "the days of the target that they span."
                    : "the whole target.")),
        new Statement.Block(
            Statement.of(
                checkState(),
                Statement.when(
                    Condition.any(REBUILD.isTrue(), delta.isNotEmpty()),
                    Statement.comment(
                        "Find the stretch of time that the change covers, for each "
                            + String.join(" and ", sessions.groupNames())
                            + " and day."),
                    stageMoments(),
                    stageOld(),
                    stageNew(),
                    write(),
                    recordSpans()),
                Statement.of(
                    plan.rollups().stream().map(rollup -> rollup.section(scope, own)).toList())),
            List.of()));
  }

  private Statement checkState() {
    Expr stale =
        scope.repairs()
            ? Condition.TRUE
            : Condition.any(
                plan.tables().stream().map(table -> state.isStale(plan, table, delta)).toList());
    Map<Variable, Expr> values = new LinkedHashMap<>(Map.of(COUNTS.come(), Sql.number(0)));
    values.put(COUNTS.go(), Sql.number(0));
    if (!plan.rollups().isEmpty()) {
      values.put(COUNTS.held(), RollupState.rowCount(sessions.table()));
    }
    return Statement.of(
        Statement.comment(
            scope.repairs()
                ? "A repair works every session out again."
                : "If the table is new or changed, or is not as the last commit left it, every row"
                    + " of the target counts as new."),
        Seal.unlessIntact(scope, Map.of(REBUILD, stale)),
        Statement.setAll(List.copyOf(values.keySet()), List.copyOf(values.values())));
  }

  private Statement stageMoments() {
    Row row = definition.row();
    return new Statement.Choice(
        REBUILD.isTrue(),
        Statement.of(
            scope.repairs() ? Statement.NOTHING : state.requireOwnRows(sessions.table()),
            Statement.of(plan.tables().stream().map(table -> Dml.truncate(table.name())).toList()),
            moments(target(), PartitionSql.ifRequired(sessions.basis().table(), row))),
        moments(delta.rows().apply(row), Condition.NONE));
  }

  private Statement moments(From rows, Condition chosen) {
    List<Expr> columns = new ArrayList<>(definition.groups());
    columns.add(Aggregates.min(definition.time()).as(Sessions.STARTED_AT));
    columns.add(Aggregates.max(definition.time()).as(Sessions.ENDED_AT));
    List<Expr> groups = new ArrayList<>(Sql.positions(sessions.by().size()));
    groups.add(Times.date(definition.time(), Zone.UTC));
    return new Statement.Stage(
        MOMENTS, Select.of(columns).from(rows).where(chosen, definition.counts()).groupBy(groups));
  }

  private Statement stageOld() {
    List<String> columns =
        Stream.concat(bounds().stream(), plan.wantedByRollups().stream().map(Column::name))
            .distinct()
            .toList();
    return Statement.of(
        findStarts(),
        new Statement.Stage(
            OLD,
            Select.of(old.columns(columns))
                .from(stored())
                .where(
                    startsInReach(),
                    Condition.exists(
                        near.of(MOMENTS),
                        sameGroup(definition.groupsIn(old)),
                        definition.areClose(start(old), end(near)),
                        definition.areClose(start(near), end(old))))));
  }

  private TimeReach starts() {
    return new TimeReach(sessions.asBasis(), "start_day");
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
        From.table(plan.workingTable().name())
            .join(
                Select.distinct(List.of(Times.date(first, Zone.UTC).as(day)))
                    .from(From.named(MOMENTS))
                    .rows())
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
                        From.named(MOMENTS))
                    .unionAll(
                        starts()
                            .stretches(
                                Times.instant(startedOn, TypeKind.DATE, Zone.UTC),
                                Times.justBefore(Times.endOfDay(startedOn, Zone.UTC)),
                                earlier))));
  }

  private Condition startsInReach() {
    return starts().hasTimed(old);
  }

  private Statement stageNew() {
    TimeReach reach = new TimeReach(sessions.basis(), "spanned_day");
    From stretches =
        near.of(
            Select.of(Sql.names(bounds()))
                .from(From.named(MOMENTS))
                .unionAll(Select.of(Sql.names(bounds())).from(From.named(OLD)))
                .rows());
    Statement staged =
        new Statement.Stage(
            NEW,
            definition.of(
                target(),
                Condition.all(
                    reach.hasTimed(definition.row()),
                    Condition.exists(
                        stretches,
                        sameGroup(definition.groups()),
                        definition.time().between(start(near), end(near))))));
    return Statement.of(
        sessions.basis().isPartitionedByTime()
            ? reach.setFrom(reach.stretches(start(near), end(near), stretches))
            : Statement.NOTHING,
        RollupWrite.canFail(sessions) ? Screening.explained(staged) : staged);
  }

  private Statement write() {
    Table table = sessions.table();
    Partition partition = table.partition();
    String place =
        partition == null
            ? null
            : sessions.columnNames().stream()
                .filter(partition.columnName()::equalsIgnoreCase)
                .findFirst()
                .orElse(null);
    Slices slices = place == null || !bounds().contains(place) ? null : Slices.of(table, "session");
    Slices.Body body =
        slice ->
            Statement.of(
                Statement.when(
                    COUNTS.go().isPositive(),
                    Dml.delete(
                        stored(),
                        Condition.all(
                            startsInReach(),
                            place == null ? Condition.NONE : slice.apply(old.column(place)),
                            Condition.exists(
                                near.of(OLD),
                                sameGroup(definition.groupsIn(old)),
                                start(near).eq(start(old)))))),
                Dml.insert(
                    From.table(table.name()),
                    sessions.columnNames(),
                    Select.of(Sql.names(sessions.columnNames()))
                        .from(From.named(NEW))
                        .where(place == null ? Condition.NONE : slice.apply(Sql.name(place)))));
    Function<String, Expr> count =
        staged -> Select.of(Aggregates.countRows()).from(From.named(staged)).value();
    return Statement.of(
        Statement.setAll(
            List.of(COUNTS.come(), COUNTS.go()), List.of(count.apply(NEW), count.apply(OLD))),
        place == null || slices == null
            ? Slices.whole(body)
            : slices.each(
                COUNTS.come().value().plus(COUNTS.go().value()).gt(Sql.number(Slices.SIZE)),
                Select.of(Sql.name(place).as(Slices.VALUE))
                    .from(From.named(NEW))
                    .unionAll(Select.of(Sql.name(place)).from(From.named(OLD))),
                body));
  }

  private Statement recordSpans() {
    Expr first = Times.date(Sql.name(Sessions.STARTED_AT), Zone.UTC);
    Expr last = Times.date(Sql.name(Sessions.ENDED_AT), Zone.UTC);

    From spans = From.table(plan.workingTable().name());
    return Statement.of(
        Statement.comment(
            "Note the days of each session that runs past midnight. A pair that is out of date only"
                + " widens a search."),
        Dml.insert(
            spans,
            List.of(SessionsPlan.STARTED_ON, SessionsPlan.ENDED_ON),
            Select.distinct(List.of(first, last))
                .from(From.named(NEW))
                .where(
                    first.lt(last),
                    Condition.exists(
                            spans,
                            SessionRows.areEqual(
                                List.of(
                                    Sql.name(SessionsPlan.STARTED_ON),
                                    Sql.name(SessionsPlan.ENDED_ON)),
                                List.of(first, last)))
                        .not())));
  }

  /** The sessions that come and go, as the rollups see them. */
  private From change(Row alias) {
    List<Column> wanted = plan.wantedByRollups();
    return alias.of(
        Select.of(Target.signed(1, plan.asStored(alias, wanted)))
            .from(alias.of(NEW))
            .unionAll(
                Select.of(Target.signed(-1, Sql.names(wanted.stream().map(Column::name).toList())))
                    .from(From.named(OLD)))
            .rows());
  }

  private List<String> bounds() {
    return Stream.concat(
            sessions.groupNames().stream(), Stream.of(Sessions.STARTED_AT, Sessions.ENDED_AT))
        .toList();
  }

  private Condition sameGroup(List<Expr> groups) {
    return SessionRows.areEqual(definition.groupsIn(near), groups);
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

  private From target() {
    return definition.row().of(sessions.basis().table().name());
  }
}
