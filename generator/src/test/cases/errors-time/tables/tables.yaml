table: raw.partitions
columns: &columns
  - {name: day, type: DATE}
  - {name: score, type: FLOAT64}
  - {name: data, type: JSON}
  - {name: received_at, type: TIMESTAMP}
partition: {by: day, granularity: hour, expire_after: 30}
cluster_by: [score, dya]
ingestion_time: day
event_time: {time_zone: Asia/Tokio, max_future: 1M}
late_data: {}
dedupe: {key: [score], order_by: data}
appends: {lookback: 7d}
changes: {lookback: 2d}
health:
---
table: raw.clashes
preset: segment
columns:
  - {name: clock_skew_ms, type: INT64}
  - {name: tidemark_start, type: TIMESTAMP}
  - {name: committed_at, type: TIMESTAMP}
partition: {require_filter: true}
late_data: {buffer: none}
appends: {}
---
table: raw.integers
columns: {name: n, type: INT64}
partition: {by: n, range: {start: 0, end: 100000}, expire_after: 1d}
late_data: {}
---
table: raw.unpartitioned
columns: [{name: paid_at, type: TIMESTAMP}]
ingestion_time: ingested_at
event_time: {original: paid_at, sent: none, received: ingested_at}
late_data: {completeness: 99%}
