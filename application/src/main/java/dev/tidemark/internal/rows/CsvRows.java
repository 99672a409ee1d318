package dev.tidemark.internal.rows;

import static java.util.Objects.requireNonNullElse;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.text.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Reads CSV. The header is the first line that names a needed column, and it shows the separator.
 */
final class CsvRows {
  private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');
  private static final int MAX_TITLE_LINES = 20;

  /** How databases and data frames write a missing value. */
  private static final Set<String> MISSING = Set.of("", "NULL", "null", "\\N", "NaT");

  private static final Pattern ROUNDED = Pattern.compile("\\d[.,]\\d{1,8}E\\+(09|1\\d)");

  private CsvRows() {}

  static void read(BufferedReader in, Predicate<String> isNeeded, RowSink sink) throws IOException {
    int number = 0;
    for (String line = in.readLine();
        line != null && number <= MAX_TITLE_LINES;
        line = in.readLine()) {
      number++;
      for (char separator : SEPARATORS) {
        List<String> header = fields(line, separator);
        if (header.stream().anyMatch(isNeeded)
            && (header.size() > 1 || line.chars().noneMatch(c -> SEPARATORS.contains((char) c)))) {
          readRows(in, separator, header, number, isNeeded, sink);
          return;
        }
      }
    }
    sink.error(
        1,
        "this is neither JSON nor CSV with a header that names the table's time columns",
        "export the table as CSV with a header, or as newline-delimited JSON");
  }

  private static List<String> fields(String line, char separator) {
    try {
      return reader(separator).ofCsvRecord(line).stream()
          .findFirst()
          .map(record -> record.getFields().stream().map(String::strip).toList())
          .orElse(List.of());
    } catch (CsvParseException notThisSeparator) {
      return List.of();
    }
  }

  private static CsvReader.CsvReaderBuilder reader(char separator) {
    return CsvReader.builder()
        .fieldSeparator(separator)
        .trimWhitespacesAroundQuotes(true)
        .allowExtraFields(true)
        .allowMissingFields(true);
  }

  private static void readRows(
      BufferedReader in,
      char separator,
      List<String> header,
      int headerLine,
      Predicate<String> isNeeded,
      RowSink sink) {
    List<String> needed = header.stream().filter(isNeeded).map(ExportReader::folded).toList();
    if (Set.copyOf(needed).size() < needed.size()) {
      sink.error(headerLine, "this header names a column twice", "keep one of them");
    }
    int line = headerLine;
    try {
      for (CsvRecord record : reader(separator).ofCsvRecord(in)) {
        line = headerLine + (int) record.getStartingLineNumber();
        if (!sink.hasRoom()) {
          return;
        }
        if (!record.getFields().stream().allMatch(String::isBlank)) {
          addRow(header, record.getFields(), line, isNeeded, sink);
        }
      }
    } catch (CsvParseException e) {
      sink.error(
          line + 1,
          "this is not valid CSV: " + requireNonNullElse(e.getCause(), e).getMessage(),
          "look for a quote that is not closed");
    }
  }

  private static void addRow(
      List<String> header,
      List<String> fields,
      int line,
      Predicate<String> isNeeded,
      RowSink sink) {
    if (fields.stream().skip(header.size()).anyMatch(field -> !field.isBlank())
        || header.stream().skip(fields.size()).anyMatch(name -> !name.isBlank())) {
      sink.error(
          line,
          "this row has %s, and the header has %s"
              .formatted(Text.count(fields.size(), "field"), header.size()),
          "put a field in double quotes if it holds the separator, and close every quote");
      return;
    }
    Location nowhere = Location.of("");
    Map<String, Node.Entry> cells = new LinkedHashMap<>();
    for (int i = 0; i < Math.min(header.size(), fields.size()); i++) {
      String text = fields.get(i).strip();
      if (isNeeded.test(header.get(i)) && ROUNDED.matcher(text).matches()) {
        sink.error(
            line,
            "a spreadsheet has rounded " + header.get(i) + " to " + text,
            "use the exported file itself, without saving it from a spreadsheet");
      } else if (!MISSING.contains(text)) {
        cells.put(header.get(i), new Node.Entry(nowhere, new Node.Scalar(text, false, nowhere)));
      }
    }
    sink.add(new Node.Mapping(cells, nowhere), line);
  }
}
