package dev.tidemark.internal.model;

import static dev.tidemark.internal.value.Sequences.concat;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.problem.Location;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One table with the rules of its derived objects, whose names start with the stem. */
public record Descriptor(
    Table table,
    ObjectName stem,
    Expose expose,
    Setting<Boolean> authorize,
    List<ComputedColumn> computed,
    @Nullable IngestionTime ingestionTime,
    @Nullable EventTime eventTime,
    @Nullable LateData lateData,
    @Nullable Dedupe dedupe,
    @Nullable Appends appends,
    @Nullable Lookback changes,
    List<ConsumerSpec> consumers,
    @Nullable TableName union,
    Map<Class<?>, Record> sections,
    Set<Risk> accepted) {

  /** The record of a section that needs no reader of its own; null if the section is left out. */
  public <T extends Record> @Nullable T section(Class<T> type) {
    return type.cast(sections.get(type));
  }

  public @Nullable Health health() {
    return section(Health.class);
  }

  public List<Erasure> erasures() {
    Erasure.All all = section(Erasure.All.class);
    return all == null ? List.of() : all.erasures();
  }

  public boolean erases() {
    return !erasures().isEmpty();
  }

  /** The keys that it erases by, each once. */
  public List<ColumnRef> erasureKeys() {
    return erasures().stream().map(Erasure::key).distinct().toList();
  }

  /** The columns that hold those keys. */
  public Set<String> erasureColumns() {
    return erasureKeys().stream().map(ColumnRef::root).collect(Collectors.toSet());
  }

  /** The tables that list them, for a message. */
  public String erasureLists() {
    return erasures().stream().map(each -> each.list().brief()).distinct().collect(joining(" or "));
  }

  public @Nullable ChangeLog changeLog() {
    return section(ChangeLog.class);
  }

  /** True if its consumers read CHANGES, and not APPENDS. */
  public boolean isUpdatedInPlace() {
    ChangeLog log = changeLog();
    return log != null && log.isInPlace();
  }

  /** A view can't know of the changes that have expired, so such a log has none. */
  public boolean hasCurrentView() {
    return changeLog() != null && !isUpdatedInPlace() && !expires();
  }

  public boolean expires() {
    return table.expiry() != null;
  }

  /** The same table with every row, for where the list can't be read or doesn't matter. */
  public Descriptor withoutErasure() {
    Map<Class<?>, Record> others = new HashMap<>(sections);
    others.remove(Erasure.All.class);
    return with(table, others);
  }

  Descriptor with(Table stored, Map<Class<?>, Record> others) {
    return new Descriptor(
        stored,
        stem,
        expose,
        authorize,
        computed,
        ingestionTime,
        eventTime,
        lateData,
        dedupe,
        appends,
        changes,
        consumers,
        union,
        Map.copyOf(others),
        accepted);
  }

  /** What the values of the partition column say about a row's event time. */
  public enum Layout {
    /** They say when the row arrived, so a range of events needs margins. */
    BY_ARRIVAL,
    /** They are the event time. */
    BY_EVENT_TIME,
    /** They say nothing, or there are no partitions. */
    UNRELATED
  }

  public ObjectName name() {
    return table.name();
  }

  public String brief() {
    return table.brief();
  }

  public Location at() {
    return table.at();
  }

  public boolean isAuthorised() {
    return authorize.orElse(false);
  }

  /**
   * What the derived objects show. Authorised ones name each column, so that none shows before it
   * is reviewed.
   */
  public Expose shown() {
    return isAuthorised() && !expose.only()
        ? new Expose(true, Column.names(expose.filter(columns())))
        : expose;
  }

  /** The declared columns that {@code expose} hides. */
  public List<String> hidden() {
    return columns().stream().map(Column::name).filter(name -> !expose.shows(name)).toList();
  }

  public @Nullable ColumnRef ingestionColumn() {
    return ingestionTime == null ? null : ingestionTime.column();
  }

  /** The times that say when a row arrived, the one closest to BigQuery first. */
  public List<Clock> arrivalClocks() {
    ColumnRef ingestion = ingestionColumn();
    Clock received =
        eventTime == null || eventTime.received().reads(ingestion) ? null : eventTime.received();
    return Stream.of(ingestion == null ? null : Clock.of(ingestion), received)
        .filter(Objects::nonNull)
        .toList();
  }

  /** Every time that the derived objects read. */
  public List<Clock> clocks() {
    return concat(arrivalClocks(), eventTime == null ? List.of() : eventTime.inputs());
  }

  /** The stored columns, and then the computed ones. */
  public List<Column> columns() {
    return computed.isEmpty()
        ? table.columns()
        : concat(table.columns(), computed.stream().map(ComputedColumn::column).toList());
  }

  /** The column whose name the event time takes in the views and targets, if there is one. */
  public @Nullable Column replacedColumn() {
    return eventTime == null ? null : Column.find(columns(), eventTime.names().time());
  }

  public boolean isReplaced(String column) {
    return eventTime != null && eventTime.names().time().equalsIgnoreCase(column);
  }

  /** The order of copies: the user's, and then the ingestion time. The event time breaks a tie. */
  public List<Dedupe.SortKey> copyOrder() {
    List<Dedupe.SortKey> order = new ArrayList<>(requireNonNull(dedupe).orderBy());
    ColumnRef ingestion = ingestionColumn();
    if (ingestion != null && order.stream().noneMatch(each -> each.column().isSameAs(ingestion))) {
      order.add(new Dedupe.SortKey(ingestion, null));
    }
    return order;
  }

  public Layout layout() {
    Partition partition = table.partition();
    if (partition == null) {
      return Layout.UNRELATED;
    }
    if (partition.shards() != null) {
      return partition.shards().dayOf() == Partition.DayOf.EVENT
          ? Layout.BY_EVENT_TIME
          : Layout.BY_ARRIVAL;
    }
    ColumnRef column = partition.column();
    if (column == null || arrivalClocks().stream().anyMatch(clock -> clock.reads(column))) {
      return Layout.BY_ARRIVAL;
    }
    return eventTime != null && eventTime.isTakenFrom(column)
        ? Layout.BY_EVENT_TIME
        : Layout.UNRELATED;
  }

  /** The buffer, if the range function can miss a row that arrives beyond it. */
  public @Nullable Duration effectiveBuffer() {
    return lateData != null && layout() == Layout.BY_ARRIVAL ? lateData.buffer() : null;
  }

  /** The columns that the generated views, functions and scripts read by name. */
  public List<ColumnRef> referencedColumns() {
    List<ColumnRef> columns = new ArrayList<>();
    clocks().forEach(clock -> columns.add(clock.column()));
    if (dedupe != null) {
      columns.addAll(dedupe.key());
      dedupe.orderBy().forEach(each -> columns.add(each.column()));
    }
    columns.addAll(erasureKeys());
    if (changeLog() != null) {
      columns.addAll(changeLog().columns());
    }
    if (table.partition() != null && table.partition().column() != null) {
      columns.add(table.partition().column());
    }
    return columns;
  }

  /** The stored columns that the time rule, the key and the computed columns depend on. */
  public List<Column> columnsInUse() {
    Set<String> roots =
        referencedColumns().stream().map(ColumnRef::root).collect(Collectors.toSet());
    return table.columns().stream()
        .filter(
            column ->
                roots.contains(column.name())
                    || computed.stream().anyMatch(each -> each.sql().mayRead(column.name())))
        .toList();
  }

  /** How the partition column is read as a time; null if it is none that the rule knows. */
  public @Nullable Clock partitionClock() {
    ColumnRef column = table.partition() == null ? null : table.partition().column();
    return clocks().stream().filter(clock -> clock.reads(column)).findFirst().orElse(null);
  }

  /** The same table with a rule that takes the time received, for queries about arrival alone. */
  public Descriptor withArrivalOnly() {
    EventTime rule =
        eventTime == null
            ? null
            : new EventTime(
                null,
                null,
                eventTime.received(),
                List.of(),
                eventTime.withoutSent(),
                Duration.ZERO,
                null,
                null,
                false,
                null,
                eventTime.names(),
                eventTime.at());
    boolean computedStamp = rule != null && table.column(rule.received().column().root()) == null;
    return new Descriptor(
            table,
            stem,
            expose,
            authorize,
            computedStamp ? computed : List.of(),
            ingestionTime,
            rule,
            lateData,
            null,
            appends,
            changes,
            consumers,
            union,
            sections,
            accepted)
        .withoutErasure();
  }

  /** True if telling copies apart, or ordering them, takes this stored column. */
  public boolean dedupeReads(String column) {
    return dedupe != null
        && (dedupe.tieBreak() == Dedupe.TieBreak.ROW
            || Stream.concat(
                    dedupe.key().stream(), copyOrder().stream().map(Dedupe.SortKey::column))
                .anyMatch(each -> each.root().equalsIgnoreCase(column)));
  }

  /** Every expression that the user wrote for the derived objects. */
  public Stream<UserSql> userSql() {
    return Stream.concat(ownSql(), consumers().stream().flatMap(ConsumerSpec::userSql));
  }

  private Stream<UserSql> ownSql() {
    return Stream.of(
            computed.stream().map(ComputedColumn::sql),
            erasures().stream().map(Erasure::keys),
            Stream.ofNullable(changeLog()).flatMap(ChangeLog::userSql))
        .flatMap(each -> each);
  }

  /** The table, those that its computed columns look values up in, and its list of erased keys. */
  public List<ObjectName> tablesRead() {
    return Stream.concat(Stream.of(name()), ownSql().flatMap(sql -> sql.lookups().stream()))
        .distinct()
        .toList();
  }

  public Partition.@Nullable Shards shards() {
    return table.partition() == null ? null : table.partition().shards();
  }

  /**
   * How far before a range its partitions start. A shard's day can come before its rows' own times.
   */
  public Duration effectiveEarly() {
    return lateData != null && (layout() == Layout.BY_ARRIVAL || shards() != null)
        ? lateData.early()
        : Duration.ZERO;
  }

  /** The columns that the views add: the event time, and then what says more about it. */
  public List<Column> addedColumns() {
    EventTime rule = eventTime;
    List<Column> columns = new ArrayList<>();
    if (rule == null) {
      return columns;
    }
    EventTime.Names names = rule.names();
    add(columns, names.time(), TypeKind.TIMESTAMP, "When the event happened.");
    add(
        columns,
        names.source(),
        TypeKind.STRING,
        "Which time gave " + names.time() + ": preferred, corrected, original or received.");
    add(
        columns,
        rule.sent() == null ? null : names.skew(),
        TypeKind.INT64,
        "The time received minus the time sent, in milliseconds.");
    add(columns, names.date(), TypeKind.DATE, "The day of the event in " + rule.zone() + ".");
    add(
        columns,
        names.partition(),
        shards() == null ? TypeKind.TIMESTAMP : TypeKind.DATE,
        "The row's "
            + (shards() == null ? "partition" : "shard")
            + ". A filter on it limits the bytes scanned.");
    return columns;
  }

  private void add(List<Column> columns, @Nullable String name, TypeKind kind, String description) {
    if (name != null) {
      columns.add(Column.described(name, kind, requireNonNull(eventTime).at(), description));
    }
  }

  /** The first part of the key that is a time, in which copies therefore agree. */
  public @Nullable Clock timeInKey() {
    for (ColumnRef part : requireNonNull(dedupe).key()) {
      Clock clock =
          part.kind().isCalendar()
              ? Clock.of(part)
              : clocks().stream().filter(each -> each.reads(part)).findFirst().orElse(null);
      if (clock != null) {
        return clock.in(part);
      }
    }
    return null;
  }

  /** The datasets that hold its views. */
  public Set<DatasetName> readersDatasets() {
    return Stream.concat(Stream.of(stem()), Stream.ofNullable(union()).map(TableName::actual))
        .map(ObjectName::datasetName)
        .collect(Collectors.toSet());
  }
}
