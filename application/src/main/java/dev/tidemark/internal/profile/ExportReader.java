package dev.tidemark.internal.profile;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.files.TextFiles;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Values;
import java.io.BufferedReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads and checks a file of exported rows. */
public final class ExportReader {
  private static final int MAX_ROWS = 50_000;
  private static final int MAX_PROBLEMS = 10;
  private static final BigDecimal YEAR_5138 = BigDecimal.TEN.pow(11);

  private final Descriptor descriptor;
  private final String name;
  private final Problems problems;
  private final List<ColumnRef> columns = new ArrayList<>();
  private final List<List<@Nullable String>> rows = new ArrayList<>();

  private ExportReader(Descriptor descriptor, String name, Problems problems) {
    this.descriptor = descriptor;
    this.name = name;
    this.problems = problems;
    descriptor.referencedColumns().stream()
        .filter(column -> columns.stream().noneMatch(column::isSameAs))
        .forEachOrdered(columns::add);
  }

  /** Reads JSON Lines, plain or gzipped, or one JSON array of rows. */
  public static ExportedRows read(Path file, Descriptor descriptor, Problems problems) {
    ExportReader export = new ExportReader(descriptor, file.toString(), problems);
    try (BufferedReader lines = TextFiles.open(file)) {
      int number = 0;
      for (String line = lines.readLine();
          line != null && export.hasRoom();
          line = lines.readLine()) {
        number++;
        if (export.rows.isEmpty() && line.strip().startsWith("[")) {
          Documents.read(file, export.name, problems)
              .forEach(array -> array.asList().forEach(row -> export.add(row, row.at().line())));
          break;
        }
        export.addLine(line, number);
      }
    } catch (IOException e) {
      problems.error(
          Location.of(export.name),
          "can't read this file: " + Failure.reason(e),
          "give an export of the table as JSON Lines");
    }
    export.checkSize();
    export.checkIsOfThisTable();
    return new ExportedRows(descriptor, export.columns, export.rows);
  }

  private boolean hasRoom() {
    return rows.size() <= MAX_ROWS && problems.all().size() < MAX_PROBLEMS;
  }

  private void checkSize() {
    if (rows.size() > MAX_ROWS) {
      problems.error(
          at(rows.size()),
          "this file has more than the "
              + Text.number(MAX_ROWS)
              + " rows that can be profiled offline",
          "export a random sample, with WHERE RAND() < 0.01, or profile on BigQuery");
    }
  }

  private void addLine(String line, int number) {
    Problems found = new Problems();
    if (line.strip().startsWith("{")) {
      Documents.parse(new Source("row.json", line), found).forEach(row -> add(row, number));
    } else if (!line.isBlank()) {
      problems.error(
          at(number),
          "this line is not a JSON object",
          "export the table as newline-delimited JSON");
    }
    found
        .all()
        .forEach(
            problem ->
                problems.error(
                    at(number), problem.message(), "each line must be one whole JSON object"));
  }

  private void add(Node row, int line) {
    List<@Nullable String> cells = new ArrayList<>();
    for (ColumnRef column : columns) {
      cells.add(cell(row, column.path(), column.kind().isCalendar(), line));
    }
    String partition = cell(row, List.of(Partition.PSEUDO_COLUMN), true, line);
    cells.add(partition != null ? partition : cell(row, List.of("partition_time"), true, line));
    rows.add(cells);
  }

  private @Nullable String cell(Node row, List<String> path, boolean time, int line) {
    Node value = row;
    for (String key : path) {
      value =
          value instanceof Node.Mapping mapping
              ? mapping.entries().entrySet().stream()
                  .filter(entry -> entry.getKey().equalsIgnoreCase(key))
                  .map(entry -> entry.getValue().value())
                  .findFirst()
                  .orElse(null)
              : null;
    }
    if (value == null || value.isNull()) {
      return null;
    }
    String text = value instanceof Node.Scalar scalar ? scalar.text() : Json.compact(value);
    try {
      return !time ? text : text.isBlank() ? null : instant(text).toString();
    } catch (BadValue bad) {
      problems.error(
          at(line), "in " + String.join(".", path) + ", " + bad.getMessage(), bad.hint());
      return null;
    }
  }

  /** BigQuery's API writes a TIMESTAMP as seconds since 1970. */
  private static Instant instant(String text) {
    if (!text.matches("\\d{1,20}(\\.\\d{1,20})?([eE]\\+?\\d\\d?)?")) {
      return Values.instant(text);
    }
    BigDecimal seconds = new BigDecimal(text);
    if (seconds.compareTo(YEAR_5138) >= 0) {
      throw new BadValue(
          text + " could be milliseconds or microseconds",
          "export times as text, or as seconds since 1970");
    }
    return Instant.EPOCH.plus(seconds.movePointRight(6).longValue(), ChronoUnit.MICROS);
  }

  private void checkIsOfThisTable() {
    ColumnRef received = requireNonNull(descriptor.eventTime()).received().column();
    int index =
        IntStream.range(0, columns.size())
            .filter(i -> received.isSameAs(columns.get(i)))
            .findFirst()
            .orElseThrow();
    if (!problems.hasErrors()
        && !rows.isEmpty()
        && rows.stream().allMatch(row -> row.get(index) == null)) {
      problems.error(
          at(1),
          "no row here has a value for " + received,
          "is this an export of " + descriptor.name().brief() + "?");
    }
  }

  private Location at(int line) {
    return new Location(Location.of(name).source(), line, 1);
  }
}
