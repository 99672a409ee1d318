table: raw.t
columns: [{name: id, type: STRING}, {name: lsn, type: INT64}, {name: tag, type: STRING}, {name: op, type: STRING}, {name: status, type: STRING}, {name: amount, type: INT64}, {name: note, type: STRING}, {name: owner, type: STRING}, {name: made_at, type: TIMESTAMP}]
computed: {name: size, type: INT64, sql: CAST(LENGTH(note) AS INT64)}
event_time: {original: none, sent: none, received: made_at}
changes: {key: id, consumers: {name: c, into: mart.t, where: status = 'paid', accept: remembered_changes, rollups: {into: mart.r, measures: [{name: total, type: INT64, sql: SUM(amount)}, {name: most, type: INT64, sql: MAX(size)}]}}}
erase: {key: owner, listed_in: raw.erased}
---
{table: raw.erased, columns: {name: owner, type: STRING}}
