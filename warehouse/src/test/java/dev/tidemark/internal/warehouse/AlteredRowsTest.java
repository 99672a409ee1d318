package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import org.junit.jupiter.api.Test;

/** The test server changes a table's columns in place, as BigQuery does. */
class AlteredRowsTest extends DeploymentTest {
  private static final String TABLE =
      """
      table: raw.t
      columns:
        - {name: id, type: STRING, mode: REQUIRED}
        - {name: origin, type: STRING, default: "'till'"}
        - {name: buyer, type: "STRUCT<name STRING%1$s>"}
        - {name: lines, type: "ARRAY<STRUCT<sku STRING%1$s>>"}
      appends: {consumers: [{name: c, into: mart.t}]}
      """;

  @Test
  void aNestedFieldIsAddedToTheRowsThatAreThereAndTheConsumerGoesOn() {
    deployment.describe(TABLE.formatted("")).converge();
    deployment.sql("INSERT raw.t (id, buyer, lines) VALUES ('a', STRUCT('Ann'), [STRUCT('x')])");
    deployment.call("c");
    deployment.sql("INSERT raw.t (id) VALUES ('b')");

    deployment.describe(TABLE.formatted(", tags ARRAY<STRING>, n INT64")).converge();
    deployment.sql("INSERT raw.t (id, buyer) VALUES ('c', ('Cy', ['new'], 1))");
    deployment.call("c");
    assertThat(
            deployment.sql(
                "SELECT FORMAT('%t', (id, origin, buyer, lines)) FROM mart.t ORDER BY id"))
        .containsExactly(
            "(a, till, (Ann, [], NULL), [(x, [], NULL)])",
            "(b, till, NULL, [])",
            "(c, till, (Cy, [new], 1), [])");
    assertThatThrownBy(() -> deployment.sql("INSERT raw.t (id) VALUES (NULL)"))
        .hasMessageContaining("Required field id");
  }

  @Test
  void aWidenedColumnKeepsItsValuesAndItsPastKeepsItsType() {
    server.sql("CREATE SCHEMA `acme-prod.raw`");
    deployment.sql(
        "CREATE TABLE raw.t (a INT64, b INT64, c NUMERIC, d NUMERIC, e ARRAY<STRUCT<n INT64>>)");
    deployment.sql("INSERT raw.t VALUES (-300, 9223372036854775807, -1.25, 0.5, [STRUCT(0)])");
    Instant before = server.state.rows.now();
    server.state.rows.advanceTo(before.plusSeconds(60));
    deployment.sql(
        """
        ALTER TABLE raw.t ALTER COLUMN a SET DATA TYPE NUMERIC,
          ALTER COLUMN b SET DATA TYPE BIGNUMERIC, ALTER COLUMN c SET DATA TYPE BIGNUMERIC,
          ALTER COLUMN d SET DATA TYPE FLOAT64, ALTER COLUMN e SET DATA TYPE ARRAY<STRUCT<n FLOAT64>>
        """);
    assertThat(deployment.sql("SELECT FORMAT('%T', t) FROM raw.t AS t"))
        .containsExactly(
            "(NUMERIC \"-300\", BIGNUMERIC \"9223372036854775807\", BIGNUMERIC \"-1.25\", 0.5,"
                + " [STRUCT(0.0)])");
    assertThat(
            deployment.sql(
                "SELECT FORMAT('%%T', a) FROM raw.t FOR SYSTEM_TIME AS OF TIMESTAMP '%s'"
                    .formatted(before)))
        .containsExactly("-300");
  }
}
