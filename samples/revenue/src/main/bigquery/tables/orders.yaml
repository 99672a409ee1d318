table: raw.orders
columns:
  - {name: id, type: STRING}
  - {name: country, type: STRING}
  - {name: total, type: NUMERIC}
  - {name: paid_at, type: TIMESTAMP}
ingestion_time: ingested_at
partition: {by: ingested_at}
event_time: {original: paid_at, sent: none, received: ingested_at, time_zone: America/New_York}
dedupe: {key: id, order_by: paid_at}
late_data: {completeness: 99.9%}
appends:
  consumers:
    - name: facts
      into: mart.orders
      partition_by: event_time
      rollups:
        - into: mart.daily_revenue
          every: day
          by: [country]
          revisions: true
          where: paid_at IS NOT NULL
          measures:
            - {name: orders, type: INT64, sql: COUNT(*)}
            - {name: revenue, type: NUMERIC, sql: SUM(total)}
        - into: mart.weekly_revenue
          every: week
          where: paid_at IS NOT NULL
          measures: [{name: revenue, type: NUMERIC, sql: SUM(total)}]
