package dev.tidemark.internal.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.Descriptors;
import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.model.Risk;
import dev.tidemark.internal.problem.Problem;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Text;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A descriptor that may lose or double rows is never passed in silence, and can say that it is
 * meant.
 */
class RisksTest {
  private static final String COLUMNS =
      "columns: [{name: id, type: STRING}, {name: n, type: INT64}, {name: received_at, type:"
          + " TIMESTAMP}]";
  private static final String EVENTS =
      "partition: {by: received_at}, event_time: {original: none, sent: none}";

  @TempDir Path folder;

  private List<Problem> problems(String environment, String descriptors) {
    Descriptors.of(
        folder,
        descriptors
            .replace("COLUMNS", COLUMNS)
            .replace("EVENTS", EVENTS)
            .replace(" --- ", "\n---\n"));
    Descriptors.write(
        folder,
        "tidemark.yaml",
        "{project: acme-prod, environments: {dev: {dataset_suffix: _dev}, half: {datasets: {mart:"
            + " mart_dev}}, same: {}}}");
    Problems problems = new Problems();
    Build.of(folder, environment, problems);
    return problems.all();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          hidden_column | as: happened_at | {table: raw.t, ACCEPT columns: [{name: timestamp, type: FLOAT64}, {name: received_at, type: TIMESTAMP}], EVENTS}
          merged_source | only append | {table: raw.t, ACCEPT managed: false, columns: {name: _fivetran_synced, type: TIMESTAMP}, appends: {}}
          rollup_full_scan | partition_by: event_time | {table: raw.t, ACCEPT COLUMNS, EVENTS, appends: {consumers: {name: c, into: mart.u, rollups: {into: mart.r, measures: {name: m, type: FLOAT64, sql: COUNT(DISTINCT n)}}}}}
          rollup_full_scan | partition_by: event_time | {table: raw.t, ACCEPT COLUMNS, EVENTS, dedupe: {key: id, keep: last}, appends: {consumers: {name: c, into: mart.u, rollups: {into: mart.r, measures: {name: m, type: INT64, sql: MAX(n)}}}}}
          rollup_lookup | 'select' | {table: raw.t, ACCEPT COLUMNS, EVENTS, appends: {consumers: {name: c, into: mart.u, partition_by: event_time, rollups: {into: mart.r, where: id IN (SELECT id FROM ref('mart.vip')), measures: {name: m, type: INT64, sql: SUM(n)}}}}} --- {table: mart.vip, COLUMNS}
          remembered_changes | through a view | {table: raw.t, COLUMNS, change_log: {key: id, order_by: received_at}, appends: {consumers: {ACCEPT name: c, into: mart.u}}} --- {table: mart.u, columns: {name: id, type: STRING}}
          remembered_changes | through a view | {table: raw.t, COLUMNS, change_log: {key: id, order_by: received_at}, appends: {consumers: {ACCEPT name: c, into: mart.u, where: n > 0}}}
          remembered_changes | through a view | {table: raw.t, columns: [{name: id, type: STRING}, {name: n, type: INT64}, {name: u, type: "STRUCT<city STRING, email STRING>"}], change_log: {key: id, order_by: n}, appends: {consumers: {ACCEPT name: c, into: mart.u}}} --- {table: mart.u, columns: [{name: id, type: STRING}, {name: u, type: "STRUCT<city STRING>"}]}
          rejected_rows | through a view | {table: raw.t, COLUMNS, appends: {consumers: {ACCEPT name: c, into: mart.u, select: {id: TO_HEX(SHA256(id))}, checks: {name: k, sql: n > 0}}}} --- {table: mart.u, COLUMNS}
          rejected_rows | through a view | {table: raw.t, COLUMNS, appends: {consumers: {ACCEPT name: c, into: mart.u, where: n > 0, checks: {name: k, sql: id != ''}}}}
          rejected_rows | through a view | {table: raw.t, columns: {name: payload, type: JSON}, computed: {name: n, type: INT64, sql: "JSON_VALUE(payload, '$.n')"}, appends: {consumers: {ACCEPT name: c, into: mart.u}}} --- {table: mart.u, columns: {name: n, type: INT64}}
          picoseconds | use TIMESTAMP | {table: raw.t, ACCEPT columns: {name: at, type: TIMESTAMP(12)}}
          where_on_commit_time | start: now | {table: raw.t, COLUMNS, appends: {consumers: {ACCEPT name: c, into: mart.u, where: committed_at >= '2025-01-01'}}}
          where_on_commit_time | stored time | {table: raw.t, COLUMNS, dedupe: {key: id}, appends: {consumers: {ACCEPT name: c, into: mart.u, start: now, where: t.committed_at > '2025-01-01'}}}
          unordered_copies | order_by | {table: raw.t, ACCEPT COLUMNS, dedupe: {key: id, keep: last}, appends: {consumers: {name: c, into: mart.u, where: n > 0}}}
          narrow_search | remove 'within' | {table: raw.t, ACCEPT COLUMNS, EVENTS, dedupe: {key: id, keep: last, order_by: n, within: 7d}, appends: {consumers: {name: c, into: mart.u}}}
          fixed_table_name | keep the function | {table: raw.t, ACCEPT COLUMNS, appends: {consumers: {name: c, into: mart.u, where: mart.is_ok(n) AND SAFE.LENGTH(id) > 0}}}
          where_on_commit_time | partition by a stored | {table: raw.t, ACCEPT COLUMNS, appends: {consumers: {name: c, into: mart.u, select: {day: DATE(committed_at)}}}} --- {table: mart.u, columns: {name: day, type: DATE}, partition: {by: day}}
          narrow_search | within: 30d | {table: raw.t, ACCEPT COLUMNS, EVENTS, late_data: {buffer: 30d}, dedupe: {key: id, within: 7d}, appends: {consumers: {name: c, into: mart.u}}}
          merged_source | query the table itself | {table: raw.t, managed: false, columns: {name: _fivetran_synced, type: TIMESTAMP}, appends: {consumers: {ACCEPT name: c, into: mart.u}}}
          fixed_table_name | ref('mart.fx') | {table: raw.t, ACCEPT COLUMNS, appends: {consumers: {name: c, into: mart.u, lookups: frozen, where: n IN (SELECT n FROM mart.fx)}}} --- {table: mart.fx, COLUMNS}
          fixed_table_name | ref('mart.fx') | {table: raw.t, ACCEPT COLUMNS, appends: {consumers: {name: c, into: mart.u, lookups: frozen, where: n IN (SELECT n FROM `acme-prod`.mart.fx)}}} --- {table: mart.fx, COLUMNS}
          fixed_table_name | describe that table | {table: raw.t, ACCEPT COLUMNS, appends: {consumers: {name: c, into: mart.u, lookups: frozen, where: n IN (SELECT n FROM acme-prod.mart.other)}}}
          """)
  void aRiskNamesItsFixUntilItIsAccepted(String risk, String fix, String descriptors) {
    assertThat(problems(null, descriptors.replace("ACCEPT", "")))
        .singleElement()
        .satisfies(
            problem -> {
              boolean givesWrongData =
                  risk.matches(
                          "hidden_column|rollup_lookup|where_on_commit_time|remembered_changes|rejected_rows")
                      || (risk.equals("merged_source") && descriptors.contains("consumers"));
              assertThat(problem.severity())
                  .isEqualTo(givesWrongData ? Problem.Severity.ERROR : Problem.Severity.WARNING);
              assertThat(problem.hint()).contains(fix, "accept: [" + risk + "]");
            });
    assertThat(problems(null, descriptors.replace("ACCEPT", "accept: " + risk + ","))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {table: raw.t, COLUMNS, appends: {consumers: {name: c, into: mart.u, checks: {name: k, sql: n > 0}}}}
          {table: raw.t, COLUMNS, appends: {consumers: {name: c, into: raw.u, where: n > 1, checks: {name: k, sql: n > 0}}}}
          {table: raw.t, COLUMNS, appends: {consumers: {name: c, into: mart.u, where: n > 1, checks: {name: k, sql: n > 0, else: keep}}}}
          {table: raw.t, COLUMNS, EVENTS, appends: {consumers: {name: c, into: mart.u, checks: {name: k, sql: n > 0}}}} --- {table: mart.u, columns: {name: n, type: INT64}}
          """)
  void aRejectedTableThatShowsNoMoreThanTheTargetIsNoRisk(String descriptors) {
    assertThat(problems(null, descriptors)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(Risk.class)
  void everyRiskIsExplained(Risk risk) {
    assertThat(Descriptors.ROOT.resolve("docs/warnings.md"))
        .content()
        .contains("| `" + Text.lower(risk.name()) + "` |");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          INT64 | FLOAT64 | true
          NUMERIC | FLOAT64 | true
          NUMERIC | 'NUMERIC(10, 2)' | true
          BIGNUMERIC | BIGNUMERIC(38) | true
          STRING | STRING", collation: "und:ci | true
          STRING", collation: "und:ci | STRING | true
          INT64 | NUMERIC(20) | false
          NUMERIC | BIGNUMERIC | false
          STRING | STRING(5) | false
          """)
  void aTargetTypeThatCanChangeAKeyIsAnError(String from, String to, boolean refused) {
    List<Problem> found =
        problems(
            null,
            "{table: raw.t, columns: {name: id, type: \""
                + from
                + "\"}, dedupe: {key: id}, appends: {consumers: {name: c, into: mart.u}}}"
                + " --- {table: mart.u, columns: {name: id, type: \""
                + to
                + "\"}}");
    assertThat(found)
        .hasSize(refused ? 1 : 0)
        .allMatch(
            each ->
                each.severity() == Problem.Severity.ERROR
                    && each.message().contains("can change how copies compare"));
  }

  @Test
  void aDeclaredTargetMustCarryTheStoredColumnThatTheEventTimeReplaces() {
    String source =
        "{table: raw.t, columns: [{name: timestamp, type: TIMESTAMP}, {name: sent_at, type:"
            + " TIMESTAMP}, {name: received_at, type: TIMESTAMP}], event_time: {original:"
            + " timestamp}, dedupe: {key: timestamp}, appends: {consumers: {name: c, into:"
            + " mart.u}}} --- ";
    assertThat(
            problems(null, source + "{table: mart.u, columns: {name: timestamp, type: TIMESTAMP}}"))
        .singleElement()
        .extracting(Problem::hint)
        .asString()
        .contains("declare timestamp_stored");
    assertThat(
            problems(
                null,
                source + "{table: mart.u, columns: {name: timestamp_stored, type: TIMESTAMP}}"))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{} | STRING | 1",
        "{country: none} | STRING | 0",
        "{country: id} | STRING | 0",
        "{} | INT64, default: 1 | 0"
      })
  void aTargetColumnThatNothingFillsGetsAWarning(String select, String type, int warnings) {
    assertThat(
            problems(
                null,
                "{table: raw.t, COLUMNS, appends: {consumers: {name: c, into: mart.u, select: "
                    + select
                    + "}}} --- {table: mart.u, columns: [{name: id, type: STRING}, {name: country,"
                    + " type: "
                    + type
                    + "}]}"))
        .hasSize(warnings)
        .allMatch(each -> each.message().startsWith("nothing fills the column 'country'"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{table: raw.t, COLUMNS, appends: {consumers: {name: c, into: mart.u}}} |"
            + " acme-prod.raw.t_c",
        "{table: mart.t, COLUMNS, appends: {consumers: {name: c, into: raw.u}}} |"
            + " acme-prod.raw.t_c_watermark",
        "{table: raw.t, COLUMNS, views_in: mart, appends: {consumers: {name: c, into: raw.u}}} |"
            + " acme-prod.raw.u",
        "{table: mart.t, COLUMNS, EVENTS, views_in: raw} | acme-prod.raw.t_corrected"
      })
  void anEnvironmentMayNotChangeWhatItDoesNotMove(String descriptors, String harmed) {
    assertThat(problems("half", descriptors))
        .singleElement()
        .extracting(Problem::message)
        .isEqualTo("the environment half would change " + harmed + ", which it does not move");
    assertThat(problems("dev", descriptors)).isEmpty();
    assertThat(problems("same", descriptors)).isEmpty();
  }

  @Test
  void refIsTheTablesFullNameInTheEnvironment() {
    String descriptors =
        "{table: raw.t, COLUMNS, appends: {consumers: {name: c, into: mart.u, lookups: frozen,"
            + " where: \"n IN (SELECT n FROM ref('mart.fx') JOIN REF('vendor.v') USING (n)) AND id"
            + " != 'ref(1)'\"}}} --- {table: mart.fx, COLUMNS} --- {table: vendor.v, managed:"
            + " false, COLUMNS}";
    assertThat(problems("dev", descriptors)).isEmpty();
    assertThat(Descriptors.outcome(folder, "dev"))
        .contains(
            "FROM `acme-prod.mart_dev.fx` JOIN `acme-prod.vendor.v` USING (n)) AND id != 'ref(1)'");
    assertThat(problems(null, descriptors.replace("('mart.fx", "('mart.fz")))
        .singleElement()
        .extracting(Problem::hint)
        .isEqualTo("did you mean 'mart.fx'?");
  }

  @Test
  void aGeneratedTargetHasItsSourcesKey() {
    problems(
        null,
        "{table: raw.t, COLUMNS, managed: false, options: {kms_key_name:"
            + " projects/p/locations/l/keyRings/r/cryptoKeys/k}, appends: {consumers: {name: c,"
            + " into: mart.u}}}");
    assertThat(Descriptors.outcome(folder, null))
        .contains("kms_key_name = 'projects/p/locations/l/keyRings/r/cryptoKeys/k'");
  }

  @Test
  void aScheduleThatNothingWouldRunIsAnError() {
    assertThat(
            problems(
                null,
                "{table: raw.t, COLUMNS, appends: {consumers: {name: c, into: mart.u, schedule:"
                    + " 1h}}}"))
        .singleElement()
        .matches(problem -> problem.hint().contains("service_account"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"where_before_dedupe", "first_delivered_wins", "redelivry"})
  void aNameUnderAcceptThatIsNoWarningIsAWarning(String name) {
    assertThat(problems(null, "{table: raw.t, COLUMNS, accept: [picoseconds, " + name + "]}"))
        .singleElement()
        .matches(
            problem ->
                problem.severity() == Problem.Severity.WARNING
                    && problem.message().contains("no warning '" + name + "'"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          mart.u      | {name: c, into: mart.u}} |
          mart.u      | {name: c, into: mart.u, select: {m: LOWER(id)}}} | --- {table: mart.u, columns: {name: m, type: STRING}}
          mart.u      | {name: c, into: mart.u, select: {m: TO_JSON_STRING(t)}}} | --- {table: mart.u, columns: {name: m, type: STRING}}
          mart.r      | {name: c, into: raw.u, rollups: {into: mart.r, by: id, measures: {name: m, type: INT64, sql: SUM(n)}}}} |
          mart.r      | {name: c, into: raw.u, rollups: {into: mart.r, measures: {name: m, type: STRING, sql: MAX(id)}}}} |
          mart.v      | {name: c, into: raw.u}} | --- {table: raw.u, COLUMNS, appends: {consumers: {name: d, into: mart.v}}}
          mart.u_corrected | {name: c, into: raw.u}} | --- {table: raw.u, COLUMNS, EVENTS, views_in: mart, authorize: true}
                      | {name: c, into: raw.u, partition_by: event_time, rollups: {into: mart.r, measures: {name: m, type: INT64, sql: COUNT(DISTINCT id)}}}} |
                      | {name: c, into: mart.u}}, computed: {name: m, type: INT64, sql: LENGTH(id)} | --- {table: mart.u, columns: {name: m, type: INT64}}
          """)
  void aHiddenColumnNeverReachesTheDatasetOfItsAuthorisedViews(
      String through, String consumer, String others) {
    List<Problem> found =
        problems(
            null,
            "{table: raw.t, COLUMNS, EVENTS, views_in: mart, authorize: true, expose: {except: id},"
                + " appends: {consumers: "
                + consumer
                + "} "
                + (others == null ? "" : others));

    assertThat(found)
        .extracting(Problem::message)
        .containsExactlyElementsOf(
            through == null
                ? List.of()
                : List.of(
                    "raw.t hides id from the readers of mart, but they could read that in "
                        + through));
  }

  @Test
  void aUnionHasOneTimeZoneAndEachEventOnce() {
    String member =
        "{table: raw.%s, COLUMNS, union: mart.all, event_time: {original: none, sent: none%s}}";
    assertThat(
            problems(
                null,
                member.formatted("us", ", time_zone: America/New_York")
                    + " --- "
                    + member.formatted("jp", ", time_zone: Asia/Tokyo")
                    + " --- "
                    + member.formatted("eu", "")))
        .extracting(Problem::message)
        .hasSize(2)
        .allMatch(message -> message.contains("America/New_York"))
        .anyMatch(message -> message.contains("Asia/Tokyo"));

    String segment =
        "{table: [web.tracks, web.%s], preset: segment, managed: false, views_in: mart, union:"
            + " mart.all}";
    assertThat(problems(null, segment.formatted("order_completed")))
        .singleElement()
        .extracting(Problem::hint)
        .asString()
        .contains("describe web.tracks on its own");
    assertThat(problems(null, segment.formatted("pages"))).isEmpty();
  }

  @Test
  void aHiddenTimeThatOrdersCopiesStaysOutOfTheTableOfKeys() {
    assertThat(
            problems(
                null,
                "{table: raw.t, COLUMNS, EVENTS, ingestion_time: seen_at, dedupe: {key: id},"
                    + " views_in: mart, authorize: true, expose: {except: seen_at}, appends:"
                    + " {consumers: {name: c, into: mart.u}}} --- {table: mart.u, COLUMNS}"))
        .singleElement()
        .extracting(Problem::message)
        .asString()
        .endsWith("in mart.t_c_keys");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          does not say what a change there means | lookups: follow | {table: raw.t, COLUMNS, RATE, appends: {consumers: {name: c, into: mart.u}}} --- FX
          does not say what a change there means | lookups: frozen | {table: raw.t, COLUMNS, appends: {consumers: {name: c, into: mart.u, where: id IN (SELECT id FROM finance.ids)}}}
          a lookup decides 'where' | filter on it | {table: raw.t, COLUMNS, RATE, appends: {consumers: {name: c, into: mart.u, lookups: follow, where: rate > 0}}} --- FX
          a lookup decides the check k | lookups: frozen | {table: raw.t, COLUMNS, RATE, appends: {consumers: {name: c, into: mart.u, lookups: follow, checks: {name: k, sql: rate > 0}}}} --- FX
          a lookup decides 'dedupe' | lookups: frozen | {table: raw.t, COLUMNS, RATE, dedupe: {key: rate}, appends: {consumers: {name: c, into: mart.u, lookups: follow}}} --- FX
          needs 'id' unchanged | declare that column | {table: raw.t, COLUMNS, RATE, appends: {consumers: {name: c, into: mart.u, lookups: follow}}} --- FX --- {table: mart.u, columns: {name: rate, type: INT64}}
          only a table that ref() names | ref('finance.ids') | {table: raw.t, COLUMNS, computed: {name: m, type: INT64, sql: (SELECT MAX(n) FROM finance.ids)}, appends: {consumers: {name: c, into: mart.u, lookups: follow}}}
          is the consumer's own source | plain table | {table: raw.t, COLUMNS, computed: {name: m, type: INT64, sql: "(SELECT MAX(o.n) FROM ref('raw.t') o)"}, appends: {consumers: {name: c, into: mart.u, lookups: follow}}}
          bring the earlier rows too | rewrites: stop | {table: raw.t, COLUMNS, appends: {consumers: {name: c, into: mart.u, start: now, rewrites: follow}}}
          an expired row would look deleted | rewrites: stop | {table: raw.t, COLUMNS, partition: {expire_after: 30d}, appends: {consumers: {name: c, into: mart.u, rewrites: follow}}}
          no plain copy of the column | rewrites: stop | {table: raw.t, COLUMNS, partition: {by: received_at}, appends: {consumers: {name: c, into: mart.u, rewrites: follow}}} --- {table: mart.u, columns: {name: n, type: INT64}}
          can't take one back | rewrites: stop | {table: raw.t, COLUMNS, change_log: {key: id, order_by: n}, appends: {consumers: {name: c, into: mart.u, rewrites: follow}}}
          can't replay by itself | remove 'old_rows' | {table: raw.t, COLUMNS, appends: {consumers: {name: c, into: mart.u, start: now, old_rows: replay}}}
          can't keep old rows | old_rows: replay | {table: raw.t, COLUMNS, change_log: {key: id, order_by: n}, appends: {consumers: {name: c, into: mart.u, old_rows: keep}}}
          has no column 'id' | under the key's name | {table: raw.t, COLUMNS, ERASE} --- {table: raw.gone, columns: {name: who, type: STRING}}
          has another type | STRING | {table: raw.t, COLUMNS, ERASE} --- {table: raw.gone, columns: {name: id, type: INT64}}
          no descriptor has the table | describe it | {table: raw.t, COLUMNS, ERASE}
          would erase each of its own rows | erase: none | {table: raw.gone, COLUMNS, ERASE}
          can't go by 'received_at' | computed one | {table: raw.t, COLUMNS, erase: {key: received_at, listed_in: raw.gone}} --- {table: raw.gone, COLUMNS}
          could not read mart.gone | dataset raw | {table: raw.t, COLUMNS, EVENTS, views_in: shown, authorize: true, erase: {key: id, listed_in: mart.gone}} --- {table: mart.gone, COLUMNS}
          needs 'id' unchanged | declare that column | {table: raw.t, COLUMNS, ERASE, appends: {consumers: {name: c, into: mart.u}}} --- {table: raw.gone, COLUMNS} --- {table: mart.u, columns: {name: n, type: INT64}}
          erases rows of this table | erase: {key: id, listed_in: raw.gone} | {table: raw.t, COLUMNS, ERASE, appends: {consumers: {name: c, into: mart.u}}} --- {table: raw.gone, COLUMNS} --- {table: mart.u, COLUMNS, appends: {consumers: {name: d, into: mart.v}}}
          could keep an erased key | only count 'id' | {table: raw.t, COLUMNS, EVENTS, ERASE, appends: {consumers: {name: c, into: mart.u, rollups: {into: mart.r, measures: {name: m, type: STRING, sql: MAX(id)}}}}} --- {table: raw.gone, COLUMNS} --- {table: mart.u, columns: [{name: id, type: STRING}, {name: timestamp, type: TIMESTAMP}], partition: {by: timestamp, expire_after: 30d}}
          could keep an erased key | group by 'id' too | {table: raw.t, COLUMNS, EVENTS, ERASE, appends: {consumers: {name: c, into: mart.u, select: {who: LOWER(id)}, rollups: {into: mart.r, by: who, measures: {name: m, type: INT64, sql: COUNT(*)}}}}} --- {table: raw.gone, COLUMNS} --- {table: mart.u, columns: [{name: id, type: STRING}, {name: who, type: STRING}, {name: timestamp, type: TIMESTAMP}], partition: {by: timestamp, expire_after: 30d}}
          in the revisions of mart.r | only count 'id' | {table: raw.t, COLUMNS, EVENTS, ERASE, appends: {consumers: {name: c, into: mart.u, rollups: {into: mart.r, revisions: true, measures: {name: m, type: STRING, sql: MAX(id)}}}}} --- {table: raw.gone, COLUMNS}
          in the revisions of mart.r | group by 'id' too | {table: raw.t, COLUMNS, EVENTS, ERASE, appends: {consumers: {name: c, into: mart.u, sessions: {into: mart.s, by: id, gap: 1h, rollups: {into: mart.r, revisions: true, by: session_id, measures: {name: m, type: INT64, sql: COUNT(*)}}}}}} --- {table: raw.gone, COLUMNS}
          a lookup in the revisions of mart.r | remove 'revisions' | {table: raw.t, COLUMNS, EVENTS, computed: {name: who, type: STRING, sql: "(SELECT MAX(u.id) FROM ref('raw.users') u WHERE u.n = t.n)"}, appends: {consumers: {name: c, into: mart.u, lookups: follow, rollups: {into: mart.r, revisions: true, by: who, measures: {name: m, type: INT64, sql: COUNT(*)}}}}} --- {table: raw.users, COLUMNS, ERASE} --- {table: raw.gone, COLUMNS}
          erased user's 'label' in its revisions | accept: [revised_text] | {table: raw.t, COLUMNS, EVENTS, ERASE, computed: {name: label, type: STRING, sql: CAST(n AS STRING)}, appends: {consumers: {name: c, into: mart.u, rollups: {into: mart.r, revisions: true, by: label, measures: {name: m, type: INT64, sql: COUNT(*)}}}}} --- {table: raw.gone, COLUMNS}
          a column 'Cause' of their own | another name | {table: raw.t, COLUMNS, EVENTS, appends: {consumers: {name: c, into: mart.u, rollups: {into: mart.r, revisions: true, measures: {name: Cause, type: INT64, sql: COUNT(*)}}}}}
          would expire from raw.gone | expire_after | {table: raw.t, COLUMNS, ERASE} --- {table: raw.gone, COLUMNS, partition: {by: received_at, expire_after: 30d}}
          already a check 'K' | of its own | {table: raw.t, COLUMNS, appends: {consumers: {name: c, into: mart.u, checks: [{name: k, sql: n > 0}, {name: K, sql: n > 1}]}}}
          can't hold ' ' | underscores | {table: raw.t, COLUMNS, appends: {consumers: {name: c, into: mart.u, checks: {name: has n, sql: n > 0}}}}
          only the run log | remove log: none | {table: raw.t, COLUMNS, appends: {consumers: {name: c, into: mart.u, log: none, checks: {name: k, sql: n > 0}}}}
          every row of one may fail | stored time | {table: raw.t, COLUMNS, appends: {consumers: {name: c, into: mart.u, checks: {name: k, sql: committed_at > received_at}}}}
          needs a service account | schedules | {table: raw.t, COLUMNS, appends: {consumers: {name: c, into: mart.u, audit: {}}}}
          """)
  void whatChecksLookupsAndErasureCannotKeepRightIsAnError(
      String message, String hint, String descriptors) {
    assertThat(
            problems(
                null,
                descriptors
                    .replace(
                        "RATE",
                        "computed: {name: rate, type: INT64, sql: \"(SELECT MAX(fx.n) FROM"
                            + " ref('raw.fx') AS fx WHERE fx.id = t.id)\"}")
                    .replace("FX", "{table: raw.fx, COLUMNS}")
                    .replace("ERASE", "erase: {key: id, listed_in: raw.gone}")))
        .filteredOn(problem -> problem.severity() == Problem.Severity.ERROR)
        .singleElement()
        .satisfies(
            problem -> {
              assertThat(problem.message()).contains(message);
              assertThat(problem.hint()).contains(hint);
            });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(SELECT MAX(x) FROM UNNEST([n]) AS x) > 0",
        "EXTRACT(DAY FROM t.received_at) > 0",
        "n IS DISTINCT FROM t.n",
        "EXISTS (SELECT 1 FROM UNNEST([STRUCT([n] AS inside)]) AS o, o.inside)"
      })
  void aSubqueryOnTheRowItselfIsNoLookup(String where) {
    assertThat(
            problems(
                null,
                "{table: raw.t, COLUMNS, appends: {consumers: {name: c, into: mart.u, where: '"
                    + where
                    + "'}}}"))
        .isEmpty();
  }
}
