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
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Outlook;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A change to a consumer applies to later rows only, so a plan says when a replay is due.
 *
 * @param deployed the mark of the procedure that wrote the rows so far; null if that is gone
 */
record OldRows(ConsumerPlan plan, Live live, @Nullable ConsumerMark deployed) {
  private BoundConsumer consumer() {
    return plan.consumer();
  }

  void warn(Findings findings) {
    Resource target = live.tables().get(consumer().target().name());
    if (target == null) {
      return;
    }
    if (changes(ConsumerMark.ERASE)) {
      findings.expect(Outlook.Effect.ERASES);
    }
    if (consumer().spec().lookups() == ConsumerSpec.Lookups.FOLLOW && changes(ConsumerMark.WATCH)) {
      findings.expect(Outlook.Effect.FOLLOWS);
    }
    if (consumer().source().changeLog() != null) {
      warnOfLog(target, findings);
      return;
    }
    boolean replayable = plan.replay() != null;
    if (deployed != null
        && deployed.version() < ConsumerMark.VERSION
        && consumer().source().dedupe() != null) {
      findings.warn(
          "An earlier version wrote it, which could miss a copy that lay far off, or keep another"
              + " one than the views do. The next call reads it once to learn its keys. To correct"
              + " such rows, "
              + (replayable
                  ? "run: " + Replay.command(consumer())
                  : "add a consumer with a new target."));
    }
    String cause = cause(target);
    if (cause != null) {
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
  private void warnOfLog(Resource target, Findings findings) {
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
    List<Column> remembered =
        new TableResource(
                live.tables().getOrDefault(requireNonNull(plan.target().table()).name(), target))
            .columns();
    List<String> added =
        consumer().source().table().columns().stream()
            .flatMap(column -> column.missingFrom(remembered, ""))
            .toList();
    if (before.containsKey(ConsumerMark.CHANGES)
        && consumer().source().isUpdatedInPlace()
        && !added.isEmpty()) {
      findings
          .expect(Outlook.Effect.REPLAY_DUE)
          .warn(
              "The rows that it already has get no value for %s until they change.%s"
                  .formatted(String.join(", ", added), replay));
    } else if (before.containsKey(ConsumerMark.CHANGES)
        && Stream.of(ConsumerMark.WATCH, ConsumerMark.ERASE)
            .anyMatch(
                topic ->
                    (topic.equals(ConsumerMark.WATCH) || before.containsKey(topic))
                        && !Objects.equals(before.get(topic), after.get(topic)))) {
      findings
          .expect(Outlook.Effect.REPLAY_DUE)
          .warn(
              "Its checks or its erasure change, and a call does not revise all that it has let"
                  + " through or kept out."
                  + replay);
    }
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

  private @Nullable String cause(Resource target) {
    List<Column> stored = new TableResource(target).columns();
    List<String> added =
        consumer().assignments().stream()
            .filter(each -> deployed == null || !consumer().isLeftToMembers(each))
            .flatMap(each -> each.target().missingFrom(stored, ""))
            .toList();
    if (!added.isEmpty()) {
      return "The rows that it already has get no value for " + String.join(", ", added) + ".";
    }
    String rows = deployed == null ? null : deployed.fingerprints().get(ConsumerMark.ROWS);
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
    String erased = deployed.fingerprints().get(ConsumerMark.ERASE);
    if (erased != null && !erased.equals(plan.mark().fingerprints().get(ConsumerMark.ERASE))) {
      return "It no longer erases by the same key and list, but the rows that it has erased stay"
          + " out.";
    }
    if (loosens(ConsumerMark.START)) {
      return "It no longer starts now, but the rows from before its start stay out.";
    }
    if (loosens(ConsumerMark.WITHIN)) {
      return "It looks further for copies, but those that it has delivered again stay.";
    }
    return rows.equals(plan.mark().fingerprints().get(ConsumerMark.ROWS))
        ? null
        : "What "
            + consumer().address()
            + " makes of a row changes, but the rows that it has already delivered or left out stay"
            + " as they are.";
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
