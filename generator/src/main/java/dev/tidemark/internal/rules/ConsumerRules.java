package dev.tidemark.internal.rules;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Text;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Checks that each consumer's target can keep every row once. */
final class ConsumerRules {
  private ConsumerRules() {}

  static void check(List<BoundConsumer> consumers, Problems problems) {
    Map<ObjectName, BoundConsumer> writers = new HashMap<>();
    for (BoundConsumer consumer : consumers) {
      BoundConsumer first = writers.putIfAbsent(consumer.target().name(), consumer);
      if (first != null) {
        problems.error(
            consumer.spec().into().at(),
            consumer.target().name().brief() + " is already the target of " + first.address(),
            "a target has one consumer; for a list of tables, put {table} in 'into'");
      }
      checkDedupe(consumer, problems);
      checkTarget(consumer, problems);
    }
    consumers.forEach(consumer -> checkNoLoop(consumer, writers, problems));
  }

  private static void checkNoLoop(
      BoundConsumer consumer, Map<ObjectName, BoundConsumer> writers, Problems problems) {
    Set<ObjectName> upstream = new HashSet<>();
    BoundConsumer step = consumer;
    while (step != null && upstream.add(step.source().name())) {
      step = writers.get(step.source().name());
    }
    if (upstream.contains(consumer.target().name())) {
      problems.error(
          consumer.spec().into().at(),
          "the rows of this consumer would come back to its own source",
          "choose another target");
    }
  }

  private static void checkDedupe(BoundConsumer consumer, Problems problems) {
    Dedupe dedupe = consumer.source().dedupe();
    if (dedupe == null) {
      return;
    }
    for (ColumnRef column : dedupe.comparedColumns()) {
      if (consumer.inTarget(column) == null) {
        problems.error(
            consumer.spec().at(),
            "de-duplication needs '"
                + column
                + "' unchanged in "
                + consumer.target().name().brief(),
            "declare that column in the target, and don't transform it in 'select'");
      }
    }
  }

  private static void checkTarget(BoundConsumer consumer, Problems problems) {
    Location at = consumer.spec().into().at();
    Table target = consumer.target();
    for (Column column : target.columns()) {
      if (column.mode() == Column.Mode.REQUIRED
          && column.defaultValue().value() == null
          && !consumer.writes(column.name())) {
        problems.error(
            at,
            "nothing fills the REQUIRED column '" + column.name() + "' of " + target.name().brief(),
            "add it to 'select', or give it a default");
      }
      if (!consumer.targetIsGenerated() && Text.lower(column.name()).startsWith("tidemark_")) {
        problems.error(
            column.at(),
            "the column '" + column.name() + "' could shadow a variable of " + consumer.address(),
            "rename it; names that start with tidemark_ are reserved");
      }
    }
    Column committedAt = consumer.carrierOf(Appends.COMMITTED_AT);
    if (committedAt != null
        && committedAt.mode() == Column.Mode.REQUIRED
        && (consumer.spec().start() == ConsumerSpec.Start.BACKFILL
            || consumer.source().dedupe() != null)) {
      problems.error(
          committedAt.at(),
          "'"
              + committedAt.name()
              + "' can't be REQUIRED: rows copied from a snapshot have no commit time",
          "make it NULLABLE");
    }
    if (target.options().changeHistory().orElse(false)) {
      problems.error(
          at,
          "CHANGES can't read "
              + target.name().brief()
              + " once a consumer writes to it in transactions",
          "remove 'changes' from the target; 'appends' works there");
    }
    if (consumer.assignments().isEmpty()) {
      problems.error(
          at,
          "the source and " + target.name().brief() + " have no column in common",
          "say what goes where with 'select'");
    }
  }
}
