package dev.tidemark.internal.sandbox.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.script.Database;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAdjusters;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Works out in plain Java what each table with a shape must hold. It shares no code with the SQL
 * that it judges.
 */
record ShapesOracle(Shapes shapes, List<Visit> source, Set<String> erased, List<String> members) {
  /** A row of the target. */
  record Line(Visit visit, Long item, Integer offset) {}

  private boolean isSetAside(Visit visit) {
    return shapes.has(Shapes.Trait.CHECKS) && visit.n() % 7 == 3;
  }

  private boolean isErased(Visit visit) {
    return visit.person() != null && erased.contains(visit.person());
  }

  /**
   * In a log, the last change of a key wins even if it is erased or set aside. A table that has
   * left is not read again, so no copy takes the place of its erased rows.
   */
  private List<Visit> winners() {
    boolean isLog = shapes.rows() == Shapes.Rows.LOG;
    Map<Object, Visit> best = new LinkedHashMap<>();
    for (Visit visit : source) {
      boolean counts =
          isLog || ((!isErased(visit) || !members.contains(visit.table())) && !isSetAside(visit));
      if (counts && !(isLog && visit.id() == null)) {
        best.merge(
            shapes.rows() == Shapes.Rows.ALL || visit.id() == null
                ? visit
                : List.of(visit.table(), visit.id()),
            visit,
            (earlier, later) -> shapes.rows() == Shapes.Rows.FIRST ? earlier : later);
      }
    }
    return best.values().stream()
        .filter(
            visit ->
                !isErased(visit)
                    && !isSetAside(visit)
                    && !(isLog && visit.deletes())
                    && !(shapes.has(Shapes.Trait.FILTERS) && visit.n() % 5 == 1))
        .toList();
  }

  List<Line> target() {
    return winners().stream()
        .flatMap(
            visit ->
                shapes.elements() == Shapes.Elements.NONE
                    ? Stream.of(new Line(visit, null, null))
                    : IntStream.range(0, visit.items() == null ? 0 : visit.items().size())
                        .mapToObj(i -> new Line(visit, visit.items().get(i), i)))
        .toList();
  }

  /** The rows of each session, in order. */
  List<List<Visit>> sessions() {
    List<List<Visit>> sessions = new ArrayList<>();
    Visit last = null;
    for (Visit visit :
        target().stream()
            .map(Line::visit)
            .filter(each -> each.person() != null && each.happened() != null)
            .sorted(Comparator.comparing(Visit::person).thenComparing(Visit::happened))
            .toList()) {
      if (last == null
          || !last.person().equals(visit.person())
          || !visit.happened().isBefore(last.happened().plus(shapes.gap()))) {
        sessions.add(new ArrayList<>());
      }
      sessions.get(sessions.size() - 1).add(visit);
      last = visit;
    }
    return sessions;
  }

  List<String> faults(Database database) {
    List<String> faults = new ArrayList<>();
    List<Visit> rows = target().stream().map(Line::visit).toList();
    boolean isJson = shapes.elements() == Shapes.Elements.IN_JSON;
    Oracle.compare(
        "target",
        isJson
            ? Sandboxes.strings(
                database,
                "SELECT FORMAT('%s %d %d %d', "
                    + (shapes.has(Shapes.Trait.UNION) ? "source_table" : "'null'")
                    + ", n, INT64(item), item_offset) FROM mart.t")
            : Oracle.cells(database, "mart.t", "source_table", "n", "item", "item_offset"),
        target().stream()
            .map(
                each ->
                    Oracle.line(
                        shapes.has(Shapes.Trait.UNION) ? each.visit().table() : null,
                        each.visit().n(),
                        each.item(),
                        each.offset()))
            .toList(),
        faults);
    Oracle.compare(
        "weeks",
        Sandboxes.strings(
            database,
            "SELECT FORMAT('%s %d %d', IFNULL(CAST(period AS STRING), 'null'), n,"
                + " HLL_COUNT.EXTRACT(people)) FROM mart.weekly"),
        totals(
            rows,
            visit ->
                visit.happened() == null
                    ? null
                    : day(visit).with(TemporalAdjusters.previousOrSame(shapes.weekStarts())),
            group -> distinct(group, Visit::person)),
        faults);
    Oracle.compare(
        "all time",
        Oracle.cells(database, "mart.ever", "person", "n", "ids"),
        totals(
            rows,
            visit -> shapes.weekStarts() == DayOfWeek.MONDAY ? visit.person() : null,
            group ->
                shapes.rows() == Shapes.Rows.LAST
                    ? distinct(group, Visit::id)
                    : numbers(group).getMin()),
        faults);
    if (shapes.gap() != null) {
      Oracle.compare(
          "sessions",
          Oracle.cells(
              database,
              "mart.sessions",
              "person",
              "session_id",
              "started_at",
              "ended_at",
              "n",
              "latest"),
          sessions().stream()
              .map(
                  each ->
                      Oracle.line(
                          each.get(0).person(),
                          id(each.get(0)),
                          each.get(0).happened(),
                          each.get(each.size() - 1).happened(),
                          each.size(),
                          numbers(each).getMax()))
              .toList(),
          faults);
      Oracle.compare(
          "days of sessions",
          Oracle.cells(database, "mart.daily", "period", "n", "longest"),
          totals(
              sessions(),
              each -> day(each.get(0)),
              group -> group.stream().mapToInt(List::size).max().orElseThrow()),
          faults);
    }
    return faults;
  }

  /** Each group with its size and one more figure. */
  private static <T> List<String> totals(
      List<T> rows, Function<T, Object> group, Function<List<T>, Object> figure) {
    return rows.stream()
        .collect(Collectors.groupingBy(row -> String.valueOf(group.apply(row))))
        .entrySet()
        .stream()
        .map(
            each ->
                Oracle.line(each.getKey(), each.getValue().size(), figure.apply(each.getValue())))
        .toList();
  }

  private static LocalDate day(Visit visit) {
    return visit.happened().atZone(Shapes.ZONE).toLocalDate();
  }

  private static long distinct(List<Visit> rows, Function<Visit, String> value) {
    return rows.stream().map(value).filter(Objects::nonNull).distinct().count();
  }

  private static LongSummaryStatistics numbers(List<Visit> rows) {
    return rows.stream().mapToLong(Visit::n).summaryStatistics();
  }

  /** Users store these ids, so the way to make one must never change. */
  private static String id(Visit first) {
    try {
      return HexFormat.of()
          .formatHex(
              MessageDigest.getInstance("MD5")
                  .digest(
                      ("\""
                              + first.person()
                              + "\","
                              + ChronoUnit.MICROS.between(Instant.EPOCH, first.happened()))
                          .getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
