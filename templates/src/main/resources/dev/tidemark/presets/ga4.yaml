# The export of Google Analytics 4 and Firebase. Only the columns that identify an event are listed.
managed: false
columns:
  - {name: event_date, type: STRING}
  - {name: event_timestamp, type: INT64}
  - {name: event_name, type: STRING}
  - name: event_params
    type: ARRAY<STRUCT<key STRING, value STRUCT<string_value STRING, int_value INT64, float_value FLOAT64, double_value FLOAT64>>>
  - {name: user_id, type: STRING}
  - {name: user_pseudo_id, type: STRING}
  - {name: stream_id, type: STRING}
  - {name: platform, type: STRING}
  - {name: batch_page_id, type: INT64}
  - {name: batch_ordering_id, type: INT64}
  - {name: batch_event_index, type: INT64}
computed:
  # Events of one request share their time, and older shards lack the batch columns.
  - name: event_params_hash
    type: INT64
    sql: FARM_FINGERPRINT(TO_JSON_STRING(ARRAY(SELECT AS STRUCT p.key, p.value FROM UNNEST(t.event_params) AS p ORDER BY p.key)))
    description: A hash of the event's parameters, which is part of its key.
partition: {by: _TABLE_SUFFIX, day_of: event, time_zone: event_time, fallback: [fresh_, intraday_]}
event_time:
  original: none
  sent: none
  received: {column: event_timestamp, unit: micros}
  # The export has an event_date of its own, as text.
  names: {date: event_day, source: none}
# A late event joins its own day's shard for three days, and event_timestamp may be when it was received.
late_data: {buffer: 3d, early: 3d}
dedupe:
  key: [event_name, event_timestamp, user_pseudo_id, stream_id, batch_page_id, batch_ordering_id, batch_event_index, event_params_hash]
  nulls: equal
