# A table that Datastream writes in its append-only mode.
columns:
  - name: datastream_metadata
    type: STRUCT
    fields:
      - {name: uuid, type: STRING}
      - {name: source_timestamp, type: INT64}
      - {name: change_sequence_number, type: STRING}
      - {name: change_type, type: STRING}
      - {name: sort_keys, type: STRING, mode: REPEATED}
computed:
  - name: change_position
    type: STRING
    description: The position in PostgreSQL's log, padded so that it sorts. A backfilled row has all zeros.
    sql: |-
      IF(REGEXP_CONTAINS(ARRAY_TO_STRING(datastream_metadata.sort_keys, ' '), r'^\d+( [[:xdigit:]]{1,8}/[[:xdigit:]]{1,8})? *$'),
        -- The two halves are hexadecimal and unpadded, and a backfilled row has none.
        UPPER(LPAD(IFNULL(REGEXP_EXTRACT(datastream_metadata.sort_keys[SAFE_OFFSET(1)], r'(.+)/'), ''), 8, '0')
          || LPAD(IFNULL(REGEXP_EXTRACT(datastream_metadata.sort_keys[SAFE_OFFSET(1)], r'/(.+)'), ''), 8, '0')),
        IF(ARRAY_LENGTH(datastream_metadata.sort_keys) > 0,
          ERROR('These sort_keys are not those of PostgreSQL, so their order is not known: '
            || TO_JSON_STRING(datastream_metadata.sort_keys)
            || '. Give change_position your own sql. For MySQL, add this under computed: {name: change_position, sql: '
            || "\"LPAD(REGEXP_EXTRACT(datastream_metadata.sort_keys[SAFE_OFFSET(1)], '[0-9]+$'), 10, '0')"
            || " || LPAD(datastream_metadata.sort_keys[SAFE_OFFSET(2)], 12, '0')\"}"),
          CAST(NULL AS STRING)))
event_time:
  original: none
  sent: none
  received: {column: datastream_metadata.source_timestamp, unit: millis}
  as: event_time
  names: none
late_data: none
dedupe: none
change_log:
  order_by: [datastream_metadata.source_timestamp, change_position]
  deleted_when: datastream_metadata.change_type IN ('DELETE', 'UPDATE-DELETE')
  changed_at: {column: datastream_metadata.source_timestamp, unit: millis}
