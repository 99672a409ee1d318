package dev.tidemark.internal.rows;

import dev.tidemark.internal.text.Text;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;

/** Stops at a line that is too long to hold, before anything tries to. */
final class BoundedLines extends FilterReader {
  private static final int MAX_CHARACTERS = 16_000_000;

  private int line = 1;
  private int length;

  BoundedLines(Reader in) {
    super(in);
  }

  @Override
  public int read(char[] buffer, int offset, int wanted) throws IOException {
    int count = in.read(buffer, offset, wanted);
    for (int i = offset; i < offset + count; i++) {
      line += buffer[i] == '\n' ? 1 : 0;
      length = buffer[i] == '\n' || buffer[i] == '\r' ? 0 : length + 1;
      if (length > MAX_CHARACTERS) {
        throw new IOException(
            "line %s is longer than the limit of %s characters"
                .formatted(line, Text.number(MAX_CHARACTERS)));
      }
    }
    return count;
  }
}
