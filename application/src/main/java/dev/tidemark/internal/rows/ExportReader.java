package dev.tidemark.internal.rows;

import static dev.tidemark.internal.value.Sequences.append;
import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.optional;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.files.TextFiles;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import dev.tidemark.internal.text.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and checks a file of exported rows, and keeps the values that a profile needs. */
public final class ExportReader implements RowSink {
  private static final int MAX_ROWS = 50_000;
  private static final int MAX_PROBLEMS = 10;

  /** What a column is called in a vendor's raw events, where that is more than another spelling. */
  private static final Map<String, String> RAW_NAMES = Map.of("id", "messageid");

  private final Descriptor descriptor;
  private final String name;
  private final Problems problems;
  private final List<ColumnRef> columns = new ArrayList<>();
  private final List<List<@Nullable String>> rows = new ArrayList<>();

  private ExportReader(Descriptor descriptor, String name, Problems problems) {
    this.descriptor = descriptor;
    this.name = name;
    this.problems = problems;
    Stream<ColumnRef> forComputed =
        descriptor.table().columns().stream()
            .filter(
                column ->
                    descriptor.computed().stream()
                        .anyMatch(each -> each.sql().mayRead(column.name())))
            .flatMap(column -> leaves(ColumnRef.to(column)));
    Stream.concat(
            descriptor.referencedColumns().stream()
                .filter(column -> descriptor.table().column(column.root()) != null),
            forComputed)
        .filter(column -> columns.stream().noneMatch(column::isSameAs))
        .forEachOrdered(columns::add);
  }

  private static Stream<ColumnRef> leaves(ColumnRef column) {
    return column.kind() != TypeKind.STRUCT || column.column().isRepeated()
        ? Stream.of(column)
        : column.column().fields().stream()
            .flatMap(
                field ->
                    leaves(new ColumnRef(append(column.path(), field.name()), field, column.at())));
  }

  /** Reads JSON Lines or CSV, plain or gzipped, or one JSON array of rows. */
  public static ExportedRows read(Path file, Descriptor descriptor, Problems problems) {
    ExportReader export = new ExportReader(descriptor, file.toString(), problems);
    try {
      export.readRows(file);
    } catch (IOException | UncheckedIOException e) {
      TextFiles.report(
          file,
          export.name,
          e instanceof UncheckedIOException unchecked
              ? requireNonNull(unchecked.getCause())
              : (IOException) e,
          "give an export of the table as JSON Lines or CSV",
          problems);
    }
    export.checkSize();
    export.checkIsOfThisTable();
    return new ExportedRows(descriptor, export.columns, export.rows);
  }

  private void readRows(Path file) throws IOException {
    int first;
    try (BufferedReader text = TextFiles.open(file)) {
      do {
        first = text.read();
      } while (Character.isWhitespace(first));
    }
    try (BufferedReader lines = new BufferedReader(new BoundedLines(TextFiles.open(file)))) {
      if (first == '[') {
        Documents.read(file, name, problems)
            .forEach(array -> array.asList().forEach(row -> add(row, row.at().line())));
      } else if (first == '{' || first < 0) {
        JsonRows.read(lines, this);
      } else {
        CsvRows.read(lines, this::isNeeded, this);
      }
    }
  }

  private boolean isNeeded(String header) {
    return columns.stream()
        .anyMatch(
            column ->
                folded(column.toString()).equals(folded(header))
                    || folded(column.root()).equals(folded(header)));
  }

  /** A name without what tells receivedAt, received_at and Received At apart. */
  static String folded(String name) {
    return Text.lower(name).replace("_", "").replace(" ", "").replace(".", "");
  }

  @Override
  public boolean hasRoom() {
    return rows.size() <= MAX_ROWS && problems.all().size() < MAX_PROBLEMS;
  }

  @Override
  public void error(int line, String message, String hint) {
    problems.error(at(line), message, hint);
  }

  @Override
  public void add(Node row, int line) {
    List<@Nullable String> cells = new ArrayList<>();
    for (ColumnRef column : columns) {
      cells.add(
          cell(
              find(row, column.path()),
              column.toString(),
              column.kind().isCalendar() && !column.column().isRepeated(),
              line));
    }
    String partition = descriptor.shards() == null ? Partition.PSEUDO_COLUMN : Partition.SUFFIX;
    cells.add(cell(find(row, List.of(partition)), partition, descriptor.shards() == null, line));
    rows.add(cells);
  }

  private static @Nullable Node find(Node row, List<String> path) {
    Node flat = member(row, String.join(".", path));
    Node parent = flat != null || path.size() == 1 ? null : member(row, path.get(0));
    if (parent instanceof Node.Scalar text) {
      // CSV holds a STRUCT as JSON, which some clients wrap in the column's name once more.
      Node parsed =
          Documents.parse(new Source("cell.json", text.text()), new Problems()).stream()
              .findFirst()
              .orElse(parent);
      parent = requireNonNullElse(member(parsed, path.get(0)), parsed);
    }
    return parent == null ? flat : find(parent, path.subList(1, path.size()));
  }

  private static @Nullable Node member(Node row, String key) {
    if (!(row instanceof Node.Mapping mapping) || mapping.get(key) != null) {
      return row.get(key);
    }
    return Stream.of(folded(key), RAW_NAMES.get(key))
        .flatMap(
            wanted ->
                mapping.entries().entrySet().stream()
                    .filter(entry -> folded(entry.getKey()).equals(wanted)))
        .map(entry -> entry.getValue().value())
        .findFirst()
        .orElse(null);
  }

  private @Nullable String cell(@Nullable Node given, String column, boolean time, int line) {
    // The Node.js client writes a time as {"value": "..."}.
    Node value =
        time && given instanceof Node.Mapping
            ? requireNonNullElse(given.get("value"), given)
            : given;
    if (value == null || value.isNull()) {
      return null;
    }
    String text = value instanceof Node.Scalar scalar ? scalar.text() : Json.compact(value);
    try {
      return !time ? text : text.isBlank() ? null : ExportedTimes.read(text.strip()).toString();
    } catch (BadValue bad) {
      error(line, "in " + column + ", " + bad.getMessage(), bad.hint());
      return null;
    }
  }

  private void checkSize() {
    if (rows.size() > MAX_ROWS) {
      error(
          rows.size(),
          "this file has more than the %s rows that can be profiled offline"
              .formatted(Text.number(MAX_ROWS)),
          "export a random sample, with WHERE RAND() < 0.01, or profile on BigQuery");
    }
  }

  /** Without its own time, every row would pass for one that is on time. */
  private void checkIsOfThisTable() {
    EventTime rule = requireNonNull(descriptor.eventTime());
    List<Clock> own = concat(rule.prefer(), optional(rule.original()));
    if (problems.hasErrors() || rows.isEmpty() || rows.size() > MAX_ROWS) {
      return;
    }
    if (isEmpty(rule.received())) {
      error(
          1,
          "no row here has a value for " + rule.received().column(),
          "is this an export of " + descriptor.brief() + "?");
    } else if (!own.isEmpty() && own.stream().allMatch(this::isEmpty)) {
      problems.warning(
          at(1),
          "no row here has a value for %s, so every row counts as on time"
              .formatted(own.get(own.size() - 1).column()),
          "export that column too");
    } else if (descriptor.shards() != null
        && rows.stream().anyMatch(row -> row.get(columns.size()) == null)) {
      problems.warning(
          at(1),
          "rows without a table_suffix count as in the shard of the day that they were received",
          "export _TABLE_SUFFIX AS table_suffix too");
    }
  }

  private boolean isEmpty(Clock clock) {
    return IntStream.range(0, columns.size())
        .anyMatch(
            i ->
                clock.column().isSameAs(columns.get(i))
                    && rows.stream().allMatch(row -> row.get(i) == null));
  }

  private Location at(int line) {
    return new Location(Location.of(name).source(), line, 1);
  }
}
