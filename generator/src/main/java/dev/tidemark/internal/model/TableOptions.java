package dev.tidemark.internal.model;

import java.time.Instant;
import java.util.Collections;
import java.util.SortedMap;

/** A table's metadata. A label that maps to a cleared setting is to be removed. */
public record TableOptions(
    Setting<String> description,
    SortedMap<String, Setting<String>> labels,
    Setting<String> friendlyName,
    Setting<Instant> expiresAt,
    Setting<String> kmsKeyName,
    Setting<RoundingRule> rounding,
    Setting<Boolean> changeHistory) {

  public static TableOptions described(String description) {
    return new TableOptions(
        Setting.of(description),
        Collections.emptySortedMap(),
        Setting.unstated(),
        Setting.unstated(),
        Setting.unstated(),
        Setting.unstated(),
        Setting.unstated());
  }

  public TableOptions withKmsKey(Setting<String> key) {
    return new TableOptions(
        description, labels, friendlyName, expiresAt, key, rounding, changeHistory);
  }

  /** The table is kept even if its dataset gives new tables an expiry. */
  public TableOptions withoutExpiry() {
    return new TableOptions(
        description, labels, friendlyName, Setting.cleared(), kmsKeyName, rounding, changeHistory);
  }
}
