table: raw.t
columns:
  - {name: n, type: INT64}
  - {name: body, type: JSON}
  - {name: received_at, type: TIMESTAMP}
event_time: {original: none, sent: none}
appends:
  consumers:
    - name: wrong
      into: mart.t
      rollups:
        - {into: mart.no_measures}
        - {into: mart.groups, by: [m, body], measures: {name: period, type: INT64, sql: COUNT(*)}}
        - into: mart.measures
          where: SUM(n) > 0
          measures:
            - {name: plain, type: INT64, sql: n + 1}
            - {name: today, type: INT64, sql: COUNTIF(DATE(timestamp) = CURRENT_DATE)}
            - {name: running, type: INT64, sql: SUM(SUM(n)) OVER ()}
        - {into: mart.scans, measures: {name: kinds, type: INT64, sql: COUNT(DISTINCT n)}}
        - {into: mart.described, measures: {name: total, type: INT64, sql: SUM(n)}}
    - name: by_arrival
      into: mart.by_arrival
      rollups: {into: mart.described, measures: {name: total, type: STRING, sql: MAX('a')}}
    - name: brief
      into: mart.brief
      rollups: {into: mart.monthly, every: month, measures: {name: total, type: INT64, sql: COUNT(*)}}
    - name: timeless
      into: mart.timeless
      rollups: {into: mart.never, measures: {name: total, type: INT64, sql: COUNT(*)}}
---
{table: mart.described, columns: [{name: period, type: DATE}, {name: total, type: STRING}]}
---
{table: mart.by_arrival, columns: {name: timestamp, type: TIMESTAMP}, partition: {expire_after: 90d}}
---
{table: mart.brief, columns: {name: timestamp, type: TIMESTAMP}, partition: {by: timestamp, expire_after: 30d}}
---
{table: mart.timeless, columns: {name: n, type: INT64}}
