package dev.tidemark.internal.delivery.source;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.State;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.RewritePlan;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ShardedSource;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.ShardSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Script;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.text.Text;
import java.time.Instant;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Which daily shards have been delivered. The watermark's row has an entry for each day, of its
 * shard's suffix, last write and count of rows. Those are read before the shard itself, so a write
 * in between makes the next call deliver it again.
 */
public record ShardOffsets(Context context, Descriptor shards) implements SourceOffsets {
  /** The suffixes of the shards that differ from their entries. */
  static final Variable CHANGED = Variables.texts("changed_shards");

  /** Those of the others; of all in a catch-up or a replay. */
  static final Variable READ = Variables.texts("shards");

  private static final Variable SUFFIXES = Variables.texts("suffixes");
  private static final Variable FOUND = Variables.texts("found_shards");
  private static final Variable KNOWN = Variables.texts("known_shards");
  private static final Variable NAMES = Variables.texts("shard_names");
  private static final Variable CHANGED_DAYS =
      Variable.arrayOf("tidemark_changed_days", TypeKind.DATE);

  /** The days that have a shard. An audit takes only the unchanged ones. */
  private static final Variable DAYS = Variable.arrayOf("tidemark_shard_days", TypeKind.DATE);

  /** The PARTITIONS view refuses a query on more tables than this. */
  private static final int MOST_TABLES = 1000;

  private static final Expr NAME = Sql.name("table_name");
  private static final Expr ENTRY = Sql.name("entry");

  private String prefix() {
    String name = shards.name().name();
    return name.substring(0, name.length() - 1);
  }

  private static From each(Variable texts) {
    return From.unnest(texts, ENTRY.sql());
  }

  private static Expr suffix() {
    return Texts.extract(ENTRY, "^[^ ]+");
  }

  private static Expr day() {
    return Times.dateOfSuffix(Texts.extract(ENTRY, "([0-9]{8})(?: |$)"));
  }

  private Select suffixes() {
    Expr suffix = Texts.after(NAME, prefix());
    return new ShardTables(context.consumer(), shards)
        .describedIn(
            "TABLES",
            List.of(suffix),
            Texts.startsWith(NAME, prefix()),
            Texts.matches(suffix, "^" + new ShardSql(shards, Row.T).pattern() + "$"));
  }

  @Override
  public void declare(State state) {
    state.reads.put(
        KNOWN,
        Choices.choose(
            Sql.name(Watermark.COLUMN).isNull(), Lists.EMPTY, Sql.name(RewritePlan.SHARDS)));
    state.writes.put(RewritePlan.SHARDS, KNOWN);
    if (context.plan().rewrites().tracksCopies()) {
      state.keep(Variables.COPIES_SPAN_SHARDS, RewritePlan.COPIES_SPAN_SHARDS);
    }
  }

  @Override
  public Statement start() {
    Expr place = Sql.name("place");
    Expr done = Lists.length(FOUND);
    Expr version = Sql.name("version");
    Select written =
        new ShardTables(context.consumer(), shards)
            .describedIn(
                "PARTITIONS",
                List.of(
                    NAME,
                    Texts.joined(
                            Texts.of(
                                Choices.orZero(
                                    Aggregates.max(
                                        Times.epoch(
                                            Sql.name("last_modified_time"), Clock.Unit.MICROS)))),
                            " ",
                            Texts.of(Choices.orZero(Aggregates.sum(Sql.name("total_rows")))))
                        .as(version)),
                NAMES.has(NAME))
            .groupBy(1);
    Condition isKnown = ENTRY.isIn(Select.of(ENTRY).from(each(KNOWN)));
    Map<Variable, Expr> lists =
        new LinkedHashMap<>(Map.of(CHANGED, listOf(isKnown.not(), suffix())));
    lists.put(CHANGED_DAYS, listOf(isKnown.not(), day()));
    lists.put(READ, listOf(isKnown, suffix()));
    lists.put(DAYS, listOf(isKnown, day()));
    return Statement.of(
        Statement.setAll(
            List.of(SUFFIXES, FOUND),
            List.of(suffixes().orderBy(Sql.ONE).array(), FOUND.noElements())),
        Statement.comment(
            "Ask for the last write and the rows of each, "
                + Text.number(MOST_TABLES)
                + " at a time, which is BigQuery's limit."),
        new Statement.Loop(
            done.lt(Lists.length(SUFFIXES)),
            Statement.of(
                NAMES.set(
                    Select.of(Texts.joined(prefix(), ENTRY))
                        .from(From.numbered(SUFFIXES, ENTRY.sql(), place.sql()))
                        .where(place.between(done, done.plus(Sql.number(MOST_TABLES - 1))))
                        .array()),
                FOUND.set(
                    Lists.joinedTo(
                        FOUND,
                        Select.of(
                                Texts.joined(
                                    Texts.after(NAME, prefix()),
                                    " ",
                                    Choices.ifNull(version, Sql.string("empty"))))
                            .from(
                                From.unnest(NAMES, NAME.sql()).leftJoin(written.rows()).using(NAME))
                            .array())))),
        chooseOneShardOfEachDay(),
        Statement.setAll(lists));
  }

  /** The last is taken for want of any with rows, since streamed rows may not be counted yet. */
  private Statement chooseOneShardOfEachDay() {
    Condition hasRows = Texts.matches(ENTRY, " (0|empty)$").not();
    return Statement.of(
            Statement.comment(
                "A day is read from its first shard that has rows. Its own comes first, since"
                    + " digits sort first."),
            FOUND.set(
                Select.of(
                        Choices.ifNull(
                            Aggregates.min(Choices.only(hasRows, ENTRY)), Aggregates.max(ENTRY)))
                    .from(each(FOUND))
                    .groupBy(day())
                    .array()))
        .onlyIf(!requireNonNull(shards.shards()).fallback().isEmpty());
  }

  private static Expr listOf(Condition chosen, Expr value) {
    return Select.of(value).from(each(FOUND)).where(chosen).array();
  }

  @Override
  public Statement open() {
    return Statement.setAll(
        List.of(DAYS, READ),
        List.of(
            Lists.joinedTo(DAYS, CHANGED_DAYS),
            Choices.choose(Mode.CALL.holds(), READ, Lists.joinedTo(READ, CHANGED))));
  }

  /** The changed days that have been delivered before, as rows with a {@link SourceParts#PART}. */
  static From redelivered() {
    return Select.of(day().as(SourceParts.PART))
        .from(each(KNOWN))
        .where(CHANGED_DAYS.has(day()))
        .rows();
  }

  /** Counts the shards up to a day that the next call will deliver. It only reads. */
  public Script pending(LocalDate last) {
    Expr day = Sql.name("day");
    return Script.of(
        Statement.of(
            Statement.setFrom(State.of(List.of(this)).reads, context.watermark()), start()),
        Select.of(Aggregates.countRows())
            .from(From.unnest(CHANGED_DAYS, day.sql()))
            .where(day.le(Times.literal(last, TypeKind.DATE))));
  }

  /** A replay may cover only part of a changed shard, so that is left to the next call too. */
  @Override
  public Statement record() {
    return Statement.of(
        Statement.comment(
            "A day that has no shard any more keeps its entry, as it keeps its rows."),
        KNOWN.set(
            Select.of(
                    Choices.choose(
                        Condition.all(Mode.REPLAY.holds(), CHANGED.has(suffix())), suffix(), ENTRY))
                .from(each(FOUND))
                .unionAll(Select.of(ENTRY).from(each(KNOWN)).where(DAYS.has(day()).not()))
                .array()));
  }

  @Override
  public Expr creation() {
    return Times.literal(Instant.EPOCH);
  }

  @Override
  public Condition isAt(Expr watermark) {
    return Condition.NONE;
  }

  @Override
  public Statement awaitTables(BiFunction<Condition, List<Expr>, Statement> stopIf) {
    return Statement.NOTHING;
  }

  @Override
  public Statement stage(Statement window, Statement snapshot) {
    return new Statement.Choice(Mode.CALL.holds(), window, snapshot);
  }

  /** A shard that went during the reading would look empty. */
  @Override
  public Condition wasSwapped() {
    return Condition.exists(each(CHANGED), ENTRY.isIn(suffixes()).not());
  }

  @Override
  public Condition backfills() {
    return Condition.any(Mode.CALL.holdsNot(), CHANGED.hasAny());
  }

  @Override
  public Condition isBackfilled(Function<String, Expr> column) {
    return Condition.any(Mode.CALL.holdsNot(), CHANGED_DAYS.has(column.apply(ShardedSource.DAY)));
  }

  @Override
  public Condition covers(Function<ColumnRef, Expr> value) {
    return DAYS.has(value.apply(requireNonNull(context.plan().rewrites().part())));
  }
}
