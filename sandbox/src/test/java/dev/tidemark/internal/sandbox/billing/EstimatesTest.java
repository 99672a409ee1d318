package dev.tidemark.internal.sandbox.billing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.Timelines;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The sandbox's exact stand-ins for functions that estimate. */
@NeedsEngine
class EstimatesTest extends Timelines {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          APPROX_QUANTILES(x, 2) | [1,5,10]
          APPROX_QUANTILES(DISTINCT x, 2) | [1,6,10]
          APPROX_QUANTILES(x, 2 RESPECT NULLS) | [null,4,10]
          APPROX_QUANTILES(x, 100)[OFFSET(90)] | 9
          APPROX_QUANTILES(x, 1 HAVING MAX x < 6) | [1,5]
          APPROX_QUANTILES(IF(x < 0, x, NULL), 2) | null
          APPROX_COUNT_DISTINCT(x) | 8
          HLL_COUNT.EXTRACT(hll_count.init(x, 12)) | 8
          HLL_COUNT.INIT(IF(x < 0, x, NULL)) | null
          HLL_COUNT.MERGE((SELECT HLL_COUNT.INIT(y) FROM UNNEST([x, x + 1]) AS y)) | 10
          HLL_COUNT.MERGE(CAST(NULL AS BYTES)) | 0
          HLL_COUNT.MERGE_PARTIAL(CAST(NULL AS BYTES)) | null
          """)
  void eachGivesItsExactValue(String aggregate, String expected) {
    assertThat(
            Sandboxes.strings(
                Sandboxes.database(folder, ORDERS),
                "SELECT TO_JSON_STRING("
                    + aggregate
                    + ") FROM UNNEST([NULL, NULL, 10, 1, 1, 1, 4, 5, 6, 7, 8, 9]) AS x"))
        .containsExactly(expected);
  }

  @Test
  void aTestThatRunsOneSaysSo() {
    assertThat(
            play(
                ORDERS,
                "- {query: 'SELECT APPROX_COUNT_DISTINCT(id) AS n FROM raw.t', expect: {n: 0}}"))
        .contains(
            "The sandbox gave exact results where BigQuery estimates: APPROX_COUNT_DISTINCT.");
  }
}
