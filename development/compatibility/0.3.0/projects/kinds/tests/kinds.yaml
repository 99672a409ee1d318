table: raw.clicks
tests:
  - name: a replay of delivered rows writes nothing
    steps:
      - {at: 2025-05-01 10:00:00, insert: [{n: 2, happened: 2025-05-01 08:00:00}]}
      - {at: 2025-05-01 11:00:00, run: copy, query: SELECT total FROM mart.click_days, expect: [{total: 2}]}
      - at: 2025-05-01 12:00:00
        script: clicks_copy_replay
        parameters: {replay_start: 2025-05-01 00:00:00, replay_end: 2025-05-02 00:00:00}
        expect: [{rows_removed: 0, rows_written: 0, rows_changed: 0}]
