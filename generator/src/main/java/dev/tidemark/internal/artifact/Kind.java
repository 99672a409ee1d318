package dev.tidemark.internal.artifact;

import dev.tidemark.internal.text.Text;

/** The kinds of artifact, in an order in which they can be created. */
public enum Kind {
  DATASET,
  TABLE,
  WATERMARK,
  VIEW,
  TABLE_FUNCTION,
  PROCEDURE,
  SCHEDULE,
  /** The entries of a dataset that authorise views and functions. They have no file. */
  ACCESS_LIST,
  SCRIPT;

  /** Where BigQuery keeps the objects of a kind. */
  public enum Home {
    DATASETS,
    TABLES,
    ROUTINES,
    TRANSFERS,
    NOWHERE
  }

  public Home home() {
    return switch (this) {
      case DATASET, ACCESS_LIST -> Home.DATASETS;
      case SCHEDULE -> Home.TRANSFERS;
      case TABLE, WATERMARK, VIEW -> Home.TABLES;
      case TABLE_FUNCTION, PROCEDURE -> Home.ROUTINES;
      case SCRIPT -> Home.NOWHERE;
    };
  }

  public boolean isDeployed() {
    return home() != Home.NOWHERE;
  }

  /** True if dropping or replacing such an object loses no rows. */
  public boolean isReplaceable() {
    return switch (this) {
      case VIEW, TABLE_FUNCTION, PROCEDURE, SCRIPT -> true;
      case DATASET, TABLE, WATERMARK, SCHEDULE, ACCESS_LIST -> false;
    };
  }

  public String label() {
    return this == WATERMARK ? "watermark table" : Text.lower(name()).replace('_', ' ');
  }
}
