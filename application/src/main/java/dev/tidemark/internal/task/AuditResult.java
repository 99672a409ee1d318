package dev.tidemark.internal.task;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.optional;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.delivery.plan.AuditFigures;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.syntax.Measures;
import dev.tidemark.internal.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What an audit has found, for a terminal or for a program.
 *
 * @param judgedFrom the time before which the target's rows can't be judged, if there is one
 */
record AuditResult(
    ConsumerPlan plan,
    AuditRange range,
    Instant watermark,
    @Nullable Instant judgedFrom,
    List<Resource> differences,
    List<Resource> gaps,
    Compared compared) {
  BoundConsumer consumer() {
    return plan.consumer();
  }

  private static final String TABLE = AuditFigures.TABLE;
  private static final String UNJUDGED = "unjudged";
  private static final int MAX_DAYS_SHOWN = 50;
  private static final int EXAMPLES_OF_A_TABLE = 3;

  static AuditResult of(ConsumerPlan plan, AuditRange range, List<Resource> rows) {
    Resource header =
        rows.stream().filter(row -> row.text("watermark") != null).findFirst().orElseThrow();
    List<Resource> findings =
        rows.stream()
            .filter(row -> row.text(TABLE) != null)
            .sorted(
                Comparator.<Resource, String>comparing(row -> row.text(TABLE))
                    .thenComparing(row -> requireNonNullElse(row.text("day"), "")))
            .toList();
    String judgedFrom = header.text("judged_from");
    return new AuditResult(
        plan,
        range,
        Instant.parse(requireNonNull(header.text("watermark"))),
        judgedFrom == null ? null : Instant.parse(judgedFrom),
        findings.stream().filter(row -> row.text(UNJUDGED) == null).toList(),
        findings.stream().filter(row -> row.text(UNJUDGED) != null).toList(),
        Compared.of(plan.consumer(), rows));
  }

  boolean differs() {
    return !differences.isEmpty();
  }

  List<String> differingTables() {
    return differences.stream().map(row -> requireNonNull(row.text(TABLE))).distinct().toList();
  }

  /** A working table is named only if it differs. */
  private List<Table> tables() {
    return concat(
        consumer().results(),
        optional(plan.rejected()),
        plan.workingTables().stream().filter(table -> !of(table, differences).isEmpty()).toList());
  }

  private static List<Resource> of(Table table, List<Resource> findings) {
    return findings.stream().filter(row -> table.brief().equals(row.text(TABLE))).toList();
  }

  String text() {
    List<String> lines =
        new ArrayList<>(
            List.of(
                "Audited %s %s, as of its watermark %s."
                    .formatted(consumer().address(), range.words(), watermark)));
    for (Table table : tables()) {
      List<Resource> days = of(table, differences);
      lines.add(
          "  "
              + table.brief()
              + (!days.isEmpty()
                  ? " differs from its definition:"
                  : of(table, gaps).isEmpty()
                      ? " equals its definition" + sketchesOf(table) + "."
                      : " can't be judged in full. No difference was found."));
      compared.lines(table).forEach(line -> lines.add("    " + line));
      days.stream()
          .limit(MAX_DAYS_SHOWN)
          .forEach(
              day ->
                  lines.add(
                      "    %s: %s missing, %s surplus"
                          .formatted(
                              requireNonNullElse(day.text("day"), "without a time"),
                              Text.count(day.count("missing"), "row"),
                              Text.number(day.count("surplus")))));
      if (days.size() > MAX_DAYS_SHOWN) {
        lines.add("    and " + Text.count(days.size() - MAX_DAYS_SHOWN, "more day"));
      }
      for (String side : List.of("missing", "surplus")) {
        days.stream()
            .map(day -> day.text(side + "_row"))
            .filter(Objects::nonNull)
            .limit(EXAMPLES_OF_A_TABLE)
            .forEach(row -> lines.add("    " + side + ": " + Text.oneLine(row)));
      }
      of(table, gaps)
          .forEach(
              gap ->
                  lines.add("    Not judged: " + Text.oneLine(requireNonNull(gap.text(UNJUDGED)))));
    }
    return String.join("\n", lines);
  }

  /** Two sketches of the same values need not have the same bytes. */
  private String sketchesOf(Table table) {
    List<String> names =
        consumer().summaries().stream()
            .filter(each -> each.table().name().equals(table.name()))
            .flatMap(each -> each.measures().stream())
            .filter(each -> Measures.errorOfSketch(each.sql().text()) != null)
            .map(each -> each.column().name())
            .toList();
    return names.isEmpty()
        ? ""
        : ", where "
            + Text.some(names)
            + " can be compared only in "
            + (names.size() == 1 ? "its" : "their")
            + " count";
  }

  /** Its shape is documented in docs/json.md. */
  String json() {
    return Json.pretty(
        Json.object("version", 1)
            .with("consumer", consumer().address())
            .with("from", range.givenStart())
            .with("to", range.givenEnd())
            .with("watermark", watermark)
            .with("verdict", verdict(differences, gaps))
            .with(
                "tables",
                tables().stream()
                    .map(
                        table ->
                            Json.object("table", table.name().toString())
                                .with("verdict", verdict(of(table, differences), of(table, gaps)))
                                .with("rows", compared.rowsAsJson(table))
                                .with("totals", compared.totalsAsJson(table))
                                .with(
                                    "days",
                                    of(table, differences).stream()
                                        .map(
                                            day ->
                                                Json.object("day", day.text("day"))
                                                    .with("missing", day.number("missing"))
                                                    .with("surplus", day.number("surplus"))
                                                    .with("missing_row", day.text("missing_row"))
                                                    .with("surplus_row", day.text("surplus_row")))
                                        .toList())
                                .with(
                                    "unjudged",
                                    of(table, gaps).stream()
                                        .map(gap -> gap.text(UNJUDGED))
                                        .toList()))
                    .toList()));
  }

  private static String verdict(List<Resource> differences, List<Resource> gaps) {
    return !differences.isEmpty() ? "differs" : gaps.isEmpty() ? "equal" : "partly_judged";
  }
}
