table: [raw.a, raw.b]
union: raw.late_start
dedupe: {key: id, tie_break: row}
appends: {consumers: {name: c, into: mart.h, start: now}}
---
table: [raw.c, raw.d]
union: raw.unlabelled
appends: {consumers: {name: c, into: mart.plain}}
---
{table: mart.plain, event_time: none}
---
{table: raw.e, union: raw.mixed, dedupe: {key: id}, appends: {consumers: {name: c, into: mart.i}}}
---
{table: raw.f, union: raw.mixed, dedupe: {key: body}, appends: {consumers: {name: c, into: mart.i}}}
---
{table: raw.g, appends: {consumers: {name: c, into: raw.h, of_union: true}}}
---
{table: raw.i, appends: {consumers: {name: c, into: raw.j}}}
---
{table: [raw.j, raw.k], union: raw.chained, appends: {consumers: {name: c, into: mart.k}}}
