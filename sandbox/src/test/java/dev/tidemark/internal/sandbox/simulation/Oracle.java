package dev.tidemark.internal.sandbox.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.hash.Hashing;
import com.google.zetasql.ZetaSQLValue.ValueProto;
import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.sandbox.storage.StoredTable;
import dev.tidemark.internal.sandbox.zeta.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Works out in plain Java what each table of a pipeline must hold. It shares no code with the SQL
 * that it judges.
 */
public record Oracle(Pipeline pipeline, Set<String> erased, Map<String, Long> rates) {
  Oracle(Pipeline pipeline) {
    this(pipeline, Set.of(), Map.of());
  }

  private Stream<Event> unerased(List<Event> source) {
    return source.stream()
        .filter(event -> event.owner() == null || !erased.contains(event.owner()));
  }

  private boolean isRejected(Event event) {
    return pipeline.has(Pipeline.Extra.CHECKS) && event.amount() != null && event.amount() <= 10;
  }

  private Long worth(Event event) {
    Long rate = event.status() == null ? null : rates.get(event.status());
    return rate == null || event.amount() == null ? null : Long.valueOf(rate * event.amount());
  }

  /** The winning copy of each key, and every row without a key. */
  List<Event> winners(List<Event> source) {
    Map<Object, Event> best = new LinkedHashMap<>();
    unerased(source)
        .filter(event -> !isRejected(event))
        .forEach(
            event ->
                best.merge(
                    hasKey(event) ? key(event) : event,
                    event,
                    (one, other) -> order().compare(one, other) <= 0 ? one : other));
    return List.copyOf(best.values());
  }

  List<Event> target(List<Event> source) {
    return winners(source).stream()
        .filter(event -> !pipeline.filters() || "paid".equals(event.status()))
        .toList();
  }

  boolean hasKey(Event event) {
    Pipeline.Copies copies = pipeline.copies();
    return copies != null
        && (copies.nullsEqual()
            ? key(event).stream().anyMatch(Objects::nonNull)
            : !key(event).contains(null));
  }

  private List<Object> key(Event event) {
    List<Object> key = new ArrayList<>();
    pipeline
        .copies()
        .key()
        .forEach(
            part ->
                key.add(
                    switch (part) {
                      case "id" -> event.id();
                      case "status" -> event.status();
                      default -> event.happened();
                    }));
    return key;
  }

  /** Tables of keys store these digests, so the way to make one must never change. */
  private static String digest(List<Object> key) {
    List<String> parts =
        key.stream().map(part -> part == null ? "null" : "\"" + part + "\"").toList();
    String json =
        parts.size() == 1 ? parts.get(0) : parts.stream().collect(joining(",\"\":", "{\"\":", "}"));
    return Hashing.sha256().hashString(json, UTF_8).toString().substring(0, 32);
  }

  private Comparator<Event> order() {
    return by(event -> pipeline.copies().byVersion() ? event.version() : null)
        .thenComparing(by(Event::ingestedAt))
        .thenComparing(by(Event::time));
  }

  private <T extends Comparable<T>> Comparator<Event> by(Function<Event, T> value) {
    return Comparator.comparing(
        value,
        Comparator.nullsLast(
            pipeline.copies().keepsLast()
                ? Comparator.<T>reverseOrder()
                : Comparator.<T>naturalOrder()));
  }

  /** How the tables differ from what these rows of the source must make of them. */
  List<String> faults(Database database, List<Event> source) {
    List<Event> target = target(source);
    List<String> faults = new ArrayList<>();
    compare(
        "target",
        cells(database, "mart.t", "n", "id", "amount", "timestamp", "worth"),
        target.stream()
            .map(each -> line(each.n(), each.id(), each.amount(), each.time(), worth(each)))
            .toList(),
        faults);
    if (pipeline.has(Pipeline.Extra.CHECKS)) {
      compare(
          "rejected",
          Sandboxes.strings(database, "SELECT JSON_VALUE(source_row.n) FROM mart.t_copy_rejected"),
          unerased(source).filter(this::isRejected).map(each -> line(each.n())).toList(),
          faults);
    }
    if (pipeline.copies() != null) {
      compare(
          "keys",
          keys(database),
          winners(source).stream()
              .filter(this::hasKey)
              .map(each -> line(digest(key(each)), each.time()))
              .toList(),
          faults);
    }
    for (int i = 0; i < pipeline.rollups().size(); i++) {
      Pipeline.Totals totals = pipeline.rollups().get(i);
      Stream<String> columns =
          Stream.concat(Stream.of("period", "status"), totals.measures().stream().map(Enum::name));
      compare(
          "rollup",
          cells(database, "mart.r" + i, columns.toArray(String[]::new)),
          rollup(totals, target),
          faults);
    }
    return faults;
  }

  private List<String> rollup(Pipeline.Totals totals, List<Event> target) {
    Map<String, List<Event>> groups =
        target.stream()
            .filter(each -> !totals.filters() || each.n() % 3 > 0)
            .collect(
                Collectors.groupingBy(
                    each ->
                        line(
                            period(totals.every(), each.time()),
                            totals.byStatus() ? each.status() : null)));
    return groups.entrySet().stream()
        .map(
            group ->
                group.getKey()
                    + " "
                    + line(
                        totals.measures().stream()
                            .map(measure -> measure(measure, group.getValue()))
                            .toArray()))
        .toList();
  }

  private static Object period(String every, Instant time) {
    if (time == null) {
      return null;
    }
    ZonedDateTime local = time.atZone(Pipeline.ZONE);
    return switch (every) {
      case "hour" -> local.truncatedTo(ChronoUnit.HOURS).toInstant();
      case "day" -> local.toLocalDate();
      default -> local.toLocalDate().withDayOfMonth(1);
    };
  }

  private Object measure(Pipeline.Measure measure, List<Event> rows) {
    LongSummaryStatistics amounts =
        rows.stream()
            .map(Event::amount)
            .filter(Objects::nonNull)
            .mapToLong(Long::longValue)
            .summaryStatistics();
    UnaryOperator<Object> ifAny = value -> amounts.getCount() == 0 ? null : value;
    return switch (measure) {
      case ROW_TOTAL -> rows.size();
      case AMOUNTS -> amounts.getCount();
      case LARGE ->
          rows.stream().filter(each -> each.amount() != null && each.amount() > 50).count();
      case TOTAL -> ifAny.apply(amounts.getSum());
      case MEAN -> ifAny.apply(amounts.getAverage());
      case QUARTERS -> ifAny.apply(amounts.getSum() / 4.0);
      case LOWEST -> ifAny.apply(amounts.getMin());
      case WORTH ->
          rows.stream().map(this::worth).filter(Objects::nonNull).reduce(Long::sum).orElse(null);
      case DEAREST ->
          rows.stream().map(this::worth).filter(Objects::nonNull).max(Long::compare).orElse(null);
      case NEWEST -> rows.stream().mapToLong(Event::n).max().orElseThrow();
      case IDS -> rows.stream().map(Event::id).filter(Objects::nonNull).distinct().count();
    };
  }

  static void compare(
      String table, List<String> actual, List<String> expected, List<String> faults) {
    List<String> surplus = new ArrayList<>(actual);
    for (String row : expected) {
      if (!surplus.remove(row)) {
        faults.add(table + " lacks " + row);
      }
    }
    surplus.forEach(row -> faults.add(table + " has too much: " + row));
  }

  public static List<StoredTable.Row> rows(Database database, String table) {
    return database.table(table).rowsAfter(commit -> true);
  }

  /** A column that the table lacks reads as NULL. */
  static List<String> cells(Database database, String table, String... columns) {
    return rows(database, table).stream()
        .map(row -> line(Stream.of(columns).map(row::cell).map(Oracle::value).toArray()))
        .toList();
  }

  static Object value(ValueProto cell) {
    return switch (cell.getValueCase()) {
      case VALUE_NOT_SET -> null;
      case INT64_VALUE -> cell.getInt64Value();
      case DOUBLE_VALUE -> cell.getDoubleValue();
      case STRING_VALUE -> cell.getStringValue();
      case BYTES_VALUE -> HexFormat.of().formatHex(cell.getBytesValue().toByteArray());
      case DATE_VALUE -> LocalDate.ofEpochDay(cell.getDateValue());
      case NUMERIC_VALUE -> decimal(cell.getNumericValue().toByteArray());
      default -> Types.instant(cell);
    };
  }

  private static String decimal(byte[] littleEndian) {
    byte[] bytes = new byte[littleEndian.length];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = littleEndian[bytes.length - 1 - i];
    }
    return new BigDecimal(new BigInteger(bytes), 9).stripTrailingZeros().toPlainString();
  }

  /** An engine's running average can differ from a quotient in its last bit. */
  /** The digest and the event time of each key, loose or packed. */
  private static List<String> keys(Database database) {
    List<String> keys =
        new ArrayList<>(cells(database, "mart.t_copy_keys", "tidemark_key", "tidemark_event_time"));
    for (StoredTable.Row bucket : rows(database, "mart.t_copy_packs")) {
      for (int slot = 0;
          slot < bucket.cell("tidemark_key").getArrayValue().getElementCount();
          slot++) {
        keys.add(
            line(
                packed(bucket, "tidemark_key", slot), packed(bucket, "tidemark_event_time", slot)));
      }
    }
    return keys;
  }

  private static Object packed(StoredTable.Row bucket, String column, int slot) {
    var element = bucket.cell(column).getArrayValue().getElement(slot);
    return value(element.hasStructValue() ? element.getStructValue().getField(0) : element);
  }

  static String line(Object... values) {
    return Arrays.stream(values)
        .map(
            each ->
                each instanceof Double number
                    ? String.format(Locale.ROOT, "%.10f", number + 0.0)
                    : String.valueOf(each))
        .collect(joining(" "));
  }

  /** The windows of the run log join, and count the rows that were read and inserted. */
  List<String> logFaults(Database database, List<Event> source) {
    List<String> faults = new ArrayList<>();
    Instant previous = null;
    long written = 0;
    long held = 0;
    // After a change in another table, rows are read and written again.
    boolean rereads = pipeline.has(Pipeline.Extra.ERASES) || pipeline.has(Pipeline.Extra.FOLLOWS);
    for (StoredTable.Row run : rows(database, "mart.t_copy_runs")) {
      String kind = run.cell("kind").getStringValue();
      Instant start = Types.instant(run.cell("window_start"));
      Instant end = Types.instant(run.cell("window_end"));
      ToLongFunction<String> count = name -> run.cell("rows_" + name).getInt64Value();
      written += count.applyAsLong("written");
      held += count.applyAsLong("written") - count.applyAsLong("removed");
      List<Long> fates =
          Stream.of("written", "rejected", "duplicate", "filtered")
              .map(count::applyAsLong)
              .toList();
      if (Collections.min(fates) < 0
          || fates.stream().mapToLong(Long::longValue).sum() != count.applyAsLong("read")
          || (pipeline.copies() == null
              && kind.equals("append")
              && count.applyAsLong("duplicate") != 0)) {
        faults.add("the " + kind + " from " + start + " does not account for its rows: " + fates);
      }
      if (kind.equals("replay")) {
        continue;
      }
      if (previous != null && !previous.equals(start)) {
        faults.add("the window from " + start + " does not join the one to " + previous);
      }
      long read =
          source.stream()
              .map(Event::committedAt)
              .filter(
                  time -> (!kind.equals("append") || !time.isBefore(start)) && time.isBefore(end))
              .count();
      if (rereads ? count.applyAsLong("read") < read : count.applyAsLong("read") != read) {
        faults.add("the window from " + start + " does not count its " + read + " rows");
      }
      previous = end;
    }
    long inserted =
        database.table("mart.t").commits().stream()
            .mapToLong(commit -> commit.write().appended().size())
            .sum();
    if (held != rows(database, "mart.t").size()) {
      faults.add("the log leaves " + held + " rows in the target");
    }
    if ((written != inserted && !pipeline.has(Pipeline.Extra.FOLLOWS))
        || !Objects.equals(previous, watermark(database))) {
      faults.add("the log has " + written + " of " + inserted + " rows, and ends at " + previous);
    }
    return faults;
  }

  static Instant watermark(Database database) {
    return Types.instant(rows(database, "mart.t_copy_watermark").get(0).cell("watermark"));
  }

  /** The differences that an audit finds, as "table day missing surplus". */
  static List<String> differences(Database database, String audit, Map<String, Instant> range) {
    return database.run(audit, range, statement -> {}).values().stream()
        .filter(row -> value(row.get(4)) == null)
        .map(
            row ->
                row.subList(0, 4).stream()
                    .map(cell -> String.valueOf(value(cell)))
                    .collect(joining(" ")))
        .toList();
  }

  /** A fault for each row in the dataset mart that still names an erased key. */
  static List<String> traces(Database database, Build build, Set<String> erased) {
    return build.artifacts().stream()
        .filter(each -> each.kind().home() == Kind.Home.TABLES && each.path().startsWith("mart/"))
        .flatMap(table -> rows(database, table.name().toString()).stream())
        .filter(row -> erased.stream().anyMatch(row.values().toString()::contains))
        .map(row -> "an erased key is left in " + row)
        .toList();
  }
}
