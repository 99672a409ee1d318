# A table that Airbyte appends a database's changes to. The order follows from the columns that the connector adds.
columns:
  - {name: _airbyte_raw_id, type: STRING}
  - {name: _airbyte_extracted_at, type: TIMESTAMP}
ingestion_time: {column: _airbyte_extracted_at, set_by: writer}
late_data: none
dedupe: none
