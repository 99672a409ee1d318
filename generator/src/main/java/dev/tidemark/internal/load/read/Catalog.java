package dev.tidemark.internal.load.read;

import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Erasure;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.TableName;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.syntax.Identifiers;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tables that the user's SQL can name, once every descriptor has been read.
 *
 * @param tables each table's name in the chosen environment, by its name in the descriptors
 * @param movable the datasets, as the descriptors name them, that some environment moves
 * @param erasing the tables that have {@code erase}, by their names in the descriptors
 * @param inherited production's name for each list that the chosen environment must obey too
 */
public record Catalog(
    Map<ObjectName, ObjectName> tables,
    Set<DatasetName> movable,
    Map<ObjectName, Descriptor> erasing,
    Map<ObjectName, ObjectName> inherited) {
  public static Catalog of(List<Descriptor> descriptors, ProjectFile file) {
    Map<ObjectName, ObjectName> tables = new LinkedHashMap<>();
    Set<DatasetName> movable = new HashSet<>();
    BiConsumer<TableName, Boolean> add =
        (name, owned) -> {
          tables.putIfAbsent(name.written(), name.actual());
          if (file.environments().stream()
              .anyMatch(each -> each.moves(name.written().datasetName(), owned))) {
            movable.add(name.written().datasetName());
          }
        };
    descriptors.forEach(each -> add.accept(each.table().id(), each.table().managed()));
    descriptors.forEach(
        each ->
            each.consumers().stream()
                .flatMap(ConsumerSpec::tablesWritten)
                .forEach(name -> add.accept(name, true)));
    Catalog catalog = new Catalog(tables, movable, new HashMap<>(), new HashMap<>());
    descriptors.stream()
        .filter(Descriptor::erases)
        .forEach(each -> catalog.erasing.put(each.table().id().written(), each));
    catalog.inheritLists(descriptors, file);
    return catalog;
  }

  /** A list is inherited if a table that erases by it is production's own, but the list is not. */
  private void inheritLists(List<Descriptor> descriptors, ProjectFile file) {
    Naming production =
        new Naming(
            file.naming().defaultProject(),
            file.environments().stream()
                .filter(each -> each.name().matches("(?i)prod(uction)?"))
                .findFirst()
                .orElse(null));
    Map<ObjectName, ObjectName> there = new HashMap<>();
    for (Descriptor each : descriptors) {
      ObjectName written = each.table().id().written();
      there.put(
          written,
          each.table().managed() ? production.owned(written) : production.foreign(written));
    }
    erasing.forEach(
        (written, table) -> {
          if (table.name().equals(there.get(written))) {
            table.erasures().stream()
                .flatMap(each -> Stream.ofNullable(find(each.list(), false)))
                .forEach(
                    list -> inherited.put(list, there.getOrDefault(list, production.owned(list))));
          }
        });
    inherited.entrySet().removeIf(list -> list.getValue().equals(tables.get(list.getKey())));
  }

  /** The erasures by a list, which has this name in the descriptors. */
  List<Erasure> erasures(ColumnRef key, ObjectName list, Location at) {
    return prepend(
        erasure(key, tables.getOrDefault(list, list), false, at),
        Stream.ofNullable(inherited.get(list)).map(own -> erasure(key, own, true, at)).toList());
  }

  static Erasure erasure(ColumnRef key, ObjectName list, boolean isInherited, Location at) {
    String query =
        "SELECT listed.%s FROM %s AS listed"
            .formatted(Identifiers.quote(key.column().name()), Identifiers.quote(list));
    return new Erasure(key, new UserSql(query, Set.of(), false, List.of(list), at), isInherited);
  }

  /**
   * A name without a project means the default one, or else the only project that has the table.
   */
  @Nullable ObjectName find(ObjectName written, boolean namesProject) {
    List<ObjectName> alike =
        tables.keySet().stream()
            .filter(
                each ->
                    each.equals(written) || (!namesProject && each.brief().equals(written.brief())))
            .toList();
    return alike.contains(written) ? written : alike.size() == 1 ? alike.get(0) : null;
  }
}
