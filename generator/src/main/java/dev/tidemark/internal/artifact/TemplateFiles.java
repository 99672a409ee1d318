package dev.tidemark.internal.artifact;

import dev.tidemark.internal.files.FileNames;
import dev.tidemark.internal.files.Resources;
import dev.tidemark.internal.files.TextFiles;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import dev.tidemark.internal.text.Suggestions;
import freemarker.cache.TemplateLoader;
import java.io.Reader;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The only files that a template can include: the project's overrides, read in advance, and the
 * built-in ones. Nothing is opened on a template's behalf, so none can reach outside its folder.
 */
record TemplateFiles(Map<String, Source> overrides) implements TemplateLoader {
  static final String BUILT_IN = "builtin/";
  private static final String FOLDER = "templates/";

  static TemplateFiles read(Path folder, Problems problems) {
    Map<String, Source> overrides = new HashMap<>();

    FileNames.list(folder, Set.of(), ".ftl", ".sql")
        .forEach(
            (name, file) -> {
              String shown = "templates/" + name;
              if (Files.isSymbolicLink(file)) {
                problems.error(
                    Location.of(shown), "a template can't be a link", "put the file itself here");
              } else if (!Resources.exists(FOLDER + name)
                  && !name.startsWith("_")
                  && !name.contains("/")) {
                problems.error(
                    Location.of(shown),
                    "no built-in template has this name",
                    Suggestions.hint(
                            name,
                            Resources.beside(FOLDER + "_parts.ftl").stream()
                                .filter(each -> !each.startsWith("_"))
                                .toList())
                        + " (a file for #include starts with _)");
              } else {
                Source source = TextFiles.read(file, shown, problems);
                if (source != null) {
                  overrides.put(name, source);
                }
              }
            });
    return new TemplateFiles(overrides);
  }

  /** The project's file of this name, if it has one. */
  @Nullable Source override(@Nullable String name) {
    return overrides.get(name);
  }

  boolean anyMentions(String text) {
    return overrides.values().stream().anyMatch(each -> each.text().contains(text));
  }

  @Override
  public @Nullable Source findTemplateSource(String name) {
    Source own = name.startsWith(BUILT_IN) ? null : overrides.get(name);
    if (own != null) {
      return own;
    }
    String file = name.startsWith(BUILT_IN) ? name.substring(BUILT_IN.length()) : name;
    return file.matches("\\w+(\\.sql)?\\.ftl") && Resources.exists(FOLDER + file)
        ? new Source(name, Resources.text(FOLDER + file))
        : null;
  }

  @Override
  public long getLastModified(Object source) {
    return 0;
  }

  @Override
  public Reader getReader(Object source, String encoding) {
    return new StringReader(((Source) source).text());
  }

  @Override
  public void closeTemplateSource(Object source) {}
}
