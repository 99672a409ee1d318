tests:
  - name: wrong in every step
    steps:
      - {at: 2025-05-04 10:00:00, insert: {data: x}}
      - {at: 2025-05-03, run: hourly}
      - {at: 04/05/2025, table: raw.b, script: a_health}
      - {expect: []}
      - {querry: SELECT 1}
