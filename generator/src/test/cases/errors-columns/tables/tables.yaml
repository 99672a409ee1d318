table: raw.columns
colums: []
columns:
  - {name: a, type: STRNG}
  - {name: b, type: NUMERIC(10, 2)}
  - {name: c, type: "NUMERIC(40, 2)"}
  - {name: d, type: STRING, description: One, two}
  - {name: e.f, type: STRING}
  - {name: _PARTITION_x, type: STRING}
  - {name: g, type: INT64}
  - {name: G, type: INT64, mode: optional}
  - {name: h, type: STRUCT}
  - {name: i, type: ARRAY<ARRAY<INT64>>}
  - {name: j, type: RANGE<INT64>}
  - {name: k, type: STRING, default: unknown}
  - {name: l, type: INT64, default: GENERATE_UUID()}
  - {name: m, type: STRING(2), default: "'long'"}
  - {name: n, type: TIMESTAMP, default: "TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 1 DAY)"}
  - {name: o, type: STRUCT, fields: {name: p, type: INT64, default: 1}}
  - {name: q, type: ARRAY<INT64>, default: "[1, NULL]"}
  - {name: r, type: INT64, default: "1); DROP TABLE x; --"}
  - {name: null, type: INT64}
  - {name: s}
  - {name: u, type: STRING, collation: und-ci}
labels: {Team: data, ok: Upper}
