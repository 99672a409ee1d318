package dev.tidemark.internal.warehouse.planner.consumer;

import static dev.tidemark.internal.value.Sequences.concat;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.artifact.Ownership;
import dev.tidemark.internal.delivery.plan.Bookkeeping;
import dev.tidemark.internal.delivery.plan.ConsumerMark;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.Expected;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Names;
import dev.tidemark.internal.warehouse.plan.Orphans;
import dev.tidemark.internal.warehouse.plan.Outlook;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lists the tables that a consumer leaves when it is no longer described. None is ever dropped. */
public record Retirement(Build build, Live live, Expected expected) {
  /** How the names of the bookkeeping tables without a label end. */
  private static final Set<String> UNLABELLED = Set.of("watermark", "runs", "rollups", "rejected");

  public void check(
      List<Orphans.Orphan> orphans, Set<Name> dropped, Function<Name, Findings> about) {
    for (Orphans.Orphan orphan : orphans) {
      ObjectName procedure = orphan.name();
      ConsumerMark mark = live.markOf(procedure);
      if (orphan.kind() != Kind.PROCEDURE
          || (mark == null && procedure.name().endsWith(ConsumerPlan.COMMIT_SUFFIX))) {
        continue;
      }
      Findings findings = about.apply(procedure);
      List<String> results =
          mark == null ? List.of("the tables of " + procedure.brief()) : results(procedure, mark);
      if (dropped.contains(procedure)) {
        results.forEach(table -> findings.expect(Outlook.Effect.LEFT_BEHIND, table));
      }
      if (mark != null) {
        warn(results, bookkeeping(procedure, mark), findings);
      }
    }
  }

  private static void warn(List<String> results, List<String> bookkeeping, Findings findings) {
    List<String> parts = new ArrayList<>();
    if (!results.isEmpty()) {
      parts.add("its results in " + Names.all(results));
    }
    if (!bookkeeping.isEmpty()) {
      parts.add("its bookkeeping in " + Names.all(bookkeeping));
    }
    if (!parts.isEmpty()) {
      findings.warn(
          "Retiring this consumer leaves %s. Tidemark drops no table, so drop those that you no longer need once it is pruned."
              .formatted(String.join(", and ", parts)));
    }
  }

  /** What it writes or once wrote, unless that is gone or another consumer takes it over. */
  private List<String> results(ObjectName procedure, ConsumerMark mark) {
    Set<String> kept =
        build.plans().all().stream()
            .flatMap(each -> concat(each.consumer().results(), each.revisions()).stream())
            .map(Table::brief)
            .collect(Collectors.toSet());
    String label = Ownership.writerLabel(procedure);
    List<String> labelled =
        tables()
            .filter(
                name ->
                    label.equals(labelsOf(name).text(Ownership.WRITER_LABEL))
                        && !isBookkeeping(name, procedure))
            .map(ObjectName::brief)
            .toList();
    return concat(
            Live.resultsOf(procedure, mark).stream()
                .filter(live::mayExist)
                .map(ObjectName::brief)
                .toList(),
            labelled)
        .stream()
        .filter(table -> !kept.contains(table))
        .distinct()
        .toList();
  }

  private List<String> bookkeeping(ObjectName procedure, ConsumerMark mark) {
    List<DatasetName> beside =
        Live.resultsOf(procedure, mark).stream().limit(1).map(ObjectName::datasetName).toList();
    return tables()
        .filter(name -> beside.contains(name.datasetName()))
        .filter(name -> isBookkeeping(name, procedure) && !expected.isDescribed(name))
        .map(ObjectName::brief)
        .toList();
  }

  /** A consumer called c_2 has tables that start like those of c, and a watermark to show it. */
  private boolean isBookkeeping(ObjectName table, ObjectName procedure) {
    String start = procedure.name() + "_";
    String name = table.routine("").name();
    if (!name.startsWith(start) || name.equals(start)) {
      return false;
    }
    String suffix = table.name().substring(start.length());
    return UNLABELLED.contains(suffix)
        || (labelsOf(table).text(Bookkeeping.WORKING_LABEL) != null
            && tables()
                .filter(other -> other.datasetName().equals(table.datasetName()))
                .map(ObjectName::name)
                .filter(other -> other.endsWith("_watermark"))
                .map(other -> other.substring(0, other.lastIndexOf('_') + 1))
                .noneMatch(
                    other -> other.length() > start.length() && table.name().startsWith(other)));
  }

  private Stream<ObjectName> tables() {
    return live.listed().values().stream()
        .flatMap(dataset -> dataset.keySet().stream())
        .sorted(Comparator.comparing(ObjectName::brief));
  }

  private Resource labelsOf(ObjectName table) {
    return live.listing(table).child("labels");
  }
}
