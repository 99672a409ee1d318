package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.TypeKind;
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
record FormerMembers(Membership membership, Scope scope) {
  private static final Variable TWINS = Variable.arrayOf("tidemark_twins", TypeKind.STRING);

  /** False while a script removes their rows. */
  static Condition stay(Scope scope) {
    return scope instanceof Scope.Range range && !range.repairs()
        ? range.replay().removesFormer().not()
        : Condition.NONE;
  }

  Statement check() {
    return Statement.of(checkReturn(), checkTwins());
  }

  /** A refilled table of keys, an erasure or a replay goes back only to the members' own rows. */
  private Statement checkReturn() {
    BoundConsumer consumer = membership.consumer();
    return scope instanceof Scope.Range
        ? Statement.NOTHING
        : Statement.when(
            Membership.BEHIND.value().isNotNull(),
            Statement.raise(
                Sql.string(new Watermark(consumer).stopped("its member ")),
                Membership.BEHIND.value(),
                Sql.string(
                    " has come back, and has missed an erasure, a replay or a change of the"
                        + " definition."),
                Sql.string(
                    Replay.obstacle(consumer) == null
                        ? " To bring it up to date, run: " + Replay.command(consumer)
                        : " Take it out again, or add a consumer with a new target.")));
  }

  private Statement checkTwins() {
    BoundConsumer consumer = membership.consumer();
    Expr label = Membership.ENTRY.column(Union.SOURCE_TABLE);
    Condition wasRenamed =
        Condition.all(
                Membership.ENTRY
                    .column(Membership.CREATED_AT)
                    .isIn(
                        Select.of(Membership.MEMBER.column(Membership.CREATED_AT))
                            .from(Membership.found())
                            .where(membership.isBackfilled(Membership.MEMBER::column))),
                label
                    .isIn(Select.of(Sql.name(Union.SOURCE_TABLE)).from(membership.catalog()))
                    .not())
            .noted("A table keeps its creation time when it is renamed.");
    return Statement.when(
        Condition.all(
            Membership.FORMER.hasAny(),
            stay(scope),
            membership.isAt(Variables.WATERMARK.value()).isNotTrue()),
        TWINS.set(
            Select.of(label)
                .from(Membership.entries())
                .where(
                    label.isIn(Membership.FORMER.value()),
                    Condition.any(wasRenamed, tracksTheSame(label)))
                .array()),
        Statement.when(
            TWINS.hasAny(),
            Statement.raise(
                Sql.string(
                    (scope instanceof Scope.Range
                            ? Replay.REFUSED
                            : new Watermark(consumer).stopped(""))
                        + "a member that joins would double the rows that "
                        + consumer.target().name().brief()
                        + " has from "),
                Lists.joined(TWINS.value()),
                Sql.string(
                    ". Keep the members as they were. Or, to remove all rows that no member has"
                        + " now, the archived ones too, run: "
                        + Replay.command(consumer)
                        + " --allow-fewer"))));
  }

  private Condition tracksTheSame(Expr former) {
    Expr member = Sql.name("member");
    Condition isNew =
        member
            .isIn(
                Select.of(Sql.name(Union.SOURCE_TABLE))
                    .from(From.unnest(Membership.KNOWN.value()))
                    .where(Sql.name("watermark").eq(Variables.WATERMARK.value())))
            .not();
    Condition overlap =
        Condition.any(
            membership.consumer().members().stream()
                .filter(each -> TrackedEvents.hasAll(each) || TrackedEvents.hasSome(each))
                .map(each -> each.table().id().written().dataset())
                .distinct()
                .map(
                    dataset ->
                        Condition.all(
                            Condition.any(
                                former.eq(Sql.string(dataset + "." + TrackedEvents.TRACKS)),
                                member.eq(Sql.string(dataset + "." + TrackedEvents.TRACKS))),
                            hasEvents(former, dataset),
                            hasEvents(member, dataset)))
                .toList());
    return overlap.isAbsent()
        ? overlap
        : Condition.exists(From.unnest(Membership.NAMES.value(), member.sql()), isNew, overlap)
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
