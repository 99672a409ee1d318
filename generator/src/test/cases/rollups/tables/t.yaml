table: raw.t
columns:
  - {name: id, type: STRING}
  - {name: place, type: "STRUCT<city STRING>"}
  - {name: received_at, type: TIMESTAMP}
event_time: {original: none, sent: none, time_zone: Asia/Kolkata}
dedupe: {key: id, keep: last}
appends:
  lookback: none
  consumers:
    - name: c
      into: mart.t
      start: now
      max_window: 1h
      rollups:
        - into: mart.hourly
          every: hour
          by: place.city
          where: id != 'test'
          measures: {name: ids, type: INT64, sql: COUNT(DISTINCT id), description: The different ids.}
---
table: mart.t
columns:
  - {name: id, type: STRING}
  - {name: place, type: "STRUCT<city STRING>"}
  - {name: received_at, type: TIMESTAMP}
  - {name: timestamp, type: TIMESTAMP}
partition: {by: timestamp, expire_after: 90d, require_filter: true}
