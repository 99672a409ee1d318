package dev.tidemark.internal.rows;

import dev.tidemark.internal.document.Node;

/** Takes the rows of a file as they are read. */
interface RowSink {
  /** False once there are too many rows or too many problems to go on. */
  boolean hasRoom();

  void add(Node row, int line);

  void error(int line, String message, String hint);
}
