table: raw.orders
tests:
  - name: a refund and a delete lower the revenue, and a late change takes its place in the history
    steps:
      - at: 2025-05-03 10:00:00
        insert:
          - {id: 1, status: new, total: 10, created_at: 2025-05-01 09:00:00, datastream_metadata: {change_type: INSERT, source_timestamp: 1746090000000, sort_keys: ["1746090000000", 0/A0]}}
          - {id: 2, status: paid, total: 20, created_at: 2025-05-01 09:00:00, datastream_metadata: {change_type: INSERT, source_timestamp: 1746090000000, sort_keys: ["1746090000000", 0/B0]}}
          - {id: 3, status: paid, total: 40, created_at: 2025-05-01 09:00:00, datastream_metadata: {change_type: INSERT, source_timestamp: 1746090000000, sort_keys: ["1746090000000", 0/C0]}}
      - {at: 2025-05-03 11:00:00, run: sync, query: SELECT * FROM mart.daily_revenue, expect: {period: 2025-05-01, revenue: 60}}
      # Order 1 is refunded and order 2 deleted. The payment of order 1 has not come yet.
      - insert:
          - {id: 1, status: refunded, total: 10, created_at: 2025-05-01 09:00:00, datastream_metadata: {change_type: UPDATE, source_timestamp: 1746262800000, sort_keys: ["1746262800000", 0/1F0]}}
          - {id: 2, datastream_metadata: {change_type: DELETE, source_timestamp: 1746262800000, sort_keys: ["1746262800000", 0/200]}}
      - {at: 2025-05-03 12:00:00, run: sync, query: SELECT * FROM mart.daily_revenue, expect: {period: 2025-05-01, revenue: 40}}
      - insert: {id: 1, status: paid, total: 10, created_at: 2025-05-01 09:00:00, datastream_metadata: {change_type: UPDATE, source_timestamp: 1746176400000, sort_keys: ["1746176400000", 0/F0]}}
      - at: 2025-05-03 13:00:00
        run: sync
        query: SELECT id, status FROM mart.orders
        expect: &current [{id: 1, status: refunded}, {id: 3, status: paid}]
      - {query: "SELECT id, status FROM raw.orders_current", expect: *current}
      - query: SELECT status, valid_from, valid_to FROM mart.orders_history WHERE id = 1
        expect:
          - {status: new, valid_from: 2025-05-01 09:00:00, valid_to: 2025-05-02 09:00:00}
          - {status: paid, valid_from: 2025-05-02 09:00:00, valid_to: 2025-05-03 09:00:00}
          - {status: refunded, valid_from: 2025-05-03 09:00:00, valid_to: null}
      - {script: orders_sync_audit, parameters: {audit_start: 2025-05-01, audit_end: 2025-05-04}, expect: []}
