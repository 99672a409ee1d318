package dev.tidemark.internal.delivery.source;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.rules.TrackedEvents;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Variable;

/**
 * The rows of a member that has left stay in the target. So a table that has the same rows must not
 * join, and they must be up to date when it comes back.
 */
public record FormerMembers(Context context) implements Operator {
  private static final Variable TWINS = Variables.texts("twins");

  @Override
  public Statement start() {
    return context.consumer().members().isEmpty()
        ? Statement.NOTHING
        : Statement.of(checkReturn(), checkTwins());
  }

  /** A refilled table of keys, an erasure or a replay goes back only to the members' own rows. */
  private Statement checkReturn() {
    return Statement.raiseIf(
        Condition.all(MemberOffsets.BEHIND.isNotNull(), Mode.REPLAY.holdsNot()),
        context.stopped("its member "),
        MemberOffsets.BEHIND,
        " has come back, and has missed an erasure, a replay or a change of the" + " definition.",
        context.plan().replay() != null
            ? " To bring it up to date, run: " + Replay.command(context.consumer())
            : " Take it out again, or add a consumer with a new target.");
  }

  private Statement checkTwins() {
    BoundConsumer consumer = context.consumer();
    MemberOffsets offsets = new MemberOffsets(context);
    Expr label = MemberOffsets.ENTRY.column(Union.SOURCE_TABLE);
    Condition wasRenamed =
        Condition.all(
                MemberOffsets.ENTRY
                    .column(Watermark.CREATED_AT)
                    .isIn(
                        Select.of(MemberOffsets.MEMBER.column(Watermark.CREATED_AT))
                            .from(MemberOffsets.found())
                            .where(
                                MemberOffsets.JOINING.has(
                                    MemberOffsets.MEMBER.column(Union.SOURCE_TABLE)))),
                label.isIn(Select.of(MemberOffsets.LABEL).from(offsets.catalog())).not())
            .noted("A table keeps its creation time when it is renamed.");
    return Statement.when(
        Condition.all(
            MemberOffsets.FORMER.hasAny(),
            ReplayRange.removesFormer(context.replay()).not(),
            offsets.isAt(Variables.WATERMARK).isNotTrue()),
        TWINS.set(
            Select.of(label)
                .from(MemberOffsets.entries())
                .where(
                    MemberOffsets.FORMER.has(label),
                    Condition.any(wasRenamed, tracksTheSame(label)))
                .array()),
        Statement.raiseIf(
            TWINS.hasAny(),
            context.stoppedOrRefused(),
            "a member that joins would double the rows that "
                + consumer.target().brief()
                + " has from ",
            Lists.joined(TWINS),
            ". Keep the members as they were. Or, to remove all rows that no member has"
                + " now, the archived ones too, run: ",
            Replay.command(consumer) + " --allow-fewer"));
  }

  private Condition tracksTheSame(Expr former) {
    Expr member = Sql.name("member");
    Condition isNew =
        member
            .isIn(
                Select.of(MemberOffsets.LABEL)
                    .from(From.unnest(MemberOffsets.KNOWN))
                    .where(Sql.name(Watermark.COLUMN).eq(Variables.WATERMARK)))
            .not();
    Condition overlap =
        Condition.any(
            context.consumer().members().stream()
                .filter(each -> TrackedEvents.hasAll(each) || TrackedEvents.hasSome(each))
                .map(each -> each.table().id().written().dataset())
                .distinct()
                .map(
                    dataset -> {
                      Expr tracks = Sql.string(dataset + "." + TrackedEvents.TRACKS);
                      return Condition.all(
                          Condition.any(former.eq(tracks), member.eq(tracks)),
                          hasEvents(former, dataset),
                          hasEvents(member, dataset));
                    })
                .toList());
    return overlap.isAbsent()
        ? overlap
        : Condition.exists(From.unnest(MemberOffsets.NAMES, member.sql()), isNew, overlap)
            .noted(
                "Segment writes each event both to "
                    + TrackedEvents.TRACKS
                    + " and to a table of its own.");
  }

  private static Condition hasEvents(Expr table, String dataset) {
    return Condition.all(
        Texts.matches(table, "^" + dataset + "[.]"),
        Texts.matches(table, "[.](" + String.join("|", TrackedEvents.OTHER_CALLS) + ")$").not());
  }
}
