table: raw.orders
description: "Text with {{ secret }} and {% raw %} stays text."
columns:
  - {name: total, type: NUMERIC, description: The price.}
  - {name: place, type: "STRUCT<city STRING>"}
ingestion_time: ingested_at
partition: {by: ingested_at}
event_time: {original: none, sent: none, received: ingested_at}
views_in: mart
authorize: true
appends:
  lookback: none
  consumers:
    - name: facts
      into: mart.orders
      schedule: 15m
      rollups: {into: mart.monthly, every: month, measures: {name: revenue, type: NUMERIC, sql: SUM(total)}}
health: {schedule: 1h, max_lag: 2h}
