package dev.tidemark.internal.model;

import dev.tidemark.internal.text.Text;

/** A vendor whose tables Tidemark knows. */
public enum Preset {
  SEGMENT,
  RUDDERSTACK,
  SNOWPLOW,
  AMPLITUDE,
  PUBSUB,
  GA4,
  CLOUD_LOGGING,
  DATASTREAM,
  DEBEZIUM,
  FIRESTORE,
  AIRBYTE;

  public String keyword() {
    return Text.lower(name());
  }

  public boolean isChangeLog() {
    return this == DATASTREAM || this == DEBEZIUM || this == FIRESTORE || this == AIRBYTE;
  }
}
