package dev.tidemark.internal.sandbox.simulation;

import dev.tidemark.internal.sandbox.script.Database;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The choices of a simulated change log, and what they must make of its changes by one sorted pass
 * in plain Java.
 */
record LogPipeline(Set<Trait> traits) {
  enum Trait {
    IN_PLACE,
    HISTORY,
    PARTIAL,
    FILTERS,
    CHECKS,
    ERASES,
    BY_EVENT_TIME
  }

  /** A state of a key, from one time until another. */
  record Version(Change row, Instant from, Instant to) {}

  static LogPipeline of(Trait... traits) {
    return new LogPipeline(Set.of(traits));
  }

  static LogPipeline random(Random random, boolean inPlace) {
    Set<Trait> traits = EnumSet.allOf(Trait.class);
    traits.removeIf(
        trait ->
            trait == Trait.IN_PLACE
                ? !inPlace
                : (inPlace && trait == Trait.PARTIAL) || random.nextInt(5) < 2);
    return new LogPipeline(traits);
  }

  boolean has(Trait trait) {
    return traits.contains(trait);
  }

  String yaml() {
    String consumer =
        "consumers: {name: c, into: mart.t"
            + (has(Trait.FILTERS) ? ", where: status = 'paid', accept: remembered_changes" : "")
            + (has(Trait.CHECKS) ? ", checks: {name: positive, sql: amount > 0}" : "")
            + (has(Trait.BY_EVENT_TIME) ? ", partition_by: event_time" : "")
            + (has(Trait.HISTORY) ? ", history: {into: mart.h, track: [status, size]}" : "")
            + ", rollups: {into: mart.r, measures: [{name: total, type: INT64, sql: SUM(amount)},"
            + " {name: most, type: INT64, sql: MAX(size)}]}}";
    return """
    table: raw.t
    columns: %s
    computed: {name: size, type: INT64, sql: CAST(LENGTH(note) AS INT64)}
    event_time: {original: none, sent: none, received: made_at}
    """
            .formatted(Change.COLUMNS)
        + (has(Trait.IN_PLACE)
            ? "changes: {key: id, " + consumer + "}\n"
            : "ingestion_time: ingested_at\n"
                + "change_log: {key: id, order_by: lsn, deleted_when: op = 'd'"
                + (has(Trait.PARTIAL) ? ", unchanged_when: {note: note IS NULL}" : "")
                + "}\nappends: {"
                + consumer
                + "}\n")
        + (has(Trait.ERASES)
            ? """
            erase: {key: owner, listed_in: raw.erased}
            ---
            {table: raw.erased, columns: {name: owner, type: STRING}}
            """
            : "");
  }

  /**
   * @param asView true to leave out what only the consumer does
   */
  List<Version> versions(List<Change> changes, Set<String> erased, boolean asView) {
    Predicate<Change> isSetAside =
        each -> !asView && has(Trait.CHECKS) && !each.deletes() && each.amount() <= 0;
    List<Change> sorted =
        changes.stream()
            .filter(each -> each.id() != null && each.lsn() != null)
            .map(each -> erased.contains(String.valueOf(each.owner())) ? each.asDelete() : each)
            .sorted(
                Comparator.comparing(Change::id)
                    .thenComparing(Change::lsn)
                    .thenComparing(each -> !each.deletes())
                    .thenComparing(each -> each.deletes() ? each.at() : Instant.MIN)
                    .thenComparing(each -> !isSetAside.test(each))
                    .thenComparing(Change::tag))
            .toList();
    List<Version> versions = new ArrayList<>();
    Version open = null;
    Instant clock = Instant.MIN;
    String note = null;
    for (int i = 0; i < sorted.size(); i++) {
      Change change = sorted.get(i);
      Change next =
          i + 1 < sorted.size() && sorted.get(i + 1).id().equals(change.id())
              ? sorted.get(i + 1)
              : null;
      note =
          has(Trait.PARTIAL) && !change.deletes() && change.note() == null ? note : change.note();
      // Of changes that tie, the last counts, and so does a delete that was made before another.
      boolean endsVersion =
          change.deletes()
              && sorted.stream()
                  .anyMatch(
                      each ->
                          each.id().equals(change.id())
                              && each.lsn().equals(change.lsn())
                              && each.at().isAfter(change.at()));
      if (next != null && next.lsn().equals(change.lsn()) && !endsVersion) {
        continue;
      }
      clock =
          Collections.max(List.of(clock, has(Trait.IN_PLACE) ? change.committedAt() : change.at()));
      boolean shown =
          !change.deletes()
              && !isSetAside.test(change)
              && (asView || !has(Trait.FILTERS) || change.status().equals("paid"));
      if (open != null
          && !(shown
              && open.row().status().equals(change.status())
              && Objects.equals(open.row().note(), note))) {
        versions.add(new Version(open.row(), open.from(), clock));
        open = null;
      }
      if (shown) {
        open = new Version(change.withNote(note), open == null ? clock : open.from(), null);
      }
      if (next == null) {
        Stream.ofNullable(open).forEach(versions::add);
        open = null;
        clock = Instant.MIN;
        note = null;
      }
    }
    return versions;
  }

  private static Integer size(Change row) {
    return row.note() == null ? null : row.note().length();
  }

  private static String line(Change row) {
    return Oracle.line(row.id(), row.tag(), row.note(), size(row));
  }

  private static List<Change> open(List<Version> versions) {
    return versions.stream().filter(each -> each.to() == null).map(Version::row).toList();
  }

  /** How the consumer's tables differ from what these changes must make of them. */
  List<String> faults(Database database, List<Change> changes, Set<String> erased) {
    List<Version> versions = versions(changes, erased, false);
    List<String> faults = new ArrayList<>();
    Oracle.compare(
        "target",
        Oracle.cells(database, "mart.t", "id", "tag", "note", "size"),
        open(versions).stream().map(LogPipeline::line).toList(),
        faults);
    if (has(Trait.HISTORY)) {
      Oracle.compare(
          "history",
          Oracle.cells(database, "mart.h", "id", "tag", "note", "size", "valid_from", "valid_to"),
          versions.stream()
              .map(each -> Oracle.line(line(each.row()), each.from(), each.to()))
              .toList(),
          faults);
    }
    Oracle.compare(
        "rollup",
        Oracle.cells(database, "mart.r", "period", "total", "most"),
        open(versions).stream()
            .collect(Collectors.groupingBy(row -> LocalDate.ofInstant(row.at(), ZoneOffset.UTC)))
            .entrySet()
            .stream()
            .map(
                day ->
                    Oracle.line(
                        day.getKey(),
                        day.getValue().stream().mapToLong(Change::amount).sum(),
                        day.getValue().stream()
                            .map(LogPipeline::size)
                            .filter(Objects::nonNull)
                            .max(Integer::compare)
                            .orElse(null)))
            .toList(),
        faults);
    return faults;
  }

  List<String> faultsOfView(Database database, List<Change> changes, Set<String> erased) {
    List<String> faults = new ArrayList<>();
    Oracle.compare(
        "view",
        database.run("SELECT id, tag, note, size FROM raw.t_current").values().stream()
            .map(row -> Oracle.line(row.stream().map(Oracle::value).toArray()))
            .toList(),
        open(versions(changes, erased, true)).stream().map(LogPipeline::line).toList(),
        faults);
    return faults;
  }
}
