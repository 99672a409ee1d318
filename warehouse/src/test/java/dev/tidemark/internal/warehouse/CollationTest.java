package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.sandbox.zeta.Zeta;
import dev.tidemark.internal.testserver.Doc;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A collation that no descriptor declares never reaches what a consumer compares. */
class CollationTest extends DeploymentTest {
  private static final String PROJECT =
      """
      table: raw.t
      columns: [{name: id, type: STRING}, {name: note, type: STRING}, {name: code, type: STRING}, {name: place, type: 'STRUCT<city STRING, street STRING>'}]
      computed: {name: land, type: STRING, sql: UPPER(code)}
      dedupe: {key: id}
      erase: {key: id, listed_in: raw.gone}
      appends:
        consumers:
          name: c
          into: mart.t
          rollups: {into: mart.r, every: none, by: [place.city, land], measures: {name: n, type: INT64, sql: COUNT(*)}}
      ---
      {table: raw.gone, columns: {name: id, type: STRING}}
      ---
      {table: raw.apart, columns: {name: id, type: STRING}}
      """;

  private Doc dataset(String name) {
    return server.state.datasets.get("acme-prod." + name);
  }

  private Doc column(String table, String path) {
    Doc field = deployment.table(table).child("schema");
    for (String name : path.split("\\.", -1)) {
      field = field.field(name);
    }
    return field;
  }

  @Test
  void aConsumersTablesAreNotCreatedUnderADefaultCollation() {
    assertThat(deployment.describe(PROJECT).apply("datasets")).isZero();
    dataset("raw").put("defaultCollation", "und:ci");
    dataset("mart").put("defaultCollation", "und:ci");
    String remedy = "ALTER SCHEMA `acme-prod.mart` SET DEFAULT COLLATE '';";
    assertThat(deployment.refused())
        .contains(
            "acme-prod.raw: Its default collation would pass to text in gone, t that declares none",
            "acme-prod.mart: Its default collation would pass to text in r, t, t_c_",
            remedy);
    assertThat(Zeta.parse(remedy)).hasSize(1);
    assertThat(deployment.refused("raw.t")).contains("text in t that");
    assertThat(deployment.apply("raw.apart")).isZero();

    dataset("mart").put("defaultCollation", "");
    String declared =
        "{table: raw.u, columns: [{name: id, type: STRING, collation: 'und:ci'}], appends:"
            + " {consumers: {name: c, into: mart.u}}}";
    assertThat(deployment.describe(declared).apply()).isZero();

    deployment.table("raw.u").put("defaultCollation", "und:ci");
    assertThat(
            deployment
                .describe(declared.replace("}],", "}, {name: more, type: STRING}],"))
                .refused())
        .contains(
            "acme-prod.raw.u: Its default collation would pass to text in more",
            "ALTER TABLE `acme-prod.raw.u` SET DEFAULT COLLATE '';");
  }

  @Test
  void aLiveCollationIsRefusedOnlyWhereAConsumerComparesTheColumn() {
    assertThat(deployment.describe(PROJECT).apply()).isZero();
    dataset("mart").put("defaultCollation", "und:ci");
    column("raw.t", "id").put("collation", "");
    for (String table : List.of("raw.t", "mart.t")) {
      column(table, "note").put("collation", "und:ci");
      column(table, "place.street").put("collation", "und:ci");
    }
    column("raw.apart", "id").put("collation", "und:ci");
    assertThat(deployment.apply()).isZero();

    List.of("id", "code", "place.city")
        .forEach(path -> column("raw.t", path).put("collation", "und:ci"));
    column("raw.gone", "id").put("collation", "und:ci");
    column("mart.t", "id").put("collation", "und:ci");
    column("mart.r", "city").put("collation", "und:ci");
    assertThat(deployment.refused())
        .contains(
            "raw.t: It has a collation on id, code, place.city that no descriptor declares",
            "raw.gone: It has a collation on id that",
            "mart.t: It has a collation on id that",
            "mart.r: It has a collation on city that",
            "write collation: \"und:ci\"");
  }
}
