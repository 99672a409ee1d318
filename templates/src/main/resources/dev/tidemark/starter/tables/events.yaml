# yaml-language-server: $schema=../.schemas/descriptor.schema.json
table: raw.events
description: Events sent by the apps.

columns:
  - {name: id, type: STRING, description: The same on every retry.}
  - {name: event, type: STRING, mode: REQUIRED}
  - {name: original_timestamp, type: TIMESTAMP, description: "When it happened, by the device."}
  - {name: sent_at, type: TIMESTAMP, description: "When it was sent, by the device."}
  - {name: received_at, type: TIMESTAMP, mode: REQUIRED}

ingestion_time: ingested_at
partition: {by: _PARTITIONTIME, granularity: day}

event_time: {}
late_data: {buffer: 7d, early: 1d}
dedupe: {key: [id]}

appends:
  consumers:
    - name: hourly
      into: mart.events
      rewrites: stop # If raw.events loses or changes rows, calls fail. Or write follow, or keep.
      old_rows: replay # If you change this file, the next call corrects the rows that it has delivered.
