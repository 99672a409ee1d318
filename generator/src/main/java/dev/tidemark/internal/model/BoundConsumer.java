package dev.tidemark.internal.model;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.optional;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A consumer joined to its target: which value goes into which column.
 *
 * @param source for a union's consumer, one table that stands for all of its members
 * @param members empty unless it is a union's consumer
 * @param summaries each comes after the table that it is made from
 * @param upstream the project's consumer that writes the source, without an upstream of its own
 */
public record BoundConsumer(
    Descriptor source,
    List<Descriptor> members,
    ConsumerSpec spec,
    Table target,
    boolean targetIsGenerated,
    @Nullable Unnest unnest,
    List<Assignment> assignments,
    @Nullable History history,
    List<Summary> summaries,
    @Nullable BoundConsumer upstream) {

  /** Where a target column's value comes from. */
  public sealed interface Assignment {
    Column target();

    default String name() {
      return target().name();
    }

    /** True for an unchanged copy of the named column. */
    default boolean copies(String column) {
      return this instanceof Copied copied && copied.from().isNamed(column);
    }

    default boolean readsCommitTime() {
      return this instanceof Computed computed
          ? computed.sql().mentions(Appends.COMMITTED_AT)
          : copies(Appends.COMMITTED_AT);
    }
  }

  /** A column of the source, or one that Tidemark adds, copied as it is. */
  public record Copied(Column target, Column from) implements Assignment {}

  /** The user's expression. */
  public record Computed(Column target, UserSql sql) implements Assignment {}

  /** The tables that it reads. */
  public List<Descriptor> sources() {
    return members.isEmpty() ? List.of(requireNonNullElse(shards(), source)) : members;
  }

  /** The descriptor of its daily shards; null if it reads ordinary tables. */
  public @Nullable Descriptor shards() {
    ShardedSource shards = source.section(ShardedSource.class);
    return shards == null ? null : shards.described();
  }

  public boolean reads(@Nullable ObjectName table) {
    return sources().stream().anyMatch(each -> each.name().equals(table));
  }

  /** The one of its sources whose health check covers it. */
  public Descriptor home() {
    return sources().stream()
        .filter(each -> each.health() != null)
        .findFirst()
        .orElse(sources().get(0));
  }

  public ObjectName procedure() {
    return source.stem().routine(spec.name());
  }

  public ObjectName watermark() {
    return target
        .name()
        .datasetName()
        .object(source.stem().name() + "_" + spec.name() + "_watermark");
  }

  /** How the user names this consumer in full, in every environment. */
  public String address() {
    return source.table().label() + ":" + spec.name();
  }

  /** The address on a command line, where a shell would expand the star of daily shards. */
  public String argument() {
    return (shards() == null ? address() : '"' + address() + '"')
        + (spec.environment() == null ? "" : " --env " + spec.environment());
  }

  /** The target column that holds an unchanged copy of the named one, if any does. */
  public @Nullable Column carrierOf(String name) {
    for (Assignment assignment : assignments) {
      if (assignment.copies(name)) {
        return assignment.target();
      }
    }
    return null;
  }

  /** The same value's place in the target, if the target carries it. */
  public @Nullable ColumnRef inTarget(ColumnRef column) {
    Column found = storedCarrierOf(column);
    List<String> path = new ArrayList<>();
    for (int i = 1; found != null; i++) {
      path.add(found.name());
      if (i == column.path().size()) {
        return new ColumnRef(path, found, column.at());
      }
      found = Column.find(found.fields(), column.path().get(i));
    }
    return null;
  }

  public boolean writes(String targetColumn) {
    for (Assignment assignment : assignments) {
      if (assignment.target().isNamed(targetColumn)) {
        return true;
      }
    }
    return false;
  }

  /**
   * The event time can stand in for the column that it replaces only if it is that column's value.
   */
  private @Nullable Column storedCarrierOf(ColumnRef column) {
    EventTime rule = source.eventTime();
    if (rule == null || !source.isReplaced(column.root())) {
      return carrierOf(column.root());
    }
    Column stored = carrierOf(rule.names().stored());
    return stored == null && column.kind() == TypeKind.TIMESTAMP && rule.isTakenFrom(column)
        ? carrierOf(column.root())
        : stored;
  }

  /** The target column that holds the event time, if any does. */
  public @Nullable Column eventTimeInTarget() {
    return source.eventTime() == null ? null : carrierOf(source.eventTime().names().time());
  }

  /** Its {@link #filters}, its checks, and then the expressions of its {@code select}. */
  public List<UserSql> expressions() {
    List<UserSql> expressions = new ArrayList<>(filters());
    spec.checks().forEach(check -> expressions.add(check.sql()));
    assignments.stream()
        .filter(Computed.class::isInstance)
        .forEach(each -> expressions.add(((Computed) each).sql()));
    return expressions;
  }

  /** The target's partition column, if it is a time that the copies of an event are close in. */
  public @Nullable ColumnRef clockPartition() {
    ColumnRef column = target.partition() == null ? null : target.partition().column();
    if (column == null || !column.kind().isCalendar()) {
      return null;
    }
    EventTime rule = source.eventTime();
    Stream<String> added =
        rule == null
            ? Stream.of(Appends.COMMITTED_AT)
            : Stream.of(Appends.COMMITTED_AT, rule.names().time(), rule.names().date());
    boolean isClock =
        Stream.concat(
                source.arrivalClocks().stream().map(clock -> clock.column().root()),
                added.filter(Objects::nonNull))
            .map(this::carrierOf)
            .anyMatch(carrier -> carrier != null && carrier.isNamed(column.root()));
    return isClock ? column : null;
  }

  /** True if the target holds every declared column of the source, in its own type. */
  public boolean carriesWholeRow() {
    return source.table().columns().stream()
        .allMatch(
            column -> {
              ColumnRef carried = inTarget(ColumnRef.to(column));
              return carried != null
                  && carried.column().type().equals(column.type())
                  && carried.column().fields().equals(column.fields());
            });
  }

  /** True if the target is partitioned by the event time, or by its date. */
  public boolean isPartitionedByEventTime() {
    EventTime rule = source.eventTime();
    Partition partition = target.partition();
    return rule != null
        && partition != null
        && Stream.of(rule.names().time(), rule.names().date())
            .filter(Objects::nonNull)
            .map(this::carrierOf)
            .anyMatch(carrier -> carrier != null && carrier.isNamed(partition.columnName()));
  }

  public BoundConsumer with(@Nullable History versions, List<Summary> bound) {
    return new BoundConsumer(
        source,
        members,
        spec,
        target,
        targetIsGenerated,
        unnest,
        assignments,
        versions,
        bound,
        upstream);
  }

  public BoundConsumer fedBy(@Nullable BoundConsumer writer) {
    return new BoundConsumer(
        source,
        members,
        spec,
        target,
        targetIsGenerated,
        unnest,
        assignments,
        history,
        summaries,
        writer);
  }

  /** Those of its results that no descriptor has. */
  public List<Table> generatedTables() {
    List<Table> tables = new ArrayList<>(targetIsGenerated ? List.of(target) : List.of());
    Stream.ofNullable(history)
        .filter(History::tableIsGenerated)
        .forEach(each -> tables.add(each.table()));
    summaries.stream().filter(Summary::tableIsGenerated).forEach(each -> tables.add(each.table()));

    return tables;
  }

  /** The tables with a row for each of its rows. */
  public List<Table> targetAndHistory() {
    return history == null ? List.of(target) : List.of(target, history.table());
  }

  /** Those, and then the summaries. */
  public List<Table> results() {
    return concat(targetAndHistory(), summaries.stream().map(Summary::table).toList());
  }

  /** How long the target keeps a partition; null if for ever. */
  public @Nullable Duration retention() {
    return target.expiry();
  }

  /** True if its rollups keep figures of rows that have expired from the target. */
  public boolean outlivesTarget() {
    return retention() != null && !summaries.isEmpty();
  }

  public List<Rollup> rollups() {
    return summaries.stream().filter(Rollup.class::isInstance).map(Rollup.class::cast).toList();
  }

  public List<Sessions> sessions() {
    return summaries.stream().filter(Sessions.class::isInstance).map(Sessions.class::cast).toList();
  }

  /**
   * What decides whether a winning row reaches the target: {@code where}, and the array that must
   * have an element.
   */
  public List<UserSql> filters() {
    return concat(optional(spec.where()), Stream.ofNullable(unnest).map(Unnest::array).toList());
  }

  public boolean leavesRowsOut() {
    return !filters().isEmpty();
  }

  /**
   * The target's columns that tell the rows of one source row apart; none if there is at most one.
   */
  public List<Column> positions() {
    return Stream.ofNullable(unnest)
        .flatMap(each -> Stream.ofNullable(carrierOf(each.offset().name())))
        .toList();
  }

  /**
   * True for a plain copy of a column that only some members of a union may have, so that it comes
   * and goes with them.
   */
  public boolean isLeftToMembers(Assignment assignment) {
    return !members.isEmpty()
        && assignment instanceof Copied copied
        && source.table().column(copied.from().name()) != null;
  }

  /** The target's partition column, if the consumer writes it and so knows where each row went. */
  public @Nullable Column place() {
    Partition partition = target.partition();
    return partition == null || !writes(partition.columnName())
        ? null
        : target.column(partition.columnName());
  }

  public List<Column> writtenColumns() {
    return assignments.stream().map(Assignment::target).toList();
  }

  /** The names of those. */
  public List<String> written() {
    return Column.names(writtenColumns());
  }

  /** True if its first call copies the rows that the source already has. */
  public boolean backfills() {
    return spec.start() == ConsumerSpec.Start.BACKFILL;
  }

  /** For another table with values of its rows: it never expires, and has the target's KMS key. */
  public TableOptions optionsFor(String description) {
    return TableOptions.described(description)
        .withoutExpiry()
        .withKmsKey(Setting.of(target.options().kmsKeyName().value()));
  }
}
