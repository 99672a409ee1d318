package dev.tidemark.internal.warehouse.report;

import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.engine.Flag;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.plan.Names;
import dev.tidemark.internal.warehouse.plan.Plan;
import dev.tidemark.internal.warehouse.plan.Step;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A plan's lists as people read them, with the items of one kind folded when there are many. Only
 * harmless items lose their names that way, and refusals are never folded.
 *
 * @param whole true to fold nothing
 */
record Digest(Plan plan, boolean whole) {
  private static final int MAX_CREATIONS = 50;
  private static final int MAX_ALIKE = 10;
  private static final int MAX_NAMED = 5;

  /** New tables and procedures are few, and they are what a reviewer looks for. */
  private static final int MAX_NAMED_TABLES = 20;

  private static final Set<Plan.Topic> HARMLESS =
      Set.of(Plan.Topic.UNCOPIED_COLUMNS, Plan.Topic.KEPT_COLUMN);

  /** New objects of one kind: "create 240 views", and some of their names. */
  record Creations(String title, String names) {}

  /** What is said of one object, and perhaps of others that are like it. */
  record Note(Name object, String text) {}

  /** The steps that are shown one by one. */
  List<Step> steps() {
    return foldsSteps()
        ? plan.steps().stream().filter(step -> !isFoldable(step)).toList()
        : plan.steps();
  }

  /** The other steps. */
  List<Creations> creations() {
    return grouped(
            foldsSteps() ? plan.steps().stream().filter(Digest::isFoldable).toList() : List.of(),
            Step::kind)
        .stream()
        .map(
            steps -> {
              Kind kind = steps.get(0).kind();
              return new Creations(
                  "create " + Text.count(steps.size(), kind.label()),
                  Names.listed(
                      briefly(steps.stream().map(Step::name).toList()),
                      kind == Kind.VIEW || kind == Kind.TABLE_FUNCTION
                          ? MAX_NAMED
                          : MAX_NAMED_TABLES));
            })
        .toList();
  }

  boolean foldsSteps() {
    return !whole && plan.steps().stream().filter(Digest::isFoldable).count() > MAX_CREATIONS;
  }

  /** A dataset's location can't be changed afterwards, so its statement is always shown. */
  private static boolean isFoldable(Step step) {
    return step.onlyCreates() && step.kind() != Kind.DATASET;
  }

  /** Those that the opening has not given already. */
  List<Note> warnings() {
    List<Plan.Warning> warnings =
        plan.warnings().stream().filter(each -> each.topic() != Plan.Topic.NEW_TABLES).toList();
    List<Note> notes = new ArrayList<>();
    for (List<Plan.Warning> alike :
        grouped(warnings, each -> isHarmless(each) ? each.topic() : each.message())) {
      notes.addAll(isHarmless(alike.get(0)) ? counted(alike, "warning") : merged(alike));
    }
    return notes;
  }

  private static boolean isHarmless(Plan.Warning warning) {
    return HARMLESS.contains(warning.topic());
  }

  List<Note> orphans() {
    return merged(
        plan.orphans().stream()
            .map(name -> new Plan.Warning(name, PlanWording.orphan(plan)))
            .toList());
  }

  /** The statements that no dry run could check. Most wait for the same few objects. */
  List<Note> unchecked() {
    List<Plan.Warning> all = PlanWording.unchecked(plan);
    return all.size() > MAX_CREATIONS ? counted(all, "statement") : each(all);
  }

  /** Says one message once, and still names every object. */
  private List<Note> merged(List<Plan.Warning> same) {
    return folded(same, names -> "The same goes for " + Names.all(names) + ".");
  }

  /** Gives the first as an example, and counts the others. */
  private List<Note> counted(List<Plan.Warning> alike, String noun) {
    return folded(
        alike,
        names ->
            "There are %s like this one, for %s. To see each, add %s."
                .formatted(
                    Text.count(alike.size() - 1L, "more " + noun),
                    Names.listed(names, MAX_NAMED),
                    plan.options().spelling().apply(Flag.SHOW_SQL)));
  }

  private List<Note> folded(List<Plan.Warning> alike, Function<List<String>, String> others) {
    if (whole || alike.size() <= MAX_ALIKE) {
      return each(alike);
    }
    Plan.Warning first = alike.get(0);
    List<Name> rest = alike.stream().skip(1).map(Plan.Warning::object).distinct().toList();
    return List.of(
        new Note(
            first.object(),
            first.message()
                + (first.message().matches("(?s).*[.;]") ? " " : ". ")
                + others.apply(briefly(rest))));
  }

  private static List<Note> each(List<Plan.Warning> warnings) {
    return warnings.stream().map(each -> new Note(each.object(), each.message())).toList();
  }

  /** The plan's heading names the usual project. */
  private List<String> briefly(List<Name> names) {
    return names.stream()
        .map(
            name ->
                name instanceof ObjectName object
                        && object.project().equals(plan.project().defaultProject())
                    ? object.brief()
                    : name.toString())
        .toList();
  }

  private static <T> Collection<List<T>> grouped(List<T> items, Function<T, Object> key) {
    return items.stream()
        .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
        .values();
  }
}
