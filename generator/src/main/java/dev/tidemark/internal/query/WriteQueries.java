package dev.tidemark.internal.query;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Literals;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jooq.CaseConditionStep;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The statements that write a staged batch to a consumer's target. */
public final class WriteQueries {
  // In a subquery, a column hides an outer alias of its name, so these have the reserved prefix.
  private static final String TARGET = "tidemark_target";
  private static final String BATCH = "tidemark_batch";

  private final BoundConsumer consumer;
  private final Table target;
  private final @Nullable Dedupe dedupe;
  private final boolean catchingUp;

  /** A catch-up searches the whole target, and writes only rows that have a key. */
  public WriteQueries(BoundConsumer consumer, boolean catchingUp) {
    this.consumer = consumer;
    this.target = consumer.target();
    this.dedupe = consumer.source().dedupe();
    this.catchingUp = catchingUp;
  }

  /** The target's rows that a first call would double; null if there is no telling. */
  public @Nullable String earlierRows() {
    Condition overlap = DSL.noCondition();
    if (consumer.spec().start() == ConsumerSpec.Start.NOW) {
      Column committedAt = consumer.carrierOf(Appends.COMMITTED_AT);
      if (committedAt == null) {
        return null;
      }
      overlap = of(TARGET, ColumnRef.to(committedAt)).ge(Sql.text("tidemark_start"));
    }
    return Sql.render(
        DSL.select(Sql.text("1"))
            .from(targetRows())
            .where(PartitionSql.everything(target, TARGET))
            .and(overlap));
  }

  /**
   * The range of the target's partitions that can hold the batch's keys; null if none is needed.
   */
  public @Nullable String searchRange() {
    ColumnRef column = searchedColumn();
    if (column == null) {
      return null;
    }
    // A row without that time counts as arriving now, and a mad clock must not overflow.
    Field<Object> time =
        Sql.call(
            "IFNULL", Sql.timestamp(of(BATCH, column), column.kind()), Sql.text("tidemark_end"));
    Field<Object> within = Sql.text(Literals.interval(requireNonNull(within())));
    Field<Object> first = Sql.text("earliest");
    Field<Object> last = Sql.text("latest");
    Select<?> extremes =
        DSL.select(
                Sql.as(Sql.call("MIN", time), "earliest"), Sql.as(Sql.call("MAX", time), "latest"))
            .from(batchRows());
    List<Field<Object>> bounds =
        List.of(
            Sql.call("IFNULL", Sql.call("SAFE.TIMESTAMP_SUB", first, within), first),
            Sql.call("IFNULL", Sql.call("SAFE.TIMESTAMP_ADD", last, within), last));
    return Sql.render(
        Sql.join(Sql.lines("SELECT AS STRUCT", bounds, "FROM "), Sql.tall("", List.of(extremes))));
  }

  /** Removes the rows that the batch has a later copy of; null unless the last copy wins. */
  public @Nullable String delete() {
    if (dedupe == null || dedupe.keep() != Dedupe.Keep.LAST) {
      return null;
    }
    Select<?> later =
        DSL.select(Sql.text("1"))
            .from(batchRows())
            .where(sameKey(dedupe))
            .and(batchIsLater(dedupe));
    return Sql.render(DSL.deleteFrom(targetRows()).where(searched()).andExists(later));
  }

  public String insert() {
    List<Condition> conditions = new ArrayList<>();
    if (dedupe != null) {
      if (catchingUp) {
        key(dedupe).forEach(column -> conditions.add(of(BATCH, column).isNotNull()));
      }
      conditions.add(
          DSL.notExists(
              DSL.select(Sql.text("1")).from(targetRows()).where(searched()).and(sameKey(dedupe))));
    }
    List<Field<Object>> columns =
        consumer.assignments().stream()
            .map(each -> Sql.text(Identifiers.quote(each.target().name())))
            .toList();
    Field<Object> head =
        Sql.lines("INSERT INTO " + Identifiers.quote(target.name()) + " (", columns, ")");
    return Sql.render(head)
        + "\n"
        + Sql.render(DSL.select(DSL.asterisk()).from(batchRows()).where(conditions));
  }

  /** Counts the batch's rows that have no key. */
  public String keylessRows() {
    Condition keyless =
        DSL.or(
            key(requireNonNull(dedupe)).stream()
                .map(column -> of(BATCH, column).isNull())
                .toList());
    return Sql.render(
        DSL.select(Sql.text("COUNT(*) AS rows_without_key")).from(batchRows()).where(keyless));
  }

  private @Nullable Duration within() {
    return dedupe == null || catchingUp ? null : dedupe.within();
  }

  /**
   * The target's partition column, if it is a time in which two copies of an event lie close
   * together. A due date, or a time cut to its month, is not.
   */
  private @Nullable ColumnRef searchedColumn() {
    ColumnRef column = target.partition() == null ? null : target.partition().column();
    if (within() == null || column == null || !column.kind().isCalendar()) {
      return null;
    }
    EventTime rule = consumer.source().eventTime();
    Stream<String> added =
        rule == null
            ? Stream.of(Appends.COMMITTED_AT)
            : Stream.of(Appends.COMMITTED_AT, rule.names().time(), rule.names().date());
    boolean isClock =
        Stream.concat(
                consumer.source().arrivalColumns().stream().map(ColumnRef::root),
                added.filter(Objects::nonNull))
            .map(consumer::carrierOf)
            .anyMatch(carrier -> carrier != null && carrier.isNamed(column.root()));
    return isClock ? column : null;
  }

  private Condition searched() {
    Partition partition = target.partition();
    Duration within = within();
    if (partition == null
        || within == null
        || (!partition.isByIngestionTime() && searchedColumn() == null)) {
      return PartitionSql.everything(target, TARGET);
    }
    PartitionSql filter = new PartitionSql(partition, TARGET);
    if (partition.isByIngestionTime()) {
      // A copy is written after it is committed to the source, never before.
      return filter.orNull(
          filter.from(filter.truncated(Sql.minus(Sql.text("tidemark_start"), within))));
    }
    return filter.orNull(
        filter.from(Sql.text("tidemark_from")).and(filter.through(Sql.text("tidemark_to"))));
  }

  private Condition sameKey(Dedupe rule) {
    return DSL.and(
        key(rule).stream().map(column -> of(TARGET, column).eq(of(BATCH, column))).toList());
  }

  /** The order of the batch's own de-duplication, as far as the target carries its columns. */
  private Condition batchIsLater(Dedupe rule) {
    Descriptor source = consumer.source();
    List<ColumnRef> order = DedupeSql.order(source, rule);
    if (source.eventTime() != null) {
      order.add(ColumnRef.to(Column.timestamp(source.eventTime().names().time(), rule.at())));
    }
    CaseConditionStep<Object> decision = null;
    for (ColumnRef column : order) {
      ColumnRef carried = consumer.inTarget(column);
      if (carried != null) {
        Field<Object> fresh = DedupeSql.sortValue(source, column, of(BATCH, carried));
        Field<Object> old = DedupeSql.sortValue(source, column, of(TARGET, carried));
        Condition differs =
            Sql.condition(Sql.render(fresh) + " IS DISTINCT FROM " + Sql.render(old));
        Field<Object> later = Sql.join("\n  ", old.isNull(), " OR ", fresh.gt(old));
        decision = decision == null ? DSL.when(differs, later) : decision.when(differs, later);
      }
    }
    // On a tie the later commit wins, but a catch-up meets the very rows that it has delivered.
    Field<Object> tie = Sql.text(catchingUp ? "FALSE" : "TRUE");
    return Sql.condition(
        Sql.render(decision == null ? tie : decision.otherwise(tie)).replace(" \n", "\n"));
  }

  private List<ColumnRef> key(Dedupe rule) {
    return rule.key().stream().map(column -> requireNonNull(consumer.inTarget(column))).toList();
  }

  private org.jooq.Table<?> targetRows() {
    return Sql.from(Identifiers.quote(target.name()) + " AS " + TARGET);
  }

  private static org.jooq.Table<?> batchRows() {
    return Sql.from(BATCH);
  }

  private static Field<Object> of(String alias, ColumnRef column) {
    return Sql.text(Identifiers.column(alias, column));
  }
}
