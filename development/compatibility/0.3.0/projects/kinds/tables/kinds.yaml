table: raw.clicks
columns:
  - {name: n, type: INT64}
  - {name: happened, type: TIMESTAMP}
event_time: {original: none, sent: none, received: happened}
appends:
  lookback: none
  consumers:
    - name: copy
      into: mart.clicks
      partition_by: event_time
      rollups:
        - into: mart.click_days
          measures: [{name: total, type: INT64, sql: SUM(n)}, {name: largest, type: INT64, sql: MAX(n)}]
---
table: raw.orders
columns:
  - {name: id, type: STRING}
  - {name: person, type: STRING}
  - {name: currency, type: STRING}
  - {name: n, type: INT64}
  - {name: happened, type: TIMESTAMP}
computed:
  - name: worth
    type: INT64
    sql: n * (SELECT MAX(rate) FROM ref('raw.rates') AS r WHERE r.currency = t.currency)
ingestion_time: ingested_at
event_time: {original: happened, sent: none, received: ingested_at}
dedupe: {key: id}
erase: {key: person, listed_in: raw.erased}
appends:
  lookback: none
  consumers:
    - name: facts
      into: mart.orders
      partition_by: event_time
      where: currency != 'test'
      lookups: follow
      accept: [rejected_rows]
      checks: [{name: positive, sql: n > 0}]
      rollups:
        - into: mart.order_days
          measures: [{name: total, type: INT64, sql: SUM(worth)}, {name: people, type: INT64, sql: COUNT(DISTINCT person)}]
---
table: raw.rates
columns: [{name: currency, type: STRING}, {name: rate, type: INT64}]
---
table: raw.erased
columns: [{name: person, type: STRING}]
---
table: raw.changes
columns:
  - {name: id, type: STRING}
  - {name: lsn, type: INT64}
  - {name: deletes, type: BOOL}
  - {name: n, type: INT64}
  - {name: happened, type: TIMESTAMP}
event_time: {original: none, sent: none, received: happened}
change_log: {key: id, order_by: lsn, deleted_when: deletes}
appends:
  lookback: none
  consumers:
    - name: sync
      into: mart.tickets
      partition_by: event_time
      accept: [remembered_changes, rejected_rows]
      history: {into: mart.ticket_versions}
      rollups: [{into: mart.ticket_days, measures: [{name: total, type: INT64, sql: SUM(n)}]}]
---
table: raw.customers
columns: [{name: id, type: STRING}, {name: n, type: INT64}]
changes:
  key: id
  lookback: none
  consumers: [{name: mirror, into: mart.customers}]
---
table: raw.web
union: raw.visits
columns: [{name: person, type: STRING}, {name: items, type: ARRAY<INT64>}, {name: happened, type: TIMESTAMP}]
event_time: {original: none, sent: none, received: happened}
appends:
  lookback: none
  consumers:
    - name: lines
      of_union: true
      into: mart.lines
      partition_by: event_time
      unnest: {column: items, as: item}
      sessions:
        - into: mart.sessions
          by: person
          gap: 30m
          measures: [{name: total, type: INT64, sql: SUM(item)}]
          rollups: [{into: mart.session_days, measures: [{name: sessions, type: INT64, sql: COUNT(*)}]}]
---
table: raw.app
union: raw.visits
columns: [{name: person, type: STRING}, {name: items, type: ARRAY<INT64>}, {name: happened, type: TIMESTAMP}]
event_time: {original: none, sent: none, received: happened}
appends:
  lookback: none
  consumers:
    - name: lines
      of_union: true
      into: mart.lines
      partition_by: event_time
      unnest: {column: items, as: item}
      sessions:
        - into: mart.sessions
          by: person
          gap: 30m
          measures: [{name: total, type: INT64, sql: SUM(item)}]
          rollups: [{into: mart.session_days, measures: [{name: sessions, type: INT64, sql: COUNT(*)}]}]
