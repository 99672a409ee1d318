package dev.tidemark.internal.load.read;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.keys.Fields;
import dev.tidemark.internal.keys.ProjectKeys;
import dev.tidemark.internal.keys.Section;
import dev.tidemark.internal.model.Dataset;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Scheduling;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.rules.NameRules;
import dev.tidemark.internal.text.Suggestions;
import dev.tidemark.internal.value.Durations;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code tidemark.yaml} says, for one environment. */
public record ProjectFile(
    @Nullable String name,
    @Nullable String location,
    Naming naming,
    Collection<Naming.Environment> environments,
    Map<DatasetName, Dataset> datasets,
    Setting<Scheduling> scheduling,
    Node.Mapping defaults,
    Location at) {

  public static ProjectFile read(Path folder, @Nullable String environment, Problems problems) {
    Path file = ProjectFile.in(folder);
    String fileName = String.valueOf(file.getFileName());
    List<Node> documents =
        Files.exists(file) ? Documents.read(file, fileName, problems) : List.of();
    if (documents.size() > 1) {
      problems.error(
          documents.get(1).at(),
          "the project file holds one document, and a second starts here",
          "remove the --- line");
    }
    Fields read =
        documents.isEmpty() ? null : Fields.of(documents.get(0), ProjectKeys.PROJECT, problems);
    Location start = Location.of(fileName);
    Fields fields =
        read != null
            ? read
            : Fields.of(Node.Mapping.empty(start), start, ProjectKeys.PROJECT, problems);

    Map<String, Fields> environmentSections =
        namedSections(fields, "environments", ProjectKeys.ENVIRONMENT);
    Map<String, Naming.Environment> environments =
        environments(fields, environmentSections, environment);
    Naming.Environment chosen = environment == null ? null : environments.get(environment);
    String project = fields.parse("project", NameRules::project);
    // A wrong id is reported already, and must not be reported again as a missing one.
    Naming naming =
        new Naming(project == null && problems.hasErrors() ? "unknown" : project, chosen);
    String location = fields.parse("location", NameRules::location);
    String override = chosen == null ? null : chosen.location();
    return new ProjectFile(
        fields.parse("name", NameRules::labelValue),
        override != null ? override : location,
        naming,
        environments.values(),
        datasets(fields, naming, location, override),
        SchedulingReader.read(fields, environmentSections, environment),
        defaults(fields),
        fields.at());
  }

  private static Node.Mapping defaults(Fields project) {
    if (!project.has("defaults")
        || project.section("defaults") == null
        || !(project.node("defaults") instanceof Node.Mapping defaults)) {
      return Node.Mapping.empty(project.at());
    }
    Node table = defaults.get("table");
    if (table != null) {
      project
          .problems()
          .error(table.at(), "'table' can't be a default", "name the table in each descriptor");
    }
    return defaults.without(List.of("table"));
  }

  private static Map<DatasetName, Dataset> datasets(
      Fields project, Naming naming, @Nullable String location, @Nullable String override) {
    Map<DatasetName, Dataset> datasets = new LinkedHashMap<>();
    namedSections(project, "datasets", ProjectKeys.DATASET)
        .forEach(
            (key, fields) -> {
              DatasetName name =
                  fields.parse(
                      new Node.Scalar(key, true, fields.at()),
                      text -> naming.owned(naming.dataset(text)));
              String own = fields.parse("location", NameRules::location);
              if (name != null) {
                String place =
                    Stream.of(override, own, location)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(null);
                Dataset dataset =
                    new Dataset(
                        name,
                        place,
                        SettingReader.text(fields, "description", SettingReader.MAX_DESCRIPTION),
                        SettingReader.labels(fields),
                        SettingReader.of(fields, "time_travel", ProjectFile::timeTravel),
                        fields.at());
                if (datasets.putIfAbsent(name, dataset) != null) {
                  fields
                      .problems()
                      .error(fields.at(), "two datasets are both " + name, "rename one");
                }
              }
            });
    return Collections.unmodifiableMap(datasets);
  }

  private static Duration timeTravel(String text) {
    Duration length = Durations.parse(text);
    if (Durations.Unit.of(length) != Durations.Unit.DAY
        || length.toDays() < 2
        || length.toDays() > 7) {
      throw new BadValue(
          "BigQuery does not allow a time travel of " + text,
          "choose a whole number of days from 2d to 7d");
    }
    return length;
  }

  private static Map<String, Naming.Environment> environments(
      Fields project, Map<String, Fields> sections, @Nullable String wanted) {
    Map<String, Naming.Environment> environments = new LinkedHashMap<>();
    sections.forEach((name, fields) -> environments.put(name, readEnvironment(name, fields)));
    if (wanted != null && !environments.containsKey(wanted)) {
      project.error(
          "environments",
          "there is no environment '" + wanted + "'",
          environments.isEmpty()
              ? "declare it under 'environments'"
              : Suggestions.hint(wanted, environments.keySet()));
    }
    return environments;
  }

  private static Naming.Environment readEnvironment(String name, Fields fields) {
    if (!name.matches("[\\w-]{1,64}")) {
      fields
          .problems()
          .error(
              fields.at(),
              "'" + name + "' can't name an environment",
              "use ASCII letters, digits, _ and -");
    }
    Map<String, Node.Scalar> datasets = new HashMap<>();
    fields
        .entries("datasets")
        .forEach(
            (from, entry) -> {
              if (!(entry.value() instanceof Node.Scalar to) || to.isNull()) {
                fields
                    .problems()
                    .error(
                        entry.keyAt(),
                        "'" + from + "' needs the dataset that it becomes",
                        "write datasets: {raw: raw_dev}");
              } else if (fields.parse(to, text -> Naming.dataset(text, Naming.NO_PROJECT))
                  != null) {
                datasets.put(from, to.movedTo(entry.keyAt()));
              }
            });
    String suffix =
        fields.parse("dataset_suffix", text -> text.isEmpty() ? text : NameRules.dataset(text));
    return new Naming.Environment(
        name,
        fields.parse("project", NameRules::project),
        fields.parse("location", NameRules::location),
        requireNonNullElse(suffix, ""),
        datasets,
        ConcurrentHashMap.newKeySet());
  }

  /** Sections under names of the user's choosing. A name alone is a section with no keys. */
  private static Map<String, Fields> namedSections(Fields parent, String key, Section section) {
    Map<String, Node.Entry> entries = new LinkedHashMap<>();
    if (parent.node(key) instanceof Node.Mapping) {
      entries.putAll(parent.entries(key));
    } else {
      parent
          .scalars(key)
          .forEach(
              name ->
                  entries.put(
                      name.text(), new Node.Entry(name.at(), Node.Mapping.empty(name.at()))));
    }
    Map<String, Fields> sections = new LinkedHashMap<>();
    entries.forEach(
        (name, entry) -> {
          Node value = entry.value().isNull() ? Node.Mapping.empty(entry.keyAt()) : entry.value();
          if (value instanceof Node.Mapping mapping) {
            sections.put(name, Fields.of(mapping, entry.keyAt(), section, parent.problems()));
          } else if (!value.isNone()) {
            Fields.of(value, section, parent.problems());
          }
        });
    return sections;
  }

  public ProjectFile with(Catalog catalog) {
    return new ProjectFile(
        name,
        location,
        new Naming(naming.defaultProject(), naming.environment(), catalog),
        environments,
        datasets,
        scheduling,
        defaults,
        at);
  }

  /** The folder's project file, which need not exist. */
  public static Path in(Path folder) {
    Path usual = folder.resolve("tidemark.yaml");
    Path other = folder.resolve("tidemark.yml");
    return !Files.exists(usual) && Files.exists(other) ? other : usual;
  }
}
