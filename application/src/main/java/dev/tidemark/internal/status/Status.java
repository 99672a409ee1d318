package dev.tidemark.internal.status;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Schedules;
import dev.tidemark.internal.delivery.plan.Plans;
import dev.tidemark.internal.delivery.script.ProgressQuery;
import dev.tidemark.internal.engine.Query;
import dev.tidemark.internal.engine.Warehouse;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.rest.Resource;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state of a project's pipeline at one moment.
 *
 * @param progress by watermark table; a consumer that is not deployed has none
 */
public record Status(
    Project project,
    List<BoundConsumer> consumers,
    Map<ObjectName, Progress> progress,
    Map<ObjectName, ScheduleState> schedules,
    List<DayCheck.Verdict> days) {
  /** Each consumer is up to three tables, and a query may refer to 1,000. */
  private static final int CONSUMERS_PER_QUERY = 100;

  /** Far more than the watermarks and run logs of that many consumers can bill. */
  private static final long CAP_OF_BOOKKEEPING = 100L << 30;

  /**
   * Reads the state of the chosen tables' consumers, and of those downstream of them. It changes
   * nothing.
   */
  public static Status read(
      Build build,
      List<Descriptor> tables,
      @Nullable LocalDate day,
      Warehouse warehouse,
      long cap) {
    Project project = build.project();
    Set<ObjectName> chosen = tables.stream().map(Descriptor::name).collect(Collectors.toSet());
    Map<ObjectName, BoundConsumer> consumers = new LinkedHashMap<>();
    project.consumers().stream()
        .filter(each -> chosen.stream().anyMatch(each::reads))
        .flatMap(each -> Stream.concat(Stream.of(each), project.downstreamOf(each).stream()))
        .forEach(each -> consumers.putIfAbsent(each.watermark(), each));
    Map<ObjectName, Progress> progress = progress(consumers, build.plans(), warehouse, cap);
    Set<ObjectName> shown =
        Stream.concat(
                consumers.values().stream()
                    .flatMap(
                        each -> Stream.of(Schedules.ofConsumer(each), Schedules.ofAudit(each))),
                tables.stream().map(Schedules::ofHealth))
            .collect(Collectors.toSet());
    Map<ObjectName, Resource> live = warehouse.schedules(build);
    Map<ObjectName, ScheduleState> schedules = new LinkedHashMap<>();
    for (Artifact artifact : build.artifacts()) {
      if (artifact instanceof Artifact.Schedule schedule && shown.contains(schedule.name())) {
        schedules.put(schedule.name(), ScheduleState.of(schedule, live.get(schedule.name())));
      }
    }
    List<DayCheck.Verdict> days =
        day == null
            ? List.of()
            : List.copyOf(
                warehouse
                    .concurrently(
                        tables.stream().filter(DayCheck::applies).toList(),
                        new DayCheck(project, build.plans(), progress, day, warehouse, cap)::of)
                    .values());
    return new Status(project, List.copyOf(consumers.values()), progress, schedules, days);
  }

  /** A message for each difference that the calls of these consumers have found. */
  public static List<String> differences(
      Build build, List<BoundConsumer> chosen, Warehouse warehouse) {
    Map<ObjectName, BoundConsumer> consumers = new LinkedHashMap<>();
    chosen.forEach(each -> consumers.put(each.watermark(), each));
    Map<ObjectName, Progress> progress =
        progress(consumers, build.plans(), warehouse, CAP_OF_BOOKKEEPING);
    return chosen.stream()
        .flatMap(
            consumer ->
                Stream.ofNullable(progress.get(consumer.watermark()))
                    .flatMap(each -> each.differences().stream())
                    .map(each -> each.message(consumer)))
        .toList();
  }

  private static Map<ObjectName, Progress> progress(
      Map<ObjectName, BoundConsumer> consumers, Plans plans, Warehouse warehouse, long cap) {
    Map<DatasetName, Set<String>> tables =
        warehouse.concurrently(
            consumers.keySet().stream().map(ObjectName::datasetName).distinct().toList(),
            warehouse::tableNames);
    Predicate<ObjectName> exists =
        name -> requireNonNull(tables.get(name.datasetName())).contains(name.name());
    List<Query> queries = new ArrayList<>();
    consumers.values().stream()
        .filter(each -> exists.test(each.watermark()))
        .collect(
            Collectors.groupingBy(
                each -> each.watermark().datasetName(),
                Collectors.mapping(plans::of, Collectors.toList())))
        .forEach(
            (dataset, all) -> {
              for (int from = 0; from < all.size(); from += CONSUMERS_PER_QUERY) {
                queries.add(
                    Query.of(
                            ProgressQuery.of(
                                all.subList(from, Math.min(all.size(), from + CONSUMERS_PER_QUERY)),
                                exists),
                            dataset)
                        .cappedAt(cap));
              }
            });
    Map<String, Resource> rows = new HashMap<>();
    warehouse.concurrently(queries, warehouse::objects).values().stream()
        .flatMap(List::stream)
        .forEach(row -> rows.put(String.valueOf(row.text("consumer")), row));
    Map<ObjectName, Progress> progress = new HashMap<>();
    consumers.forEach(
        (watermark, consumer) ->
            Stream.ofNullable(rows.get(watermark.toString()))
                .forEach(row -> progress.put(watermark, Progress.of(plans.of(consumer), row))));
    return progress;
  }

  public boolean isComplete() {
    return days.stream().allMatch(DayCheck.Verdict::isComplete);
  }
}
