package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ColumnType;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Where each member of a union's consumer stands. The watermark's row lists every table that has
 * been delivered from, with its creation time and its own watermark.
 *
 * <p>A member that is not listed joins: a call takes it as a whole. One that has left keeps its
 * entry, so it goes on from there if it comes back, unless it has missed a change that reached the
 * others.
 */
record Membership(BoundConsumer consumer) implements Standing {
  static final String COLUMN = "members";
  static final String CREATED_AT = "created_at";
  private static final String WATERMARK = "watermark";
  private static final String MISSED = "has_missed_a_change";
  private static final String LABEL = Union.SOURCE_TABLE;

  static final Variable NAMES = Variable.arrayOf("tidemark_members", TypeKind.STRING);
  static final Variable FOUND =
      new Variable(
          "tidemark_found_members", "ARRAY<STRUCT<source_table STRING, created_at TIMESTAMP>>");
  static final Variable KNOWN =
      new Variable(
          "tidemark_known_members",
          "ARRAY<STRUCT<source_table STRING, created_at TIMESTAMP, watermark TIMESTAMP,"
              + " has_missed_a_change BOOL>>");
  static final Variable JOINING = Variable.arrayOf("tidemark_joining", TypeKind.STRING);
  static final Variable FORMER = Variable.arrayOf("tidemark_former", TypeKind.STRING);

  /** The lowest watermark of a member. */
  static final Variable EARLIEST = Variable.of("tidemark_earliest", TypeKind.TIMESTAMP);

  private static final Variable YOUNGEST = Variable.of("tidemark_youngest", TypeKind.TIMESTAMP);
  private static final Variable RECREATED = Variable.of("tidemark_recreated", TypeKind.STRING);

  /** A member that has come back, and that only a replay can bring up to date. */
  static final Variable BEHIND = Variable.of("tidemark_behind", TypeKind.STRING);

  private static final Variable GAINED = Variable.of("tidemark_gained", TypeKind.INT64);
  static final Row ENTRY = new Row("tidemark_entry");
  static final Row MEMBER = new Row("tidemark_member");

  static From entries() {
    return From.unnest(KNOWN.value(), ENTRY.alias());
  }

  static From found() {
    return From.unnest(FOUND.value(), MEMBER.alias());
  }

  static Expr creationOf(int member) {
    return Lists.at(FOUND.value(), Sql.number(member)).field(CREATED_AT);
  }

  static Condition wasKnownBefore(Expr label, Expr time) {
    return label.isIn(
        Select.of(ENTRY.column(LABEL)).from(entries()).where(ENTRY.column(CREATED_AT).lt(time)));
  }

  static Condition isUndelivered(Expr label, Expr committed) {
    return Condition.exists(
            entries(),
            Condition.all(ENTRY.column(LABEL).eq(label), ENTRY.column(WATERMARK).le(committed)))
        .noted(
            "Each member goes on from its own watermark. One that joins has none, and is read"
                + " below.");
  }

  @Override
  public List<Column> watermarkColumns() {
    Location at = consumer.spec().at();
    List<Column> fields =
        List.of(
            Column.of(LABEL, ColumnType.of(TypeKind.STRING), Column.Mode.NULLABLE, List.of(), at),
            Column.timestamp(CREATED_AT, at),
            Column.timestamp(WATERMARK, at),
            Column.of(MISSED, ColumnType.of(TypeKind.BOOL), Column.Mode.NULLABLE, List.of(), at));
    return List.of(
        Column.of(COLUMN, ColumnType.of(TypeKind.STRUCT), Column.Mode.REPEATED, fields, at)
            .withDescription(
                "Each table that has been delivered from, with when it was created and how far it"
                    + " is delivered."));
  }

  @Override
  public Map<Variable, Expr> stateBefore() {
    return Map.of(KNOWN, Choices.choose(Watermark.COLUMN.isNull(), Lists.EMPTY, Sql.name(COLUMN)));
  }

  /** Every table of the members' datasets, with the name that it would have as a member. */
  From catalog() {
    Map<String, ObjectName> datasets = new LinkedHashMap<>();
    consumer
        .members()
        .forEach(each -> datasets.putIfAbsent(each.table().id().written().dataset(), each.name()));
    return Select.union(
            datasets.entrySet().stream()
                .map(
                    each ->
                        Select.of(
                                Texts.joined(
                                        List.of(
                                            Sql.string(each.getKey() + "."),
                                            Sql.name("table_name")))
                                    .as(LABEL),
                                Sql.name("creation_time").as(CREATED_AT))
                            .from(From.informationSchema(each.getValue(), "TABLES")))
                .toList(),
            false)
        .rows();
  }

  @Override
  public Statement look() {
    Expr label = Sql.name(LABEL);
    Expr since = ENTRY.column(WATERMARK);
    Map<Variable, Expr> figures =
        new LinkedHashMap<>(
            Map.of(
                JOINING,
                Lists.orEmpty(Aggregates.distinctValues(Choices.only(since.isNull(), label)))));
    figures.put(EARLIEST, Aggregates.min(since));
    figures.put(YOUNGEST, Aggregates.max(MEMBER.column(CREATED_AT)));
    figures.put(
        RECREATED,
        Aggregates.min(
            Choices.only(MEMBER.column(CREATED_AT).ne(ENTRY.column(CREATED_AT)), label)));
    figures.put(BEHIND, Aggregates.min(Choices.only(ENTRY.column(MISSED).holds(), label)));
    return Statement.of(
        NAMES.set(
            Lists.of(consumer.members().stream().map(Union::labelOf).map(Sql::string).toList())),
        FOUND.set(
            Select.asStruct(List.of(label, Sql.name(CREATED_AT)))
                .from(
                    From.numbered(NAMES.value(), LABEL, "position")
                        .leftJoin(catalog())
                        .using(label))
                .orderBy(Sql.name("position"))
                .array()),
        Statement.comment("Compare the members with those that the watermark's row lists."),
        Statement.setFrom(figures, found().leftJoin(entries()).using(label)),
        Variables.CREATED.set(creation()),
        FORMER.set(
            Select.of(label).from(entries()).where(label.isIn(NAMES.value()).not()).array()));
  }

  @Override
  public Expr creation() {
    return YOUNGEST.value();
  }

  @Override
  public Condition isAt(Expr watermark) {
    return Condition.all(
        Lists.length(JOINING.value()).eq(0),
        EARLIEST.value().eq(watermark),
        RECREATED.value().isNull(),
        BEHIND.value().isNull());
  }

  @Override
  public Statement awaitTables(Variable stop) {
    Expr start = Variables.START.value();
    Expr checked = SourceLosses.CHECKED.value();
    return Statement.of(
        Statement.comment("A call waits until every member is older than the lag."),
        stop.set(Choices.choose(creation().lt(stop.value()), stop.value(), start)),
        Statement.comment("A member that comes back may have lost rows while it was away."),
        SourceLosses.CHECKED.set(
            Choices.choose(
                checked.le(start),
                Choices.least(checked, Choices.ifNull(EARLIEST.value(), checked)),
                checked)));
  }

  @Override
  public Map<Condition, List<Expr>> obstacles(Duration timeTravel) {
    Watermark watermark = new Watermark(consumer);
    Map<Condition, List<Expr>> obstacles = new LinkedHashMap<>();
    obstacles.put(
        RECREATED.value().isNotNull(),
        List.of(
            Sql.string(watermark.stopped("its member ")),
            RECREATED.value(),
            Sql.string(" was recreated or swapped after the watermark.")));
    obstacles.put(
        EARLIEST.value().lt(Times.minus(Times.now(), timeTravel)),
        List.of(
            Sql.string(
                watermark.stopped(
                    "a member has come back after more than the "
                        + Durations.words(timeTravel)
                        + " of time travel."))));
    return obstacles;
  }

  @Override
  public Statement checkMembers(Scope scope) {
    return new FormerMembers(this, scope).check();
  }

  @Override
  public Statement stage(Commit commit, Statement window) {
    String table = commit.stagedTable();
    MemberTables tables = new MemberTables(consumer);
    return Statement.of(
        Statement.comment("If every member joins, the window has nothing to read."),
        EARLIEST.set(Choices.ifNull(EARLIEST.value(), Times.justBefore(Variables.END.value()))),
        window,
        SourceLosses.isWatched(consumer)
            ? GAINED.set(
                Select.of(
                        Aggregates.countIf(
                            Sql.name(Appends.COMMITTED_AT).ge(Variables.START.value())))
                    .from(From.named(table))
                    .value())
            : Statement.NOTHING,
        Statement.when(
            backfills(),
            Statement.comment(
                "A member that joins is taken as it was just before the next window starts."),
            Statement.of(
                consumer.members().stream()
                    .map(
                        member ->
                            Statement.when(
                                Sql.string(Union.labelOf(member)).isIn(JOINING.value()),
                                tables.backfill(table, member)))
                    .toList())));
  }

  @Override
  public Expr gained() {
    return GAINED.value();
  }

  @Override
  public Condition wasSwapped() {
    return Condition.exists(
        found().join(ENTRY.of(catalog())).using(Sql.name(LABEL)),
        MEMBER.column(CREATED_AT).ne(ENTRY.column(CREATED_AT)));
  }

  @Override
  public Condition backfills() {
    return JOINING.hasAny();
  }

  @Override
  public Condition isBackfilled(Function<String, Expr> column) {
    return column.apply(LABEL).isIn(JOINING.value());
  }

  @Override
  public Condition wasDelivered(Row row) {
    return isBackfilled(row::column).not();
  }

  @Override
  public Statement prepareClaim(Scope scope) {
    Expr label = Sql.name(LABEL);
    Condition revises =
        scope instanceof Scope.Window
            ? Condition.any(
                TargetKind.of(consumer).recalls(),
                consumer.source().erasure() == null ? Condition.NONE : Erasing.IS_DUE)
            : Condition.TRUE;
    Expr missed =
        revises.isAbsent()
            ? Sql.name(MISSED)
            : scope instanceof Scope.Window
                ? Condition.any(Sql.flag(MISSED), revises)
                : Condition.TRUE;
    return Statement.of(
        Statement.comment(
            "A member that has left keeps its entry"
                + (revises.isAbsent()
                    ? "."
                    : ", which notes a commit that goes back to the others' earlier rows.")),
        KNOWN.set(
            Select.asStruct(
                    List.of(
                        label,
                        Sql.name(CREATED_AT),
                        Variables.END.value().as(WATERMARK),
                        Condition.FALSE.as(MISSED)))
                .from(found())
                .unionAll(
                    Select.asStruct(
                            List.of(label, Sql.name(CREATED_AT), Sql.name(WATERMARK), missed))
                        .from(entries())
                        .where(label.isIn(FORMER.value()), FormerMembers.stay(scope)))
                .array()));
  }

  @Override
  public Map<String, Expr> claimed() {
    return Map.of(COLUMN, KNOWN.value());
  }

  @Override
  public Map<Variable, Expr> stateAfter() {
    Map<Variable, Expr> state = new LinkedHashMap<>(Map.of(JOINING, JOINING.noElements()));
    state.put(EARLIEST, Variables.END.value());
    return state;
  }

  @Override
  public Condition covers(Function<ColumnRef, Expr> value) {
    return FORMER.has(value.apply(new MemberTables(consumer).labels().get(0))).isNotTrue();
  }
}
