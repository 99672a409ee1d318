package dev.tidemark.internal.query;

import static dev.tidemark.internal.value.Sequences.concat;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Erasure;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Clocks;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.syntax.Dependencies;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.text.Text;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The steps that give a table's rows their computed columns and their event time. Each stored time
 * is read once and the skew formula stands once; whatever follows uses them by name.
 */
public final class EventRows {
  private static final Expr EARLIEST = Times.literal(Instant.parse("1971-01-01T00:00:00Z"));

  private final Steps steps;
  private final Row row;
  private final Map<String, Clock> readings = new LinkedHashMap<>();
  private final @Nullable Candidates candidates;

  public EventRows(Descriptor descriptor, Steps steps) {
    this(
        descriptor,
        steps,
        () -> {
          new ComputedSteps(descriptor, steps)
              .add(descriptor.computed(), each -> Sql.value(each.sql()), unused -> false);
          leaveOutErased(steps, descriptor.erasures(), UnaryOperator.identity());
        });
  }

  /**
   * For a query that only measures. It works out nothing but the times and keys, and no row can
   * make it fail.
   */
  static EventRows measured(Descriptor descriptor, Steps steps) {
    Set<String> needed =
        Dependencies.behind(
            descriptor,
            Stream.of(
                    descriptor.clocks().stream().map(Clock::column),
                    Stream.ofNullable(descriptor.dedupe())
                        .flatMap(
                            dedupe ->
                                Stream.concat(
                                    dedupe.key().stream(),
                                    dedupe.orderBy().stream().map(Dedupe.SortKey::column))),
                    descriptor.erasureKeys().stream())
                .flatMap(each -> each)
                .map(ColumnRef::root)
                .toList());
    return new EventRows(
        descriptor,
        steps,
        () -> {
          new ComputedSteps(descriptor, steps)
              .add(
                  descriptor.computed().stream()
                      .filter(each -> needed.contains(Text.lower(each.column().name())))
                      .toList(),
                  each -> guarded(descriptor, each.sql()),
                  unused -> false);
          leaveOutErased(steps, descriptor.erasures(), UnaryOperator.identity());
        });
  }

  /**
   * What could fail even in its safe form is spared the rows that a consumer's check on its columns
   * holds back.
   */
  private static Expr guarded(Descriptor descriptor, UserSql sql) {
    UserSql safe = new UserSql(Expressions.safely(sql.text()), sql.at());
    List<Column> absent =
        concat(descriptor.columns(), descriptor.addedColumns()).stream()
            .filter(
                column ->
                    !descriptor.columnsInUse().contains(column)
                        || descriptor.isReplaced(column.name()))
            .toList();
    Condition passes =
        Condition.all(
            descriptor.consumers().stream()
                .flatMap(each -> each.checks().stream())
                .filter(check -> !check.keepsRow())
                .map(RowCheck::sql)
                .filter(
                    check ->
                        Expressions.canFail(safe.text())
                            && !Expressions.canFail(check.text())
                            && !check.mentions(Appends.COMMITTED_AT)
                            && absent.stream().noneMatch(column -> check.mayRead(column.name()))
                            && descriptor.columnsInUse().stream()
                                .anyMatch(
                                    column ->
                                        check.mentions(column.name())
                                            && sql.mentions(column.name())))
                .map(Sql::condition)
                .toList());
    return Choices.only(passes, Sql.value(safe));
  }

  /** For a query that has its own way to add the computed columns and to leave out erased rows. */
  public EventRows(Descriptor descriptor, Steps steps, Runnable firstSteps) {

    this.steps = steps;
    this.row = steps.row();
    firstSteps.run();
    EventTime rule = descriptor.eventTime();
    if (rule == null) {
      candidates = null;
      return;
    }
    Set<String> taken = new HashSet<>();
    for (Column column : descriptor.table().columns()) {
      if (column.name().regionMatches(true, 0, "tidemark_", 0, "tidemark_".length())) {
        taken.add(Text.lower(column.name()));
      }
    }
    addReadings(rule, taken);
    candidates = Candidates.of(new Candidates.Given(rule, row, taken, readings));
    steps.add("timed", candidates.step());
  }

  public static void leaveOutErased(
      Steps steps, List<Erasure> erasures, UnaryOperator<UserSql> pinned) {
    if (!erasures.isEmpty()) {
      steps.narrow(
          "unerased",
          isListed(erasures, steps.row()::column, pinned)
              .isNotTrue()
              .noted(
                  "The rows of erased keys show nowhere. A NULL on either side erases nothing."));
    }
  }

  /** True for a row that one of these erasures lists. Otherwise it may be NULL. */
  public static Condition isListed(
      List<Erasure> erasures, Function<ColumnRef, Expr> value, UnaryOperator<UserSql> pinned) {
    return Condition.any(
        erasures.stream()
            .map(each -> value.apply(each.key()).isIn(pinned.apply(each.keys())))
            .toList());
  }

  private void addReadings(EventTime rule, Set<String> taken) {
    Map<String, Expr> step = new LinkedHashMap<>();
    BiConsumer<String, @Nullable Clock> read =
        (role, clock) -> {
          if (clock != null && clock.canBeUnreadable() && helperOf(clock) == null) {
            String name = Candidates.helper(role + "_at", taken);
            readings.put(name, clock);
            step.put(name, Clocks.read(clock, row.column(clock.column())));
          }
        };
    for (int i = 0; i < rule.prefer().size(); i++) {
      read.accept("preferred" + (i == 0 ? "" : "_" + (i + 1)), rule.prefer().get(i));
    }
    read.accept("original", rule.original());
    read.accept("sent", rule.sent());
    read.accept("received", rule.received());
    steps.add("parsed", step);
  }

  /** The column that holds the reading of a clock, if it needed one. */
  public @Nullable String helperOf(Clock clock) {
    return Candidates.helperOf(clock, readings);
  }

  Expr clock(Clock clock) {
    return Candidates.clock(clock, row, readings);
  }

  public Expr time() {
    return requireNonNull(candidates).time();
  }

  /** The event time, its source, the skew and the date, as far as the rule has them, by name. */
  public Map<String, Expr> added() {
    return candidates == null ? new LinkedHashMap<>() : new LinkedHashMap<>(candidates.added());
  }

  /** True for a row with a time that is present but can't be read; null if there can be none. */
  @Nullable Condition unreadable() {
    return readings.isEmpty()
        ? null
        : Condition.any(
            readings.values().stream()
                .map(
                    clock ->
                        Condition.all(
                            clock(clock).isNull(),
                            Clocks.isPresent(clock, row.column(clock.column()))))
                .toList());
  }

  /**
   * True for a row whose count since 1970 comes out in 1970 or before, as one in a smaller unit
   * would.
   */
  Condition hasWrongUnit() {
    return Condition.any(
        readings.values().stream()
            .filter(clock -> clock.unit() != null)
            .map(clock -> isImplausible(clock(clock)))
            .toList());
  }

  static Condition isImplausible(Expr time) {
    return time.lt(EARLIEST);
  }
}
