table: raw.a
preset: pubsub
appends:
  consumers:
    - {name: one, into: mart.shared, lag: 0s}
    - {name: two, into: mart.shared, select: {x: 1}}
    - {name: loop, into: raw.a, where: "COUNT(*) OVER () > 1"}
    - {name: narrow, into: mart.narrow, where: "(a", select: {totl: 1}}
    - {into: mart.nameless, start: later}
---
table: mart.narrow
columns:
  - {name: total, type: INT64, mode: REQUIRED}
  - {name: publish_time, type: DATE}
