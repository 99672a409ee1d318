table: raw.orders
tests:
  - name: an order that is five days late corrects its own day, once
    steps:
      - at: 2025-05-02 03:00:00 # 23:00 on 1 May in New York
        insert: {id: a, country: US, total: 20, paid_at: 2025-05-02 02:59:00}
      - at: 2025-05-02 04:00:00
        run: facts
        query: SELECT * FROM mart.daily_revenue
        expect: {period: 2025-05-01, country: US, orders: 1, revenue: 20}
      - at: 2025-05-07 03:00:00
        insert: [&late {id: b, country: US, total: 5, paid_at: 2025-05-01 15:00:00}, *late]
      - at: 2025-05-07 04:00:00
        run: facts
        query: SELECT * FROM mart.daily_revenue
        expect: {period: 2025-05-01, country: US, orders: 2, revenue: 25}
      - query: SELECT * FROM mart.weekly_revenue
        expect: {period: 2025-04-28, revenue: 25}

  - name: a Monday can be seen as it was reported on Tuesday, and as it is now
    steps:
      - {at: 2025-05-05 15:00:00, insert: {id: a, country: US, total: 20, paid_at: 2025-05-05 15:00:00}}
      - {at: 2025-05-06 05:00:00, run: facts}
      - {at: 2025-05-08 15:00:00, insert: {id: b, country: US, total: 5, paid_at: 2025-05-05 18:00:00}}
      - at: 2025-05-08 16:00:00
        run: facts
        query: SELECT * FROM mart.daily_revenue_as_of('2025-05-06 13:00:00+00')
        expect: {period: 2025-05-05, country: US, orders: 1, revenue: 20}
      - query: SELECT revenue, revised_at, cause FROM mart.daily_revenue_revisions WHERE period = '2025-05-05'
        expect:
          - {revenue: 20, revised_at: 2025-05-06 05:00:00, cause: backfill}
          - {revenue: 25, revised_at: 2025-05-08 16:00:00, cause: append}

  - name: an order is no revenue until a copy of it says when it was paid
    steps:
      - {at: 2025-05-02 15:00:00, insert: {id: a, country: US, total: 20}}
      - {at: 2025-05-02 16:00:00, run: facts, query: SELECT * FROM mart.daily_revenue, expect: []}
      - {at: 2025-05-04 15:00:00, insert: {id: a, country: US, total: 20, paid_at: 2025-05-03 15:00:00}}
      - at: 2025-05-04 16:00:00
        run: facts
        query: SELECT * FROM mart.daily_revenue
        expect: {period: 2025-05-03, country: US, orders: 1, revenue: 20}

  - name: without history, a day is complete once rows arrive seven days after it
    steps:
      - at: 2025-05-01 16:00:00
        insert: {id: a, paid_at: 2025-05-01 16:00:00}
      - at: 2025-05-10 16:00:00
        query: &first_of_may SELECT row_count, is_complete FROM raw.orders_completeness WHERE event_date = '2025-05-01'
        expect: {row_count: 1, is_complete: false}
      - insert: {id: b, paid_at: 2025-05-10 16:00:00}
        query: *first_of_may
        expect: {row_count: 1, is_complete: true}
