project: acme-prod
defaults:
  columns:
    - {name: id, type: STRING}
    - {name: score, type: FLOAT64}
    - {name: body, type: STRING}
    - {name: items, type: "ARRAY<STRUCT<sku STRING, due DATE>>"}
    - {name: seen, type: TIMESTAMP}
  event_time: {original: none, sent: none, received: seen}
