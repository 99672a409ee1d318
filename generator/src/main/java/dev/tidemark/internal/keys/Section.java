package dev.tidemark.internal.keys;

import dev.tidemark.internal.text.Text;
import java.util.List;

/** The keys that each part of a file may hold. A test keeps the JSON Schemas and docs in step. */
public enum Section {
  PROJECT("version name project location datasets environments defaults"),
  DATASET("description labels location time_travel"),
  ENVIRONMENT("project location dataset_suffix datasets"),
  DESCRIPTOR(
      "version table description labels options managed preset views_in name_as expose columns"
          + " columns_from ingestion_time partition cluster_by event_time late_data dedupe appends"
          + " changes health"),
  COLUMN(
      "name type mode description default fields collation rounding_mode defaultValueExpression"
          + " roundingMode maxLength precision scale timestampPrecision rangeElementType"
          + " policyTags"),
  OPTIONS("friendly_name expiration_timestamp kms_key_name default_rounding_mode"),
  EXPOSE("only except"),
  INGESTION_TIME("column set_by"),
  PARTITION("by granularity range expire_after require_filter"),
  RANGE("start end interval"),
  EVENT_TIME(
      "original sent received as prefer without_sent ignore_skew_under max_future time_zone names"),
  NAMES("source skew date partition"),
  LATE_DATA("buffer early recent"),
  DEDUPE("key keep order_by within tie_break"),
  APPENDS("lookback consumers"),
  CONSUMER("name into lag max_window start where select"),
  CHANGES("lookback"),
  HEALTH("quiet_for max_beyond_buffer watermark_margin"),
  TEST_FILE("version table tests"),
  TEST("name table steps"),
  STEP("at insert table streaming run script parameters query expect ordered expect_error");

  private final String keys;

  Section(String keys) {
    this.keys = " " + keys + " ";
  }

  public boolean has(String key) {
    return key.indexOf(' ') < 0 && keys.contains(" " + key + " ");
  }

  public List<String> keys() {
    return List.of(keys.strip().split(" ", -1));
  }

  /** The section's name in a sentence. */
  public String label() {
    return switch (this) {
      case PROJECT -> "the project file";
      case TEST_FILE -> "a test file";
      case ENVIRONMENT -> "an environment";
      case DATASET, DESCRIPTOR, COLUMN, CONSUMER, TEST, STEP -> "a " + Text.lower(name());
      default -> "'" + Text.lower(name()) + "'";
    };
  }
}
