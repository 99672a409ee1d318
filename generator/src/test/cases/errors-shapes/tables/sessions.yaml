table: raw.sessions
appends:
  consumers:
    - name: keys
      into: mart.a
      partition_by: event_time
      sessions:
        - {into: mart.no_by}
        - {into: mart.long, by: id, gap: 400d}
        - {into: mart.float, by: score}
        - {into: mart.twice, by: id, measures: {name: ended_at, type: TIMESTAMP, sql: MAX(seen)}}
        - {into: mart.whole, by: id, measures: {name: first, type: STRING, sql: MIN(TO_JSON_STRING(t))}}
    - name: costly
      into: mart.b
      sessions: {into: mart.scanned, by: id}
      rollups:
        - {into: mart.ever, every: none, measures: {name: ids, type: INT64, sql: COUNT(DISTINCT id)}}
        - {into: mart.days, week_starts: sunday, measures: {name: n, type: INT64, sql: COUNT(*)}}
    - name: expiring
      into: mart.expiring
      sessions: {into: mart.cut_short, by: id}
      rollups: {into: mart.partial, every: none, measures: {name: n, type: INT64, sql: COUNT(*)}}
---
table: mart.expiring
columns: {name: timestamp, type: TIMESTAMP}
event_time: none
partition: {by: timestamp, expire_after: 30d}
---
table: raw.timeless
event_time: none
appends: {consumers: {name: c, into: mart.timeless, sessions: {into: mart.no_time, by: id}}}
