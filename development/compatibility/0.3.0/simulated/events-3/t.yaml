table: raw.t
columns: [{name: n, type: INT64}, {name: id, type: STRING}, {name: version, type: INT64}, {name: status, type: STRING}, {name: amount, type: INT64}, {name: happened, type: TIMESTAMP}, {name: owner, type: STRING}]
ingestion_time: ingested_at
partition: {}
event_time: {original: happened, sent: none, received: ingested_at, time_zone: Asia/Kolkata}
dedupe: {key: [id, status], keep: last}
appends: {consumers: {name: copy, into: mart.t, lookups: follow, accept: rejected_rows, where: status = 'paid', select: {twice: "IF(status = 'paid', 2 * n, ERROR('left out'))"}, rollups: [{into: mart.r0, measures: [{name: large, type: INT64, sql: 'COUNTIF(amount > 50)'}]}, {into: mart.r1, by: status, measures: [{name: ids, type: INT64, sql: 'COUNT(DISTINCT id)'}]}, {into: mart.r2, measures: [{name: worth, type: INT64, sql: 'SUM(worth)'}, {name: dearest, type: INT64, sql: 'MAX(worth)'}]}]}}
erase: {key: owner, listed_in: raw.erased}
computed: {name: worth, type: INT64, sql: "t.amount * (SELECT MAX(r.rate) FROM ref('raw.rates') AS r WHERE r.status = t.status)"}
---
{table: raw.erased, columns: {name: owner, type: STRING}}
---
{table: raw.rates, columns: [{name: status, type: STRING}, {name: rate, type: INT64}]}
---
table: mart.t
columns: [{name: n, type: INT64}, {name: id, type: STRING}, {name: version, type: INT64}, {name: status, type: STRING}, {name: amount, type: INT64}, {name: happened, type: TIMESTAMP}, {name: owner, type: STRING}, {name: twice, type: NUMERIC}, {name: timestamp, type: TIMESTAMP}, {name: event_date, type: DATE}, {name: worth, type: INT64}, {name: ingested_at, type: TIMESTAMP}]
partition: {require_filter: true}
