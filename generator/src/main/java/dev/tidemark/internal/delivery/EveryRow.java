package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Statement;
import java.util.List;

/**
 * A target with every row that passes {@code where}. Only a replay, an erasure or a changed lookup
 * takes rows out.
 */
record EveryRow(BoundConsumer consumer) implements TargetKind {
  @Override
  public Select definition(RowSteps rows) {
    return rows.targetRows(Condition.NONE);
  }

  @Override
  public List<String> story() {
    return List.of();
  }

  @Override
  public Select batch(RowSteps rows, Scope scope) {
    return definition(rows);
  }

  @Override
  public Writing write(Scope scope, List<Column> wanted) {
    Target target = new Target(consumer);
    Statement countLeftOut =
        !consumer.leavesRowsOut() || !consumer.spec().log()
            ? Statement.NOTHING
            : Statement.of(
                new Tally(consumer).countElements(BATCH),
                Variables.FILTERED.set(
                    new Tally(consumer)
                        .unrejected()
                        .minus(Select.of(Aggregates.countRows()).from(From.named(BATCH)).value())));
    if (scope instanceof Scope.Range range) {
      return new Writing(
          Statement.of(
              compare(range.replay()),
              Statement.section(
                  target.title(), new Revision(range.replay()).statements(), countLeftOut)),
          Target.stagedChange());
    }
    return new Writing(
        Statement.section(
            target.title(),
            Statement.when(
                scope.hasRows(),
                removesRows() ? target.stageChange(added(), null, wanted) : Statement.NOTHING,
                target.inSlices(
                    place -> target.placesOf(added(), place),
                    slice -> target.insert(added(), slice)),
                countLeftOut)),
        removesRows() ? Target.stagedChange() : target.onlyAdding(BATCH, wanted));
  }

  private Target.Addition added() {
    return new Target.Addition(BATCH, Aliases.of(consumer).batch(), Condition.NONE);
  }

  @Override
  public Statement compare(Replay replay) {
    Target target = new Target(consumer);
    return new Differences(replay)
        .stage(
            added(),
            List.of(replay.staysInRange() ? replay.holds(target.row()) : target.everything()),
            replay::corrects);
  }

  @Override
  public boolean canDouble() {
    return true;
  }

  @Override
  public boolean removesRows() {
    return !new Watches(consumer).isEmpty();
  }

  @Override
  public boolean replacesRowsOften() {
    return false;
  }

  @Override
  public boolean catchesUp() {
    return false;
  }

  @Override
  public Condition unrecognisable() {
    return Condition.TRUE;
  }

  @Override
  public Condition replayReads(Replay replay, Row source) {
    return replay.staysInRange() ? replay.holds(source) : Condition.NONE;
  }
}
