package dev.tidemark.internal.warehouse.plan;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.ConsumerMark;
import dev.tidemark.internal.delivery.Replay;
import dev.tidemark.internal.delivery.RunLog;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.rest.TableResource;
import dev.tidemark.internal.warehouse.live.Live;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A change to a consumer applies to later rows only, so a plan says when a replay is due.
 *
 * @param deployed the mark of the procedure that wrote the rows so far; null if that is gone
 */
record OldRows(BoundConsumer consumer, Live live, @Nullable ConsumerMark deployed) {
  void warn(Findings findings) {
    Resource target = live.tables().get(consumer.target().name());
    if (target == null) {
      return;
    }
    boolean replayable = Replay.of(consumer) != null;
    if (deployed != null
        && deployed.version() < ConsumerMark.VERSION
        && consumer.source().dedupe() != null) {
      findings.warn(
          "An earlier version wrote it, which could miss a copy that lay far off, or keep another"
              + " one than the views do. The next call reads it once to learn its keys. To correct"
              + " such rows, "
              + (replayable
                  ? "run: " + Replay.command(consumer)
                  : "add a consumer with a new target."));
    }
    String cause = cause(target);
    if (cause != null) {
      findings.warn(
          cause
              + (replayable
                  ? " So a replay is due once this is applied: " + Replay.command(consumer)
                  : " It can't be replayed, so to correct them, add a consumer with a new"
                      + " target."));
    }
  }

  private @Nullable String cause(Resource target) {
    List<Column> stored = new TableResource(target).columns();
    List<String> added =
        consumer.assignments().stream()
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
              + consumer.address()
              + " makes now.";
    }
    String erased = requireNonNull(deployed).fingerprints().get(ConsumerMark.ERASE);
    if (erased != null
        && !erased.equals(ConsumerMark.of(consumer).fingerprints().get(ConsumerMark.ERASE))) {
      return "It no longer erases by the same key and list, but the rows that it has erased stay"
          + " out.";
    }
    return rows.equals(ConsumerMark.of(consumer).fingerprints().get(ConsumerMark.ROWS))
        ? null
        : "What "
            + consumer.address()
            + " makes of a row changes, but the rows that it has already delivered or left out stay"
            + " as they are.";
  }

  /**
   * A procedure that an earlier apply left out has delivered nothing. Without a log, there is no
   * telling.
   */
  private boolean hasRun() {
    Table log = RunLog.table(consumer);
    return log == null
        || !"0".equals(live.tables().getOrDefault(log.name(), Resource.EMPTY).text("numRows"));
  }
}
