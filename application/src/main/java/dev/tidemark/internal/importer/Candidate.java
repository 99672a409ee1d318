package dev.tidemark.internal.importer;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.files.FileNames;
import dev.tidemark.internal.load.read.SchemaFile;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.rules.NameRules;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A table to import, with what is known of where it is.
 *
 * @param project null unless its resource, or the user, names a valid one
 * @param guessed true if the name came from the file's, for want of a better one
 * @param loadedAt set if the table is known to be someone else's: its arrival column, or empty
 */
public record Candidate(
    SchemaFile schema,
    @Nullable String project,
    String dataset,
    String table,
    boolean guessed,
    @Nullable String loadedAt) {

  static final String DEFAULT_DATASET = "raw";

  /** The name is the resource's own, or else the file's. */
  public static Candidate of(SchemaFile schema, Path file) {
    ResourceKeys resource = new ResourceKeys(schema.root());
    String dataset = resource.text("tableReference", "datasetId");
    String table = resource.text("tableReference", "tableId");
    if (dataset != null && table != null) {
      return new Candidate(
          schema,
          valid(resource.text("tableReference", "projectId"), NameRules::project),
          dataset,
          table,
          false,
          null);
    }
    Path absolute = file.toAbsolutePath().normalize();
    String[] path = FileNames.relative(requireNonNull(absolute.getRoot()), absolute).split("/", -1);
    String stem =
        path[path.length - 1].replaceFirst("(?i)([._-]schema)?(\\.(json|ya?ml|txt))?$", "");
    String name = stem.equalsIgnoreCase("schema") && path.length > 1 ? path[path.length - 2] : stem;
    Matcher qualified = Pattern.compile("(?:([a-z][a-z0-9-]+)[.:])?(\\w+)\\.([^.]+)").matcher(name);
    return qualified.matches()
        ? new Candidate(
            schema,
            valid(qualified.group(1), NameRules::project),
            qualified.group(2),
            qualified.group(3),
            true,
            null)
        : new Candidate(
            schema,
            null,
            DEFAULT_DATASET,
            name.replaceAll("[^\\p{L}\\p{M}\\p{N}_-]+", "_"),
            true,
            null);
  }

  /** Test fixtures and scrubbed exports hold stand-ins here, which are as good as nothing. */
  private static @Nullable String valid(@Nullable String value, UnaryOperator<String> rule) {
    try {
      return value == null ? null : rule.apply(value);
    } catch (BadValue standIn) {
      return null;
    }
  }

  /** False after reporting that BigQuery could not have a table of this name. */
  public boolean hasValidName(Problems problems) {
    try {
      NameRules.dataset(dataset);
      NameRules.table(table.replaceFirst("(?<=.)\\*$", ""));
      return true;
    } catch (BadValue bad) {
      bad.report(at(), problems);
      return false;
    }
  }

  public String brief() {
    return dataset + "." + table;
  }

  /** The descriptor's file, from the project folder. */
  public String path() {
    return "tables/"
        + FileNames.segment(dataset)
        + "/"
        + FileNames.segment(table.replaceFirst("_?\\*$", "_shards"))
        + ".yaml";
  }

  /** TABLE, VIEW and so on. */
  public String type() {
    return new ResourceKeys(schema.root()).type();
  }

  public @Nullable String location() {
    return valid(schema.root().text("location"), NameRules::location);
  }

  public Location at() {
    return schema.root().at();
  }

  public static Candidate named(SchemaFile schema, ObjectName name, boolean guessed) {
    return new Candidate(
        schema,
        valid(name.project(), NameRules::project),
        name.dataset(),
        name.name(),
        guessed,
        null);
  }

  public Candidate renamed(ObjectName name) {
    return new Candidate(
        schema,
        name.project().isEmpty() ? project : name.project(),
        name.dataset(),
        name.name(),
        false,
        loadedAt);
  }

  Candidate ownedElsewhere(String arrivalColumn) {
    return new Candidate(schema, project, dataset, table, guessed, arrivalColumn);
  }
}
