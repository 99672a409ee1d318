package dev.tidemark.internal.artifact;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.Descriptors;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** This module's tests run in a heap of 256 MB, so these also show that a refusal fits in it. */
class LimitsTest {
  @TempDir Path folder;

  private String outcome(String descriptor) {
    return Descriptors.outcome(Descriptors.of(folder, descriptor), null);
  }

  private static String columns(int count, int descriptionLength) {
    return "table: raw.t\ncolumns:\n"
        + IntStream.range(0, count)
            .mapToObj(
                i ->
                    "- {name: c"
                        + i
                        + ", type: STRING, description: '"
                        + "x".repeat(descriptionLength)
                        + "'}\n")
            .collect(joining());
  }

  private static String nested(int levels) {
    return "table: raw.t\ncolumns: "
        + "{name: s, fields: ".repeat(levels)
        + "{name: a, type: BOOL}"
        + "}".repeat(levels);
  }

  @Test
  void bigQuerysOwnLimitsAreReachedAndNotPassed() {
    assertThat(outcome(columns(10_000, 20))).contains("c9999 STRING");
    assertThat(outcome(columns(10_001, 0))).contains("10,001 columns");
    assertThat(outcome(columns(1, 1024) + "event_time: none")).doesNotContain("error");
    assertThat(outcome(columns(1, 1025))).contains("BigQuery allows 1,024");
    assertThat(outcome(columns(10_000, 1024))).contains("the length of a statement is 1,048,576");
    assertThat(outcome(nested(15))).contains("a BOOL");
    assertThat(outcome(nested(16))).contains("deeper than the 15 levels");
    assertThat(outcome(columns(1020, 0) + "preset: pubsub")).contains("BigQuery allows 1,024");
  }

  @Test
  void aFileThatIsTooLargeTooDeepOrTooFullIsRefused() {
    assertThat(outcome("# x\n".repeat((8 << 20) + 1))).contains("larger than the limit of 32 MiB");
    assertThat(outcome("a: " + "x".repeat(2_000_000))).contains("longer than the limit");
    assertThat(outcome("[".repeat(100_000))).contains("more than 100 levels");
    assertThat(outcome("- {a: b}\n".repeat(3_000_000))).contains("more than 500,000 values");
  }

  @Test
  void aliasesCountAsWhatTheyExpandTo() {
    String bomb =
        "a0: &a0 [x, x]\n"
            + IntStream.range(1, 60)
                .mapToObj(i -> "a" + i + ": &a" + i + " [*a" + (i - 1) + ", *a" + (i - 1) + "]\n")
                .collect(joining());
    assertThat(outcome(bomb)).contains("with its aliases expanded");
    assertThat(outcome("a: &a " + "x".repeat(900_000) + "\nb:\n" + "- *a\n".repeat(100)))
        .contains("64 MiB of text");
    assertThat(outcome("columns: &self [*self]")).contains("no finished anchor");
  }

  @ParameterizedTest
  @CsvSource({
    "120, 5, '', === mart/all_between.sql",
    "120, 10, '', columns that a table function returns",
    "500, 0, '', resources referenced in a query",
    "120, 80, 'late_data: none,', the length of a view's query",
    "120, 2, 'late_data: none, appends: {consumers: {name: c, into: mart.t}},', === mart/all_c.sql",
    "400, 0, 'late_data: none, appends: {consumers: {name: c, into: mart.t}},', the length of a"
        + " statement"
  })
  void aLargeUnionFitsOrNamesTheLimit(int members, int ownColumns, String keys, String outcome) {
    String tables =
        IntStream.range(0, members)
            .mapToObj(
                table ->
                    "{table: raw.t"
                        + table
                        + ", preset: segment, union: mart.all, "
                        + keys
                        + " columns: ["
                        + IntStream.range(0, ownColumns)
                            .mapToObj(
                                column ->
                                    "{name: a_property_of_the_event_"
                                        + table
                                        + "_"
                                        + column
                                        + ", type: STRING}")
                            .collect(joining(", "))
                        + "]}")
            .collect(joining("\n---\n"));
    assertThat(Descriptors.outcome(Descriptors.of(folder, tables), null)).contains(outcome);
  }
}
