package dev.tidemark.internal.delivery.check;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.delivery.plan.ChangeLogPlan;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.KeyPlan;
import dev.tidemark.internal.delivery.plan.Plans;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Risk;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TableName;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Suggestions;
import dev.tidemark.internal.text.Text;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks that each consumer's target can keep every row once. */
public final class ConsumerRules {
  private static final Pattern TESTS_FOR_NULL =
      Pattern.compile(
          "(?i)committed_at\\s+IS\\s+(NULL|DISTINCT)|(IFNULL|COALESCE)\\s*\\(\\s*(\\w+\\.)?committed_at");

  private ConsumerRules() {}

  public static void check(Plans plans, Problems problems) {
    List<BoundConsumer> consumers = plans.all().stream().map(ConsumerPlan::consumer).toList();
    // A consumer that many tables inherit would give one error for each of them, so it is reported
    // only once.
    Set<String> crowded = new HashSet<>();
    Map<ObjectName, BoundConsumer> writers = new HashMap<>();
    for (BoundConsumer consumer : consumers) {
      BoundConsumer first = writers.putIfAbsent(consumer.target().name(), consumer);
      if (first != null
          && crowded.add(consumer.target().name().datasetName() + ":" + consumer.spec().name())) {
        problems.error(
            consumer.spec().into().at(),
            consumer.target().brief() + " is already the target of " + first.address(),
            "a target has one consumer; give the tables one 'union' and their consumers one name,"
                + " or put {table}, and {dataset} if needed, in 'into'");
      }
      ConsumerPlan plan = plans.of(consumer);
      if (!consumer.members().isEmpty()
          && !new MemberRules(consumer, plan, consumers, problems).check()) {
        continue;
      }
      if (plan.target() instanceof KeyPlan keys) {
        new CopyRules(consumer, keys.dedupe(), problems).check(keys.search());
      } else if (plan.target() instanceof ChangeLogPlan changes) {
        new LogRules(consumer, changes, plan.lineage(), problems).check();
      }
      if (consumer.unnest() != null) {
        new UnnestRules(consumer, consumer.unnest(), problems).check();
      }
      RollupRules.check(plan, problems);
      boolean catchesUp = plan.target().catchesUp();
      checkFilter(consumer, catchesUp, problems);
      checkChecks(consumer, catchesUp, problems);
      checkTarget(consumer, catchesUp, problems);
      checkRepeatable(plan, problems);
      new LeftOutValues(plan, problems).check();
      new RewriteRules(consumer, plan.rewrites(), problems).check();
    }
    checkRollupTables(consumers, writers, problems);
    for (BoundConsumer consumer : consumers) {
      checkNoLoop(consumer, writers, problems);
    }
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

  private static void checkTarget(BoundConsumer consumer, boolean catchesUp, Problems problems) {
    Location at = consumer.spec().into().at();
    Table target = consumer.target();
    for (Column column : target.columns()) {
      if (column.mode() == Column.Mode.REQUIRED
          && column.defaultValue().value() == null
          && !consumer.writes(column.name())) {
        problems.error(
            at,
            "nothing fills the REQUIRED column '" + column.name() + "' of " + target.brief(),
            "add it to 'select', or give it a default");
      }
      if (column.mode() != Column.Mode.REQUIRED
          && column.defaultValue().value() == null
          && !consumer.writes(column.name())
          && consumer.spec().select().keySet().stream().noneMatch(column::isNamed)) {
        String closest =
            Suggestions.closest(column.name(), Column.names(consumer.source().columns()));
        problems.warning(
            column.at(),
            "nothing fills the column '%s', so %s leaves it empty"
                .formatted(column.name(), consumer.address()),
            "write select: {%s: %s} in the consumer; or, if it is meant, select: {%s: none}"
                .formatted(
                    column.name(), requireNonNullElse(closest, "<expression>"), column.name()));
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
        && (consumer.backfills() || catchesUp)) {
      problems.error(
          committedAt.at(),
          "'%s' can't be REQUIRED: rows copied from a snapshot have no commit time"
              .formatted(committedAt.name()),
          "make it NULLABLE");
    }
    if (target.options().changeHistory().orElse(false)) {
      problems.error(
          at,
          "CHANGES can't read " + target.brief() + " once a consumer writes to it in transactions",
          "remove 'changes' from the target; 'appends' works there");
    }
    if (consumer.assignments().isEmpty()) {
      problems.error(
          at,
          "the source and " + target.brief() + " have no column in common",
          "say what goes where with 'select'");
    }
  }

  private static void checkFilter(BoundConsumer consumer, boolean catchesUp, Problems problems) {
    ConsumerSpec spec = consumer.spec();
    UserSql where = spec.where();
    boolean backfills = consumer.backfills();
    if (where != null && where.mentions(Appends.COMMITTED_AT) && (backfills || catchesUp)) {
      reportNullCommitTime(
          where,
          spec,
          problems,
          "committed_at is NULL in a "
              + (backfills ? "backfill" : "catch-up")
              + ", so this condition may drop every row of one",
          backfills ? "filter on a stored time, or use start: now" : "filter on a stored time");
    }
    Partition partition = consumer.target().partition();
    for (BoundConsumer.Assignment assignment : consumer.assignments()) {
      if (backfills
          && partition != null
          && assignment instanceof BoundConsumer.Computed computed
          && computed.target().isNamed(partition.columnName())
          && computed.sql().mentions(Appends.COMMITTED_AT)) {
        reportNullCommitTime(
            computed.sql(),
            spec,
            problems,
            "committed_at is NULL in a backfill, so its rows may get no "
                + partition.columnName()
                + ", and a filter on that would miss them",
            "partition by a stored time, or use start: now");
      }
    }
  }

  private static void checkChecks(BoundConsumer consumer, boolean catchesUp, Problems problems) {
    ConsumerSpec spec = consumer.spec();
    for (RowCheck check : spec.checks()) {
      if (check.sql().mentions(Appends.COMMITTED_AT)
          && !check.keepsRow()
          && (consumer.backfills() || catchesUp)) {
        reportNullCommitTime(
            check.sql(),
            spec,
            problems,
            "committed_at is NULL in a backfill or a catch-up, so every row of one may fail this"
                + " check",
            "check a stored time");
      }
      if (!spec.log() && check.otherwise() != RowCheck.Otherwise.STOP) {
        problems.error(
            check.at(),
            "only the run log could tell how many rows fail this check",
            "remove log: none");
      }
    }
  }

  /** What a call has left out or set aside stays so, whatever the clock says later. */
  private static void checkRepeatable(ConsumerPlan plan, Problems problems) {
    String decision = plan.lineage().decidedByChance();
    if (decision != null) {
      problems.error(
          plan.consumer().spec().at(),
          decision
              + " reads the clock or chance, so the rows of "
              + plan.consumer().target().brief()
              + " would depend on when a call ran",
          "compare with the time at which the row was received, take a sample by FARM_FINGERPRINT,"
              + " or filter in a query on the target");
    }
  }

  /** SQL that tests for the NULL has been written with it in mind, and gets only a warning. */
  private static void reportNullCommitTime(
      UserSql sql, ConsumerSpec spec, Problems problems, String message, String fix) {
    if (TESTS_FOR_NULL.matcher(sql.text()).find()) {
      Risk.WHERE_ON_COMMIT_TIME.warn(spec.accepted(), problems, sql.at(), message, fix);
    } else {
      Risk.WHERE_ON_COMMIT_TIME.refuse(spec.accepted(), problems, sql.at(), message, fix);
    }
  }

  /**
   * The rows of a rollup or a history are deleted and written again, so nothing else may write them
   * or append from them.
   */
  private static void checkRollupTables(
      List<BoundConsumer> consumers, Map<ObjectName, BoundConsumer> targets, Problems problems) {
    Map<ObjectName, BoundConsumer> writers = new HashMap<>(targets);
    Set<ObjectName> sources =
        consumers.stream()
            .flatMap(each -> each.sources().stream())
            .map(Descriptor::name)
            .collect(Collectors.toSet());
    for (BoundConsumer consumer : consumers) {
      for (TableName name : consumer.spec().tablesWritten().skip(1).toList()) {
        ObjectName table = name.actual();
        String kind =
            Stream.ofNullable(consumer.spec().history())
                    .anyMatch(history -> history.into().equals(name))
                ? "history"
                : consumer.sessions().stream().anyMatch(each -> each.spec().into().equals(name))
                    ? "table of sessions"
                    : "rollup";
        boolean hasChanges =
            consumer.results().stream()
                .anyMatch(
                    each ->
                        each.name().equals(table) && each.options().changeHistory().orElse(false));
        BoundConsumer first = writers.putIfAbsent(table, consumer);
        if (first != null) {
          problems.error(
              name.at(),
              table.brief() + " is already written by " + first.address(),
              "a %s needs a table of its own; for a list of tables, put {table} in 'into'"
                  .formatted(kind));
        } else if (sources.contains(table) || hasChanges) {
          problems.error(
              name.at(),
              table.brief()
                  + " has consumers or 'changes', but the rows of a "
                  + kind
                  + " are replaced in transactions, which neither can follow",
              kind.equals("rollup")
                  ? "read the rollup itself, or add another rollup to this consumer"
                  : "read the " + kind + " itself");
        }
      }
    }
  }
}
