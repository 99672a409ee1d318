table: raw.t
columns: [{name: n, type: INT64}, {name: id, type: STRING}, {name: version, type: INT64}, {name: status, type: STRING}, {name: amount, type: INT64}, {name: happened, type: TIMESTAMP}, {name: owner, type: STRING}]
ingestion_time: ingested_at
partition: {}
event_time: {original: happened, sent: none, received: ingested_at, time_zone: Asia/Kolkata}
dedupe: {key: [id]}
appends: {consumers: {name: copy, into: mart.t, max_window: none, partition_by: event_time, rollups: [{into: mart.r0, by: status, measures: [{name: mean, type: FLOAT64, sql: 'AVG(amount)'}, {name: row_total, type: INT64, sql: 'COUNT(*)'}]}]}}
