package dev.tidemark.internal.delivery.rows;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;
import static dev.tidemark.internal.value.Sequences.prepend;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.plan.TargetChecks;
import dev.tidemark.internal.delivery.plan.Validation;
import dev.tidemark.internal.delivery.source.SourceRows;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.model.Unnest;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.query.EventRows;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.sql.Times;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a consumer does to a row: the steps of the query that turns source rows into rows of its
 * target.
 */
public final class RowSteps {
  /** The alias that the user's SQL sees. */
  public final Row row;

  private final Context context;
  private final BoundConsumer consumer;
  private final Descriptor source;
  private final RowFlags flags;
  private final EventRows rows;

  /** The values of the added columns, until a step has given them their names. */
  private final Map<String, Expr> unnamed;

  /** The columns that already hold what {@code where} and {@code select} give. */
  private TargetChecks.Ahead ahead;

  private Steps steps;
  private boolean named;

  /** False in a definition, which does not know when a row was committed. */
  private boolean hasCommitTime = true;

  /** True if the last query leaves the commit time out, and rounds as the target does. */
  private boolean isDefinition;

  /** The columns that only the steps of the checks need. */
  private List<String> spent = List.of();

  /** What the last query reads, once each row has a {@link RowOutcome}. */
  private @Nullable From judged;

  /**
   * @param first adds the steps before the event time; null for the computed columns and the
   *     erasure
   */
  private RowSteps(
      Context context,
      Validation validation,
      Function<Row, Steps> start,
      @Nullable Consumer<Steps> first) {
    this.context = context;
    this.consumer = context.consumer();
    this.source = consumer.source();
    this.flags = new RowFlags(context, validation);
    this.ahead = validation.ahead();
    this.row = Row.beside(consumer.target().columns());
    this.steps = start.apply(row.equals(Row.T) ? Row.beside(source.columns()) : row);
    this.rows =
        new EventRows(
            source, steps, first == null ? this::computeAndErase : () -> first.accept(steps));
    this.unnamed = rows.added();
    // A hidden column of the table keeps its own meaning in the user's SQL.
    unnamed
        .keySet()
        .removeIf(name -> !source.isReplaced(name) && Column.find(source.columns(), name) != null);
  }

  private void computeAndErase() {
    flags.addComputed(steps, source.computed());
    ChangeSteps.leaveOutErased(source, steps, context::pinned);
  }

  /** From this query, or else from that temporary table. */
  private static Function<Row, Steps> startingAt(String table, @Nullable Select read) {
    return alias -> read == null ? Steps.from(alias, table) : Steps.from(alias, "stored", read);
  }

  /**
   * The rows that have passed the validation, from its staged table. If the consumer has none, they
   * are from the query, or else from the staged source.
   */
  public static RowSteps passed(Context context, @Nullable Select read) {
    if (!context.plan().validation().isNeeded()) {
      return unvalidated(context, read);
    }
    RowSteps rows =
        new RowSteps(context, Validation.NONE, startingAt(Context.SOURCE, null), unused -> {});
    rows.steps = Steps.from(rows.row, RowFlags.TABLE);
    rows.named = true;
    rows.ahead = context.plan().validation().ahead();
    rows.leaveOutFailures();
    return rows;
  }

  /** Every row that is not erased, up to its checks. */
  public static RowSteps unvalidated(Context context, @Nullable Select read) {
    return new RowSteps(
            context, context.plan().validation(), startingAt(Context.SOURCE, read), null)
        .check(false, signs(context));
  }

  /** The rows as a check sees them, in a query that needs no variable and holds no check. */
  public static RowSteps unchecked(Context context, Select read) {
    return new RowSteps(context.unpinned(), Validation.NONE, startingAt(Context.SOURCE, read), null)
        .check(false, signs(context));
  }

  /**
   * The changes of a temporary table once these steps have settled them, with the columns that
   * those add.
   */
  public static RowSteps ofChanges(
      Context context, String table, List<String> helpers, Consumer<Steps> settle) {
    return new RowSteps(context, Validation.NONE, startingAt(table, null), settle)
        .check(true, helpers);
  }

  /** True if its queries stand alone, and so know nothing that a consumer remembers. */
  public boolean isDefinition() {
    return isDefinition;
  }

  /** The same for the changes that have passed these steps. */
  public RowSteps settled(List<String> helpers, Consumer<Steps> settle) {
    boolean setsAside = !RowFlags.of(context).isSetAside().isAbsent();
    Select read =
        isDefinition && !setsAside && consumer.spec().checks().stream().allMatch(RowCheck::keepsRow)
            ? keyedChanges()
            : select(concat(asStaged(), onlyIf(setsAside, row.column(ChangeSteps.SET_ASIDE))));
    RowSteps rows =
        new RowSteps(context, Validation.NONE, startingAt(Context.SOURCE, read), settle);
    rows.hasCommitTime = hasCommitTime;
    rows.isDefinition = isDefinition;
    return rows.check(true, helpers);
  }

  /**
   * Settling drops a change without a key or an order, but a computed column could fail on it
   * first.
   */
  private Select keyedChanges() {
    SourceRows stored = SourceRows.of(context);
    ChangeLog log = requireNonNull(source.changeLog());
    return stored.current(
        hasCommitTime,
        Stream.concat(
                log.key().stream().filter(unused -> log.truncatedWhen() == null),
                log.orderBy().stream()
                    .map(Dedupe.SortKey::column)
                    .filter(unused -> log.positions().absentWhen() == null))
            .filter(
                part -> !source.computed().isEmpty() && source.table().column(part.root()) != null)
            .map(part -> stored.row().column(part).isNotNull())
            .toArray(Condition[]::new));
  }

  /**
   * The rows of the source as it is now that pass the validation, in one query without variables.
   */
  public static RowSteps defining(Context context) {
    BoundConsumer consumer = context.consumer();
    Descriptor source = context.source();
    boolean hasCommitTime =
        Stream.concat(
                consumer.expressions().stream(),
                source.computed().stream().map(ComputedColumn::sql))
            .anyMatch(sql -> sql.mayRead(Appends.COMMITTED_AT));
    boolean readsTable =
        !hasCommitTime
            && consumer.members().isEmpty()
            && consumer.shards() == null
            && !source.table().requiresFilter()
            && context.plan().read().stream().allMatch(column -> column.fields().isEmpty());
    RowSteps rows =
        new RowSteps(
            context.unpinned(),
            context.plan().validation().deciding(),
            alias ->
                readsTable
                    ? new Steps(
                        alias,
                        alias.of(source.name()),
                        alias.columns(Column.names(context.plan().read())),
                        Condition.NONE)
                    : Steps.from(alias, "stored", SourceRows.of(context).current(hasCommitTime)),
            null);
    rows.hasCommitTime = hasCommitTime;
    rows.check(false, List.of());
    if (!context.plan().validation().misfits().isEmpty() || !rows.spent.isEmpty()) {
      rows.steps.add(
          "validated",
          Select.of(rows.flags.columns(rows.row, rows.spent, rows::stored))
              .from(rows.steps.input(rows.row)));
    }
    rows.leaveOutFailures();
    rows.isDefinition = true;
    return rows;
  }

  private static List<String> signs(Context context) {
    return context.source().isUpdatedInPlace() ? List.of(ChangeSteps.SIGN) : List.of();
  }

  /**
   * @param carried the columns of the earlier steps that later ones need
   */
  private RowSteps check(boolean mustName, List<String> carried) {
    boolean seesAdded =
        consumer.expressions().stream()
            .anyMatch(
                sql ->
                    unnamed.keySet().stream().anyMatch(sql::mayRead) || sql.mentions(storedName()));
    if (mustName || seesAdded || !steps.row().equals(row) || flags.validation().isNeeded()) {
      nameAddedColumns(carried);
      spent = flags.addChecks(steps, row);
    }
    return this;
  }

  private void leaveOutFailures() {
    RowFlags all = flags.validation().isNeeded() ? flags : RowFlags.of(context);
    if (!all.all().isEmpty()) {
      Condition isSetAside = all.isSetAside().onlyIf(all.isOfLog());
      steps.add(
          "passed",
          Select.of(
                  prepend(
                      row.allExcept(all.all()),
                      onlyIf(!isSetAside.isAbsent(), isSetAside.as(ChangeSteps.SET_ASIDE))))
              .from(steps.input(row))
              .where(all.isDropped().not()));
    }
  }

  /** The rows of {@link RowFlags#TABLE}, from those that are {@link #unvalidated}. */
  public Select validated() {
    Condition isErased =
        EventRows.isListed(ChangeSteps.erasingChanges(source), this::stored, context::pinned);
    return select(
        concat(
            flags.columns(row, spent, this::stored),
            onlyIf(!isErased.isAbsent(), isErased.isTrue().as(ChangeSteps.ERASED))));
  }

  /**
   * The last query: the target's columns of the rows that meet this condition and the user's own.
   */
  public Select targetRows(Condition chosen) {
    return withHelpers(Map.of(), Condition.all(chosen, usersWhere()), Condition.NONE);
  }

  /** The last query, with more columns after the target's. It does not apply {@code where}. */
  public Select withHelpers(Map<String, Expr> helpers, Condition chosen, Condition winner) {
    List<Expr> columns = new ArrayList<>();
    Condition delivered = judged == null ? Condition.NONE : RowOutcome.DELIVER.orRevived(context);
    for (BoundConsumer.Assignment assignment : consumer.assignments()) {
      Column column = assignment.target();
      // The user's 'where' may be all that keeps a row from an expression that would fail on it.
      Expr value =
          Choices.only(
              delivered.onlyIf(assignment instanceof BoundConsumer.Computed), value(assignment));
      if (!isDefinition || !assignment.copies(Appends.COMMITTED_AT)) {
        columns.add(
            row.select(
                column.name(),
                isDefinition && column.rounds()
                    ? context.target().asWritten(value, column)
                    : value));
      }
    }
    helpers.forEach((name, value) -> columns.add(row.select(name, value)));
    if (judged != null) {
      columns.add(Sql.name(RowOutcome.COLUMN));
    }
    if (columns.isEmpty()) {
      columns.add(Times.unknown().as(Appends.COMMITTED_AT));
    }
    if (consumer.unnest() == null) {
      return steps
          .select(columns)
          .from(requireNonNullElse(judged, steps.input(row)))
          .where(chosen)
          .qualify(winner);
    }
    unnest(chosen, winner);
    return select(columns);
  }

  /** Adds the steps that give each of these rows' elements a row, if the consumer unnests. */
  public void unnest(Condition chosen, Condition winner) {
    if (consumer.unnest() != null) {
      new Elements(consumer.unnest(), steps, row)
          .add(chosen, winner, RowOutcome.DELIVER.orRevived(context).onlyIf(judged != null));
    }
  }

  /** Adds a step with one more column. */
  public Expr add(String step, String name, Expr value) {
    steps.add(step, Select.of(row.all(), value.as(name)).from(steps.input(row)));
    return row.column(name);
  }

  /** True for a row that gives the target at least one. */
  public Condition where() {
    Unnest unnest = consumer.unnest();
    return Condition.all(
        usersWhere(),
        unnest == null ? Condition.NONE : Lists.length(Sql.value(unnest.array())).gt(0));
  }

  private Condition usersWhere() {
    UserSql where = consumer.spec().where();
    return where == null
        ? Condition.NONE
        : ahead.where() != null
            ? Sql.flag(TargetChecks.WANTED)
            : Sql.condition(context.pinned(where));
  }

  /** Adds a step that keeps only the winners. */
  public void narrow(String step, Condition winner) {
    steps.add(step, Select.of(row.all()).from(steps.input(row)).qualify(winner));
  }

  /**
   * The same, and gives each its {@link RowOutcome}. SQL that reads the whole row must not find
   * that column in it.
   */
  public void judge(String name, Expr outcome, Condition winner) {
    boolean apart = consumer.expressions().stream().anyMatch(UserSql::readsWholeRow);
    Expr whole = Sql.name("tidemark_whole_row");
    From step =
        steps.add(
            name,
            Select.of(apart ? row.whole().as(whole) : row.all(), outcome.as(RowOutcome.COLUMN))
                .from(steps.input(row))
                .qualify(winner));
    judged =
        apart ? step.crossJoin(From.unnest(Lists.of(List.of(whole)), row.alias())) : row.of(step);
  }

  /** A last query of some other values. */
  public Select select(List<Expr> values) {
    return steps.select(values).from(steps.input(row));
  }

  /** Adds the step whose columns are what the user's SQL sees. */
  private void nameAddedColumns(List<String> carried) {
    Row from = steps.row();
    List<Expr> list = new ArrayList<>();
    Stream.concat(
            context.plan().read().stream(), source.computed().stream().map(ComputedColumn::column))
        .filter(column -> !source.isReplaced(column.name()))
        .forEach(column -> list.add(from.column(column.name())));
    unnamed.forEach(
        (name, value) -> {
          if (source.isReplaced(name) || isUsed(name)) {
            list.add(value.as(name));
          }
        });
    commitTime(from).forEach(list::add);
    Column replaced = source.replacedColumn();
    boolean isShown =
        (flags.validation().rejected() != null || flags.validation().has(RowCheck.Otherwise.STOP))
            && !storedName().isEmpty();
    if (replaced != null
        && (isUsed(storedName()) || source.dedupeReads(replaced.name()) || isShown)) {
      list.add(from.column(replaced.name()).as(storedName()));
    }
    if (source.dedupe() != null) {
      source.copyOrder().stream()
          .map(Dedupe.SortKey::clock)
          .filter(Objects::nonNull)
          .map(rows::helperOf)
          .filter(Objects::nonNull)
          .distinct()
          .forEach(helper -> list.add(from.column(helper)));
    }
    list.addAll(from.columns(flags.helpers()));
    list.addAll(from.columns(carried));
    steps.add("events", steps.next(list));
    named = true;
  }

  /** The column of the commit time, if the rows have one. */
  public Stream<Expr> commitTime(Row of) {
    return hasCommitTime ? Stream.of(of.column(Appends.COMMITTED_AT)) : Stream.empty();
  }

  private boolean isUsed(String name) {
    return consumer.carrierOf(name) != null
        || consumer.expressions().stream().anyMatch(sql -> sql.mentions(name));
  }

  private String storedName() {
    String name =
        source.replacedColumn() == null ? "" : requireNonNull(source.eventTime()).names().stored();
    return name.isEmpty() || Column.find(source.columns(), name) != null ? "" : name;
  }

  /** A target column's value. */
  public Expr value(BoundConsumer.Assignment assignment) {
    if (assignment instanceof BoundConsumer.Computed computed) {
      // A bare NULL would become an INT64 in the temporary table, so it is given the column's type.
      return computed.sql().text().equalsIgnoreCase("NULL")
          ? Casts.nullOf(computed.target())
          : ahead.values().containsKey(TargetChecks.Ahead.nameOf(computed))
              ? row.column(TargetChecks.Ahead.nameOf(computed))
              : Sql.value(context.pinned(computed.sql()));
    }
    Column from = ((BoundConsumer.Copied) assignment).from();
    Expr added = named ? null : unnamed.get(from.name());
    if (added != null) {
      return added;
    }
    if (!named && from.name().equals(storedName())) {
      from = requireNonNull(source.replacedColumn());
    }
    return from.fields().equals(assignment.target().fields())
        ? row.column(from.name())
        : Structs.reshaped(row, from, assignment.target());
  }

  public Expr eventTime() {
    return named ? row.column(requireNonNull(source.eventTime()).names().time()) : rows.time();
  }

  /** A time of the rule that had to be parsed. */
  public Expr reading(Clock clock) {
    return row.column(requireNonNull(rows.helperOf(clock)));
  }

  /** These stored columns under their own names, even if the event time has taken one. */
  public List<Expr> asStored(List<Column> columns) {
    return columns.stream()
        .map(column -> row.select(column.name(), stored(ColumnRef.to(column))))
        .toList();
  }

  /** The columns of the staged source. */
  public List<Expr> asStaged() {
    return concat(asStored(context.plan().read()), commitTime(row).toList());
  }

  /** A column as the source stores it, even if the event time has taken its name. */
  public Expr stored(ColumnRef column) {
    return row.column(
        named && source.isReplaced(column.root()) ? column.under(storedName()) : column);
  }
}
