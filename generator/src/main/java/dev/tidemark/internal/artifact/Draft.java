package dev.tidemark.internal.artifact;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An artifact before its template has laid it out. */
final class Draft {
  final String path;
  final String template;
  final Location at;
  final Function<SqlFile, Artifact> finish;
  final Map<String, Object> variables = new HashMap<>();

  /** SQL that no override may change or leave out. */
  @Nullable String body;

  /** True if it says how a consumer works and not what it means, so a review can skip it. */
  boolean isMachinery;

  private final List<String> notes = new ArrayList<>();

  /** The template is named without its ending. */
  Draft(ObjectName name, String template, Location at, Function<SqlFile, Artifact> finish) {
    this(name.dataset(), name.name(), Identifiers.quote(name), template, at, finish);
  }

  Draft(DatasetName name, String template, Location at, Function<SqlFile, Artifact> finish) {
    this(name.dataset(), "_dataset", Identifiers.quote(name), template, at, finish);
  }

  private Draft(
      String dataset,
      String file,
      String quotedName,
      String template,
      Location at,
      Function<SqlFile, Artifact> finish) {
    this.path = SqlFile.pathOf(dataset, file);
    this.template = template + ".sql.ftl";
    this.at = at;
    this.finish = finish;
    variables.put("name", quotedName);
    variables.put("notes", notes);
  }

  /** A view of the table's rows, whose template has the name of its suffix. */
  static Draft view(Feature.Subject subject, String suffix, String description) {
    Descriptor source = subject.descriptor();
    return view(subject, suffix, description, Union.columnsOf(source), List.of(source))
        .noteAccess(source);
  }

  /** The same with other columns. */
  static Draft view(
      Feature.Subject subject,
      String suffix,
      String description,
      List<Column> columns,
      List<Descriptor> starOver) {
    Descriptor source = subject.descriptor();
    ObjectName name = source.stem().withSuffix(suffix);
    return new Draft(
            name,
            suffix,
            source.at(),
            file ->
                new Artifact.View(
                    name,
                    List.of(source),
                    source.tablesRead(),
                    description,
                    columns,
                    starOver,
                    file))
        .on(source)
        .with("options", Ownership.ofView(subject.project(), description));
  }

  static Draft function(Feature.Subject subject, String suffix, String description) {
    Descriptor source = subject.descriptor();
    ObjectName name = source.stem().routine(suffix);
    return new Draft(
            name,
            suffix,
            source.at(),
            file -> new Artifact.TableFunction(name, List.of(source), source.tablesRead(), file))
        .on(source)
        .with("options", Ownership.ofRoutine(subject.project(), description))
        .noteAccess(source);
  }

  static Draft script(Descriptor source, String suffix) {
    return script(source, suffix, suffix);
  }

  static Draft script(Descriptor source, String suffix, String template) {
    return scheduledScript(source, suffix, template).noteUndeployed();
  }

  /** One of a consumer's scripts, whose template has the name of its suffix. */
  static Draft script(BoundConsumer consumer, String suffix) {
    return of(consumer, suffix).noteUndeployed().machinery();
  }

  static Draft of(BoundConsumer consumer, String suffix) {
    return reading(
        consumer.source(), consumer.sources(), consumer.spec().name() + "_" + suffix, suffix);
  }

  private Draft noteUndeployed() {
    return note("This is a script to run. Applying the project does not deploy it.");
  }

  /** A script's text as part of a scheduled query, which is deployed. */
  static Draft scheduledScript(Descriptor source, String suffix, String template) {
    return reading(source, List.of(source), suffix, template);
  }

  private static Draft reading(
      Descriptor source, List<Descriptor> tables, String suffix, String template) {
    ObjectName name = source.stem().withSuffix(suffix);
    return new Draft(name, template, source.at(), file -> new Artifact.Script(name, tables, file))
        .on(source);
  }

  Draft on(Descriptor source) {
    return with("table", Identifiers.quote(source.name()));
  }

  /** Tells a reviewer that the object opens its table to others. */
  Draft noteAccess(Descriptor source) {
    return source.isAuthorised()
        ? note("It is authorised: its readers need no access to " + source.brief() + ".")
        : this;
  }

  /** Adds a line to the comment at the top of the file. */
  Draft note(String line) {
    notes.add(Text.oneLine(line));
    return this;
  }

  /** Sets a template variable. One that does not apply is empty text. */
  Draft with(String variable, @Nullable Object value) {
    variables.put(variable, requireNonNullElse(value, ""));
    return this;
  }

  Draft withBody(String sql) {
    body = sql;
    return with("body", sql);
  }

  Draft machinery() {
    isMachinery = true;
    return this;
  }
}
