package dev.tidemark.internal.task;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;
import static dev.tidemark.internal.value.Sequences.optional;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.script.FailingRowSearch;
import dev.tidemark.internal.delivery.script.Suspect;
import dev.tidemark.internal.engine.Flag;
import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.engine.Query;
import dev.tidemark.internal.engine.Warehouse;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.syntax.Reads;
import dev.tidemark.internal.text.Text;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Says where in the descriptor a call has failed, and on which row. */
record FailedCall(ConsumerPlan plan, Failure failure, FrontEnd console) {
  private static final String TWO_ROWS = "more than one element";
  private static final int MOST_LISTED = 10;

  /** The same failure, unless the user's SQL may have caused it. */
  Failure explained(Warehouse warehouse, long maxBytes) {
    if (!warehouse.isRefusal(failure) || !FailingRowSearch.mayExplain(failure.getMessage())) {
      return failure;
    }
    FailingRowSearch search = new FailingRowSearch(plan);
    return search.suspects().isEmpty()
        ? failure
        : failure.followedBy("\n\n" + String.join("\n", search(search, warehouse, maxBytes)));
  }

  private List<String> search(FailingRowSearch search, Warehouse warehouse, long maxBytes) {
    console.info("The call failed. Looking for a row that causes this.");
    Resource found;
    try {
      found =
          warehouse
              .objects(
                  Query.of(
                          search.script(maxBytes).sql(),
                          plan.consumer().target().name().datasetName())
                      .cappedAt(maxBytes))
              .get(0);
    } catch (Failure stopped) {
      return candidates(
          search,
          stopped.getMessage().contains("bytes billed")
              ? "The search for the row would bill more than "
                  + console.spell(Flag.MAX_BYTES)
                  + " allows."
              : "The search for the row failed too: " + Text.oneLine(stopped.getMessage()));
    }
    Long position = found.number(FailingRowSearch.CULPRIT);
    if (position == null || !isSameError(requireNonNull(found.text(FailingRowSearch.ERROR)))) {
      return candidates(search, "No single row of the source gives this error.");
    }
    Suspect culprit = search.suspects().get(position.intValue());
    String example = found.text(FailingRowSearch.EXAMPLE);
    String source = plan.consumer().source().table().label();
    return concat(
        List.of(
            culprit.sql().at()
                + ": "
                + culprit.name()
                + " fails on "
                + (example == null
                    ? "a row of "
                        + source
                        + " that is not shown, because it is hidden or may be erased."
                    : "this row of " + source + ":")),
        optional(example).stream().map(row -> "  " + Text.oneLine(row)).toList(),
        onlyIf(
            hasTwoRows(),
            "Its subquery gives more than one row"
                + ofTables(culprit)
                + ". Remove the duplicate, or choose one row with an aggregate such as MAX."));
  }

  /** The words before an error's values say its kind. */
  private boolean isSameError(String error) {
    return failure
        .getMessage()
        .contains(error.replaceFirst("^Query error: ", "").split("[:;\\[\\n]| at ", -1)[0]);
  }

  private boolean hasTwoRows() {
    return failure.getMessage().toLowerCase(Locale.ROOT).contains(TWO_ROWS);
  }

  private String ofTables(Suspect suspect) {
    Set<String> tables = Reads.tables(suspect.sql(), plan.consumer().source().columns());
    return tables.isEmpty() ? "" : " of " + String.join(" or ", tables);
  }

  private List<String> candidates(FailingRowSearch search, String reason) {
    List<Suspect> suspects =
        search.suspects().stream()
            .filter(
                each ->
                    !hasTwoRows() || each.sql().text().toUpperCase(Locale.ROOT).contains("SELECT"))
            .toList();
    return concat(
        List.of(reason + (suspects.isEmpty() ? "" : " This SQL can fail:")),
        suspects.stream()
            .limit(MOST_LISTED)
            .map(
                each ->
                    "  "
                        + each.sql().at()
                        + ": "
                        + each.name()
                        + (ofTables(each).isEmpty() ? "" : ", with a lookup" + ofTables(each)))
            .toList(),
        onlyIf(
            suspects.size() > MOST_LISTED, "  and " + (suspects.size() - MOST_LISTED) + " more"));
  }
}
