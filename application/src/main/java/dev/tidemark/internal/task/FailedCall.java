package dev.tidemark.internal.task;

import static dev.tidemark.internal.value.Sequences.append;
import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;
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
import java.util.Set;

/** Says where in the descriptor a call has failed, and on which row. */
final class FailedCall {
  private static final int MOST_LISTED = 10;

  private final ConsumerPlan plan;
  private final FailingRowSearch search;

  /** BigQuery's own words, without the procedure's hint. */
  private final String error;

  private FailedCall(ConsumerPlan plan, String message) {
    this.plan = plan;
    this.search = new FailingRowSearch(plan);
    this.error = message.split(" Hint: ", -1)[0];
  }

  /** The same failure, unless the user's SQL may have caused it. */
  static Failure explained(
      ConsumerPlan plan, Failure failure, Warehouse warehouse, long maxBytes, FrontEnd console) {
    if (!warehouse.isRefusal(failure) || !FailingRowSearch.mayExplain(failure.getMessage())) {
      return failure;
    }
    FailedCall call = new FailedCall(plan, failure.getMessage());
    if (call.search.suspects().isEmpty()) {
      return failure;
    }
    console.info("The call failed. Looking for a row that causes this.");
    return failure.saying(
        String.join("\n", append(call.investigate(warehouse, maxBytes, console), call.advice())));
  }

  private List<String> investigate(Warehouse warehouse, long maxBytes, FrontEnd console) {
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
          stopped.getMessage().contains(FailingRowSearch.OVER_CAP)
              ? "The search for the row would bill more than "
                  + console.spell(Flag.MAX_BYTES)
                  + " allows."
              : "The search for the row failed too: " + Text.oneLine(stopped.getMessage()));
    }
    Long position = found.number(FailingRowSearch.CULPRIT);
    if (position == null
        || !error.contains(kindOf(requireNonNull(found.text(FailingRowSearch.ERROR))))) {
      return candidates("No single row of the source gives this error.");
    }
    Suspect culprit = search.suspects().get(position.intValue());
    List<String> examples = found.texts(FailingRowSearch.EXAMPLES).stream().distinct().toList();
    String source = plan.consumer().source().table().label();
    String place = culprit.sql().at() + ": " + culprit.name() + " fails on ";
    if (!culprit.isOfOneRow()) {
      return List.of(shownError(false), place + "the rows or the totals of a group.");
    }
    return concat(
        List.of(
            shownError(!examples.isEmpty()),
            place
                + switch (examples.size()) {
                  case 0 ->
                      "a row of "
                          + source
                          + " that is not shown, because it is hidden or may be erased.";
                  case 1 -> "this row of " + source + ":";
                  default -> "a row of " + source + " with this key. These are its latest rows:";
                }),
        examples.stream().map(row -> "  " + Text.oneLine(row)).toList(),
        onlyIf(hasTwoRows(), "Its subquery gives more than one row" + ofTables(culprit) + "."));
  }

  /** The words before an error's values. */
  private static String kindOf(String error) {
    return error.replaceFirst("(?s)^.*?Query error: ", "").split("[:;\\[\\n]| at ", -1)[0].strip();
  }

  /** An error may quote a value, which is left out if it could be hidden or erased. */
  private String shownError(boolean isUnerased) {
    return search.hidesAny() || (plan.consumer().source().erases() && !isUnerased)
        ? kindOf(error)
        : error;
  }

  private boolean hasTwoRows() {
    return Text.lower(error).contains("more than one element");
  }

  private String advice() {
    return hasTwoRows()
        ? "Remove the duplicate from the other table, and call again. Or make the subquery choose"
            + " one row, as MAX does, and then generate and apply."
        : "Correct that SQL, or add a check on stored columns that quarantines the row. Then"
            + " generate, apply and call again.";
  }

  private String ofTables(Suspect suspect) {
    Set<String> tables = Reads.tables(suspect.sql(), plan.consumer().source().columns());
    return tables.isEmpty() ? "" : " of " + String.join(" or ", tables);
  }

  private List<String> candidates(String reason) {
    List<Suspect> suspects =
        search.suspects().stream()
            .filter(each -> !hasTwoRows() || Text.upper(each.sql().text()).contains("SELECT"))
            .toList();
    return concat(
        List.of(shownError(false), reason + (suspects.isEmpty() ? "" : " This SQL can fail:")),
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
