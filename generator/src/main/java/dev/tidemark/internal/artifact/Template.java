package dev.tidemark.internal.artifact;

import dev.tidemark.internal.text.Text;

/** The built-in templates, which a project can override by file name. */
enum Template {
  DATASET,
  TABLE,
  CORRECTED,
  RECENT,
  BETWEEN,
  LATENESS,
  APPENDS,
  APPENDS_WINDOW,
  CHANGES,
  COMMIT_DELAY,
  HEALTH,
  WATERMARK,
  CONSUMER,
  CATCH_UP;

  private final String fileName = Text.lower(name()) + ".sql.ftl";

  String fileName() {
    return fileName;
  }
}
