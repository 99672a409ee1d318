table: raw.all_types
description: "It's \"quoted\",\nand has a second line."
labels: {team: data, empty: "", version: 1}
options:
  friendly_name: All types
  expiration_timestamp: 2030-01-01 09:00:00+09:00
  kms_key_name: projects/p/locations/us/keyRings/r/cryptoKeys/k
  default_rounding_mode: round_half_even
columns:
  - {name: id, type: string, mode: required, default: GENERATE_UUID()}
  - {name: count, type: BigInt, default: -1}
  - {name: price, type: "decimal(10, 2)", default: 9.99, rounding_mode: ROUND_HALF_EVEN}
  - {name: huge, type: BIGDECIMAL, precision: 50, scale: 20}
  - {name: ratio, type: FLOAT, default: RAND()}
  - {name: on, type: BOOLEAN, default: false}
  - {name: code, type: STRING(3), collation: "und:ci", default: "'n/a'"}
  - {name: hash, type: BYTES, maxLength: 32}
  - {name: day, type: DATE, default: "CURRENT_DATE('Asia/Tokyo')"}
  - {name: local, type: DATETIME, default: "'2025-01-01 00:00:00'"}
  - {name: clock, type: TIME, default: CURRENT_TIME()}
  - {name: fine, type: TIMESTAMP(12)}
  - {name: wait, type: INTERVAL, default: INTERVAL 1 DAY}
  - {name: place, type: GEOGRAPHY, default: "ST_GEOGPOINT(-1.5, 52)"}
  - {name: data, type: JSON, default: "JSON '{}'"}
  - {name: stay, type: RANGE<DATE>}
  - {name: tags, type: ARRAY<STRING>, default: "['a', 'b']"}
  - {name: 2024, type: "STRUCT<no INT64 NOT NULL, `größe` ARRAY<FLOAT64>>", default: "STRUCT(1, [1.5])"}
  - name: items
    type: RECORD
    mode: REPEATED
    description: One for each line.
    fields:
      - {name: groups, type: STRING, mode: REQUIRED, description: A reserved word.}
      - {name: unit price, type: NUMERIC(10)}
