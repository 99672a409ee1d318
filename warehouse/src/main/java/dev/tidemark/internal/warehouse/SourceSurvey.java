package dev.tidemark.internal.warehouse;

import dev.tidemark.internal.importer.Shards;
import dev.tidemark.internal.importer.Vendors;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Preset;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.rest.TableResource;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.client.Client;
import dev.tidemark.internal.warehouse.client.ServiceError;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks through the datasets that a project reads: for its shards, and for vendors' tables that it
 * lacks.
 */
record SourceSurvey(Client client, Workers workers, Project project) {
  /** A dataset may hold thousands of other tables, of which a plan reads no more than this. */
  private static final int MAX_UNDESCRIBED = 200;

  /**
   * The tables of each dataset that has a source, unless {@code listed} has them or they can't be
   * listed.
   */
  Map<DatasetName, List<Resource>> list(Map<DatasetName, List<Resource>> listed) {
    List<DatasetName> read =
        project.descriptors().stream().map(each -> each.name().datasetName()).distinct().toList();
    return workers.fetch(
        read,
        dataset ->
            listed.containsKey(dataset)
                ? listed.get(dataset)
                : orNull(() -> client.metadata().tables(dataset)));
  }

  /**
   * What stands for each wildcard: a view that it matches, which breaks it, or else its newest
   * table.
   */
  Map<ObjectName, Resource> shards(Map<DatasetName, List<Resource>> lists) {
    return workers.fetch(
        project.descriptors().stream()
            .map(Descriptor::name)
            .filter(ObjectName::isWildcard)
            .toList(),
        wildcard ->
            lists.getOrDefault(wildcard.datasetName(), List.of()).stream()
                .filter(entry -> wildcard.covers(nameOf(wildcard.datasetName(), entry)))
                .max(
                    Comparator.<Resource, Boolean>comparing(
                            entry -> !"TABLE".equals(entry.text("type")))
                        .thenComparing(entry -> entry.count("creationTime")))
                .map(entry -> client.metadata().table(nameOf(wildcard.datasetName(), entry)))
                .orElse(null));
  }

  /** The tables that no descriptor has, with the preset that each looks like. */
  Map<ObjectName, Preset> undescribed(Map<DatasetName, List<Resource>> lists, Set<Name> generated) {
    Set<String> known =
        Stream.concat(project.tables().stream().map(Table::name), generated.stream())
            .map(name -> Text.lower(name.toString()))
            .collect(Collectors.toSet());
    List<ObjectName> others = new ArrayList<>();
    lists.forEach(
        (dataset, entries) ->
            Shards.withoutOlder(
                    entries.stream()
                        .filter(entry -> "TABLE".equals(entry.text("type")))
                        .sorted(Comparator.comparing(entry -> -entry.count("creationTime")))
                        .map(entry -> nameOf(dataset, entry).name())
                        .toList())
                .stream()
                .filter(
                    name ->
                        Stream.of(name, Shards.family(name))
                            .noneMatch(
                                each ->
                                    known.contains(Text.lower(dataset.object(each).toString()))))
                .limit(MAX_UNDESCRIBED)
                .forEach(name -> others.add(dataset.object(name))));
    return workers.fetch(
        others,
        name -> {
          Resource table = orNull(() -> client.metadata().table(name));
          return table == null ? null : Vendors.recognise(new TableResource(table).columns());
        });
  }

  static ObjectName nameOf(DatasetName dataset, Resource entry) {
    return dataset.object(String.valueOf(entry.child("tableReference").text("tableId")));
  }

  /** Access to a vendor's table need not come with access to anything beside it. */
  static <T> @Nullable T orNull(Supplier<@Nullable T> request) {
    try {
      return request.get();
    } catch (ServiceError error) {
      if (error.isDenied() || error.isNotFound()) {
        return null;
      }
      throw error;
    }
  }
}
