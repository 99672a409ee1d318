package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.History;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Script;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The body of a consumer's procedure: one commit for each window of commit time. */
final class CallScript {
  private static final Variable STOP = Variable.of("tidemark_stop", TypeKind.TIMESTAMP);
  private static final Variable RECOVERY = Variable.of("tidemark_recovery", TypeKind.STRING);
  private static final Condition FIRST = Variables.FIRST;

  private final BoundConsumer consumer;
  private final TargetKind kind;
  private final Duration timeTravel;
  private final Watermark watermark;
  private final SourceRows source;
  private final Standing standing;
  private final SourceLosses losses;
  private final boolean backfills;
  private final Commit commit;

  CallScript(Delivery delivery, Duration timeTravel) {
    this.consumer = delivery.consumer;
    this.kind = delivery.kind;
    this.timeTravel = timeTravel;
    this.watermark = new Watermark(consumer);
    this.source = new SourceRows(consumer);
    this.standing = Standing.of(consumer);
    this.losses = new SourceLosses(delivery, timeTravel);
    this.backfills = consumer.spec().start() == ConsumerSpec.Start.BACKFILL;
    Expr append = Sql.string("append");
    this.commit =
        new Commit(
            delivery,
            new Scope.Window(
                Condition.any(
                    Variables.READ.isPositive(),
                    kind.recalls(),
                    new Watches(consumer).anyChanged()),
                new RunLog.Entry(
                    backfills ? Choices.choose(FIRST, Sql.string("backfill"), append) : append,
                    (backfills ? Variables.WATERMARK : Variables.START).value(),
                    Variables.END.value())));
  }

  Script script() {
    Unlisting unlisting = Unlisting.of(consumer);
    Map<Variable, Expr> next =
        new LinkedHashMap<>(Map.of(Variables.WATERMARK, Variables.END.value()));
    next.put(Variables.START, Variables.END.value());
    next.putAll(standing.stateAfter());
    next.putAll(kind.stateAfter());
    next.putAll(new Watches(consumer).stateAfter());
    Expr billed = Choices.ifNull(Sql.BYTES_BILLED, Sql.number(0));
    if (consumer.spec().log()) {
      next.put(RunLog.BILLED_BEFORE, billed);
    }
    return Script.of(
        Statement.of(
            consumer.spec().log() ? RunLog.BILLED_BEFORE.set(billed) : Statement.NOTHING,
            findStart(),
            unlisting == null ? Statement.NOTHING : unlisting.look(),
            new Statement.Loop(
                Variables.START.value().lt(STOP.value()),
                new Statement.Block(
                    Statement.of(
                        read(),
                        commit.applyDescriptor(),
                        checkSource(),
                        transaction(),
                        Statement.setAll(List.copyOf(next.keySet()), List.copyOf(next.values()))),
                    List.of())),
            new Verdicts(consumer).reportMisfits(),
            unlisting == null ? Statement.NOTHING : unlisting.report()),
        null);
  }

  private Statement transaction() {
    Statement transaction = commit.transaction(checkTargetIsNew());
    return consumer.source().isUpdatedInPlace()
        ? new Statement.Handled(
            transaction,
            Statement.when(MergedChanges.TWIN.value().isNotNull(), watermark.markStopped()))
        : transaction;
  }

  private Statement findStart() {
    Map<Variable, Expr> position =
        new LinkedHashMap<>(
            Map.of(Variables.START, Choices.ifNull(Watermark.COLUMN, Watermark.CREATED_AT)));
    if (!consumer.summaries().isEmpty()) {
      position.put(Seal.STORED, Sql.name(Seal.COLUMN));
    }
    if (consumer.source().erasure() != null) {
      position.put(Unlisting.BEFORE, Sql.name(Watches.LOOKED_UP_AT));
    }
    Expr start = Variables.START.value();
    return Statement.of(
        watermark.setLaggingNow(STOP),
        watermark.read(kind, position),
        Statement.require(
            start.isNotNull(),
            "The watermark table has lost its row. Unless another consumer has taken over, restore"
                + " it."),
        standing.awaitTables(STOP),
        RECOVERY.set(
            Texts.joined(recovery().stream().map(step -> Sql.string(" " + step)).toList())),
        stopIf(
            (backfills ? Variables.WATERMARK.value() : start)
                .lt(Times.minus(Times.now(), timeTravel)),
            "its watermark is older than the " + Durations.words(timeTravel) + " of time travel."),
        Statement.of(
            standing.obstacles(timeTravel).entrySet().stream()
                .map(each -> stopIf(each.getKey(), each.getValue()))
                .toList()),
        standing.checkMembers(commit.scope()));
  }

  private List<String> recovery() {
    List<String> steps = new ArrayList<>();
    String catchUp =
        consumer.source().stem().name() + "_" + consumer.spec().name() + "_catch_up.sql.";
    if (kind.catchesUp()) {
      steps.add(
          (backfills
                  ? "To catch up by key, run "
                  : "To deliver every key of the source, those from before its start too, run ")
              + catchUp);
    }
    if (backfills && Replay.obstacle(consumer) == null) {
      steps.add("To go on from what the source has now, run: " + Replay.command(consumer));
      return steps;
    }
    steps.add(
        backfills
            ? "To rebuild from what the source has now, empty "
                + consumer.target().name()
                + " and run:"
            : "To give up the missed rows and start again from now, run:");
    steps.add(
        "UPDATE "
            + Identifiers.quote(consumer.watermark())
            + " SET watermark = NULL, created_at = CURRENT_TIMESTAMP() WHERE TRUE");
    return steps;
  }

  private Statement stopIf(Condition test, String cause) {
    return stopIf(test, List.of(Sql.string(watermark.stopped(cause))));
  }

  private static Statement stopIf(Condition test, List<Expr> message) {
    return Statement.when(
        test,
        Statement.raise(
            Stream.concat(message.stream(), Stream.of(RECOVERY.value())).toArray(Expr[]::new)));
  }

  private Statement read() {
    boolean inPlace = consumer.source().isUpdatedInPlace();
    Statement staged = new Statement.Stage(commit.stagedTable(), commit.staged(source.appended()));
    Statement window =
        inPlace
            ? new Statement.Handled(
                new Statement.Explained(
                    staged,
                    "CHANGES can't read past a multi-statement transaction, or without change"
                        + " history. To go on from what the table has now, run: "
                        + Replay.command(consumer)),
                watermark.markStopped())
            : staged;
    return new Statement.Section(
        "Read the rows that were committed since the watermark. "
            + (inPlace ? "CHANGES" : "APPENDS")
            + " can't run in a transaction.",
        commit.stagingStory(),
        Statement.of(
            Variables.END.set(endOfWindow()),
            standing.stage(commit, window),
            commit.count(),
            skipQuietStretch(),
            kind.recall(commit.stagedTable())));
  }

  /** A snapshot is taken as late as it can be, when the source has today's columns. */
  private Expr endOfWindow() {
    Duration longest = consumer.spec().maxWindow();
    if (longest == null) {
      return STOP.value();
    }
    Expr limited =
        Choices.least(
            STOP.value(), Times.wholeMillis(Times.plus(Variables.START.value(), longest)));
    return backfills
        ? Choices.choose(
            Condition.any(
                standing.backfills(),
                consumer.source().isUpdatedInPlace() ? Condition.NONE : kind.recalls()),
            STOP.value(),
            limited)
        : limited;
  }

  private Statement skipQuietStretch() {
    Duration longest = consumer.spec().maxWindow();
    return longest == null || longest.toDays() > 0 || consumer.source().isUpdatedInPlace()
        ? Statement.NOTHING
        : Statement.when(
            Condition.all(Variables.READ.isZero(), Variables.END.value().lt(STOP.value())),
            Statement.comment(
                "An empty window grows up to the next commit, so that a quiet stretch takes one"
                    + " turn."),
            Variables.END.set(
                Choices.ifNull(Times.wholeMillis(source.nextCommit(STOP.value())), STOP.value())));
  }

  private Statement checkSource() {
    return Statement.section(
        "Stop if another table has taken the source's name"
            + (SourceLosses.isWatched(consumer)
                ? ", or if its rows were loaded again."
                : ", even during the reading."),
        stopIf(standing.wasSwapped(), "its source was recreated or swapped after the watermark."),
        losses.check(commit, RECOVERY));
  }

  /**
   * With {@code start: now}, only the commit time tells the rows that a first call would double.
   */
  private Statement checkTargetIsNew() {
    Column committedAt = consumer.carrierOf(Appends.COMMITTED_AT);
    if (!backfills && committedAt == null) {
      return Statement.NOTHING;
    }
    Target target = new Target(consumer);
    History history = consumer.history();
    Condition overlap =
        backfills || committedAt == null
            ? Condition.NONE
            : target.row().column(committedAt.name()).ge(Variables.START.value());
    return Statement.when(
        FIRST,
        Statement.when(
            Condition.any(
                Condition.exists(target.rows(), target.everything(), overlap),
                history == null ? Condition.NONE : RollupState.rowCount(history.table()).gt(0)),
            Statement.raise(
                Sql.string(
                    watermark.stopped(
                        "this is its first call, but its target "
                            + (history == null ? "" : "or its history ")
                            + "already has rows.")),
                Sql.string(
                    Replay.obstacle(consumer) == null
                        ? " To make them agree with the source, run: " + Replay.command(consumer)
                        : " Move them to another table first."))));
  }
}
