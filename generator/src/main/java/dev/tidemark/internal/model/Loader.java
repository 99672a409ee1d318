package dev.tidemark.internal.model;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A tool that copies another system's tables into BigQuery, known by the column that it adds. */
public enum Loader {
  FIVETRAN("Fivetran", "_fivetran_synced", "merges updates and deletes into its tables"),
  AIRBYTE(
      "Airbyte",
      "_airbyte_extracted_at",
      "merges updates into its tables, except in its plain append modes"),
  EARLY_AIRBYTE(
      "Airbyte",
      "_airbyte_emitted_at",
      "merges updates into its tables, except in its plain append modes"),
  DATASTREAM("Datastream", "datastream_metadata", "merges updates and deletes into this table");

  public final String title;
  public final String column;
  private final String habit;

  Loader(String title, String column, String habit) {
    this.title = title;
    this.column = column;
    this.habit = habit;
  }

  public static @Nullable Loader of(List<Column> columns) {
    return Arrays.stream(values())
        .filter(loader -> Column.find(columns, loader.column) != null)
        .findFirst()
        .orElse(null);
  }

  /** Why APPENDS would miss changes to a table with these columns; null if it only ever grows. */
  public @Nullable String whyAppendsMisses(List<Column> columns) {
    List<Column> metadata = requireNonNull(Column.find(columns, column)).fields();
    boolean appendsOnly =
        Column.find(metadata, "change_type") != null || Column.find(metadata, "is_deleted") != null;
    return appendsOnly ? null : title + " " + habit + ", and APPENDS shows only inserted rows";
  }

  /** True if it has a mode that only appends, which its columns don't show. */
  public boolean canOnlyAppend() {
    return this == AIRBYTE || this == EARLY_AIRBYTE;
  }

  /** Airbyte clusters a table by its key as well when it merges into it. */
  public boolean isClusteredForMerges(List<String> clustering) {
    return canOnlyAppend() && clustering.stream().anyMatch(name -> !name.equalsIgnoreCase(column));
  }
}
