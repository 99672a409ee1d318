package dev.tidemark.internal.sandbox.script;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.artifact.Storage;
import dev.tidemark.internal.model.Dataset;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.Zone;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The statement that creates each of a project's objects, tables that others own included. */
public final class Blueprint {
  private final Project project;
  private final Map<String, Supplier<String>> statements = new HashMap<>();
  private final Map<String, String> fullNames = new HashMap<>();
  private final Map<String, ObjectName> names = new HashMap<>();
  private final Map<String, List<ObjectName>> tablesByDataset = new HashMap<>();

  private final Zone zone;

  public Blueprint(Build build) {
    this(build, Zone.UTC);
  }

  /** The zone is the project's default time zone. */
  public Blueprint(Build build, Zone zone) {
    this.zone = zone;
    this.project = build.project();
    Function<Table, String> assumed = Storage.assumedDdl();
    for (Table table : build.plans().tables()) {
      add(table.name(), () -> assumed.apply(table));
      tablesByDataset
          .computeIfAbsent(table.name().datasetName().toString(), unused -> new ArrayList<>())
          .add(table.name());
    }
    for (Artifact artifact : build.deployed()) {
      if (artifact.kind() != Kind.SCHEDULE && artifact.name() instanceof ObjectName name) {
        add(name, artifact::sql);
      }
    }
  }

  private void add(ObjectName name, Supplier<String> sql) {
    statements.put(name.toString(), sql);
    names.put(name.toString(), name);
    fullNames.put(name.brief(), name.toString());
  }

  /** Gives {@code dataset.name} its project. */
  String qualify(String name) {
    boolean brief = name.indexOf('.') > 0 && name.indexOf('.') == name.lastIndexOf('.');
    return fullNames.getOrDefault(name, brief ? project.defaultProject() + "." + name : name);
  }

  @Nullable String sqlOf(String name) {
    Supplier<String> sql = statements.get(name);
    return sql == null ? null : sql.get();
  }

  List<ObjectName> tablesIn(String dataset) {
    return tablesByDataset.getOrDefault(dataset, List.of());
  }

  Duration timeTravel(String table) {
    ObjectName name = names.get(table);
    return name == null ? Dataset.DEFAULT_TIME_TRAVEL : project.timeTravel(name);
  }

  Zone zone() {
    return zone;
  }

  List<String> namesStartingWith(String prefix) {
    return names.keySet().stream().filter(name -> name.startsWith(prefix)).toList();
  }

  @Nullable String wildcardOver(String name) {
    return names.keySet().stream()
        .filter(each -> each.endsWith("*") && name.startsWith(each.substring(0, each.length() - 1)))
        .max(Comparator.comparing(String::length))
        .orElse(null);
  }
}
