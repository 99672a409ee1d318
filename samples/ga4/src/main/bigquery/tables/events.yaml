# Google writes a table for each day, by the property's own time zone.
table: analytics_123456789.events_*
preset: ga4
views_in: analytics
event_time: {time_zone: America/New_York}
computed:
  - name: page
    type: STRING
    sql: (SELECT ANY_VALUE(value.string_value) FROM UNNEST(event_params) WHERE key = 'page_location')
