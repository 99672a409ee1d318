package dev.tidemark.internal.sandbox.playback;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.sandbox.zeta.Rows;
import dev.tidemark.internal.sandbox.zeta.Scope;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.sandbox.zeta.Zeta;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.timeline.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Compares a result with the expected rows, on the columns that those rows name. */
final class RowComparison {
  private static final int MAX_SHOWN = 20;

  private RowComparison() {}

  static void check(Rows result, Timeline.Expected expected) {
    if (result.headings().isEmpty()) {
      throw new Mismatch(
          expected.at(), "this step ran no query, so it has no rows to compare", List.of());
    }
    List<String> labels =
        IntStream.range(0, result.headings().size()).mapToObj(result::label).toList();
    List<Map<String, Node>> rows =
        expected.rows().stream().map(row -> RowLiterals.byName(row, labels)).toList();
    List<Integer> columns =
        IntStream.range(0, labels.size())
            .filter(
                i ->
                    rows.isEmpty() || rows.stream().anyMatch(row -> row.containsKey(labels.get(i))))
            .boxed()
            .toList();
    List<String> actual = result.json(columns);
    List<String> wanted = new ArrayList<>();
    for (int row = 0; row < rows.size(); row++) {
      Map<String, Node> values = rows.get(row);
      String fields =
          columns.stream()
              .map(
                  i ->
                      RowLiterals.of(values.get(labels.get(i)), result.headings().get(i).type())
                          + " AS "
                          + Identifiers.quote(labels.get(i)))
              .collect(joining(", "));
      try {
        wanted.add(
            Zeta.query("SELECT TO_JSON_STRING(STRUCT(" + fields + "))", new Scope())
                .values()
                .get(0)
                .get(0)
                .getStringValue());
      } catch (SqlError e) {
        throw new Mismatch(
            expected.rows().get(row).at(),
            "this row does not fit the result's types: " + e.getMessage(),
            List.of());
      }
    }
    List<String> missing = without(wanted, actual);
    List<String> surplus = without(actual, wanted);
    if (!missing.isEmpty() || !surplus.isEmpty()) {
      throw new Mismatch(
          expected.at(),
          Text.count(missing.size(), "row") + " missing, " + surplus.size() + " surplus",
          Stream.concat(shown("missing", missing), shown("surplus", surplus)).toList());
    }
    if (expected.ordered() && !wanted.equals(actual)) {
      throw new Mismatch(
          expected.at(), "the rows came in another order", shown("got", actual).toList());
    }
  }

  /** Removes one occurrence for each, so that a doubled row shows. */
  private static List<String> without(List<String> rows, List<String> others) {
    List<String> left = new ArrayList<>(rows);
    others.forEach(left::remove);
    return left;
  }

  private static Stream<String> shown(String label, List<String> rows) {
    Stream<String> more =
        rows.size() > MAX_SHOWN
            ? Stream.of("... and " + (rows.size() - MAX_SHOWN) + " more")
            : Stream.empty();
    return Stream.concat(rows.stream().limit(MAX_SHOWN).map(row -> label + ": " + row), more);
  }
}
