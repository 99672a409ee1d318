package dev.tidemark.internal.sandbox.delivery;

import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Timelines;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the simulation of the shapes does not draw. */
@NeedsEngine
class ShapesTest extends Timelines {
  @Test
  void aDeclaredTargetTakesValuesOfTheElementsAndFollowsTheirLookups() {
    play(
        """
        table: raw.t
        columns: [{name: id, type: STRING}, {name: v, type: INT64}, {name: cart, fields: [{name: items, type: "ARRAY<STRUCT<id STRING, n INT64>>"}]}]
        dedupe: {key: id, keep: last, order_by: v}
        appends:
          consumers:
            name: c
            into: mart.t
            unnest: {column: cart.items, as: line}
            lookups: follow
            select: {share: 6 / line.n, price: "(SELECT MAX(p.price) FROM ref('raw.prices') AS p WHERE p.id = line.id)"}
            rollups: {into: mart.r, every: none, measures: {name: total, type: INT64, sql: SUM(price)}}
        ---
        {table: raw.prices, columns: [{name: id, type: STRING}, {name: price, type: INT64}]}
        ---
        table: mart.t
        columns: [{name: id, type: STRING}, {name: v, type: INT64}, {name: line, type: "STRUCT<id STRING, n INT64>"},
          {name: line_offset, type: INT64}, {name: share, type: FLOAT64}, {name: price, type: INT64}]
        """,
        """
        - {at: 2025-05-01, insert: [{id: a, v: 1, cart: {items: [{id: x, n: 2}, {id: x, n: 2}]}}, {id: b, v: 1}]}
        - {at: 2025-05-02, run: c, query: 'SELECT id, line_offset, share FROM mart.t', expect: [{id: a, line_offset: 0, share: 3}, {id: a, line_offset: 1, share: 3}]}
        - {query: 'SELECT rows_read, rows_unnested, rows_written, rows_filtered, rows_duplicate FROM mart.t_c_runs',
           expect: {rows_read: 2, rows_unnested: 1, rows_written: 2, rows_filtered: 1, rows_duplicate: 0}}
        - {table: raw.prices, insert: {id: x, price: 5}}
        - {at: 2025-05-03, run: c, query: SELECT total FROM mart.r, expect: {total: 10}}
        - {insert: [{id: a, v: 2, cart: {items: []}}, {id: b, v: 0, cart: {items: [{id: x, n: 1}]}}]}
        - {at: 2025-05-04, run: c, query: SELECT total FROM mart.r, expect: []}
        """
            + audit(""));
  }

  @Test
  void theAuditAcceptsAnyOneOfTheCopiesThatTieButNoMixOfThem() {
    play(
        """
        table: raw.t
        columns: [{name: id, type: STRING}, {name: seen, type: TIMESTAMP}, {name: body, type: STRING}]
        ingestion_time: {column: seen, set_by: writer}
        dedupe: {key: id}
        appends: {consumers: {name: c, into: mart.t, unnest: {column: body, path: $.items}}}
        """,
        """
        - {at: 2025-05-01, insert: {id: a, seen: 2025-05-01, body: '{"items": ["x", null]}'}}
        - {at: 2025-05-02, run: c, insert: [{id: a, seen: 2025-05-01, body: '{"items": ["x"]}'}, {id: b, body: no JSON}]}
        - {at: 2025-05-03, run: c, query: 'SELECT item FROM mart.t', expect: [{item: '"x"'}, {item: 'null'}]}
        """
            + audit("")
            + "- {query: DELETE mart.t WHERE item_offset = 0}\n"
            + audit(
                "{table_name: mart.t, day: 2025-05-01, missing: 1, surplus: 0, unjudged: null}"));
  }

  @Test
  void theAuditJudgesASketchByItsCount() {
    play(
        pipeline(
            "none",
            "rollups: {into: mart.r, every: week, measures: {name: ids, type: BYTES, sql:"
                + " 'HLL_COUNT.INIT(id, 12)'}}"),
        """
        - {at: 2025-05-01, insert: [{id: a, paid_at: 2025-05-01}, {id: b, paid_at: 2025-05-01}]}
        - {at: 2025-05-02, run: c}
        """
            + audit("")
            + "- {query: \"UPDATE mart.r SET ids = (SELECT HLL_COUNT.INIT(x) FROM UNNEST(['a']) AS"
            + " x) WHERE TRUE\"}\n"
            + audit(
                "{table_name: mart.r, day: 2025-04-28, missing: 1, surplus: 1, unjudged: null}"));
  }

  @Test
  void membersDifferInTheirColumnsFieldsAndPartitions() {
    String shared =
        """
        event_time: {original: none, sent: none, received: seen}
        dedupe: {key: [id, kind], nulls: equal}
        union: raw.t
        appends: {consumers: {name: c, into: mart.t}}
        columns: [{name: id, type: STRING}, {name: kind, type: STRING}, {name: seen, type: TIMESTAMP},\
        """;
    play(
        "table: raw.a\npartition: {by: seen, require_filter: true}\n"
            + shared
            + " {name: place, type: STRUCT<city STRING>}, {name: size, type: INT64}]\n---\n"
            + "table: raw.b\nexpose: {except: size}\n"
            + shared
            + " {name: place, type: 'STRUCT<land STRING, city STRING>'}, {name: size, type:"
            + " STRING}]\n",
        """
        - {at: 2025-05-01, table: raw.a, insert: [{id: k, size: 1, place: {city: Bonn}}, {size: 2}, {size: 3}]}
        - {at: 2025-05-02, run: c}
        - {table: raw.b, insert: [&row {id: k, size: large, place: {city: Lyon, land: FR}}, *row]}
        - at: 2025-05-03
          run: c
          query: SELECT source_table, size, place.city, place.land FROM mart.t
          expect:
            - {source_table: raw.a, size: 1, city: Bonn, land: null}
            - {source_table: raw.a, size: 2, city: null, land: null}
            - {source_table: raw.a, size: 3, city: null, land: null}
            - {source_table: raw.b, size: null, city: Lyon, land: FR}
        """
            + audit(""));
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "{by: event_date}", "{by: ingested_at}"})
  void aLateRowJoinsTwoSessionsHoweverTheTablesArePartitioned(String partition) {
    play(
        pipeline(
                    "none",
                    "sessions: {into: mart.s, by: id, measures: {name: n, type: INT64, sql:"
                        + " COUNT(*)}}")
                .replace("sent: none", "sent: none, time_zone: Asia/Kolkata")
            + """
            ---
            table: mart.t
            columns: [{name: id, type: STRING}, {name: ingested_at, type: TIMESTAMP}, {name: timestamp, type: TIMESTAMP}, {name: event_date, type: DATE}]
            partition: %s
            ---
            table: mart.s
            columns: [{name: id, type: STRING}, {name: started_at, type: TIMESTAMP}, {name: ended_at, type: TIMESTAMP}, {name: session_id, type: STRING}, {name: n, type: INT64}]
            """
                .formatted(partition),
        """
        - {at: 2025-05-02 10:00:00, insert: [{id: a, paid_at: 2025-05-01 18:10:00}, {id: a, paid_at: 2025-05-01 18:50:00}]}
        - {at: 2025-05-02 11:00:00, run: c, query: SELECT n FROM mart.s, expect: [{n: 1}, {n: 1}]}
        - {at: 2025-05-05 10:00:00, insert: {id: a, paid_at: 2025-05-01 18:30:00}}
        - {at: 2025-05-05 11:00:00, run: c, query: SELECT * FROM mart.s, expect: {started_at: 2025-05-01 18:10:00, ended_at: 2025-05-01 18:50:00, n: 3}}
        """
            + audit(""));
  }
}
