package dev.tidemark.internal.load.read;

import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.TableName;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The tables that the user's SQL can name, once every descriptor has been read.
 *
 * @param tables each table's name in the chosen environment, by its name in the descriptors
 * @param movable the datasets, as the descriptors name them, that some environment moves
 */
public record Catalog(Map<ObjectName, ObjectName> tables, Set<DatasetName> movable) {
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
    return new Catalog(tables, movable);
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
