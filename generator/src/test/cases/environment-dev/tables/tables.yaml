table: raw.orders
dedupe: {key: id, keep: last}
appends: {lookback: none, consumers: {name: live, into: "mart.{table}", start: now, max_window: none}}
---
table: [vendor-project.theirs.clicks, copied.views]
managed: false
