package dev.tidemark.internal.engine;

/** How a plan or a profile is printed. */
public enum ReportFormat {
  TEXT,
  MARKDOWN,
  JSON
}
