# Exported by Tidemark. Change the descriptors, and export again.
version: 2
sources:
  - name: raw
    database: acme-prod
    schema: raw_dev
    tables:
      - name: orders
        description: "Text with {{ '{' }}{ secret }} and {{ '{' }}% raw %} stays text."
        config: {loaded_at_field: ingested_at, freshness: {error_after: {count: 1, period: day}, filter: "ingested_at >= TIMESTAMP_TRUNC(TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL 8 DAY), DAY, 'UTC') OR ingested_at IS NULL"}}
        columns:
          - {name: total, data_type: NUMERIC, description: The price.}
          - {name: place, data_type: STRUCT}
          - {name: place.city, data_type: STRING}
          - {name: ingested_at, data_type: TIMESTAMP}
  - name: mart
    database: acme-prod
    schema: mart_dev
    tables:
      - name: orders
        description: "Rows of raw.orders, each delivered once by the consumer facts."
        config: {loaded_at_field: committed_at, freshness: {error_after: {count: 26, period: hour}}}
        columns:
          - {name: total, data_type: NUMERIC, description: The price.}
          - {name: place, data_type: STRUCT}
          - {name: place.city, data_type: STRING}
          - {name: ingested_at, data_type: TIMESTAMP}
          - {name: timestamp, data_type: TIMESTAMP, description: When the event happened.}
          - {name: committed_at, data_type: TIMESTAMP, description: When the row was committed to the source; NULL if it was backfilled.}
      - name: monthly
        description: "Totals of mart.orders for each month, kept up by the consumer facts."
        config: {loaded_at_query: "SELECT MAX(watermark) FROM `acme-prod.mart_dev.orders_facts_watermark`", freshness: {error_after: {count: 2, period: hour}}}
        columns:
          - {name: period, data_type: DATE, description: "The first day of the month of the events, in UTC."}
          - {name: revenue, data_type: NUMERIC}
      - name: orders_corrected
        description: "Every row of raw.orders, with its event time."
        columns:
          - {name: total, data_type: NUMERIC, description: The price.}
          - {name: place, data_type: STRUCT}
          - {name: place.city, data_type: STRING}
          - {name: ingested_at, data_type: TIMESTAMP}
          - {name: timestamp, data_type: TIMESTAMP, description: When the event happened.}
          - {name: timestamp_source, data_type: STRING, description: "Which time gave timestamp: preferred, corrected, original or received."}
