package dev.tidemark.internal.artifact;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.syntax.Literals;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The mark that says which project a view or routine belongs to. */
public final class Ownership {
  public static final String LABEL = "tidemark";

  private static final Pattern MARK = Pattern.compile("\\[" + LABEL + ":([^\\]]*)]\\s*$");

  private Ownership() {}

  static List<String> ofView(Project project, String description) {
    return List.of(
        "description = " + Literals.string(description),
        "labels = " + Literals.labels(Map.of(LABEL, project.name())));
  }

  /** Routines can't have labels, so their mark ends the description. */
  static List<String> ofRoutine(Project project, String description) {
    return List.of(
        "description = "
            + Literals.string(description + " [" + LABEL + ":" + project.name() + "]"));
  }

  /** The project that a routine with this description belongs to, if any. */
  public static @Nullable String ownerOfRoutine(@Nullable String description) {
    Matcher mark = MARK.matcher(requireNonNullElse(description, ""));
    return mark.find() ? mark.group(1) : null;
  }
}
