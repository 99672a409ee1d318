table: raw.t
columns: [{name: n, type: INT64}, {name: id, type: STRING}, {name: version, type: INT64}, {name: status, type: STRING}, {name: amount, type: INT64}, {name: happened, type: TIMESTAMP}, {name: owner, type: STRING}]
ingestion_time: ingested_at
partition: {}
event_time: {original: happened, sent: none, received: ingested_at, time_zone: Asia/Kolkata}
dedupe: none
appends: {consumers: {name: copy, into: mart.t, max_window: none, select: {twice: "IF(TRUE, 2 * n, ERROR('left out'))"}, rollups: [{into: mart.r0, every: month, measures: [{name: total, type: NUMERIC, sql: 'SUM(amount)'}]}, {into: mart.r1, where: 'MOD(n, 3) > 0', measures: [{name: mean, type: FLOAT64, sql: 'AVG(amount)'}, {name: large, type: INT64, sql: 'COUNTIF(amount > 50)'}, {name: row_total, type: INT64, sql: 'COUNT(*)'}, {name: total, type: NUMERIC, sql: 'SUM(amount)'}]}]}}
---
table: mart.t
columns: [{name: n, type: INT64}, {name: id, type: STRING}, {name: version, type: INT64}, {name: status, type: STRING}, {name: amount, type: INT64}, {name: happened, type: TIMESTAMP}, {name: owner, type: STRING}, {name: twice, type: NUMERIC}, {name: timestamp, type: TIMESTAMP}, {name: event_date, type: DATE}]
partition: {require_filter: true}
