# Datastream appends each change of a PostgreSQL table to this one.
table: raw.orders
preset: datastream
managed: false
columns:
  - {name: id, type: INT64}
  - {name: status, type: STRING}
  - {name: total, type: NUMERIC}
  - {name: created_at, type: TIMESTAMP}
event_time: {original: created_at}
change_log: {key: id}
appends:
  consumers:
    - name: sync
      into: mart.orders
      partition_by: event_time
      history: {into: mart.orders_history}
      rollups:
        - into: mart.daily_revenue
          where: status = 'paid'
          measures: [{name: revenue, type: NUMERIC, sql: SUM(total)}]
