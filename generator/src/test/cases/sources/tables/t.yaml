table: raw.devices
columns:
  - {name: ts, type: INT64}
  - {name: payload, type: JSON}
  - {name: at_local, type: DATETIME}
  - {name: data, type: STRING}
  - {name: day, type: STRING}
  - {name: device, type: STRING}
computed:
  - {name: order_id, type: STRING, sql: "JSON_VALUE(payload, '$.id')", description: The order.}
partition: {by: at_local}
event_time:
  original: {column: ts, unit: millis}
  sent: payload.meta.sent_at
  received: {column: at_local, zone: Europe/Rome}
  prefer:
    - {column: data, path: $.time, unit: seconds}
    - {column: day, format: "%d/%m/%Y %H:%M"}
  max_future: 1h
  cap_preferred: true
late_data: {}
dedupe: {key: [order_id, device], nulls: equal}
health: {}
union: analytics.everything
---
table: archive.hits_*
managed: false
views_in: analytics
columns:
  - {name: received_at, type: TIMESTAMP}
  - {name: device, type: STRING}
partition: {by: _TABLE_SUFFIX}
event_time: {original: none, sent: none}
late_data: {}
union: analytics.everything
