{table: raw.ingestion_hour, partition: {granularity: hour}, ingestion_time: ts}
---
{table: raw.ingestion_day, partition: {expire_after: 36h, require_filter: true}, changes: {}}
---
{table: raw.ingestion_month, partition: {granularity: MONTH}, cluster_by: [n, d]}
---
{table: raw.ingestion_year, partition: {granularity: year}, ingestion_time: {column: loaded_at, set_by: writer}}
---
{table: raw.timestamp_day, partition: {by: ts}}
---
{table: raw.datetime_hour, partition: {by: dt, granularity: hour, expire_after: 7 days}}
---
{table: raw.date_day, partition: {by: d}}
---
{table: raw.date_month, partition: {by: D, granularity: month}}
---
{table: other-project.raw.integers, partition: {by: n, range: {start: -10, end: 1000, interval: 10}}}
