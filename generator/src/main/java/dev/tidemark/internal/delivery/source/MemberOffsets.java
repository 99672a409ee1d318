package dev.tidemark.internal.delivery.source;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.State;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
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
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Where each member of a union's consumer stands. The watermark's row lists every table that has
 * been delivered from, with its creation time and its own watermark.
 *
 * <p>A member that is not listed joins: a call takes it as a whole. One that has left keeps its
 * entry, so it goes on from there if it comes back, unless it has missed a change that reached the
 * others.
 */
record MemberOffsets(Context context) implements SourceOffsets {
  static final Expr LABEL = Sql.name(Union.SOURCE_TABLE);
  static final Variable NAMES = Variables.texts("members");

  /** Their names without the datasets, by which a view of the metadata can be narrowed. */
  static final Variable TABLES = Variables.texts("member_tables");

  static final Variable JOINING = Variables.texts("joining");
  static final Variable FORMER = Variables.texts("former");

  /** The lowest watermark of a member. */
  static final Variable EARLIEST = Variables.time("earliest");

  /** A member that has come back, and that only a replay can bring up to date. */
  static final Variable BEHIND = Variables.text("behind");

  static final Row ENTRY = new Row("tidemark_entry");
  static final Row MEMBER = new Row("tidemark_member");

  private static final Variable FOUND =
      new Variable(
          "tidemark_found_members", "ARRAY<STRUCT<source_table STRING, created_at TIMESTAMP>>");
  static final Variable KNOWN =
      new Variable(
          "tidemark_known_members",
          "ARRAY<STRUCT<source_table STRING, created_at TIMESTAMP, watermark TIMESTAMP,"
              + " has_missed_a_change BOOL>>");

  /**
   * The moment before each member's window, by its name, so that no member's SQL depends on which
   * others there are.
   */
  private static final Variable STARTS = Variable.of("tidemark_starts", TypeKind.JSON);

  private static final Variable YOUNGEST = Variables.time("youngest");
  private static final Variable RECREATED = Variables.text("recreated");
  private static final Variable GAINED = Variables.count("gained");
  private static final Expr CREATED_AT = Sql.name(Watermark.CREATED_AT);

  static From entries() {
    return From.unnest(KNOWN, ENTRY.alias());
  }

  static From found() {
    return From.unnest(FOUND, MEMBER.alias());
  }

  static Expr beforeWindowOf(Descriptor member) {
    return Jsons.timeIn(STARTS, Union.labelOf(member));
  }

  static Condition isKnown(Expr label) {
    return label.isIn(Select.of(ENTRY.column(Union.SOURCE_TABLE)).from(entries()));
  }

  static Condition isUndelivered(Expr label, Expr committed) {
    return Condition.exists(
            entries(),
            ENTRY.column(Union.SOURCE_TABLE).eq(label),
            ENTRY.column(Watermark.COLUMN).le(committed))
        .noted(
            "Each member goes on from its own watermark. One that joins has none, and is read"
                + " below.");
  }

  @Override
  public void declare(State state) {
    state.reads.put(
        KNOWN,
        Choices.choose(
            Sql.name(Watermark.COLUMN).isNull(), Lists.EMPTY, Sql.name(Watermark.MEMBERS)));
    state.writes.put(Watermark.MEMBERS, KNOWN);
    state.next.put(JOINING, JOINING.noElements());
    state.next.put(EARLIEST, Variables.END);
  }

  /** Every table of the members' datasets, with the name that it would have as a member. */
  From catalog() {
    return new MemberTables(context.consumer())
        .inDatasets("TABLES", List.of(Sql.name("creation_time").as(CREATED_AT)), Condition.NONE);
  }

  @Override
  public Statement start() {
    Expr since = ENTRY.column(Watermark.COLUMN);
    Expr created = MEMBER.column(Watermark.CREATED_AT);
    Map<Variable, Expr> figures =
        new LinkedHashMap<>(
            Map.of(
                JOINING,
                Lists.orEmpty(Aggregates.distinctValues(Choices.only(since.isNull(), LABEL)))));
    figures.put(EARLIEST, Aggregates.min(since));
    figures.put(YOUNGEST, Aggregates.max(created));
    figures.put(
        RECREATED,
        Aggregates.min(Choices.only(created.ne(ENTRY.column(Watermark.CREATED_AT)), LABEL)));
    figures.put(
        BEHIND, Aggregates.min(Choices.only(ENTRY.column(Watermark.HAS_MISSED).holds(), LABEL)));

    return Statement.of(
        NAMES.set(
            Lists.onLines(
                context.consumer().members().stream()
                    .map(Union::labelOf)
                    .map(Sql::string)
                    .toList())),
        TABLES
            .set(
                Select.of(Texts.extract(LABEL, "[^.]+$"))
                    .from(From.unnest(NAMES, Union.SOURCE_TABLE))
                    .array())
            .onlyIf(context.plan().rewrites().looks()),
        FOUND.set(
            Select.asStruct(List.of(LABEL, CREATED_AT))
                .from(
                    From.numbered(NAMES, Union.SOURCE_TABLE, "position")
                        .leftJoin(catalog())
                        .using(LABEL))
                .orderBy(Sql.name("position"))
                .array()),
        Statement.comment("Compare the members with those that the watermark's row lists."),
        Statement.setFrom(figures, found().leftJoin(entries()).using(LABEL)),
        Variables.CREATED.set(creation()),
        FORMER.set(Select.of(LABEL).from(entries()).where(NAMES.has(LABEL).not()).array()));
  }

  @Override
  public Expr creation() {
    return YOUNGEST;
  }

  @Override
  public Condition isAt(Expr watermark) {
    return Condition.all(
        Lists.length(JOINING).eq(0), EARLIEST.eq(watermark), RECREATED.isNull(), BEHIND.isNull());
  }

  @Override
  public Statement awaitTables(BiFunction<Condition, List<Expr>, Statement> stopIf) {
    Expr start = Variables.START;
    Expr stop = Variables.STOP;

    Duration timeTravel = context.plan().timeTravel();
    return Statement.of(
        Statement.comment("A call waits until every member is older than the lag."),
        Variables.STOP.set(Choices.choose(creation().lt(stop), stop, start)),
        stopIf.apply(
            RECREATED.isNotNull(),
            List.of(
                Sql.string(context.stopped("its member ")),
                RECREATED,
                Sql.string(" was recreated or swapped after the watermark."))),
        stopIf.apply(
            Condition.all(EARLIEST.lt(Times.minus(Times.now(), timeTravel)), EARLIEST.lt(start)),
            List.of(
                Sql.string(
                    context.stopped(
                        "a member has come back after more than the "
                            + Durations.words(timeTravel)
                            + " of time travel.")))));
  }

  @Override
  public Statement stage(Statement window, Statement snapshot) {
    MemberTables tables = new MemberTables(context.consumer());
    String staged = context.staged();
    return new Statement.Choice(
        Mode.CALL.holds(),
        Statement.of(
            Statement.comment("If every member joins, the window has nothing to read."),
            EARLIEST.set(Choices.ifNull(EARLIEST, Times.justBefore(Variables.END))),
            window,
            Statement.of(
                    GAINED.set(Aggregates.rowsOf(From.named(staged))),
                    Statement.setFrom(
                        Map.of(
                            STARTS,
                            Jsons.timesByName(
                                LABEL,
                                Times.justBefore(
                                    Choices.ifNull(
                                        ENTRY.column(Watermark.COLUMN), Variables.END)))),
                        found().leftJoin(entries()).using(LABEL)))
                .onlyIf(context.plan().rewrites().looks()),
            Statement.when(
                JOINING.hasAny(),
                Statement.comment(
                    "A member that joins is taken as it was just before the next window starts."),
                Statement.of(
                    context.consumer().members().stream()
                        .map(
                            member ->
                                Statement.when(
                                    JOINING.has(Sql.string(Union.labelOf(member))),
                                    tables.backfill(staged, member, context.plan().read())))
                        .toList()))),
        snapshot);
  }

  @Override
  public Expr since() {
    return EARLIEST;
  }

  @Override
  public Expr gained() {
    return GAINED;
  }

  @Override
  public Condition wasSwapped() {
    return Condition.exists(
        found().join(ENTRY.of(catalog())).using(LABEL),
        MEMBER.column(Watermark.CREATED_AT).ne(ENTRY.column(Watermark.CREATED_AT)));
  }

  @Override
  public Condition backfills() {
    return Condition.any(Mode.CALL.holdsNot(), JOINING.hasAny());
  }

  @Override
  public Condition isBackfilled(Function<String, Expr> column) {
    return Condition.any(Mode.CALL.holdsNot(), JOINING.has(column.apply(Union.SOURCE_TABLE)));
  }

  @Override
  public Statement record() {
    Condition revises =
        Condition.any(
            Mode.CALL.holdsNot(),
            context.recalls(),
            Variables.ERASING.holds().onlyIf(context.erases()));
    return Statement.of(
        Statement.comment(
            "A member that has left keeps its entry, which notes a commit that goes back to the"
                + " others' earlier rows."),
        KNOWN.set(
            Select.asStruct(
                    List.of(
                        LABEL,
                        CREATED_AT,
                        Variables.END.as(Watermark.COLUMN),
                        Condition.FALSE.as(Watermark.HAS_MISSED)))
                .from(found())
                .unionAll(
                    Select.asStruct(
                            List.of(
                                LABEL,
                                CREATED_AT,
                                Sql.name(Watermark.COLUMN),
                                Condition.any(Sql.flag(Watermark.HAS_MISSED), revises)))
                        .from(entries())
                        .where(
                            FORMER.has(LABEL), ReplayRange.removesFormer(context.replay()).not()))
                .array()));
  }

  @Override
  public Condition covers(Function<ColumnRef, Expr> value) {
    return FORMER
        .has(value.apply(new MemberTables(context.consumer()).labels().get(0)))
        .isNotTrue();
  }
}
