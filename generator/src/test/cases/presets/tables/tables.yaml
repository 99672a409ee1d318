{table: vendor.rudderstack, preset: rudderstack, managed: false, late_data: none, columns: {name: original_timestamp, type: STRING}}
---
{table: vendor.snowplow, preset: snowplow, managed: false, late_data: {recent: none}}
---
{table: vendor.amplitude, preset: amplitude, managed: false, expose: {only: [uuid, event_time]}, health: {}}
---
{table: vendor.pub-sub, preset: pubsub, late_data: {buffer: none, recent: none}, columns: [{name: data, type: JSON}, {name: attributes, type: none}]}
