{table: [raw.Events, raw.events, events, raw.events_recent, RAW.other, raw.naïve], preset: pubsub}
---
{table: raw.vendor, preset: segmnt}
---
{version: 2, table: raw.future, hologram: true}
---
{table: raw.no_schema, columns_from: missing.json, cluster_by: id}
