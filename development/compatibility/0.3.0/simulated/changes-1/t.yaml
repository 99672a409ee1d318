table: raw.t
columns: [{name: id, type: STRING}, {name: lsn, type: INT64}, {name: tag, type: STRING}, {name: op, type: STRING}, {name: status, type: STRING}, {name: amount, type: INT64}, {name: note, type: STRING}, {name: owner, type: STRING}, {name: made_at, type: TIMESTAMP}]
computed: {name: size, type: INT64, sql: CAST(LENGTH(note) AS INT64)}
event_time: {original: none, sent: none, received: made_at}
ingestion_time: ingested_at
change_log: {key: id, order_by: lsn, deleted_when: op = 'd', unchanged_when: {note: note IS NULL}}
appends: {consumers: {name: c, into: mart.t, checks: {name: positive, sql: amount > 0}, partition_by: event_time, history: {into: mart.h, track: [status, size]}, rollups: {into: mart.r, measures: [{name: total, type: INT64, sql: SUM(amount)}, {name: most, type: INT64, sql: MAX(size)}]}}}
erase: {key: owner, listed_in: raw.erased}
---
{table: raw.erased, columns: {name: owner, type: STRING}}
