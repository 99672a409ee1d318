package dev.tidemark.internal.testserver;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.sandbox.storage.StoredTable;
import dev.tidemark.internal.sandbox.zeta.TableSchema;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The datasets, tables, views and routines that exist, by their dotted names. */
public final class State {
  private static final int CHANGES_PER_WINDOW = 5;
  private static final Duration WINDOW = Duration.ofSeconds(10);

  public final SortedMap<String, Doc> datasets = new TreeMap<>();
  public final SortedMap<String, Doc> tables = new TreeMap<>();
  public final SortedMap<String, Doc> routines = new TreeMap<>();

  /** Holds the rows, and checks every query against the tables as they are. */
  public final Database rows =
      new Database(
          new Blueprint(
              Build.empty(
                  new Project(
                      null,
                      null,
                      null,
                      null,
                      Set.of(),
                      Map.of(),
                      Map.of(),
                      Setting.cleared(),
                      List.of(),
                      List.of()))),
          Instant.parse("2025-03-01T00:00:00Z"));

  /** The scheduled queries, by the names that the server gave them. */
  public final SortedMap<String, Doc> schedules = new TreeMap<>();

  /**
   * The entries that work, each as "dataset object". A change to the object ends that, though its
   * entry still shows.
   */
  public final Set<String> authorisations = new TreeSet<>();

  private final Map<String, List<Duration>> changes = new HashMap<>();
  private final Supplier<Duration> clock;
  private long version;
  int rateLimited;

  State(Supplier<Duration> clock) {
    this.clock = clock;
  }

  Doc dataset(String name) {
    return existing(datasets, "Dataset", name);
  }

  public Doc table(String name) {
    return existing(tables, "Table", spelling(name));
  }

  static Doc existing(Map<String, Doc> objects, String kind, String name) {
    Doc found = objects.get(name);
    if (found == null) {
      throw ApiError.notFound(kind + " " + name);
    }
    return found;
  }

  static String parent(String name) {
    return name.substring(0, name.lastIndexOf('.'));
  }

  static String last(String name) {
    return name.substring(name.lastIndexOf('.') + 1);
  }

  /** A new resource with the fields that every one has. */
  Doc resource(String kind, String name) {
    String dataset = kind.equals("dataset") ? name : parent(name);
    Doc reference =
        Doc.of("projectId", parent(dataset), "datasetId", last(dataset), kind + "Id", last(name));
    Doc resource =
        Doc.of("kind", "bigquery#" + kind)
            .with("id", name)
            .with("selfLink", "/" + name)
            .with(kind + "Reference", reference)
            .with("creationTime", Long.toString(++version))
            .with("lastModifiedTime", "1");
    if (kind.equals("table")) {
      resource.put("location", dataset(dataset).text("location"));
      Stream.of(
              "numBytes",
              "numLongTermBytes",
              "numRows",
              "numTotalLogicalBytes",
              "numActiveLogicalBytes",
              "numLongTermLogicalBytes")
          .forEach(key -> resource.put(key, "0"));
    }
    return resource;
  }

  /** Gives a resource a new etag, as any change to it does. */
  public void touch(Doc resource) {
    resource.put("etag", "etag" + ++version);
  }

  /** Stores a change, unless the object has had too many. */
  void store(Map<String, Doc> objects, String name, Doc resource) {
    Duration now = clock.get();
    List<Duration> recent = changes.computeIfAbsent(name, unused -> new ArrayList<>());
    recent.removeIf(time -> now.minus(time).compareTo(WINDOW) >= 0);
    if (recent.size() >= CHANGES_PER_WINDOW) {
      rateLimited++;
      throw new ApiError(
          403,
          "rateLimitExceeded",
          "Exceeded rate limits: too many table update operations for this table.");
    }
    recent.add(now);
    touch(resource);
    resource.put("lastModifiedTime", Long.toString(version));
    authorisations.removeIf(each -> each.endsWith(" " + name));
    objects.put(spelling(name), resource);
  }

  /** Stores a table whose schema may have changed. Its rows and their history stay. */
  void alter(String name, Doc table) {
    Options.checkClustering(table);
    String before = Schemas.sql(table(name).child("schema"));
    String after = Schemas.sql(table.child("schema"));
    store(tables, name, table);
    StoredTable stored = rows.table(spelling(name));
    if (stored != null && !after.equals(before)) {
      stored.alter(
          new TableSchema(TableSchema.Definition.parse(after), stored.schema.partitioning()),
          rows.now());
    }
  }

  /** The name under which a table is stored, in a dataset that ignores letter case. */
  String spelling(String name) {
    boolean ignoresCase =
        datasets.getOrDefault(parent(name), new Doc()).text("isCaseInsensitive").equals("true");
    return ignoresCase
        ? tables.keySet().stream().filter(name::equalsIgnoreCase).findFirst().orElse(name)
        : name;
  }
}
