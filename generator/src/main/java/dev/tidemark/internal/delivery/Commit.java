package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What every script does with its staged rows. The watermark, the target, the rollups and the log
 * change together or not at all.
 */
record Commit(Delivery delivery, Scope scope) {
  /** Counts the staged rows. */
  Statement count() {
    List<Variable> counters = new ArrayList<>(List.of(Variables.READ));
    List<Expr> values =
        new ArrayList<>(
            List.of(Select.of(Aggregates.countRows()).from(From.named(stagedTable())).value()));
    for (Variable counter : new Tally(delivery.consumer).counters()) {
      counters.add(counter);
      values.add(Sql.number(0));
    }
    return Statement.setAll(
        counters,
        Stream.concat(values.stream().limit(1), values.subList(1, values.size()).stream())
            .toList());
  }

  /**
   * Where the source's rows are staged. If they can be the batch already, that saves reading them
   * once more.
   */
  String stagedTable() {
    boolean direct = delivery.consumer.targetIsGenerated() && scope instanceof Scope.Window;
    return direct && (story().isEmpty() || onlyGainsTime()) ? TargetKind.BATCH : RowSteps.SOURCE;
  }

  /**
   * True if a batch has each row and column of the source as it is, and no SQL of the user's runs.
   */
  private boolean onlyGainsTime() {
    BoundConsumer consumer = delivery.consumer;
    return consumer.source().eventTime() != null
        && story().size() == 1
        && consumer.members().isEmpty()
        && consumer.source().replacedColumn() == null
        && new SourceRows(consumer)
            .columns().stream()
                .allMatch(
                    column ->
                        Stream.ofNullable(consumer.carrierOf(column.name()))
                            .anyMatch(carrier -> carrier.isNamed(column.name())));
  }

  /** What is staged of a query of the source. */
  Select staged(Select read) {
    return stagedTable().equals(TargetKind.BATCH) && onlyGainsTime()
        ? delivery.kind.batch(new RowSteps(delivery.consumer, read), scope)
        : read;
  }

  /** What happens to a row as it is staged. */
  List<String> stagingStory() {
    return stagedTable().equals(TargetKind.BATCH) ? story() : List.of();
  }

  /** The user's logic. */
  Statement applyDescriptor() {
    BoundConsumer consumer = delivery.consumer;
    if (stagedTable().equals(TargetKind.BATCH)) {
      return Statement.NOTHING;
    }
    Screening screening = Screening.of(consumer);
    Statement snapshot = delivery.kind.checkSnapshot(scope);
    Statement batch =
        new Statement.Stage(
            TargetKind.BATCH, delivery.kind.batch(new RowSteps(consumer, null), scope));
    boolean canFail = !consumer.expressions().isEmpty() || !consumer.source().computed().isEmpty();
    return new Statement.Section(
        "Apply the descriptor to each row.",
        story(),
        Statement.when(
            scope.hasRows(),
            screening.isNeeded()
                ? Statement.of(
                    explained(
                        canFail,
                        new Statement.Stage(
                            Screening.TABLE, RowSteps.unscreened(consumer, null).screened())),
                    new Verdicts(consumer).tally(isNew(), scope instanceof Scope.Window))
                : Statement.NOTHING,
            snapshot.equals(Statement.NOTHING)
                    || (scope instanceof Scope.Window
                        && consumer.spec().start() == ConsumerSpec.Start.NOW)
                ? Statement.NOTHING
                : Statement.when(
                    scope instanceof Scope.Window
                        ? Standing.of(consumer).backfills()
                        : Condition.NONE,
                    snapshot),
            explained(canFail, batch)));
  }

  private static Statement explained(boolean canFail, Statement body) {
    return canFail ? Screening.explained(body) : body;
  }

  /**
   * False for a staged row that a call has recalled from an earlier commit, and for one that leaves
   * its table.
   */
  private Condition isNew() {
    if (delivery.consumer.source().isUpdatedInPlace()) {
      return Differences.COMES;
    }
    return scope instanceof Scope.Window && !delivery.kind.recalls().isAbsent()
        ? Condition.any(
            Sql.name(Appends.COMMITTED_AT).isNotNull(),
            Standing.of(delivery.consumer).isBackfilled(Sql::name))
        : Condition.NONE;
  }

  private List<String> story() {
    BoundConsumer consumer = delivery.consumer;
    Descriptor source = consumer.source();
    List<String> steps = new ArrayList<>();
    if (!source.computed().isEmpty()) {
      steps.add(
          "It gains the computed "
              + columns(source.computed().stream().map(each -> each.column().name()).toList())
              + ".");
    }
    EventTime rule = source.eventTime();
    if (rule != null) {
      steps.add(
          "It gains the event time "
              + rule.names().time()
              + ", as in "
              + source.stem().withSuffix("corrected").name()
              + ".");
    }
    steps.addAll(Screening.of(consumer).story());
    steps.addAll(delivery.kind.story());
    if (consumer.spec().where() != null) {
      steps.add("It is left out unless it passes the consumer's 'where'.");
    }
    Stream.ofNullable(consumer.unnest())
        .forEach(
            each ->
                steps.add(
                    "It becomes a row for each element of "
                        + each.array().text()
                        + ", and none if there is no element."));
    List<String> selected =
        consumer.assignments().stream()
            .filter(BoundConsumer.Computed.class::isInstance)
            .map(each -> each.target().name())
            .toList();
    if (!selected.isEmpty()) {
      steps.add("It gets the " + columns(selected) + " from 'select'.");
    }
    return steps;
  }

  private static String columns(List<String> names) {
    return (names.size() == 1 ? "column " : "columns ")
        + Text.abbreviate(String.join(", ", names), 200);
  }

  /** The check runs once the watermark is claimed. */
  Statement transaction(Statement checkClaimed) {
    BoundConsumer consumer = delivery.consumer;
    TargetKind.Writing writing = delivery.kind.write(scope, delivery.wanted());
    Erasing erasing = Erasing.of(consumer);
    Following following = Following.of(consumer);
    return new Statement.Transaction(
        Statement.of(
            new Claim(delivery, scope).opening(checkClaimed),
            Screening.of(consumer).setsAside()
                ? new Rejected(consumer).section(scope, isNew())
                : Statement.NOTHING,
            writing.statements(),
            erasing == null ? Statement.NOTHING : erasing.section(delivery.wanted()),
            following == null ? Statement.NOTHING : following.section(delivery.wanted()),
            finish(
                writing.delta(),
                erasing == null ? Statement.NOTHING : erasing.fromOlderPeriods(delivery.rollups))));
  }

  /** The same commit without a change of the target, for a repair that only the rollups need. */
  Statement ofRollups() {
    BoundConsumer consumer = delivery.consumer;
    List<Variable> counters =
        Stream.concat(Stream.of(Variables.READ), new Tally(consumer).counters().stream()).toList();
    return Statement.of(
        new Watermark(consumer).readPosition(),
        Statement.setAll(counters, counters.stream().map(unused -> Sql.number(0)).toList()),
        new Statement.Transaction(
            Statement.of(
                new Watermark(consumer).unseal(),
                new RollupState(consumer).countTarget(),
                finish(
                    new Delta(alias -> new Target(consumer, alias).rows(), false),
                    Statement.NOTHING))));
  }

  private Statement finish(Delta delta, Statement afterRollups) {
    BoundConsumer consumer = delivery.consumer;
    Statement record =
        Statement.of(
            new RollupState(consumer).record(delivery.upkeeps, scope, delta),
            new Claim(delivery, scope).closing(),
            RunLog.add(consumer, scope));
    return Statement.of(
        Statement.of(delivery.ofTarget().stream().map(each -> each.section(scope, delta)).toList()),
        afterRollups,
        record.equals(Statement.NOTHING)
            ? record
            : Statement.section(new Claim(delivery, scope).closingTitle(), record));
  }
}
