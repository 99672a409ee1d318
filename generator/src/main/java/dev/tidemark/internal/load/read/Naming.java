package dev.tidemark.internal.load.read;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.keys.Fields;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.TableName;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.rules.NameRules;
import dev.tidemark.internal.text.Suggestions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the names in descriptors into those of one environment. */
public record Naming(
    @Nullable String defaultProject, @Nullable Environment environment, @Nullable Catalog catalog) {
  /** For a first reading, when it is not yet known which tables are described. */
  public Naming(@Nullable String defaultProject, @Nullable Environment environment) {
    this(defaultProject, environment, null);
  }

  /**
   * What an environment renames. A mapped dataset may name a project of its own.
   *
   * @param asked gathers the datasets that are looked up, so that a misspelt key can be found
   */
  public record Environment(
      String name,
      @Nullable String project,
      @Nullable String location,
      String datasetSuffix,
      Map<String, Node.Scalar> datasets,
      Set<DatasetName> asked) {

    boolean moves(DatasetName written, boolean owned) {
      return datasets.containsKey(written.toString())
          || datasets.containsKey(written.dataset())
          || (owned
              && (!datasetSuffix.isEmpty()
                  || (project != null && !project.equals(written.project()))));
    }

    /** A key that renames nothing would leave the dataset it meant pointing at production. */
    public void checkKeys(Problems problems) {
      Set<String> known =
          asked.stream()
              .flatMap(dataset -> Stream.of(dataset.dataset(), dataset.toString()))
              .collect(Collectors.toCollection(TreeSet::new));
      datasets.forEach(
          (key, value) -> {
            if (!known.contains(key)) {
              problems.error(
                  value.at(),
                  "the environment " + name + " renames '" + key + "', which no descriptor uses",
                  Suggestions.hint(key, known));
            }
          });
    }
  }

  /** Stands in for a project id whose absence is reported once, at the project file. */
  public static final String NO_PROJECT = "";

  /** Reads {@code dataset.table} or {@code project.dataset.table}; also bq's {@code project:}. */
  ObjectName table(String text) {
    String name = text.replace("`", "");
    int dot = name.lastIndexOf('.');
    if (dot < 0) {
      throw new BadValue("'" + text + "' does not name its dataset", "write dataset.table");
    }
    return dataset(name.substring(0, dot)).object(NameRules.table(name.substring(dot + 1)));
  }

  /** The table that a section writes for this source; null after an error. */
  @Nullable TableName into(Fields fields, String hint, ObjectName source) {
    ObjectName into =
        fields.parse(
            fields.required("into", hint), text -> table(DescriptorReader.expand(text, source)));
    return into == null ? null : new TableName(into, owned(into), fields.at("into"));
  }

  /** Reads a table's name, which may end in a wildcard. */
  public ObjectName tableOrShards(String text) {
    String name = text.replace("`", "");
    if (!name.endsWith("*")) {
      return table(text);
    }
    ObjectName prefix = table(name.substring(0, name.length() - 1));
    return prefix.datasetName().object(prefix.name() + "*");
  }

  /** Reads {@code dataset} or {@code project.dataset}. */
  public DatasetName dataset(String text) {
    return dataset(text, requireNonNullElse(defaultProject, NO_PROJECT));
  }

  static DatasetName dataset(String text, String fallbackProject) {
    int split = Math.max(text.lastIndexOf('.'), text.lastIndexOf(':'));
    String project = split < 0 ? fallbackProject : NameRules.project(text.substring(0, split));
    return new DatasetName(project, NameRules.dataset(text.substring(split + 1)));
  }

  /** Where a dataset that the project writes to is in this environment. */
  DatasetName owned(DatasetName written) {
    if (environment == null) {
      return written;
    }
    String project = requireNonNullElse(environment.project(), written.project());
    String mapped = mapped(written);
    return mapped != null
        ? dataset(mapped, project)
        : new DatasetName(project, written.dataset() + environment.datasetSuffix());
  }

  ObjectName owned(ObjectName written) {
    return owned(written.datasetName()).object(written.name());
  }

  /** Someone else's table stays where it is, unless the environment's map names its dataset. */
  ObjectName foreign(ObjectName written) {
    return mapped(written.datasetName()) == null ? written : owned(written);
  }

  private @Nullable String mapped(DatasetName written) {
    if (environment == null) {
      return null;
    }
    environment.asked().add(written);
    Node.Scalar mapped =
        environment
            .datasets()
            .getOrDefault(written.toString(), environment.datasets().get(written.dataset()));
    return mapped == null ? null : mapped.text();
  }

  /**
   * The datasets that this environment has in common with the descriptors' own names. An
   * environment that moves nothing is only another name for those, and has none.
   */
  public Set<DatasetName> shared(Set<DatasetName> used) {
    Set<DatasetName> written = environment == null ? Set.of() : environment.asked();
    return written.containsAll(used)
        ? Set.of()
        : used.stream().filter(written::contains).collect(Collectors.toUnmodifiableSet());
  }

  public Map<DatasetName, DatasetName> writtenDatasets() {
    Map<DatasetName, DatasetName> written = new HashMap<>();
    if (environment != null) {
      List.copyOf(environment.asked()).forEach(dataset -> written.put(owned(dataset), dataset));
    }
    return written;
  }
}
