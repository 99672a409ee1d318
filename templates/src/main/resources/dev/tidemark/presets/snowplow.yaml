columns:
  - {name: event_id, type: STRING}
  - {name: app_id, type: STRING}
  - {name: event_name, type: STRING}
  - {name: dvce_created_tstamp, type: TIMESTAMP}
  - {name: dvce_sent_tstamp, type: TIMESTAMP}
  - {name: collector_tstamp, type: TIMESTAMP}
  - {name: true_tstamp, type: TIMESTAMP}
  - {name: derived_tstamp, type: TIMESTAMP}
  - {name: load_tstamp, type: TIMESTAMP}
ingestion_time: {column: load_tstamp, set_by: writer}
partition: {by: load_tstamp, granularity: day}
event_time:
  original: dvce_created_tstamp
  sent: dvce_sent_tstamp
  received: collector_tstamp
  as: derived_tstamp
  prefer: [true_tstamp]
  without_sent: received
  max_future: 0s
  cap_preferred: false
late_data: {}
dedupe: {key: [event_id], keep: first, order_by: [collector_tstamp]}
