package dev.tidemark.internal.warehouse.planner.consumer;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.plan.ConsumerMark;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.History;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.rest.TableResource;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.CostEstimate;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Outlook;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A change to a consumer applies to later rows only, so a plan says what becomes of the earlier
 * ones.
 *
 * @param deployed the mark of the procedure that wrote the rows so far; null if that is gone
 */
public record OldRows(ConsumerPlan plan, Live live, @Nullable ConsumerMark deployed) {
  private BoundConsumer consumer() {
    return plan.consumer();
  }

  void warn(Findings findings) {
    Resource target = live.tables().get(consumer().target().name());
    if (target == null) {
      return;
    }
    if (!(deployed == null ? List.<String>of() : deployed.erasures())
        .containsAll(plan.mark().erasures())) {
      findings.expect(Outlook.Effect.ERASES);
    }
    if (consumer().spec().lookups() == ConsumerSpec.Lookups.FOLLOW && changes(ConsumerMark.WATCH)) {
      findings.expect(Outlook.Effect.FOLLOWS);
    }
    if (deployed != null
        && !noticesChanges()
        && consumer().spec().rewrites() == null
        && plan.rewrites().looks()
        && !plan.rewrites().follows()) {
      findings.expect(Outlook.Effect.STOPS_AT_REWRITES, consumer().address());
    }
    if (consumer().source().changeLog() != null) {
      warnOfLog(findings);
    }
    boolean replayable = plan.replay() != null;
    if (deployed != null
        && deployed.version() < ConsumerMark.VERSION
        && consumer().source().changeLog() == null
        && consumer().source().dedupe() != null) {
      findings.warn(
          "An earlier version wrote it, which could miss a copy that lay far off, or keep another"
              + " one than the views do. The next call reads it once to learn its keys. To correct"
              + " such rows, "
              + (replayable
                  ? "run: " + Replay.command(consumer())
                  : "add a consumer with a new target."));
    }
    String cause = cause();
    ConsumerSpec.OldRows choice = consumer().spec().oldRows();
    if (cause == null) {
      return;
    }
    if (choice == ConsumerSpec.OldRows.KEEP) {
      findings.expect(Outlook.Effect.KEPT);
    } else if (choice == ConsumerSpec.OldRows.REPLAY && (noticesChanges() || changesUnnoticed())) {
      findings.expect(
          Outlook.Effect.REPLAYS,
          "%s (which bills about %s)"
              .formatted(
                  consumer().target().brief(), Text.bytes(new CostEstimate(plan, live).replay())));
    } else {
      findings
          .expect(Outlook.Effect.REPLAY_DUE)
          .warn(
              cause
                  + (replayable
                      ? replayIsDue()
                      : " It can't be replayed, so to correct them, add a consumer with a new"
                          + " target."));
    }
  }

  /**
   * False for a procedure of an earlier release, which has stored nothing to compare a definition
   * with.
   */
  private boolean noticesChanges() {
    return deployed != null && deployed.fingerprints().containsKey(ConsumerMark.RULES);
  }

  /** True if the definition changes, and only the plan can know that. */
  public boolean changesUnnoticed() {
    return !noticesChanges()
        && deployed != null
        && !deployed.fingerprints().isEmpty()
        && cause() != null;
  }

  private String replayIsDue() {
    return " So a replay is due once this is applied%s: %s"
        .formatted(
            consumer().backfills()
                ? ""
                : ", and it will also deliver the rows from before the start",
            Replay.command(consumer()));
  }

  /**
   * A change log's consumer works its keys out again by itself, from the changes that it has let
   * through.
   */
  private void warnOfLog(Findings findings) {
    Map<String, String> before = deployed == null ? Map.of() : deployed.fingerprints();
    Map<String, String> after = plan.mark().fingerprints();
    String replay = replayIsDue();
    History history = consumer().history();
    if (deployed != null && !before.containsKey(ConsumerMark.CHANGES)) {
      findings
          .expect(Outlook.Effect.REPLAY_DUE)
          .warn(
              "%s has not remembered its changes so far, and its calls will stop.%s"
                  .formatted(consumer().address(), replay));
    } else if (history != null
        && deployed != null
        && !deployed.keepsUp(history.table())
        && live.table(history.table().name()).count("numRows") > 0) {
      findings
          .expect(Outlook.Effect.REPLAY_DUE)
          .warn(
              "%s has rows that %s has not kept up, so its calls may stop.%s"
                  .formatted(history.table().brief(), consumer().address(), replay));
    } else if (!Objects.equals(before.get(ConsumerMark.CHANGES), after.get(ConsumerMark.CHANGES))
        && deployed != null) {
      findings
          .expect(Outlook.Effect.REBUILT)
          .warn(
              "Its definition changes, so the next call of "
                  + consumer().address()
                  + " works every key out again, from "
                  + (consumer().source().isUpdatedInPlace()
                      ? "the changes that it remembers."
                      : "the whole log.")
                  + (history == null || !before.containsKey(history.table().brief())
                      ? ""
                      : " That rewrites " + history.table().brief() + " too."));
    }
  }

  private @Nullable String causeOfLog(Resource target) {
    Map<String, String> before = deployed == null ? Map.of() : deployed.fingerprints();
    if (!before.containsKey(ConsumerMark.CHANGES)) {
      return null;
    }
    List<Column> remembered =
        new TableResource(
                live.tables().getOrDefault(requireNonNull(plan.target().table()).name(), target))
            .columns();
    List<String> added =
        consumer().source().table().columns().stream()
            .flatMap(column -> column.missingFrom(remembered, ""))
            .filter(this::oldRowsMayHave)
            .toList();
    if (consumer().source().isUpdatedInPlace() && !added.isEmpty()) {
      return "The rows that it already has get no value for %s until they change."
          .formatted(String.join(", ", added));
    }
    String topic = noticesChanges() ? ConsumerMark.RULES : ConsumerMark.WATCH;
    return erasesLess() || !Objects.equals(before.get(topic), plan.mark().fingerprints().get(topic))
        ? "Its checks or its erasure change, and a call does not revise all that it has let through"
            + " or kept out."
        : null;
  }

  private boolean erasesLess() {
    return !plan.mark().erasures().containsAll(requireNonNull(deployed).erasures());
  }

  /** False for a copied column or field that the source, too, has yet to get. */
  private boolean oldRowsMayHave(String path) {
    return consumer().assignments().stream()
            .anyMatch(each -> each.target().isNamed(path) && !each.copies(path))
        || consumer().sources().stream()
            .anyMatch(
                source ->
                    source.table().columns().stream()
                        .flatMap(
                            column ->
                                column.missingFrom(
                                    new TableResource(live.table(source.name())).columns(), ""))
                        .noneMatch(path::equalsIgnoreCase));
  }

  /** True if the procedure gains this topic, or has it otherwise. */
  private boolean changes(String topic) {
    String wanted = plan.mark().fingerprints().get(topic);
    return wanted != null
        && (deployed == null || !wanted.equals(deployed.fingerprints().get(topic)));
  }

  /**
   * True if the procedure had this limit, and now has a wider one or none. Limits are hexadecimal
   * numbers of one length, so they sort as text, and "none" sorts after them all.
   */
  private boolean loosens(String topic) {
    String before = requireNonNull(deployed).fingerprints().get(topic);
    return before != null
        && plan.mark().fingerprints().getOrDefault(topic, "none").compareTo(before) > 0;
  }

  private @Nullable String cause() {
    Resource target = live.tables().get(consumer().target().name());
    if (target == null || consumer().source().changeLog() != null) {
      return target == null ? null : causeOfLog(target);
    }
    List<Column> stored = new TableResource(target).columns();
    List<String> added =
        consumer().assignments().stream()
            .filter(each -> deployed == null || !consumer().isLeftToMembers(each))
            .flatMap(each -> each.target().missingFrom(stored, ""))
            .filter(this::oldRowsMayHave)
            .toList();
    if (!added.isEmpty()) {
      return "The rows that it already has get no value for " + String.join(", ", added) + ".";
    }
    String topic = noticesChanges() ? ConsumerMark.RULES : ConsumerMark.ROWS;
    String rows = deployed == null ? null : deployed.fingerprints().get(topic);
    if (rows == null) {
      return deployed == null && "0".equals(target.text("numRows")) && !hasRun()
          ? null
          : "Nothing records how its rows so far were made, so they may differ from what "
              + consumer().address()
              + " makes now.";
    }
    Map<String, String> before = requireNonNull(deployed).members();
    List<String> changed =
        plan.mark().members().entrySet().stream()
            .filter(
                each ->
                    !each.getValue().equals(before.getOrDefault(each.getKey(), each.getValue())))
            .map(Map.Entry::getKey)
            .toList();
    if (!changed.isEmpty()) {
      return "It takes other columns from %s, but the rows that it already has stay as they are."
          .formatted(Text.some(changed));
    }
    if (erasesLess()) {
      return "It no longer erases by the same key and list, but the rows that it has erased stay"
          + " out.";
    }
    if (loosens(ConsumerMark.START)) {
      return "It no longer starts now, but the rows from before its start stay out.";
    }
    if (loosens(ConsumerMark.KEPT)) {
      return "It no longer keeps the rows that its source loses, but those that it has kept stay.";
    }
    if (loosens(ConsumerMark.WITHIN)) {
      return "It looks further for copies, but those that it has delivered again stay.";
    }
    return rows.equals(plan.mark().fingerprints().get(topic))
        ? null
        : "The logic of "
            + consumer().address()
            + " changes, but the rows that it has already delivered or left out stay as they are.";
  }

  /**
   * A procedure that an earlier apply left out has delivered nothing. Without a log, there is no
   * telling.
   */
  private boolean hasRun() {
    Table log = plan.runLog();
    return log == null || !"0".equals(live.table(log.name()).text("numRows"));
  }
}
