# Google writes a table for each day, by the property's own time zone.
table: analytics_123456789.events_*
preset: ga4
views_in: analytics
event_time: {time_zone: America/New_York}
computed:
  - name: page
    type: STRING
    sql: (SELECT ANY_VALUE(value.string_value) FROM UNNEST(event_params) WHERE key = 'page_location')
appends:
  consumers:
    # When Google replaces a day's shard, or exports it again, that day is delivered again.
    - name: flat
      into: analytics.flat_events
      partition_by: event_time
      schedule: 1h
      accept: [rejected_rows] # Whoever reads this dataset may see the parameters of a row that is set aside.
      rollups:
        - into: analytics.daily_users
          measures:
            - {name: users, type: INT64, sql: COUNT(DISTINCT user_pseudo_id)}
            - {name: events, type: INT64, sql: COUNT(*)}
      sessions:
        - into: analytics.sessions
          by: [user_pseudo_id]
          measures:
            - {name: page_views, type: INT64, sql: COUNTIF(event_name = 'page_view')}
---
table: analytics.flat_events
description: One row for each event, without its array of parameters.
columns:
  - {name: timestamp, type: TIMESTAMP}
  - {name: event_name, type: STRING}
  - {name: user_pseudo_id, type: STRING}
  - {name: page, type: STRING}
  - {name: shard_date, type: DATE}
  # These complete the key by which copies are told apart.
  - {name: event_timestamp, type: INT64}
  - {name: stream_id, type: STRING}
  - {name: batch_page_id, type: INT64}
  - {name: batch_ordering_id, type: INT64}
  - {name: batch_event_index, type: INT64}
  - {name: event_params_hash, type: INT64}
partition: {by: timestamp}
