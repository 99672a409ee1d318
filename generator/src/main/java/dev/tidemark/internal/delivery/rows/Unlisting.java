package dev.tidemark.internal.delivery.rows;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.State;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.plan.Watches;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.delivery.source.ReplayRange;
import dev.tidemark.internal.delivery.source.SourceRows;
import dev.tidemark.internal.model.Erasure;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Notices that a key has left the list while the source still has its rows. A call does not bring
 * those back, since an emptied list must not undo every erasure. It remembers a hash of the key
 * until that is listed again, its rows are gone, or a replay has delivered them.
 */
public record Unlisting(Context context) implements Operator {
  /** The moment as of which the last commit read the list. */
  private static final Variable BEFORE = Variables.time("looked_up_before");

  private static final Variable FOUND = Variables.UNLISTED;
  private static final Expr STORED = Sql.name(Watermark.UNLISTED_KEYS);
  private static final Expr DIGEST = Sql.name("tidemark_digest");
  private static final String KEYS = "tidemark_former_keys";
  private static final String OWNERS = "tidemark_unlisted_keys";

  @Override
  public void declare(State state) {
    state.reads.put(BEFORE, Sql.name(Watches.LOOKED_UP_AT));
    state.reads.put(FOUND, Lists.length(STORED).gt(0).isTrue());
    state.writes.put(Watermark.UNLISTED_KEYS, Choices.choose(FOUND.holds(), STORED, Lists.EMPTY));
  }

  /** A replay of a range is refused, since it would bring back only some of the key's rows. */
  @Override
  public Statement start() {
    boolean hasRanges = context.replay() != null && requireNonNull(context.replay()).time() != null;
    return new Statement.Choice(
        Condition.all(
            Condition.any(
                FOUND.holds(), Condition.all(Variables.ERASING.holds(), BEFORE.isNotNull())),
            Condition.any(Mode.CALL.holds(), ReplayRange.ALL.holds().not().onlyIf(hasRanges))),
        Statement.of(
            Statement.comment(
                "See whether a key has left the list while the source has its rows. A list that is"
                    + " new has no past to compare with."),
            new Statement.Block(look(), List.of()),
            Statement.require(
                    Condition.any(Mode.CALL.holds(), FOUND.holds().not()),
                    Replay.REFUSED
                        + "a key has left "
                        + context.source().erasureLists()
                        + ", and its rows can lie outside the range. List it again, or run: "
                        + Replay.command(context.consumer()))
                .onlyIf(hasRanges)),
        FOUND.set(Condition.FALSE));
  }

  private Statement look() {
    SourceRows source = SourceRows.of(context);
    Steps steps =
        RowFlags.of(context)
            .withComputed(
                source.current(true, source.everything()), context.source().erasureColumns());
    Select remembered =
        Select.of(DIGEST).from(context.watermark().crossJoin(From.unnest(STORED, DIGEST.sql())));
    List<Statement> formerKeys = new ArrayList<>();
    List<Condition> anyHasLeft = new ArrayList<>(List.of(FOUND.holds()));
    List<Select> owners = new ArrayList<>();
    for (Erasure erasure : context.source().erasures()) {
      String table = KEYS + (owners.isEmpty() ? "" : "_" + (owners.size() + 1));
      Expr owner = steps.row().column(erasure.key());
      Expr digest = Jsons.digestOf(Jsons.json(owner));
      formerKeys.add(stageFormerKeys(erasure, table));
      anyHasLeft.add(Condition.exists(From.named(table)));
      owners.add(
          steps
              .next(List.of(digest.as(DIGEST)))
              .where(
                  Condition.any(owner.isIn(Select.all(From.named(table))), digest.isIn(remembered)),
                  context.isErased(steps.row()::column).isNotTrue())
              .groupBy(1));
    }
    return Statement.of(
        Statement.of(formerKeys),
        Statement.when(
            Condition.any(anyHasLeft),
            steps.before(Select.union(owners, false)).into(OWNERS),
            FOUND.set(Condition.exists(From.named(OWNERS))),
            Statement.when(
                Condition.all(FOUND.holds(), Mode.CALL.holds()),
                Dml.update(
                    context.watermark(),
                    Map.of(Watermark.UNLISTED_KEYS, Select.of(DIGEST).from(OWNERS).array()),
                    Sql.name(Watermark.REPLAYED_AT).isSame(Variables.REPLAYED)))));
  }

  /** The keys that the list had for the last commit, and has no more. */
  private Statement stageFormerKeys(Erasure erasure, String table) {
    Row listed = new Row("listed");
    Expr value = listed.column(erasure.key().column().name());
    return Statement.of(
        Select.of(value).from(listed.of(erasure.list())).where(Condition.FALSE).into(table),
        new Statement.Attempt(
            Dml.insert(
                From.named(table),
                List.of(),
                Select.of(value).from(From.asOf(erasure.list(), listed, BEFORE))),
            SourceRows.NO_PAST),
        Dml.delete(
            listed.of(table),
            Condition.any(value.isNull(), value.isIn(context.pinned(erasure.keys())))));
  }
}
