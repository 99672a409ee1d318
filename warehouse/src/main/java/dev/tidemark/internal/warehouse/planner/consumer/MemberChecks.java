package dev.tidemark.internal.warehouse.planner.consumer;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.delivery.plan.ConsumerMark;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.TableName;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Literals;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Outlook;
import java.util.Set;

/** Says what it means for the delivered rows when the members of a union's consumer change. */
record MemberChecks(ConsumerPlan plan, Live live) {
  private BoundConsumer consumer() {
    return plan.consumer();
  }

  void check(Findings procedure) {
    if (consumer().members().isEmpty()) {
      refuseLastMember(procedure);
      return;
    }
    ConsumerMark deployed = live.markOf(consumer());
    if (deployed == null) {
      consumer().members().forEach(member -> warnOfOwnConsumer(member, procedure));
      return;
    }
    Set<String> wanted = plan.mark().members().keySet();
    String joining = lacking(wanted, deployed.members().keySet());
    String leaving = lacking(deployed.members().keySet(), wanted);
    wanted.stream()
        .filter(member -> !deployed.members().containsKey(member))
        .forEach(member -> procedure.expect(Outlook.Effect.JOINED, member));
    if (!joining.isEmpty()) {
      procedure.warn(
          "It gains "
              + joining
              + ". The next call delivers their history, as far as it has not been delivered"
              + " before. If one of them comes back and has missed a change, that call asks for a"
              + " replay.");
    }
    if (!leaving.isEmpty()) {
      procedure.warn(
          "It no longer reads "
              + leaving
              + ". Call it before you apply, so that it has their last rows. The rows that it has"
              + " delivered stay.");
    }
  }

  private static String lacking(Set<String> some, Set<String> others) {
    return Text.abbreviate(
        some.stream().filter(each -> !others.contains(each)).collect(joining(", ")), 400);
  }

  private boolean writesTarget(ObjectName procedure) {
    ConsumerMark mark = live.markOf(procedure);
    return mark != null && mark.writes(consumer().target().id());
  }

  /** A consumer that only one member has is that table's own, unless it says otherwise. */
  private void refuseLastMember(Findings procedure) {
    TableName union = consumer().source().union();
    if (union != null && writesTarget(union.actual().routine(consumer().spec().name()))) {
      procedure.refuseUnlike(
          "%s is the last member of %s:%s, and would get a new consumer in place of that one."
              .formatted(
                  consumer().source().brief(), union.written().brief(), consumer().spec().name()),
          "Write of_union: true in the consumer, so that it goes on as it is.");
    }
  }

  private void warnOfOwnConsumer(Descriptor member, Findings procedure) {
    if (writesTarget(member.stem().routine(consumer().spec().name()))) {
      procedure.warn(
          "The rows that "
              + Union.labelOf(member)
              + " has delivered on its own have no "
              + Union.SOURCE_TABLE
              + ". Once this is applied, and before the replay, run: UPDATE "
              + Identifiers.quote(consumer().target().name())
              + " SET "
              + Union.SOURCE_TABLE
              + " = "
              + Literals.string(Union.labelOf(member))
              + " WHERE "
              + Union.SOURCE_TABLE
              + " IS NULL;");
    }
  }
}
