{table: raw.bare, change_log: {}, appends: {consumers: {name: c, into: mart.bare, history: {into: mart.bare_h}}}}
---
{table: raw.types, columns: {name: f, type: FLOAT64}, change_log: {key: f, order_by: lsm, unchanged_when: {body: [a], bodi: x}}}
---
{table: raw.both, change_log: {key: id, order_by: lsn}, dedupe: {key: id}, changes: {key: id}}
---
table: raw.ranged
columns: {name: timestamp, type: TIMESTAMP}
event_time: {original: none, sent: none, received: timestamp}
late_data: {buffer: none}
change_log: {key: id, order_by: lsn, deleted_when: timestamp IS NULL}
---
table: raw.unsettled
computed: {name: luck, type: STRING, sql: GENERATE_UUID()}
change_log:
  key: [id, body]
  order_by: luck
  deleted_when: lsn > UNIX_SECONDS(CURRENT_TIMESTAMP())
  unchanged_when: {body: body IS NULL}
  metadata: id
---
{table: raw.plain, appends: {consumers: {name: c, into: mart.plain, history: {into: mart.plain_h}}}}
---
table: raw.log
change_log: {key: id, order_by: lsn}
appends:
  consumers:
    - {name: now, into: mart.now, start: now, log: none, checks: {name: change_key, sql: lsn > 0}}
    - {name: keyless, into: mart.keyless, select: {id: UPPER(id), body: TO_JSON_STRING(t)}}
    - {name: tracks, into: mart.tracks, history: {into: mart.now, track: bodi}}
    - {name: stamped, into: mart.stamped, select: {body: CAST(CURRENT_DATE() AS STRING)}, history: {into: mart.stamped_h}}
---
{table: mart.keyless, partition: {expire_after: 30d}}
---
{table: mart.stamped, appends: {consumers: {name: onward, into: mart.onward}}}
---
{table: mart.stamped_h}
---
table: raw.in_place
partition: {expire_after: 30d}
appends: {consumers: {name: old, into: mart.old}}
changes: {key: id, consumers: {name: c, into: mart.in_place, max_window: 2d}}
---
{table: raw.no_key, changes: {consumers: {name: c, into: mart.no_key}}}
---
{table: raw.flat, preset: debezium, columns: {name: __op, type: STRING}, change_log: {key: id}}
---
{table: raw.mongo, preset: debezium, columns: [{name: after, type: STRING}, {name: op, type: STRING}], change_log: {key: id, order_by: lsn}}
---
{table: raw.synced, preset: airbyte, columns: {name: _ab_cdc_lsn, type: STRING}, change_log: {key: id}}
---
{table: raw.streamed, preset: datastream}
---
{table: raw.renamed, columns: [{name: a, type: INT64, was: lsn}, {name: b, type: INT64, was: B}]}
---
{table: raw.clashing, preset: datastream, columns: {name: event_time, type: TIMESTAMP}, change_log: {key: id}}
---
table: raw.envelope
preset: debezium
columns: [{name: before, type: &row STRUCT<secret STRING>}, {name: after, type: *row}, {name: op, type: STRING}]
change_log: {key: id, order_by: lsn}
expose: {except: secret}
---
table: raw.priced
computed: {name: rate, type: INT64, sql: (SELECT MAX(p.lsn) FROM ref('raw.plain') AS p)}
change_log: {key: id, order_by: lsn}
appends: {consumers: {name: c, into: mart.priced, lookups: frozen}}
---
table: raw.reviewed
change_log: {key: id, order_by: lsn}
appends: {consumers: {name: c, into: raw.reviews, select: {note: none}}}
---
{table: raw.reviews, columns: [{name: id, type: STRING}, {name: note, type: STRING}]}
