table: raw.a
columns: [{name: n, type: INT64}, {name: id, type: STRING}, {name: person, type: STRING}, {name: happened, type: TIMESTAMP}, {name: deletes, type: BOOL}, {name: items, type: ARRAY<INT64>}, {name: body, type: JSON}]
event_time: {original: none, sent: none, received: happened, time_zone: America/New_York}
appends: {lookback: none, consumers: {name: c, into: mart.t, accept: [rollup_full_scan, remembered_changes, rejected_rows], of_union: true, partition_by: event_time, sessions: {into: mart.sessions, by: person, gap: 1200m, measures: [{name: n, type: INT64, sql: COUNT(*)}, {name: latest, type: NUMERIC, sql: MAX(n)}], rollups: {into: mart.daily, measures: [{name: n, type: INT64, sql: COUNT(*)}, {name: longest, type: INT64, sql: MAX(n)}]}}, rollups: [{into: mart.weekly, every: week, week_starts: SUNDAY, measures: [{name: n, type: INT64, sql: COUNT(*)}, {name: people, type: BYTES, sql: HLL_COUNT.INIT(person)}]}, {into: mart.ever, every: none, measures: [{name: n, type: INT64, sql: COUNT(*)}, {name: ids, type: INT64, sql: MIN(n)}]}]}}
change_log: {key: id, order_by: n, deleted_when: deletes}
union: raw.t
---
table: raw.b
columns: [{name: n, type: INT64}, {name: id, type: STRING}, {name: person, type: STRING}, {name: happened, type: TIMESTAMP}, {name: deletes, type: BOOL}, {name: items, type: ARRAY<INT64>}, {name: body, type: JSON}]
event_time: {original: none, sent: none, received: happened, time_zone: America/New_York}
appends: {lookback: none, consumers: {name: c, into: mart.t, accept: [rollup_full_scan, remembered_changes, rejected_rows], of_union: true, partition_by: event_time, sessions: {into: mart.sessions, by: person, gap: 1200m, measures: [{name: n, type: INT64, sql: COUNT(*)}, {name: latest, type: NUMERIC, sql: MAX(n)}], rollups: {into: mart.daily, measures: [{name: n, type: INT64, sql: COUNT(*)}, {name: longest, type: INT64, sql: MAX(n)}]}}, rollups: [{into: mart.weekly, every: week, week_starts: SUNDAY, measures: [{name: n, type: INT64, sql: COUNT(*)}, {name: people, type: BYTES, sql: HLL_COUNT.INIT(person)}]}, {into: mart.ever, every: none, measures: [{name: n, type: INT64, sql: COUNT(*)}, {name: ids, type: INT64, sql: MIN(n)}]}]}}
change_log: {key: id, order_by: n, deleted_when: deletes}
union: raw.t
---
table: raw.c
columns: [{name: n, type: INT64}, {name: id, type: STRING}, {name: person, type: STRING}, {name: happened, type: TIMESTAMP}, {name: deletes, type: BOOL}, {name: items, type: ARRAY<INT64>}, {name: body, type: JSON}, {name: extra, type: ARRAY<STRING>}]
event_time: {original: none, sent: none, received: happened, time_zone: America/New_York}
appends: {lookback: none, consumers: {name: c, into: mart.t, accept: [rollup_full_scan, remembered_changes, rejected_rows], of_union: true, partition_by: event_time, sessions: {into: mart.sessions, by: person, gap: 1200m, measures: [{name: n, type: INT64, sql: COUNT(*)}, {name: latest, type: NUMERIC, sql: MAX(n)}], rollups: {into: mart.daily, measures: [{name: n, type: INT64, sql: COUNT(*)}, {name: longest, type: INT64, sql: MAX(n)}]}}, rollups: [{into: mart.weekly, every: week, week_starts: SUNDAY, measures: [{name: n, type: INT64, sql: COUNT(*)}, {name: people, type: BYTES, sql: HLL_COUNT.INIT(person)}]}, {into: mart.ever, every: none, measures: [{name: n, type: INT64, sql: COUNT(*)}, {name: ids, type: INT64, sql: MIN(n)}]}]}}
change_log: {key: id, order_by: n, deleted_when: deletes}
union: raw.t
---
{table: raw.erased, columns: {name: person, type: STRING}}
