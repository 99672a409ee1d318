package dev.tidemark.internal.query;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;
import static dev.tidemark.internal.value.Sequences.optional;
import static dev.tidemark.internal.value.Sequences.prepend;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Erasure;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Clocks;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Windows;
import dev.tidemark.internal.syntax.Dependencies;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a change log means: the steps that put each key's changes in order. {@link ChangeStates}
 * makes rows of them. The view and the consumers both take it from here.
 */
public final class ChangeSteps {
  /** The key, as text; NULL for a change that bears on every key. */
  public static final String KEY = "tidemark_key";

  /** Equal for the changes of a key that tie. */
  public static final String ORDER = "tidemark_order";

  /** The stored columns, as text. */
  public static final String STORED = "tidemark_stored";

  /** Equal for identical changes. */
  public static final String CONTENT = "tidemark_content";

  /** True for a delete, and for an erased change, which counts as one. */
  public static final String DELETED = "tidemark_deleted";

  public static final String ERASED = "tidemark_erased";

  /** True for a change that fails a check. It leaves its key without a row. */
  public static final String SET_ASIDE = "tidemark_set_aside";

  public static final String TRUNCATES = "tidemark_truncates";
  public static final String ENDS_SNAPSHOT = "tidemark_ends_snapshot";

  /** A change's place among those of its key, from 1. */
  public static final String POSITION = "tidemark_position";

  /** The time of the change. */
  public static final String TIME = "tidemark_time";

  /** False while a value that is awaited has not come. */
  public static final String COMPLETE = "tidemark_complete";

  /** For a table that is updated in place: 1 for a row that comes, and -1 for one that goes. */
  public static final String SIGN = "tidemark_sign";

  /**
   * What a query of the changes has besides the log.
   *
   * @param isTimed true if each change needs its {@link #TIME}
   * @param doubts true if it looks for {@link ChangeDoubts}
   * @param isSeen true if the changes say when they had arrived
   * @param distrusted the columns whose values a change that is set aside hands on only if they
   *     pass these tests, and never if there are none; null if none is set aside
   */
  public record Use(
      boolean isTimed,
      boolean doubts,
      boolean isSeen,
      @Nullable Map<String, List<UserSql>> distrusted,
      UnaryOperator<UserSql> pinned) {}

  public final ChangeOrder order;
  private final Descriptor source;
  private final ChangeLog log;
  private final Steps steps;
  private final Row row;
  private final Use use;

  public ChangeSteps(Descriptor source, Steps steps, Use use) {
    this.source = source;
    this.log = requireNonNull(source.changeLog());
    this.steps = steps;
    this.row = steps.row();
    this.use = use;
    this.order = new ChangeOrder(log, row, namesOrder(source));
  }

  /** The erasures that can take one change of a key, and leave others. */
  public static List<Erasure> erasingChanges(Descriptor source) {
    ChangeLog log = source.changeLog();
    return log == null
        ? List.of()
        : source.erasures().stream().filter(each -> !log.erasesWholeKeys(each)).toList();
  }

  /** Leaves out the rows that are erased without a trace. */
  public static void leaveOutErased(Descriptor source, Steps steps, UnaryOperator<UserSql> pinned) {
    List<Erasure> traced = erasingChanges(source);
    EventRows.leaveOutErased(
        steps, source.erasures().stream().filter(each -> !traced.contains(each)).toList(), pinned);
  }

  /** True if some changes count by their key and their order alone. */
  public static boolean hasTraces(Descriptor source) {
    return requireNonNull(source.changeLog()).reachesEveryKey()
        || !erasingChanges(source).isEmpty();
  }

  private static boolean namesOrder(Descriptor source) {
    return hasTraces(source) || requireNonNull(source.changeLog()).positions().absentWhen() != null;
  }

  /** The first value of a marked change's position; NULL if it has none. */
  public static Expr firstPosition(Descriptor source, Row row) {
    return new ChangeOrder(requireNonNull(source.changeLog()), row, namesOrder(source))
        .own()
        .get(0);
  }

  /**
   * It has none of the columns' names in it, so it outlasts a rename. It is a digest where it must
   * outlast an erasure.
   */
  public static Expr key(Descriptor source, Function<ColumnRef, Expr> column) {
    List<Expr> parts = requireNonNull(source.changeLog()).key().stream().map(column).toList();
    return erasingChanges(source).isEmpty() ? asText(parts) : Texts.hex(Jsons.shortDigest(parts));
  }

  static Expr asText(List<Expr> values) {
    Map<String, Expr> fields = new LinkedHashMap<>();
    values.forEach(value -> fields.put("k" + (fields.size() + 1), value));
    return Jsons.json(values.size() == 1 ? values.get(0) : Structs.of(fields));
  }

  private static Condition holds(@Nullable UserSql sql) {
    return sql == null ? Condition.NONE : Sql.value(sql).isTrue();
  }

  /** True if the changes have a {@link #TIME}. */
  public boolean needsTime() {
    return use.isTimed()
        || order.canBeAbsent()
        || !log.positions().restarts().isEmpty()
        || findsRestarts();
  }

  private boolean findsRestarts() {
    return use.doubts() && new ChangeDoubts(source, steps).findsRestarts(use.isSeen());
  }

  /**
   * Says what each change is, once it has its computed columns. Those without a key or an order go.
   */
  public void mark() {
    Expr time =
        !needsTime()
            ? null
            : isTimedByEvents(source) ? new EventRows(source, steps, () -> {}).time() : time();
    Condition truncates = holds(log.truncatedWhen());
    Condition isErased = EventRows.isListed(erasingChanges(source), row::column, use.pinned());
    Expr key = key(source, row::column);
    List<Expr> columns =
        new ArrayList<>(
            List.of(
                row.allExcept(steps.helpers()),
                (truncates.isAbsent() ? key : Choices.choose(truncates, Sql.NULL, key)).as(KEY)));
    if (namesOrder(source)) {
      columns.addAll(order.named());
    } else if (!log.isInPlace() && log.positions().restarts().isEmpty()) {
      columns.add(order.text().as(ORDER));
    }
    optional(time).forEach(each -> columns.add(each.as(TIME)));
    Condition deletes = Condition.any(holds(log.deletedWhen()), truncates);
    columns.add(
        (log.isInPlace() ? row.column(SIGN).lt(0) : deletes.isAbsent() ? Condition.FALSE : deletes)
            .as(DELETED));
    if (!isErased.isAbsent()) {
      columns.add(isErased.isTrue().as(ERASED));
    }
    Map.of(TRUNCATES, truncates, ENDS_SNAPSHOT, holds(log.snapshotEndsWhen())).entrySet().stream()
        .sorted(Map.Entry.comparingByKey())
        .filter(flag -> !flag.getValue().isAbsent())
        .forEach(flag -> columns.add(flag.getValue().as(flag.getKey())));
    log.partials().forEach(each -> columns.add(holds(each.unchangedWhen()).as(unchanged(each))));
    UserSql deletedWhen = log.deletedWhen();
    if (!log.isInPlace()) {
      columns.add(
          (deletedWhen == null
                  ? asJson(content(source))
                  : Choices.choose(
                      Sql.condition(deletedWhen), Sql.string(""), asJson(content(source))))
              .noted("Changes that agree in this are identical, however they came.")
              .as(CONTENT));
    }
    columns.add(asJson(source.table().columns()).as(STORED));
    Condition hasKey =
        Condition.all(log.key().stream().map(part -> row.column(part).isNotNull()).toList());
    steps.add(
        "marked",
        steps
            .next(columns)
            .where(
                holds(log.ignoredWhen()).not(),
                Condition.any(hasKey, truncates),
                ChangeOrder.isKnown(log, row::column)));
  }

  /** Comes once every change is there, the remembered traces too. */
  public void complete() {
    List<Expr> columns =
        new ArrayList<>(
            List.of(
                erasingChanges(source).isEmpty()
                    ? row.all()
                    : row.allReplacing(
                            List.of(
                                Condition.any(isDeleted(), row.column(ERASED).holds()).as(DELETED)))
                        .noted(
                            "An erased change counts as a delete, so that no earlier state shows in"
                                + " its place.")));
    if (namesOrder(source) || !log.positions().restarts().isEmpty()) {
      columns.add(order.text().as(ORDER));
      steps.add("ordered", steps.next(columns));
    }
  }

  /** Gives each key a delete for each truncate, and for each end of a snapshot. */
  private void reachEveryKey() {
    boolean probes = log.doubtsSnapshots() && use.doubts();
    Row all = new Row("tidemark_all");
    Condition ends =
        Condition.all(
                all.column(ENDS_SNAPSHOT).holds(), new ChangeOrder(log, all, true).hasPosition())
            .onlyIf(probes || (log.snapshotEndsWhen() != null && !log.doubtsSnapshots()));
    Condition reaches =
        Condition.any(all.column(TRUNCATES).holds().onlyIf(log.truncatedWhen() != null), ends);
    if (reaches.isAbsent()) {
      return;
    }
    List<String> table = Stream.ofNullable(log.table()).map(ColumnRef::root).toList();
    Select keys =
        Select.distinct(row.columns(prepend(KEY, table)))
            .from(steps.input())
            .where(row.column(KEY).isNotNull());
    List<Expr> columns =
        concat(
            List.of(row.column(KEY), Condition.TRUE.as(DELETED)),
            all.columns(
                concat(
                    order.kinds().keySet(),
                    List.of(ORDER),
                    onlyIf(needsTime(), TIME),
                    onlyIf(findsRestarts() && use.isSeen(), ChangeDoubts.SEEN))),
            onlyIf(probes, ends.as(ChangeDoubts.PROBE)));
    Select deletes =
        Select.of(columns)
            .from(row.of(keys.rows()).crossJoin(steps.input(all)))
            .where(
                Condition.all(
                    prepend(
                        reaches.noted(
                            probes || ends.isAbsent()
                                ? "A truncate deletes every key."
                                : "A truncate deletes every key, and so does a snapshot, just"
                                    + " before its own rows."),
                        table.stream()
                            .map(name -> row.column(name).eq(all.column(name)))
                            .toList())));
    steps.add("emptied", Select.union(List.of(steps.passing(), deletes), true));
  }

  String unchanged(ChangeLog.Partial partial) {
    return "tidemark_unchanged_" + (log.partials().indexOf(partial) + 1);
  }

  private Expr asJson(List<Column> columns) {
    return Jsons.jsonOf(Jsons.exactly(columns, each -> row.column(each.name())));
  }

  /**
   * The row's own stored columns, and the computed ones that take its values out of an envelope.
   */
  public static List<Column> content(Descriptor source) {
    ChangeLog log = requireNonNull(source.changeLog());
    Stream<Column> unpacked =
        source.computed().stream()
            .filter(each -> log.metadata().stream().anyMatch(each.sql()::mayRead))
            .map(ComputedColumn::column)
            .filter(column -> Dependencies.varyingBehind(source, Set.of(column.name())) == null);
    return Stream.concat(source.table().columns().stream(), unpacked)
        .filter(
            column ->
                !log.isMetadata(column)
                    && arrivals(source).stream().noneMatch(each -> column.isNamed(each.root())))
        .toList();
  }

  /**
   * What identical changes share. The values of a row that is gone make no difference, but the time
   * of its going does.
   */
  public List<Expr> identity() {
    return concat(
        row.columns(List.of(KEY, ORDER, DELETED, CONTENT)),
        onlyIf(needsTime(), Choices.only(isDeleted(), row.column(TIME))));
  }

  private static List<ColumnRef> arrivals(Descriptor source) {
    return source.arrivalClocks().stream()
        .filter(
            clock ->
                clock.jsonPath() == null
                    && clock.column().kind().canOrder()
                    && !clock.column().isNested())
        .map(Clock::column)
        .toList();
  }

  /** Of identical changes, the one that is first in this order counts. */
  public List<Expr> byArrival() {
    return concat(
        onlyIf(use.distrusted() != null, isSetAside()),
        arrivals(source).stream().map(each -> row.column(each).nullsLast(false)).toList(),
        List.of(row.column(STORED)));
  }

  /**
   * The order leaves no two different changes tied, so that it does not depend on their arrival.
   */
  public void number() {
    reachEveryKey();
    List<Expr> sorted =
        new ArrayList<>(
            log.isInPlace() ? List.of(row.column(ORDER)) : order.sort(steps, findsRestarts()));
    sorted.add(isDeleted().not());
    if (!log.isInPlace()) {
      sorted.addAll(onlyIf(use.isTimed(), Choices.only(isDeleted(), row.column(TIME))));
      sorted.addAll(onlyIf(use.distrusted() != null, isSetAside().not()));
      sorted.add(row.column(CONTENT));
      arrivals(source).forEach(each -> sorted.add(row.column(each).descending()));
      sorted.add(row.column(STORED).descending());
    }
    steps.add(
        "numbered",
        row.allExcept(log.isInPlace() ? List.of(STORED) : List.of(CONTENT, STORED)),
        Windows.number(List.of(row.column(KEY)), sorted)
            .noted(
                "If changes tie, a write comes after a delete, and their values decide the rest.")
            .as(POSITION));
    if (use.doubts()) {
      new ChangeDoubts(source, steps).add(use.isSeen());
    }
  }

  public Condition isDeleted() {
    return row.column(DELETED).holds();
  }

  /** No condition if no change is. */
  Condition isSetAside() {
    return row.column(SET_ASIDE).isTrue().onlyIf(use.distrusted() != null);
  }

  /** What these changes make of each key, once they are numbered. */
  public ChangeStates states() {
    return new ChangeStates(source, steps, use, this);
  }

  public static boolean isTimedByEvents(Descriptor source) {
    return !source.isUpdatedInPlace()
        && requireNonNull(source.changeLog()).changedAt() == null
        && source.eventTime() != null;
  }

  /** The type of {@link #TIME}. */
  public TypeKind timeKind() {
    return log.changedAt() != null || isTimedByEvents(source)
        ? TypeKind.TIMESTAMP
        : order.kinds().values().iterator().next();
  }

  private Expr time() {
    Clock clock = log.changedAt();
    return log.isInPlace()
        ? row.column(ORDER)
        : clock != null ? Clocks.read(clock, row.column(clock.column())) : order.firstStored();
  }
}
