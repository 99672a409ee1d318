project: example.com:acme
defaults:
  columns:
    - {name: ts, type: TIMESTAMP}
    - {name: dt, type: DATETIME}
    - {name: d, type: DATE}
    - {name: n, type: INT64}
