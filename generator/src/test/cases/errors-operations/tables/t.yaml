table: raw.t
preset: pubsub
authorize: true
health: {schedule: 90s, max_lag: 1h}
appends:
  consumers:
    - {name: hasty, into: mart.a, schedule: 1m}
    - {name: slow, into: mart.b, schedule: 1d}
    - {name: lagging, into: mart.c, schedule: 1h}
