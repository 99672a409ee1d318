package dev.tidemark.internal.model;

import dev.tidemark.internal.problem.Location;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A procedure that copies each committed row into a target once, as the descriptor states it. */
public record ConsumerSpec(
    String name,
    TableName into,
    boolean ofUnion,
    Duration lag,
    @Nullable Duration maxWindow,
    Start start,
    PartitionBy partitionBy,
    @Nullable UserSql where,
    @Nullable UnnestSpec unnest,
    Map<String, Selection> select,
    List<RowCheck> checks,
    @Nullable Lookups lookups,
    @Nullable Rewrites rewrites,
    @Nullable OldRows oldRows,
    @Nullable AuditSchedule audit,
    @Nullable HistorySpec history,
    List<SessionsSpec> sessions,
    List<RollupSpec> rollups,
    boolean log,
    @Nullable Duration schedule,
    Set<Risk> accepted,
    @Nullable String environment,
    Location at) {

  /** Whether the first call copies the rows that are already there. */
  public enum Start {
    BACKFILL,
    NOW
  }

  /** Whether a value from another table is meant as it is now, or as it was at delivery. */
  public enum Lookups {
    FOLLOW,
    FROZEN
  }

  /** What a call does when the source has lost or changed rows. */
  public enum Rewrites {
    STOP,
    FOLLOW,
    KEEP
  }

  /** What becomes of the delivered rows when the definition changes. */
  public enum OldRows {
    REPLAY,
    KEEP
  }

  /** What {@code select} says of a target column; without SQL, the column is not written. */
  public record Selection(@Nullable UserSql sql, Location at) {}

  public Stream<UserSql> userSql() {
    return Stream.of(
            Stream.of(where),
            checks.stream().map(RowCheck::sql),
            select.values().stream().map(Selection::sql),
            summarySql())
        .flatMap(each -> each)
        .filter(Objects::nonNull);
  }

  /** The time that a generated target is partitioned by. */
  public enum PartitionBy {
    RECEIVED,
    EVENT_TIME
  }

  public Stream<TableName> tablesWritten() {
    return Stream.of(
            Stream.of(into),
            Stream.ofNullable(history).map(HistorySpec::into),
            sessions.stream().map(SessionsSpec::into),
            allRollups().map(RollupSpec::into))
        .flatMap(each -> each);
  }

  /** The SQL of its sessions and rollups. */
  public Stream<UserSql> summarySql() {
    return Stream.concat(
        sessions.stream().flatMap(each -> each.measures().stream()).map(ComputedColumn::sql),
        allRollups().flatMap(RollupSpec::userSql));
  }

  private Stream<RollupSpec> allRollups() {
    return Stream.concat(
        rollups.stream(), sessions.stream().flatMap(each -> each.rollups().stream()));
  }
}
