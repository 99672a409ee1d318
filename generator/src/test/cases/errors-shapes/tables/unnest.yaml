table: raw.carts
appends:
  consumers:
    - {name: missing, into: mart.c, unnest: {column: item}}
    - {name: text, into: mart.d, unnest: {column: body.items}}
    - {name: inside, into: mart.e, unnest: {column: items.sku}}
    - {name: taken, into: mart.f, unnest: {column: items, as: id}}
    - {name: early, into: mart.g, unnest: {column: items}, where: item.sku != ''}
    - {name: declared, into: mart.lines, unnest: {column: items}, select: {due: item.due}}
---
table: mart.lines
columns: {name: due, type: DATE}
event_time: none
partition: {by: due}
---
table: raw.cart_log
change_log: {key: id, order_by: seen}
appends: {consumers: {name: c, into: raw.live_lines, unnest: {column: items}, history: {into: raw.old_lines}}}
