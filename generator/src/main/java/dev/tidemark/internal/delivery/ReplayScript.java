package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Script;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Corrects the rows in which the target differs from what the descriptor makes of the source. */
record ReplayScript(Delivery delivery, Replay replay, Duration timeTravel) {

  private static final Variable LATEST = Variable.of("tidemark_latest", TypeKind.TIMESTAMP);
  private static final Variable CREATION = Variable.of("tidemark_creation", TypeKind.TIMESTAMP);
  private static final Variable READABLE = Variable.of("tidemark_readable", TypeKind.TIMESTAMP);

  Script script() {
    List<Expr> counts =
        new ArrayList<>(
            List.of(
                Variables.REMOVED.value().as("rows_removed"),
                Variables.WRITTEN.value().as("rows_written"),
                Revision.changed().as("rows_changed")));
    if (delivery.consumer.history() != null) {
      counts.addAll(
          List.of(
              LogCommit.VERSIONS_GO.value().as("versions_removed"),
              LogCommit.VERSIONS_COME.value().as("versions_written")));
    }

    Commit commit = new Commit(delivery, new Scope.Range(replay));
    return Script.of(
        Statement.of(
            Statement.comment(
                "TRUE also removes the rows that the source has lost, as --allow-fewer does."),
            Replay.ALLOW_FEWER.set(Condition.FALSE),
            read(commit),
            commit.transaction(Statement.NOTHING)),
        Select.of(counts));
  }

  Script preview() {
    Variable result = Variable.arrayOf("tidemark_preview", TypeKind.STRING);
    return Script.of(
        Statement.of(
            Replay.ALLOW_FEWER.set(Condition.FALSE),
            read(new Commit(delivery, new Scope.Range(replay))),
            delivery.kind.compare(replay),
            delivery.rejected() == null
                ? Statement.NOTHING
                : new Rejected(delivery.consumer).stage(),
            result.set(new ReplayPreview(delivery, replay).query().array())),
        Select.of(Sql.name("line")).from(From.unnest(result.value(), "line")));
  }

  /** Null unless it can have a range that leaves out rows of a key that is no longer erased. */
  private @Nullable Unlisting unlisting() {
    return replay.time() == null ? null : Unlisting.of(delivery.consumer);
  }

  private Statement read(Commit commit) {
    SourceRows source = new SourceRows(delivery.consumer);
    Unlisting unlisting = unlisting();
    return Statement.of(
        replay.readRange(),
        findEnd(),
        Standing.of(delivery.consumer).checkMembers(commit.scope()),
        unlisting == null ? Statement.NOTHING : unlisting.refuseRange(),
        Statement.section(
            "Read the source as it was at the watermark.",
            new Statement.Explained(
                new Statement.Stage(
                    commit.stagedTable(),
                    source.snapshot(row -> delivery.kind.replayReads(replay, row))),
                Replay.NEW_COLUMN_HINT),
            commit.count()),
        commit.applyDescriptor());
  }

  /**
   * The watermark stays, unless the consumer can't go on from it and all of history is replayed.
   */
  private Statement findEnd() {
    BoundConsumer consumer = delivery.consumer;
    Watermark watermark = new Watermark(consumer);

    Expr created = CREATION.value();
    Expr readable = Choices.greatest(created, Times.minus(Times.now(), timeTravel));
    Map<Variable, Expr> position = new LinkedHashMap<>(Map.of(Variables.END, Watermark.COLUMN));
    position.put(
        Replay.STOPPED, Sql.name(SourceLosses.OVERWRITTEN_AT).eq(Watermark.COLUMN).isTrue());
    if (unlisting() != null) {
      position.put(Unlisting.BEFORE, Sql.name(Watches.LOOKED_UP_AT));
    }
    BoundConsumer upstream = consumer.upstream();
    if (upstream != null) {
      Expr replayed =
          Select.of(Sql.name(Watermark.REPLAYED_AT)).from(From.table(upstream.watermark())).value();
      readable = Choices.greatest(readable, Choices.ifNull(replayed, created));
    }
    return Statement.of(
        watermark.setLaggingNow(LATEST),
        watermark.read(delivery.kind, position),
        CREATION.set(Standing.of(consumer).creation()),
        READABLE.set(readable),
        Replay.STOPPED.set(
            Condition.all(
                    Replay.STOPPED.isTrue().not(),
                    Variables.WATERMARK.value().gt(READABLE.value()),
                    Choices.ifNull(Variables.CREATED.value(), created).eq(created),
                    Standing.of(consumer).isAt(Variables.WATERMARK.value()))
                .isNotTrue()),
        Variables.CREATED.set(created),
        Statement.when(
            Replay.STOPPED.isTrue(),
            Statement.require(
                Replay.ALL.isTrue(),
                Replay.REFUSED
                    + "the source is not as it was at the watermark. Call the consumer first; if it"
                    + " has stopped, replay with --all."),
            Statement.require(
                Condition.all(
                    READABLE.value().lt(LATEST.value()),
                    Condition.any(Variables.FIRST, Variables.WATERMARK.value().le(LATEST.value()))),
                Replay.REFUSED
                    + "the source was made or replayed only just now. Try again once the consumer's"
                    + " lag has passed."),
            Statement.comment(
                "The consumer can't go on from its watermark, so this commit gives it a new one."),
            Statement.setAll(
                List.of(Variables.END, SourceLosses.CHECKED),
                List.of(LATEST.value(), LATEST.value()))));
  }
}
