package dev.tidemark.internal.sandbox.delivery;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Timelines;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The vendors' change logs, as they land. */
@NeedsEngine
class LogPresetsTest extends Timelines {
  /** The steps end at a time after the lag. */
  private void expectRows(String descriptor, String steps, String columns, String rows) {
    play(
        "table: raw.t\n"
            + "managed: false\n"
            + "appends: {consumers: {name: c, into: mart.t, history: {into: mart.h}}}\n"
            + descriptor,
        steps
            + Stream.of("mart.t", "raw.t_current", "mart.h WHERE valid_to IS NULL")
                .map(
                    table ->
                        "- {at: 2025-05-02 00:00:00, run: c, query: \"SELECT "
                            + columns
                            + " FROM "
                            + table
                            + "\", expect: "
                            + rows
                            + "}\n")
                .collect(joining())
            + audit(""));
  }

  private static String datastream(int id, String v, String type, String position) {
    return "{id: %d, v: %s, datastream_metadata: {change_type: %s, source_timestamp: 1795510091157, sort_keys: ['1795510091157', %s]}}"
        .formatted(id, v, type, position);
  }

  private static final String DATASTREAM =
      """
      preset: datastream
      columns: [{name: id, type: INT64}, {name: v, type: STRING}]
      change_log: {key: id}
      """;

  @Test
  void datastreamsPositionsAreUnpaddedHexadecimalAndABackfillHasNone() {
    expectRows(
        DATASTREAM,
        "- {at: 2025-05-01 10:00:00, insert: "
            + List.of(
                datastream(1, "a", "UPDATE", "0/1000000"),
                datastream(1, "b", "UPDATE-INSERT", "0/FFFFFF"),
                datastream(1, "c", "INSERT", "''"),
                datastream(2, "a", "UPDATE", "0/ffffff"),
                datastream(2, "z", "INSERT", "''"),
                datastream(3, "a", "INSERT", "0/24EEF48"),
                datastream(3, "null", "DELETE", "1/0"),
                datastream(4, "a", "INSERT", "0/1"),
                datastream(4, "a", "UPDATE-DELETE", "0/2"),
                datastream(5, "a", "UPDATE-INSERT", "0/2"))
            + "}\n",
        "id, v",
        "[{id: 1, v: a}, {id: 2, v: a}, {id: 5, v: a}]");
  }

  @Test
  void theOrderOfAnotherDatabaseIsNeverGuessed() {
    play(
        "table: raw.t\nappends: {consumers: {name: c, into: mart.t}}\n" + DATASTREAM,
        """
        - {at: 2025-05-01 10:00:00, insert: %s}
        - {at: 2025-05-01 11:00:00, run: c, expect_error: not those of PostgreSQL}
        - {query: SELECT * FROM raw.t_current, expect_error: not those of PostgreSQL}
        """
            .formatted(datastream(1, "a", "INSERT", "mysql-bin.000001, '4', '0'")));
  }

  private static final String ENVELOPE =
      """
      preset: debezium
      change_log: {key: id}
      columns:
        - {name: before, type: &row "STRUCT<id INT64, stars INT64, body STRING, tags ARRAY<STRING>, source STRING>"}
        - {name: after, type: *row}
        - {name: source, type: "STRUCT<lsn INT64, ts_ms INT64>"}
        - {name: op, type: STRING}
        - {name: ts_ms, type: INT64}
      """;

  @Test
  void debeziumsEnvelopeKeepsUnavailableValuesAndReadsADeletesKeyFromBefore() {
    expectRows(
        ENVELOPE,
        """
        - at: 2025-05-01 10:00:00
          insert:
            - {op: u, source: {lsn: 2, ts_ms: 2000}, after: {id: 1, stars: 2, body: __debezium_unavailable_value, tags: [__debezium_unavailable_value]}}
            - {op: c, source: {lsn: 1, ts_ms: 1000}, after: {id: 2, stars: 1, body: x, source: web}}
            - {op: u, source: {lsn: 5, ts_ms: 1000}, after: {id: 3, stars: 1}}
            - {op: c, source: {lsn: 1, ts_ms: 1000}, after: {id: 4, stars: 1}}
        - {at: 2025-05-01 11:00:00, run: c}
        - insert:
            - {op: c, source: {lsn: 1, ts_ms: 3000}, after: {id: 1, stars: 1, body: x, tags: [p, q]}}
            - {op: u, source: {lsn: 2, ts_ms: 2000}, after: {id: 2, stars: 2, body: __debezium_unavailable_value, source: web}}
            - {op: r, source: {lsn: 5, ts_ms: 1000}, after: {id: 3, stars: 9}}
            # A key change, and a copy that the connector sends again after a crash.
            - {op: d, source: {lsn: 7, ts_ms: 4000}, before: {id: 4}}
            - {op: c, source: {lsn: 7, ts_ms: 4000}, ts_ms: 1, after: {id: 5, stars: 1}}
            - {op: c, source: {lsn: 7, ts_ms: 4000}, ts_ms: 2, after: {id: 5, stars: 1}}
        - {at: 2025-05-01 12:00:00, run: c, query: SELECT SUM(rows_tied) AS n FROM mart.t_c_runs, expect: {n: 0}}
        - query: SELECT UNIX_MILLIS(valid_from) AS start, UNIX_MILLIS(valid_to) AS stop FROM mart.h WHERE id = 1
          expect: [{start: 3000, stop: 3000}, {start: 3000, stop: null}]
        """,
        "id, stars, body, tags, after_source",
        "[{id: 1, stars: 2, body: x, tags: [p, q]}, {id: 2, stars: 2, body: x, after_source: web},"
            + " {id: 3, stars: 1}, {id: 5, stars: 1}]");
  }

  @Test
  void aTruncateDeletesEveryKeyWhetherItsOlderChangesComeBeforeOrAfterIt() {
    expectRows(
        ENVELOPE,
        """
        - {at: 2025-05-01 10:00:00, insert: {op: c, source: {lsn: 1}, after: {id: 1}}}
        - {at: 2025-05-01 11:00:00, run: c}
        - {insert: [{op: t, source: {lsn: 5}}, {op: c, source: {lsn: 6}, after: {id: 2}}]}
        - {at: 2025-05-01 12:00:00, run: c, query: SELECT id FROM mart.t, expect: {id: 2}}
        - {insert: [{op: u, source: {lsn: 2}, after: {id: 1}}, {op: c, source: {lsn: 3}, after: {id: 3}}]}
        """,
        "id",
        "{id: 2}");
  }

  @Test
  void flattenedEventsFromMysqlGoByFilePositionAndRow() {
    expectRows(
        """
        preset: debezium
        change_log: {key: id}
        columns: [{name: id, type: INT64}, {name: v, type: STRING}, {name: __op, type: STRING}, {name: __deleted, type: STRING},
          {name: __source_file, type: STRING}, {name: __source_pos, type: INT64}, {name: __source_row, type: STRING}, {name: __source_ts_ms, type: INT64}]
        """,
        """
        - at: 2025-05-01 10:00:00
          insert:
            - {id: 1, v: a, __op: u, __deleted: 'false', __source_file: bin.1000000, __source_pos: 4, __source_row: '10'}
            - {id: 1, v: b, __op: u, __deleted: 'false', __source_file: bin.1000000, __source_pos: 4, __source_row: '9'}
            - {id: 1, v: c, __op: u, __deleted: 'false', __source_file: bin.999999, __source_pos: 900, __source_row: '0'}
            - {id: 2, v: a, __op: r, __deleted: 'false', __source_file: bin.000001, __source_pos: 4, __source_row: '0'}
            - {id: 2, v: a, __op: d, __deleted: 'true', __source_file: bin.000001, __source_pos: 4, __source_row: '0'}
        """,
        "id, v",
        "{id: 1, v: a}");
  }

  @Test
  void firestoresImportsComeBeforeEveryChangeAndStayApart() {
    expectRows(
        "preset: firestore\ncomputed: {name: n, type: INT64, sql: \"JSON_VALUE(data, '$.n')\"}\n",
        """
        - at: 2025-05-01 10:00:00
          insert:
            - {document_name: a, operation: UPDATE, timestamp: 2025-04-01 10:00:00, event_id: e1, data: '{"n": 2}'}
            - {document_name: c, operation: DELETE, timestamp: 2025-04-01 10:00:00, event_id: e2}
        - {at: 2025-05-01 11:00:00, run: c}
        - insert:
            - {document_name: a, operation: IMPORT, timestamp: 1970-01-01 00:00:00, event_id: '', data: '{"n": 1}'}
            - {document_name: b, operation: IMPORT, timestamp: 1970-01-01 00:00:00, event_id: '', data: '{"n": 1}'}
            - {document_name: b, operation: IMPORT, timestamp: 1970-01-01 00:00:00, event_id: '', data: '{"n": 3}'}
            - {document_name: c, operation: IMPORT, timestamp: 1970-01-01 00:00:00, event_id: '', data: '{"n": 1}'}
        - {at: 2025-05-01 12:00:00, run: c, query: SELECT SUM(rows_tied) AS n FROM mart.t_c_runs, expect: {n: 1}}
        """,
        "document_name, n",
        "[{document_name: a, n: 2}, {document_name: b, n: 3}]");
  }

  @Test
  void airbyteGoesByPositionWhateverItsClocksAndItsExtractionSay() {
    expectRows(
        """
        preset: airbyte
        change_log: {key: id}
        columns: [{name: id, type: INT64}, {name: v, type: STRING}, {name: _ab_cdc_lsn, type: FLOAT64}, {name: _ab_cdc_updated_at, type: STRING}, {name: _ab_cdc_deleted_at, type: STRING}]
        """,
        """
        - at: 2025-05-01 10:00:00
          insert:
            - {id: 1, v: a, _ab_cdc_lsn: 10, _ab_cdc_updated_at: '2025-04-01T09:00:00Z', _airbyte_extracted_at: 2025-05-01 08:00:00}
            - {id: 1, v: b, _ab_cdc_lsn: 9, _ab_cdc_updated_at: '2025-04-01T10:00:00Z', _airbyte_extracted_at: 2025-05-01 09:00:00}
            - {id: 1, v: a, _ab_cdc_lsn: 11, _ab_cdc_updated_at: '2025-04-01T11:00:00Z', _airbyte_extracted_at: 2025-05-01 09:30:00}
            - {id: 2, _ab_cdc_lsn: 4, _ab_cdc_deleted_at: '2025-04-01T09:00:00Z', _airbyte_extracted_at: 2025-05-01 08:00:00}
            - {id: 2, v: a, _ab_cdc_lsn: 3, _airbyte_extracted_at: 2025-05-01 09:00:00}
        - {at: 2025-05-01 11:00:00, run: c, query: SELECT * FROM mart.h WHERE id = 1, expect: [{v: b, valid_to: 2025-04-01 10:00:00}, {v: a, valid_to: null}]}
        """,
        "id, v",
        "{id: 1, v: a}");
  }

  @Test
  void noOldImageKeepsAnErasedUsersData() {
    play(
        "table: raw.t\n"
            + "appends: {consumers: {name: c, into: mart.t, history: {into: mart.h}}}\n"
            + "erase: {key: body, listed_in: raw.erased}\n"
            + ENVELOPE
            + "---\n{table: raw.erased, columns: {name: body, type: STRING}}",
        """
        - at: 2025-05-01 10:00:00
          insert:
            - {op: c, source: {lsn: 1}, after: &one {id: 1, body: secret, tags: [secret]}}
            - {op: d, source: {lsn: 2}, before: *one}
            - {op: u, source: {lsn: 3}, before: {id: 2, body: secret}, after: {id: 2, body: other}}
        - {at: 2025-05-01 11:00:00, run: c}
        - {at: 2025-05-01 11:30:00, table: raw.erased, insert: {body: secret}}
        - {at: 2025-05-01 12:00:00, run: c, query: "SELECT op, TO_JSON_STRING(t) LIKE '%secret%' AS leaks FROM mart.t_c_changes AS t", expect: [{op: null, leaks: false}, {op: d, leaks: false}, {op: u, leaks: false}]}
        - {query: SELECT body FROM mart.h, expect: {body: other}}
        """
            + audit(""));
  }

  private static final String FLAT_MYSQL =
      """
      preset: debezium
      columns:
        - {name: id, type: INT64}
        - {name: v, type: STRING}
        - {name: __op, type: STRING}
        - {name: __deleted, type: STRING}
        - {name: __source_ts_ms, type: INT64}
        - {name: __source_file, type: STRING}
        - {name: __source_pos, type: INT64}
        - {name: __source_row, type: INT64}
      """;
  private static final String CONSUMER =
      """
      table: raw.t
      managed: false
      health: {quiet_for: none}
      appends: {consumers: {name: c, into: mart.t}}
      """;

  /** The new primary numbers its files from 1 again, on 30 April. */
  private static final String FAILOVER =
      """
      - {at: 2025-04-29 10:00:00, insert: {id: 1, v: before, __op: c, __deleted: 'false', __source_ts_ms: 1745920000000, __source_file: bin.000800, __source_pos: 4, __source_row: 0}}
      - {at: 2025-04-29 11:00:00, run: c}
      - {at: 2025-04-30 10:00:00, insert: {id: 1, v: after, __op: u, __deleted: 'false', __source_ts_ms: 1746006400000, __source_file: bin.000001, __source_pos: 4, __source_row: 0}}
      """;

  @Test
  void positionsThatRunBackwardsStayReportedUntilTheFailoverIsNamed() {
    play(
        CONSUMER + FLAT_MYSQL + "change_log: {key: id}\n",
        FAILOVER
            + """
            - {at: 2025-04-30 11:00:00, run: c, expect_error: restarted_at}
            - {at: 2025-04-30 12:00:00, run: c, expect_error: restarted_at}
            - {script: t_health, expect_error: restarted_at}
            - {query: SELECT * FROM raw.t_current, expect_error: restarted_at}
            """
            + audit("{table_name: mart.t, missing: null}"));
    expectRows(
        FLAT_MYSQL + "change_log: {key: id, restarted_at: ['2025-04-30 00:00:00']}\n",
        FAILOVER,
        "v",
        "[{v: after}]");
  }

  private static final String SNAPSHOTS =
      """
      preset: debezium
      columns:
        - {name: before, type: &row "STRUCT<id INT64, v STRING>"}
        - {name: after, type: *row}
        - {name: source, type: "STRUCT<lsn INT64, ts_ms INT64, snapshot STRING>"}
        - {name: op, type: STRING}
      change_log: {key: id}
      """;

  @Test
  void aKeyThatALaterFullSnapshotLacksIsReportedUntilYouSayWhetherItWentOrStays() {
    String steps =
        """
        - at: 2025-04-29 10:00:00
          insert:
            - {op: c, after: {id: 1}, source: {lsn: 1, ts_ms: 1745920000000}}
            - {op: c, after: {id: 2}, source: {lsn: 2, ts_ms: 1745920000000}}
        - {at: 2025-04-29 11:00:00, run: c}
        - {at: 2025-04-30 10:00:00, insert: {op: r, after: {id: 2}, source: {lsn: 70, ts_ms: 1746006400000, snapshot: last}}}
        """;
    play(
        CONSUMER + SNAPSHOTS,
        steps
            + """
            - {at: 2025-04-30 11:00:00, run: c, expect_error: missing_from_snapshot}
            - {script: t_health, expect_error: missing_from_snapshot}
            - {query: SELECT * FROM raw.t_current, expect_error: missing_from_snapshot}
            """);
    expectRows(
        SNAPSHOTS.replace("key: id", "key: id, missing_from_snapshot: delete"),
        steps,
        "id",
        "[{id: 2}]");
    expectRows(
        SNAPSHOTS.replace("key: id", "key: id, missing_from_snapshot: keep"),
        steps,
        "id",
        "[{id: 1}, {id: 2}]");
  }

  @Test
  void anIncrementalSnapshotIsPlacedByItsTimeAndATombstoneIsNoChange() {
    expectRows(
        SNAPSHOTS,
        """
        - at: 2025-05-01 10:00:00
          insert:
            - {op: r, after: {id: 1, v: read}, source: {ts_ms: 1746090000000, snapshot: incremental}}
            - {op: r, after: {id: 2, v: read}, source: {ts_ms: 1746090000000, snapshot: incremental}}
            - {op: u, after: {id: 2, v: later}, source: {lsn: 9, ts_ms: 1746090005000}}
            - {op: c, after: {id: 3, v: earlier}, source: {lsn: 1, ts_ms: 1746000000000}}
            - {op: r, after: {id: 3, v: read}, source: {ts_ms: 1746090000000, snapshot: incremental}}
            - {op: null}
        - {at: 2025-05-01 11:00:00, run: c, query: SELECT * FROM mart.t_c_rejected, expect: []}
        """,
        "id, v",
        "[{id: 1, v: read}, {id: 2, v: later}, {id: 3, v: read}]");
  }

  @Test
  void aPlaceholderOfAnyTypeLeavesTheValueAsItWas() {
    expectRows(
        SNAPSHOTS.replace(
            "v STRING", "uuids ARRAY<STRING>, numbers ARRAY<INT64>, image BYTES, doc JSON"),
        """
        - at: 2025-05-01 10:00:00
          insert:
            - {op: c, after: {id: 1, uuids: [u], numbers: [7], image: pixels, doc: {a: 1}}, source: {lsn: 1}}
            - {op: u, after: {id: 1, uuids: [b68a35a7-17ad-35b3-af2a-ae46edb4545a], numbers: %s, image: __debezium_unavailable_value, doc: '"__debezium_unavailable_value"'}, source: {lsn: 2}}
        """
            .formatted("__debezium_unavailable_value".chars().boxed().toList()),
        "uuids, numbers, image, doc",
        "[{uuids: [u], numbers: [7], image: pixels, doc: {a: 1}}]");
  }

  @Test
  void airbyteHasPlaceholdersToo() {
    expectRows(
        """
        preset: airbyte
        columns: [{name: id, type: INT64}, {name: v, type: STRING}, {name: _ab_cdc_lsn, type: NUMERIC}, {name: _ab_cdc_deleted_at, type: STRING}]
        change_log: {key: id}
        """,
        "- {at: 2025-05-01 10:00:00, insert: [{id: 1, v: long, _ab_cdc_lsn: 1}, {id: 1, v:"
            + " __debezium_unavailable_value, _ab_cdc_lsn: 2}]}\n",
        "v",
        "[{v: long}]");
  }

  /** The computed columns are those that the manual shows. */
  @Test
  void aFieldCanBeDecodedUnderItsOwnName() {
    expectRows(
        SNAPSHOTS.replace("v STRING", "total STRING, due_on INT64")
            + """
            computed:
              - {name: total, type: NUMERIC, sql: after.total}
              - {name: due_on, type: DATE, sql: SAFE.DATE_FROM_UNIX_DATE(after.due_on)}
            """,
        """
        - at: 2025-05-01 10:00:00
          insert:
            - {op: c, after: {id: 1, total: '12.50', due_on: 20209}, source: {lsn: 1}}
            - {op: u, after: {id: 1, total: __debezium_unavailable_value, due_on: 20210}, source: {lsn: 2}}
        """,
        "total, due_on",
        "[{total: 12.5, due_on: 2025-05-02}]");
  }

  @Test
  void theManualDecodesDecimalsFromBase64() throws IOException {
    Matcher formula =
        Pattern.compile("(?s)```sql\n(.*?)```")
            .matcher(
                Files.readString(Path.of(System.getProperty("tidemark.root"), "docs/changes.md")));
    assertThat(formula.find()).isTrue();
    List<String> totals =
        List.of("0.00", "1.28", "-0.01", "-1.29", "99999999999999.99", "-99999999999999.99");
    expectRows(
        SNAPSHOTS.replace("v STRING", "total STRING")
            + "computed:\n- name: total\n  type: NUMERIC\n  sql: |\n"
            + formula.group(1).indent(4),
        "- {at: 2025-05-01 10:00:00, insert: "
            + totals.stream()
                .map(
                    total ->
                        "{op: c, after: {id: %d, total: '%s'}, source: {lsn: 1}}"
                            .formatted(
                                totals.indexOf(total),
                                Base64.getEncoder()
                                    .encodeToString(
                                        new BigDecimal(total).unscaledValue().toByteArray())))
                .toList()
            + "}\n",
        "total",
        totals.stream().map(total -> "{total: " + total + "}").toList().toString());
  }

  /** MySQL stamps a change when its statement begins, which may be long before its commit. */
  @Test
  void datastreamOrdersMySqlByThePositionThatItsErrorSuggests() {
    String change =
        "{id: %d, v: %s, datastream_metadata: {change_type: INSERT, source_timestamp: %d,"
            + " sort_keys: ['%3$d', %s]}}";
    expectRows(
        DATASTREAM
            + """
            computed:
              - name: change_position
                sql: LPAD(REGEXP_EXTRACT(datastream_metadata.sort_keys[SAFE_OFFSET(1)], '[0-9]+$'), 10, '0') || LPAD(datastream_metadata.sort_keys[SAFE_OFFSET(2)], 12, '0')
            """,
        "- {at: 2025-05-01 10:00:00, insert: "
            + List.of(
                change.formatted(1, "first", 1746080009000L, "bin.000002, '99'"),
                change.formatted(1, "waited", 1746080001000L, "bin.000002, '100'"),
                change.formatted(2, "streamed", 1746080001000L, "bin.000002, '50'"),
                change.formatted(2, "backfilled", 1746090000000L, "'', '0'"))
            + "}\n",
        "v",
        "[{v: waited}, {v: backfilled}]");
  }

  @Test
  void aSnapshotWithoutPositionsDeletesNothing() {
    expectRows(
        SNAPSHOTS.replace("key: id", "key: id, missing_from_snapshot: delete"),
        "- {at: 2025-05-01 10:00:00, insert: [{op: r, after: {id: 1}, source: {ts_ms:"
            + " 1746090000000}}, {op: r, after: {id: 2}, source: {ts_ms: 1746090001000, snapshot:"
            + " last}}]}\n",
        "id",
        "[{id: 1}, {id: 2}]");
  }

  @Test
  void aCheckOnAFieldOfTheEnvelopeSparesItsPlaceholderAndHoldsABadValueBack() {
    play(
        CONSUMER.replace("name: c,", "name: c, checks: {name: brief, sql: LENGTH(after.v) < 4},")
            + SNAPSHOTS.replace("v STRING", "v STRING, who INT64")
            + "erase: {key: who, listed_in: raw.gone}\n"
            + "---\n"
            + "{table: raw.gone, columns: {name: who, type: INT64}}\n",
        """
        - at: 2025-05-01 10:00:00
          insert:
            - {op: c, after: {id: 1, v: ok}, source: {lsn: 1}}
            - {op: u, after: {id: 1, v: __debezium_unavailable_value}, source: {lsn: 2}}
            - {op: c, after: {id: 2, v: lengthy}, source: {lsn: 3}}
            - {op: u, after: {id: 2, v: __debezium_unavailable_value}, source: {lsn: 4}}
        - {at: 2025-05-01 11:00:00, run: c, query: SELECT * FROM mart.t, expect: {id: 1, v: ok}}
        """
            + audit(""));
  }
}
