table: raw.t
columns: [{name: n, type: INT64}, {name: id, type: STRING}, {name: version, type: INT64}, {name: status, type: STRING}, {name: amount, type: INT64}, {name: happened, type: TIMESTAMP}, {name: owner, type: STRING}]
ingestion_time: ingested_at
partition: {}
event_time: {original: happened, sent: none, received: ingested_at, time_zone: Asia/Kolkata}
dedupe: {key: [id, status]}
appends: {consumers: {name: copy, into: mart.t, where: status = 'paid', select: {twice: "IF(status = 'paid', 2 * n, ERROR('left out'))"}, rollups: [{into: mart.r0, by: status, where: 'MOD(n, 3) > 0', measures: [{name: ids, type: INT64, sql: 'COUNT(DISTINCT id)'}, {name: large, type: INT64, sql: 'COUNTIF(amount > 50)'}, {name: amounts, type: INT64, sql: 'COUNT(amount)'}]}, {into: mart.r1, every: hour, by: status, measures: [{name: mean, type: FLOAT64, sql: 'AVG(amount)'}, {name: amounts, type: INT64, sql: 'COUNT(amount)'}]}]}}
---
table: mart.t
columns: [{name: n, type: INT64}, {name: id, type: STRING}, {name: version, type: INT64}, {name: status, type: STRING}, {name: amount, type: INT64}, {name: happened, type: TIMESTAMP}, {name: owner, type: STRING}, {name: twice, type: NUMERIC}, {name: timestamp, type: TIMESTAMP}, {name: event_date, type: DATE}]
partition: {require_filter: true}
