package dev.tidemark.internal.load.read;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.files.FileNames;
import dev.tidemark.internal.files.TextFiles;
import dev.tidemark.internal.keys.DescriptorKeys;
import dev.tidemark.internal.keys.Fields;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Preset;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The descriptors of one file, with its problems and the schema files that it names. */
public record DescriptorFile(
    String name,
    Path path,
    List<Descriptor> descriptors,
    Set<Path> schemaFiles,
    Problems problems) {

  /** A draft is read in place of the file. */
  public static DescriptorFile read(
      Path folder, String name, Path path, @Nullable String draft, ProjectFile project) {
    Problems problems = new Problems();
    List<Node> documents =
        draft == null
            ? Documents.read(path, name, problems)
            : Documents.parse(new Source(name, TextFiles.normalise(draft)), problems);
    return of(folder, name, path, documents, project, problems);
  }

  public static DescriptorFile of(
      Path folder,
      String name,
      Path path,
      List<Node> documents,
      ProjectFile project,
      Problems problems) {
    DescriptorFile file =
        new DescriptorFile(name, path, new ArrayList<>(), new HashSet<>(), problems);
    for (Node document : documents) {
      if (document.get("table") == null
          && (document instanceof Node.Sequence || document.get("fields") != null)) {
        file.problems.error(
            document.at(),
            "this looks like a schema or a list, not a descriptor",
            "name a schema file in a descriptor's columns_from, and separate descriptors with ---");
      } else if (Fields.of(document, DescriptorKeys.DESCRIPTOR, file.problems) != null) {
        file.add(folder, (Node.Mapping) document, project);
      }
    }
    return file;
  }

  /** The layers, lowest first: defaults, preset, schema file, the descriptor itself. */
  private void add(Path folder, Node.Mapping own, ProjectFile project) {
    Node.Mapping merged = project.defaults();
    Fields choices =
        Fields.of(Layers.merge(merged, own), own.at(), DescriptorKeys.DESCRIPTOR, problems);
    Preset preset = choices.statedKeyword("preset", Preset.class);
    if (preset != null) {
      // A problem with an inherited key is shown where the user can act on it.
      merged =
          Layers.merge(
              merged,
              Presets.descriptor(
                      preset,
                      choices.scalars("table").stream()
                          .anyMatch(name -> name.text().replace("`", "").endsWith("*")))
                  .movedTo(choices.at("preset")));
    }
    Node.Scalar from = choices.scalar("columns_from");
    SchemaFile schema = from == null ? null : schemaFile(folder, from);
    if (schema != null) {
      merged =
          Layers.merge(
              merged,
              Node.Mapping.empty(own.at())
                  .with("columns", new Node.Sequence(schema.columns(), schema.root().at())));
    }
    if (preset == null && choices.has("preset")) {
      return;
    }
    if (preset != null && preset.isChangeLog()) {
      Problems unfit = new Problems();
      merged =
          Layers.merge(
              merged,
              Presets.fitted(preset, Layers.merge(merged, own), choices.at("preset"), unfit));
      problems.addAll(unfit);
      if (unfit.hasErrors()) {
        return;
      }
    }
    Fields fields =
        Fields.of(Layers.merge(merged, own), own.at(), DescriptorKeys.DESCRIPTOR, problems);
    descriptors.addAll(
        new DescriptorReader(fields, project.naming(), problems)
            .read(schema != null || !choices.has("columns_from")));
  }

  private @Nullable SchemaFile schemaFile(Path folder, Node.Scalar from) {
    String relative = from.text().replace('\\', '/');
    for (Path base : List.of(requireNonNull(path.getParent()), folder)) {
      try {
        Path file = FileNames.resolve(base, relative).normalize();
        if (Files.isRegularFile(file)) {
          schemaFiles.add(file);
          return SchemaFile.read(
              file,
              file.startsWith(folder) ? FileNames.relative(folder, file) : relative,
              problems);
        }
      } catch (IllegalArgumentException notAPath) {
        break;
      }
    }
    problems.error(
        from.at(),
        "there is no file '" + from.text() + "'",
        "give its path from this descriptor's folder, or from the project's");
    return null;
  }
}
