package dev.tidemark.internal.warehouse.report;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.delivery.plan.CallCost;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Durations;
import dev.tidemark.internal.warehouse.plan.Names;
import dev.tidemark.internal.warehouse.plan.Outlook;
import dev.tidemark.internal.warehouse.plan.Plan;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The short paragraphs that open a plan. */
final class OutlookWording {
  private static final int MAX_NAMED = 4;

  private OutlookWording() {}

  /** What people read first: a vendor's new tables, which make no step, and then the rest. */
  static Map<String, String> opening(Plan plan) {
    Map<String, String> paragraphs = new LinkedHashMap<>();
    plan.warnings().stream()
        .filter(warning -> warning.topic() == Plan.Topic.NEW_TABLES)
        .forEach(
            warning ->
                paragraphs.merge("New tables", warning.message(), (one, next) -> one + " " + next));
    paragraphs.putAll(of(plan));
    return paragraphs;
  }

  /** By their headings; none for a plan without a step. */
  static Map<String, String> of(Plan plan) {
    Map<String, String> paragraphs = new LinkedHashMap<>();
    if (!plan.refusals().isEmpty() && !plan.steps().isEmpty()) {
      paragraphs.put(
          "Refused",
          "Nothing can be applied, because of "
              + listed(
                  plan.refusals().stream()
                      .map(each -> each.object().toString())
                      .distinct()
                      .toList())
              + ". What follows leaves out the refused changes.");
    }
    if (!plan.steps().isEmpty()) {
      Outlook outlook = plan.outlook();
      paragraphs.put("Data", effects(outlook, false, "No stored row changes."));
      paragraphs.put("Access", effects(outlook, true, "No authorisation changes."));
      paragraphs.put("Cost", cost(outlook.calls()));
    }
    return paragraphs;
  }

  private static String effects(Outlook outlook, boolean ofAccess, String otherwise) {
    String sentences =
        outlook.effects().entrySet().stream()
            .filter(each -> each.getKey().concernsAccess() == ofAccess)
            .map(each -> sentence(each.getKey()).formatted(listed(each.getValue())))
            .collect(joining(" "));
    return sentences.isEmpty() ? otherwise : sentences;
  }

  private static String sentence(Outlook.Effect effect) {
    return switch (effect) {
      case EXPIRES -> "An expiry deletes rows of %s.";
      case ERASES -> "The next call removes the rows of the listed keys from %s, for good.";
      case FOLLOWS ->
          "The next call looks the values in %s up again, and updates those that differ.";
      case REPLAYS -> "The next call replays all of %s.";
      case REPLAY_DUE ->
          "The rows already in %s may not match the new definition, and then calls end with an"
              + " error until a replay.";
      case KEPT ->
          "The rows already in %s stay as they are, unless a rewrite of the source has them"
              + " delivered again.";
      case STOPS_AT_REWRITES ->
          "From now on, the calls of %s stop when the source loses or changes rows. If you clean a"
              + " source up by hand, write 'rewrites: keep' in its consumer.";
      case REBUILT -> "The next call builds all of %s anew.";
      case LEFT_BEHIND -> "Nothing keeps up %s any more.";
      case KEYS_DIGESTED ->
          "It rewrites %s once, to put digests in place of the keys, which can't be undone.";
      case RENAMED -> "It renames %s, and keeps the values.";
      case WIDENED -> "It widens %s, which can't be undone.";
      case COLUMN_ADDED -> "It adds %s, with no value in the rows that are there.";
      case BACKFILLED -> "The first call of %s delivers the rows that are there.";
      case JOINED -> "The next call delivers the rows that are already in %s.";
      case CREATED -> "It creates %s.";
      case GRANTED -> "It authorises %s to read for whoever can query there.";
      case EXPOSED -> "Readers of authorised views newly see %s.";
      case DROPPED -> "It drops %s, which nobody can query afterwards.";
      case RENEWED ->
          "It changes what the readers of %s get, and they lose access during the apply.";
      case REVOKED -> "It ends the authorisation of %s.";
      case OWN_SQL -> "Your template for %s has SQL that changes access.";
      case SHOWN_BY_HAND -> "It changes %s, which someone has authorised by hand.";
    };
  }

  /** Those that newly grow come first, and then the dearest. */
  private static String cost(List<Outlook.Call> calls) {
    if (calls.isEmpty()) {
      return "What one call of a consumer bills stays the same.";
    }
    List<Outlook.Call> ordered =
        calls.stream()
            .sorted(
                Comparator.<Outlook.Call, Boolean>comparing(
                        call -> call.growing().stream().anyMatch(Outlook.Growing::isNew))
                    .thenComparingLong(Outlook.Call::bytes)
                    .reversed())
            .toList();
    List<Outlook.Call> rest = ordered.subList(Math.min(MAX_NAMED, calls.size()), calls.size());
    return ordered.stream().limit(MAX_NAMED).map(OutlookWording::call).collect(joining(" "))
        + (rest.isEmpty()
            ? ""
            : " One call of "
                + (rest.size() == 1 ? "" : "each of ")
                + "the "
                + Text.count(rest.size(), "other consumer")
                + " adds about "
                + Text.bytes((double) rest.stream().mapToLong(Outlook.Call::bytes).sum())
                + " in all, and "
                + rest.stream().filter(call -> !call.growing().isEmpty()).count()
                + " of those will grow with history.")
        + " Late rows and duplicates add to such an estimate.";
  }

  private static String call(Outlook.Call call) {
    Map<CallCost.Growth, List<Outlook.Growing>> causes =
        call.growing().stream()
            .collect(
                Collectors.groupingBy(
                    Outlook.Growing::cause, LinkedHashMap::new, Collectors.toList()));
    return "If %s is called every %s, each call bills about %s"
            .formatted(
                call.consumer(),
                Durations.brief(call.interval()),
                Text.bytes((double) call.bytes()))
        + (call.firstBytes() > call.bytes()
            ? ", and the first one about " + Text.bytes((double) call.firstBytes())
            : "")
        + (causes.isEmpty() ? ", which does not grow with history." : ".")
        + causes.entrySet().stream()
            .map(
                each ->
                    (each.getValue().get(0).isNew() ? " From now on it" : " It")
                        + " grows with history, because it "
                        + each.getKey().deed
                        + " in "
                        + listed(
                            each.getValue().stream()
                                .map(growing -> growing.table().brief())
                                .toList())
                        + " ("
                        + each.getKey().remedy
                        + ").")
            .collect(joining());
  }

  private static String listed(List<String> names) {
    return Names.listed(names, MAX_NAMED);
  }
}
