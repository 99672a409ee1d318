table: analytics_123456789.events_*
tests:
  - name: a day comes from its intraday shard until the daily one exists
    steps:
      - at: 2025-05-02 03:00:00
        table: analytics_123456789.events_intraday_20250501
        insert:
          - event_name: page_view
            event_timestamp: 1746151200000000 # 22:00 on 1 May in New York
            event_params: [{key: page_location, value: {string_value: /intraday}}]
      - query: &first_of_may >
          SELECT page, event_day
          FROM analytics.events_between('2025-05-01 00:00:00-04', '2025-05-02 00:00:00-04')
        expect: {page: /intraday, event_day: 2025-05-01}
      - at: 2025-05-02 15:00:00
        table: analytics_123456789.events_20250501
        insert:
          - event_name: page_view
            event_timestamp: 1746151200000000
            event_params: [{key: page_location, value: {string_value: /daily}}]
      - query: *first_of_may
        expect: {page: /daily, event_day: 2025-05-01}

  - name: the daily shard takes the place of the intraday one in every table
    steps:
      - at: 2025-05-01 15:00:00
        table: analytics_123456789.events_intraday_20250501
        insert:
          - &first {event_name: page_view, user_pseudo_id: ann, event_timestamp: 1746108000000000}
          - {event_name: page_view, user_pseudo_id: bot, event_timestamp: 1746108000000000}
      - at: 2025-05-01 16:00:00
        run: flat
        query: SELECT users, events FROM analytics.daily_users
        expect: {users: 2, events: 2}
      - at: 2025-05-02 15:00:00
        table: analytics_123456789.events_20250501
        insert:
          - *first
          - {event_name: page_view, user_pseudo_id: ann, event_timestamp: 1746108600000000}
      - at: 2025-05-02 16:00:00
        run: flat
        query: SELECT users, events FROM analytics.daily_users
        expect: {users: 1, events: 2}
      - query: SELECT user_pseudo_id, page_views FROM analytics.sessions
        expect: {user_pseudo_id: ann, page_views: 2}
