package dev.tidemark.internal.warehouse.planner;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.optional;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.KeyPlan;
import dev.tidemark.internal.delivery.plan.Renames;
import dev.tidemark.internal.delivery.script.ConsumerSql;
import dev.tidemark.internal.delivery.script.KeyMigration;
import dev.tidemark.internal.delivery.script.RenameStatements;
import dev.tidemark.internal.engine.Flag;
import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.importer.Shards;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.syntax.Lexer;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.Change;
import dev.tidemark.internal.warehouse.plan.Expected;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Names;
import dev.tidemark.internal.warehouse.plan.Operation;
import dev.tidemark.internal.warehouse.plan.Orphans;
import dev.tidemark.internal.warehouse.plan.Outlook;
import dev.tidemark.internal.warehouse.plan.Plan;
import dev.tidemark.internal.warehouse.plan.Refusal;
import dev.tidemark.internal.warehouse.plan.Step;
import dev.tidemark.internal.warehouse.planner.access.AccessPlanner;
import dev.tidemark.internal.warehouse.planner.access.Leaks;
import dev.tidemark.internal.warehouse.planner.access.StrayEntries;
import dev.tidemark.internal.warehouse.planner.consumer.Collations;
import dev.tidemark.internal.warehouse.planner.consumer.ConsumerReview;
import dev.tidemark.internal.warehouse.planner.consumer.FormerTables;
import dev.tidemark.internal.warehouse.planner.consumer.OldRows;
import dev.tidemark.internal.warehouse.planner.consumer.Retirement;
import dev.tidemark.internal.warehouse.planner.consumer.Takeovers;
import dev.tidemark.internal.warehouse.planner.consumer.Writers;
import dev.tidemark.internal.warehouse.planner.diff.ObjectDiff;
import dev.tidemark.internal.warehouse.planner.diff.Overrides;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Works out a plan from the wanted objects and the live ones. A pure function: it sends nothing.
 */
public final class Planner {
  private static final int MAX_NEW_TABLES = 12;

  private final Build build;
  private final Project project;
  private final Live live;
  private final PlanOptions options;
  private final Expected expected;

  private final Preconditions preconditions;
  private final List<Findings> all = new ArrayList<>();
  private final List<Step> steps = new ArrayList<>();

  private Planner(Build build, Live live, PlanOptions options) {
    this.build = build;
    this.project = build.project();
    this.live = live;
    this.options = options;
    this.expected = new Expected(project, build.plans(), live);

    this.preconditions = new Preconditions(project, live, expected);
  }

  public static Plan plan(Build build, Live live, PlanOptions options) {
    if (options.allows(PlanOptions.Permit.PRUNE) && build.project().explicitName() == null) {
      throw Failure.toFix(
          "Pruning needs a 'name' in tidemark.yaml: unnamed projects all share the mark 'default',"
              + " and would drop each other's views.");
    }
    new Selection(options.only(), build, Orphans.find(build, live)).requireMatches();
    return remaining(build, live, options);
  }

  /** What is left of a plan that has been applied. Its patterns may no longer match anything. */
  public static Plan remaining(Build build, Live live, PlanOptions options) {
    return new Planner(build, live, options).plan();
  }

  private Plan plan() {
    List<Orphans.Orphan> orphans = Orphans.find(build, live);
    Selection selection = new Selection(options.only(), build, orphans);
    List<Artifact> chosen = choose(selection);
    List<BoundConsumer> consumers =
        project.consumers().stream()
            .filter(each -> selection.includes(Kind.PROCEDURE, each.procedure()))
            .toList();
    Pruning pruning = new Pruning(project, live, expected, orphans, selection, options);
    steps.addAll(pruning.steps(this::about));
    Set<Name> dropped = pruning.dropped();
    List<ConsumerPlan> plans = consumers.stream().map(build.plans()::of).toList();
    Writers writers = new Writers(live, pruning.leftOver(), dropped, plans);
    Takeovers takeovers = new Takeovers(live, writers, plans);
    chosen.forEach(artifact -> compare(artifact, takeovers));
    checkPreconditions(chosen, consumers);
    ConsumerReview review = new ConsumerReview(live, expected, writers, this::about);
    build
        .plans()
        .all()
        .forEach(
            plan ->
                review.check(
                    plan, selection.includes(Kind.PROCEDURE, plan.consumer().procedure())));
    Collations collations = new Collations(live, expected, this::about);
    collations.checkNew(build.plans().all());
    plans.forEach(collations::checkLive);
    new Leaks(project, live, expected, this::about)
        .check(orphans.stream().filter(each -> !dropped.contains(each.name())).toList());
    new FormerTables(build, live).check(this::about);
    new Retirement(build, live, expected).check(pruning.selected(), dropped, this::about);
    mentionUndescribed();
    StrayEntries.warn(build, live, steps, orphans, this::about);
    List<Step> ordered =
        new AccessPlanner(project, live, expected, this::about).around(steps, chosen);
    return new Plan(
        project,
        options,
        consumers,
        Outlook.of(project, build.plans(), live, ordered, all),
        ordered,
        all.stream().flatMap(each -> each.refusals.stream()).distinct().toList(),
        all.stream().flatMap(each -> each.warnings.stream()).distinct().toList(),
        pruning.kept(),
        null);
  }

  /**
   * The selected objects in an order that they can be created in, with the datasets and bookkeeping
   * that they need.
   */
  private List<Artifact> choose(Selection selection) {
    Predicate<Artifact> selected = each -> selection.includes(each.kind(), each.name());
    Set<Name> needed = new HashSet<>();
    // A procedure names the columns of its own tables, so those change with it.
    Set<Name> companions = new HashSet<>();
    for (Artifact artifact : build.artifacts().stream().filter(selected).toList()) {
      needed.add(artifact.name().datasetName());
      if (artifact instanceof Artifact.Procedure procedure) {
        procedure.plan().bookkeeping().forEach(table -> companions.add(table.name()));
        companions.add(procedure.consumer().watermark());
      }
    }
    needed.removeIf(live.datasets()::containsKey);
    needed.addAll(companions);
    return build.deployed().stream()
        .filter(selected.or(each -> needed.contains(each.name())))
        .toList();
  }

  private void compare(Artifact artifact, Takeovers takeovers) {
    Name name = artifact.name();
    Findings findings = about(name);
    if (artifact instanceof Artifact.Procedure procedure && !procedure.isCommit()) {
      carryOver(procedure.plan(), findings);
    }
    boolean carriesOver = !findings.operations.isEmpty();
    Step.Action action =
        new ObjectDiff(project, build.plans(), live, expected, findings).compare(artifact);
    takeovers.addTo(findings);
    if (action != Step.Action.CREATE) {
      Overrides.warnOfUnusedParts(artifact, findings);
    }
    if (action != Step.Action.CREATE
        && !findings.operations.isEmpty()
        && project.sharedDatasets().contains(name.datasetName())) {
      findings.refuse(
          Refusal.Reason.NOT_MOVED,
          "It would change, but the environment "
              + project.environment()
              + " does not move it, so the change would reach everyone.",
          "Apply it without an environment first, or let the environment move %s too."
              .formatted(name.datasetName().dataset()));
    }
    if (artifact.file().override() != null
        && findings.operations.stream()
            .anyMatch(
                each ->
                    each instanceof Operation.Statement statement
                        && Lexer.stream(statement.sql())
                            .anyMatch(
                                token ->
                                    Stream.of("GRANT", "REVOKE", "POLICY").anyMatch(token::is)))) {
      findings.expect(Outlook.Effect.OWN_SQL);
    }
    if (!findings.operations.isEmpty()) {
      List<Name> after = new ArrayList<>(artifact.needs());
      after.add(name.datasetName());
      after.addAll(takeovers.awaitedBy(name));
      steps.add(
          new Step(
              action,
              artifact.kind(),
              name,
              List.copyOf(findings.changes),
              List.copyOf(findings.operations),
              after,
              expected.location(name),
              action == Step.Action.CREATE
                  && !carriesOver
                  && artifact.file().override() == null
                  && findings.changes.stream()
                      .allMatch(change -> change.type() == Change.Type.DEFINITION)));
    }
  }

  /** Comes before the procedure is replaced, since its mark then says that this was done. */
  private void carryOver(ConsumerPlan plan, Findings findings) {
    BoundConsumer consumer = plan.consumer();
    if (live.tables().containsKey(consumer.target().name())) {
      Renames renames = new Renames(plan, live.markOf(consumer));
      if (plan.target() instanceof KeyPlan keys) {
        List<String> migration =
            new KeyMigration(plan, keys, live.columnsOf(keys.table().name()))
                .statements(requireNonNullElse(renames.former(), plan));
        migration.forEach(findings::statement);
        if (!migration.isEmpty()) {
          findings.expect(Outlook.Effect.KEYS_DIGESTED, keys.table().name().brief());
        }
      }
      RenameStatements.of(renames).forEach(findings::statement);
      if (new OldRows(plan, live, renames.followed()).changesUnnoticed()) {
        findings.statement(new ConsumerSql(plan).unknownDefinition());
      }
    }
  }

  private void checkPreconditions(List<Artifact> chosen, List<BoundConsumer> consumers) {
    Map<ObjectName, Descriptor> sources = new LinkedHashMap<>();
    Set<ObjectName> missingProcedures =
        project.consumers().stream()
            .map(BoundConsumer::procedure)
            .filter(name -> !live.routines().containsKey(name))
            .collect(Collectors.toCollection(HashSet::new));
    consumers.forEach(consumer -> missingProcedures.remove(consumer.procedure()));
    for (Artifact artifact : chosen) {
      preconditions.checkDataset(about(artifact.name().datasetName()));
      for (ObjectName dependency : artifact.needs()) {
        preconditions.checkDependency(artifact, dependency, about(dependency));
        if (artifact.kind() == Kind.SCHEDULE && missingProcedures.contains(dependency)) {
          about(dependency)
              .refuse(
                  Refusal.Reason.MISSING,
                  "This procedure does not exist, and its schedule would call it.",
                  "Include it in the selection, or apply without one.");
        }
      }
      artifact.sources().forEach(source -> sources.put(source.name(), source));
    }
    Set<ObjectName> consumed =
        consumers.stream()
            .flatMap(each -> each.sources().stream())
            .map(Descriptor::name)
            .collect(Collectors.toSet());
    sources.forEach(
        (name, source) -> preconditions.checkSource(source, consumed.contains(name), about(name)));
    Set<Name> refused =
        all.stream()
            .filter(each -> !each.refusals.isEmpty())
            .map(each -> each.object)
            .collect(Collectors.toSet());
    for (BoundConsumer consumer : consumers) {
      Map<ObjectName, List<Column>> written = new LinkedHashMap<>();
      concat(consumer.targetAndHistory(), optional(build.plans().of(consumer).changes()))
          .forEach(table -> written.put(table.name(), table.columns()));
      written.put(consumer.target().name(), consumer.writtenColumns());
      written.forEach(
          (table, own) -> {
            List<Column> columns = expected.columns(table);
            if (columns != null && !refused.contains(table)) {
              Assumptions.checkWritten(consumer, own, columns, about(table));
            }
          });
    }
  }

  private Findings about(Name object) {
    Findings findings = new Findings(object, options);
    all.add(findings);
    return findings;
  }

  /**
   * A vendor adds a table for each new kind of event. That is worth knowing, but it is not drift.
   * The newest come first.
   */
  private void mentionUndescribed() {
    live.undescribed().keySet().stream()
        .collect(
            Collectors.groupingBy(ObjectName::datasetName, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (dataset, tables) -> {
              List<String> names =
                  tables.stream()
                      .map(
                          table ->
                              "%s.%s (%s)"
                                  .formatted(
                                      table.dataset(),
                                      Shards.family(table.name()),
                                      requireNonNull(live.undescribed().get(table)).keyword()))
                      .distinct()
                      .toList();
              about(dataset)
                  .warn(
                      Plan.Topic.NEW_TABLES,
                      "No descriptor has %1$s, so no view or consumer reads %2$s. To add %2$s, run import with %3$s=%4$s."
                          .formatted(
                              Names.listed(names, MAX_NEW_TABLES),
                              names.size() == 1 ? "it" : "them",
                              options.spelling().apply(Flag.DATASET),
                              dataset));
            });
  }
}
