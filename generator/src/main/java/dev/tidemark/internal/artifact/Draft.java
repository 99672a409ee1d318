package dev.tidemark.internal.artifact;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An artifact before its template has laid it out. */
final class Draft {
  final Artifact.Kind kind;
  final ObjectName name;
  final Template template;
  final Location at;
  final List<ObjectName> dependsOn = new ArrayList<>();
  final List<String> notes = new ArrayList<>();
  final Map<String, Object> variables = new HashMap<>();

  Draft(Artifact.Kind kind, ObjectName name, Template template, Location at) {
    this.kind = kind;
    this.name = name;
    this.template = template;
    this.at = at;
    variables.put(
        "name",
        kind == Artifact.Kind.DATASET
            ? Identifiers.quote(name.datasetName())
            : Identifiers.quote(name));
    variables.put("notes", notes);
  }

  /** An object that is derived from the descriptor's table. */
  static Draft derived(
      Artifact.Kind kind, Descriptor descriptor, String suffix, Template template) {
    ObjectName name =
        kind.isRoutine() ? descriptor.stem().routine(suffix) : descriptor.stem().withSuffix(suffix);
    return new Draft(kind, name, template, descriptor.at())
        .after(descriptor.name())
        .with("table", Identifiers.quote(descriptor.name()));
  }

  Draft after(ObjectName dependency) {
    dependsOn.add(dependency);
    return this;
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

  /** Sets the options of a view or routine: what it is, and whose. */
  Draft owned(Project project, String description) {
    return with("options", Ownership.options(kind, project.name(), description));
  }
}
