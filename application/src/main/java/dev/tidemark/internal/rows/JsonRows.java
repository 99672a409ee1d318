package dev.tidemark.internal.rows;

import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import java.io.BufferedReader;
import java.io.IOException;

/** Reads JSON Lines. */
final class JsonRows {
  private JsonRows() {}

  static void read(BufferedReader lines, RowSink sink) throws IOException {
    int number = 0;
    for (String line = lines.readLine(); line != null && sink.hasRoom(); line = lines.readLine()) {
      int at = ++number;
      Problems found = new Problems();
      if (line.strip().startsWith("{")) {
        Documents.parse(new Source("row.json", line), found).forEach(row -> sink.add(row, at));
      } else if (!line.isBlank()) {
        sink.error(
            at,
            "this line is not a JSON object",
            "export the table as newline-delimited JSON, or as CSV with a header");
      }
      found
          .all()
          .forEach(
              problem ->
                  sink.error(at, problem.message(), "each line must be one whole JSON object"));
    }
  }
}
