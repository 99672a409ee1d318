package dev.tidemark.internal.task;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.optional;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.RewritePlan;
import dev.tidemark.internal.engine.Flag;
import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.text.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Says what a replay would do or has done, and what is due afterwards. */
record ReplayReport(ConsumerPlan plan, Project project, FrontEnd console) {
  BoundConsumer consumer() {
    return plan.consumer();
  }

  void preview(List<Resource> tables, boolean allowFewer) {
    Map<String, Resource> byName = new HashMap<>();
    tables.forEach(table -> byName.put(table.text("table"), table));
    Resource target = requireNonNull(byName.get(consumer().target().brief()));
    if (target.count("unclear") > 0) {
      throw Failure.toFix(
          "Rows may have moved across the edge of the range, and nothing says which. Replay with "
              + console.spell(Flag.ALL)
              + ".");
    }
    Table rejected = plan.rejected();
    for (Table each : concat(consumer().results(), optional(rejected))) {
      Resource table = requireNonNull(byName.get(each.brief()));
      console.info(
          "  %s: %s would be inserted, %s deleted and %s updated."
              .formatted(
                  each.brief(),
                  Text.count(table.count("come"), "row"),
                  Text.number(table.count("go")),
                  Text.number(table.count("change"))));
      table.list("totals").stream()
          .filter(total -> !Objects.equals(total.text("before"), total.text("after")))
          .forEach(
              total ->
                  console.info(
                      "    The total of %s in those periods would go from %s to %s."
                          .formatted(
                              total.text("name"),
                              requireNonNullElse(total.text("before"), "nothing"),
                              requireNonNullElse(total.text("after"), "nothing"))));
    }
    if ("true".equals(target.text("restarts"))) {
      console.info(
          "The consumer can't go on from its watermark, so the replay would give it a new one.");
    }
    if (target.count("former") > 0) {
      console.info(
          "Members that have left gave %s of the rows that would go."
              .formatted(Text.number(target.count("former"))));
    }
    if (target.count("erased") > 0) {
      console.info(
          "Besides those, it would erase %s of listed keys, as the next call will."
              .formatted(Text.count(target.count("erased"), "row")));
    }
    warnOfLoss(
        tables.stream()
            .filter(table -> rejected == null || !rejected.brief().equals(table.text("table")))
            .mapToLong(table -> table.count("lost"))
            .sum(),
        "rows that would go, unless they were edited or added by hand",
        allowFewer);
    warnOfLoss(
        allowFewer || !consumer().source().expires() ? target.count("lost_changes") : 0,
        "changes that were delivered",
        allowFewer);
    long onlyRejected =
        rejected == null ? 0 : requireNonNull(byName.get(rejected.brief())).count("lost");
    if (rejected != null && onlyRejected > 0 && !allowFewer) {
      console.warn(
          String.format(
              "warning: The source no longer has %s of the rows that would go from %s. So they"
                  + " stay, unless you give %s.",
              Text.number(onlyRejected), rejected.brief(), console.spell(Flag.ALLOW_FEWER)));
    }
    mentionDownstream(target.count("go"), target.count("change"));
    boolean differs =
        tables.stream()
            .anyMatch(each -> each.count("come") + each.count("go") + each.count("change") > 0);
    console.info(
        "Nothing was changed. "
            + (differs
                ? "To write those rows, add "
                : "If calls report a changed definition, a replay of all history still ends that."
                    + " To run it, add ")
            + console.spell(Flag.YES)
            + ".");
  }

  private void warnOfLoss(long lost, String what, boolean allowFewer) {
    if (lost > 0) {
      console.warn(
          "warning: The source no longer has "
              + Text.number(lost)
              + " of the "
              + what
              + "."
              + (allowFewer
                  ? " They would be gone for good."
                  : " So the replay will be refused, unless you give "
                      + console.spell(Flag.ALLOW_FEWER)
                      + "."));
    }
  }

  void written(long came, long went, long changed) {
    console.info(
        came + went + changed == 0
            ? "No row " + (consumer().history() == null ? "" : "of the target ") + "differs."
            : "Inserted %s, deleted %s and updated %s."
                .formatted(Text.count(came, "row"), Text.number(went), Text.number(changed)));
    mentionDownstream(went, changed);
  }

  /** One that follows rewrites, as most do, needs no word. */
  private void mentionDownstream(long going, long changing) {
    project.consumers().stream()
        .filter(
            next -> going + changing > 0 && next.source().name().equals(consumer().target().name()))
        .map(RewritePlan::of)
        .filter(next -> !next.follows())
        .forEach(
            next ->
                console.warn(
                    "warning: %s reads this table, and %s."
                        .formatted(
                            next.consumer().address(),
                            next.looks()
                                ? "will stop at the rows that go or change"
                                : "keeps the rows that go or change")));
  }
}
