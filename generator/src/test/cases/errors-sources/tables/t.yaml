table: raw.epoch
columns: {name: ts, type: INT64}
event_time: {original: none, sent: none, received: ts}
---
table: raw.json_text
preset: pubsub
event_time: {original: data.at}
---
table: raw.hits_*
managed: false
views_in: mart
columns: {name: received_at, type: TIMESTAMP}
---
table: ga.events_*
preset: ga4
views_in: mart
appends: {}
---
table: ga2.events_*
preset: ga4
---
{table: raw.one, columns: [{name: n, type: INT64}, {name: received_at, type: TIMESTAMP}], event_time: {original: none, sent: none}, union: mart.all}
---
{table: raw.two, columns: [{name: n, type: STRING}, {name: received_at, type: TIMESTAMP}], event_time: {original: none, sent: none}, union: mart.all}
---
table: [web.tracks, web.pages, ios.tracks, ios.pages, android.tracks, android.pages]
preset: segment
managed: false
views_in: mart
