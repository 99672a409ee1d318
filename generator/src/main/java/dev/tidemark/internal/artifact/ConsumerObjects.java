package dev.tidemark.internal.artifact;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.plan.ConsumerMark;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.Promise;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.plan.RollupPlan;
import dev.tidemark.internal.delivery.plan.RowTime;
import dev.tidemark.internal.delivery.script.ConsumerSql;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.sql.Script;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Literals;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.List;

/** A consumer's procedures, the tables that it writes, its definition, and its scripts. */
final class ConsumerObjects implements Feature {
  /** Leaves room for a procedure's header and options. */
  private static final int LONGEST_BODY = LengthLimits.MAX_STATEMENT - 16 * 1024;

  @Override
  public List<Draft> drafts(Subject subject) {
    return subject.consumers().stream()
        .flatMap(plan -> drafts(plan, subject.project()).stream())
        .toList();
  }

  private static List<Draft> drafts(ConsumerPlan plan, Project project) {
    BoundConsumer consumer = plan.consumer();
    ConsumerSql sql = new ConsumerSql(plan);

    Script commit = sql.commit(true);
    // A replay names each column several times. A very wide table's is left to its script, so that
    // calls still work.
    boolean fits = plan.replay() == null || commit.sql().length() <= LONGEST_BODY;
    List<Draft> drafts =
        new ArrayList<>(
            List.of(
                watermark(sql),
                procedure(sql, project),
                commit(plan, fits ? commit : sql.commit(false), project),
                definition(plan, project).withBody(sql.definition()),
                audit(sql)));
    consumer
        .generatedTables()
        .forEach(table -> drafts.add(Storage.table(Ownership.writtenBy(consumer, table))));
    List<Table> revisions = plan.revisions();
    plan.bookkeeping()
        .forEach(
            table ->
                drafts.add(
                    Storage.table(
                            revisions.contains(table)
                                ? Ownership.writtenBy(consumer, table)
                                : table)
                        .machinery()));
    plan.rollups().stream()
        .filter(each -> each.revisions() != null)
        .forEach(each -> drafts.add(asOf(each, project)));
    Replay replay = plan.replay();
    if (replay != null) {
      drafts.add(
          laidOut(replay(replay), plan, fits ? sql.replay(replay) : sql.replayInline(replay)));
    }
    if (plan.target().catchesUp()) {
      drafts.add(laidOut(catchUp(consumer), plan, sql.catchUp()));
    }
    return drafts;
  }

  private static Draft asOf(RollupPlan plan, Project project) {
    Table revisions = requireNonNull(plan.revisions());
    Table rollup = plan.rollup().table();
    ObjectName name = rollup.name().routine("as_of");
    String description = rollup.id().written().brief() + " as it stood at tidemark_at.";
    return new Draft(
            name,
            "as_of",
            plan.rollup().at(),
            file ->
                new Artifact.TableFunction(
                    name, List.of(), List.of(revisions.name(), rollup.name()), file))
        .note(description)
        .with("options", Ownership.ofRoutine(project, description))
        .with("query", ConsumerSql.asOf(plan));
  }

  private static Draft watermark(ConsumerSql sql) {
    BoundConsumer consumer = sql.plan().consumer();
    return new Draft(
            consumer.watermark(),
            "watermark",
            consumer.spec().at(),
            file -> new Artifact.Watermark(sql.plan(), file))
        .note("The table is created with its one row, since two racing INSERTs would not conflict.")
        .with(
            "options",
            List.of("description = " + Literals.string(ConsumerMark.ofWatermark(consumer))))
        .withBody(sql.firstWatermark())
        .machinery();
  }

  private static Draft routine(
      ConsumerPlan plan, ObjectName name, String template, Project project, String description) {
    Descriptor source = plan.consumer().source();
    return new Draft(name, template, source.at(), file -> new Artifact.Procedure(plan, name, file))
        .on(source)
        .with("options", Ownership.ofRoutine(project, description))
        .machinery();
  }

  private static Draft procedure(ConsumerSql sql, Project project) {
    ConsumerPlan plan = sql.plan();
    Draft draft =
        routine(
                plan,
                plan.consumer().procedure(),
                "consumer",
                project,
                plan.mark().ofProcedure(plan.cost()))
            .note(
                "Call it on any schedule. A call that fails, or that races another, can be"
                    + " repeated.");
    return laidOut(draft, plan, sql.call());
  }

  private static Draft commit(ConsumerPlan plan, Script script, Project project) {
    BoundConsumer consumer = plan.consumer();
    String source = consumer.source().table().label();
    String target = consumer.spec().into().written().brief();
    Draft draft =
        routine(
                plan,
                plan.commitProcedure(),
                "commit",
                project,
                "Does the work of " + consumer.procedure().name() + " and its scripts. Call those.")
            .note(
                consumer.source().changeLog() != null
                    ? "Keeps one row in " + target + " for each live key of " + source + "."
                    : consumer.shards() != null
                        ? "Keeps " + target + " equal to the daily shards " + source + "."
                        : "Delivers each row committed to "
                            + source
                            + " into "
                            + target
                            + ", once.")
            .with("parameters", ConsumerSql.parameters());
    return laidOut(draft, plan, script);
  }

  private static Draft definition(ConsumerPlan plan, Project project) {
    BoundConsumer consumer = plan.consumer();
    boolean isStamped =
        consumer.assignments().stream()
            .anyMatch(
                each ->
                    each.copies(Appends.COMMITTED_AT)
                        && each.target().isNamed(Appends.COMMITTED_AT));
    Draft draft =
        Draft.of(consumer, "definition")
            .note(
                "After each call, each table of %s equals its query here%s. This file is never run."
                    .formatted(
                        consumer.address(),
                        isStamped ? ", apart from " + Appends.COMMITTED_AT : ""));
    if (consumer.results().stream().anyMatch(each -> !Promise.exceptions(plan, each).isEmpty())) {
      draft.note("The comments under a table's name are the exceptions.");
    }
    if (!consumer.members().isEmpty()) {
      List<String> others =
          project.descriptors().stream()
              .filter(
                  each ->
                      each.union() != null
                          && each.union().actual().equals(consumer.source().name())
                          && !consumer.reads(each.name()))
              .map(Union::labelOf)
              .toList();
      draft.note(
          "It reads "
              + Text.count(consumer.members().size(), "member")
              + " of that union"
              + (others.isEmpty()
                  ? ", which is all of them."
                  : ", and not " + Text.some(others) + "."));
    }
    return draft;
  }

  private static Draft catchUp(BoundConsumer consumer) {
    return Draft.script(consumer, "catch_up")
        .note(
            "Run it once when the consumer "
                + consumer.spec().name()
                + " says that it can't go on from its watermark.")
        .note(
            consumer.source().isUpdatedInPlace()
                ? "It sees only what the table has now, so a history misses the versions in"
                    + " between."
                : consumer.source().changeLog() != null
                    ? "It keeps the remembered changes that the source has lost."
                    : "A row without a key can't be matched, so it stops if the source has one.");
  }

  private static Draft replay(Replay replay) {
    BoundConsumer consumer = replay.consumer();
    Draft draft =
        Draft.script(consumer, "replay")
            .note(
                "It makes "
                    + consumer.target().brief()
                    + " agree with its definition, and writes only the rows that differ.");
    BoundConsumer.Assignment time = replay.time();
    return time == null
        ? draft
        : draft.note(
            "It covers the rows whose "
                + time.name()
                + " is in [@replay_start, @replay_end), and from 0001-01-01 to 9999-12-31 every"
                + " row.");
  }

  private static Draft audit(ConsumerSql sql) {
    BoundConsumer consumer = sql.plan().consumer();
    RowTime time = sql.plan().audit().rangeTime();
    Draft draft =
        Draft.script(consumer, "audit")
            .note(
                "It gives a row for each table and day that differs from its definition, and for"
                    + " whatever it can't judge. It only reads.")
            .note(
                consumer.source().changeLog() != null
                    ? "A change of any day can replace a row, so @audit_start and @audit_end narrow"
                        + " only the rollups' periods."
                    : time == null
                        ? "The target has no time to choose rows by, so all are compared, whatever"
                            + " @audit_start and @audit_end are."
                        : "It covers the rows whose "
                            + time.column().name()
                            + " is in [@audit_start, @audit_end), and those without that time.");
    return laidOut(draft, sql.plan(), sql.audit());
  }

  private static Draft laidOut(Draft draft, ConsumerPlan plan, Script script) {
    Table log = plan.runLog();
    return draft
        .with("watermark", Identifiers.quote(plan.consumer().watermark()))
        .with("log", log == null ? null : Identifiers.quote(log.name()))
        .with("lag", Literals.interval(plan.consumer().spec().lag()))
        .withBody(script.sql());
  }
}
