package dev.tidemark.internal.artifact;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.syntax.Literals;
import dev.tidemark.internal.text.Text;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The marks that say which project a view or routine belongs to, and which consumer writes a table.
 */
public final class Ownership {
  public static final String LABEL = "tidemark";
  public static final String WRITER_LABEL = "tidemark_writer";

  private static final int READABLE = 50;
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

  static Table writtenBy(BoundConsumer consumer, Table table) {
    return new Table(
        table.id(),
        table.managed(),
        table.columns(),
        table.partition(),
        table.clusterBy(),
        table.options().withLabel(WRITER_LABEL, writerLabel(consumer.procedure())));
  }

  /**
   * A label has 63 plain characters at most, so a hash of the full name tells procedures apart.
   * Deployments store it.
   */
  public static String writerLabel(ObjectName procedure) {
    String readable = plain(procedure.dataset() + "-" + procedure.name());

    return readable.substring(0, Math.min(readable.length(), READABLE))
        + "-"
        + UUID.nameUUIDFromBytes(procedure.toString().getBytes(UTF_8)).toString().substring(24);
  }

  /**
   * True if the label may be that of a consumer whose name starts so. A label that was cut may hold
   * only part of that.
   */
  public static boolean mayName(String writerLabel, String start) {
    String readable = writerLabel.substring(0, Math.max(0, writerLabel.lastIndexOf('-')));
    String name = readable.contains("-") ? readable.substring(readable.indexOf('-') + 1) : "";
    return name.startsWith(plain(start))
        || (readable.length() == READABLE && plain(start).startsWith(name));
  }

  private static String plain(String text) {
    return Text.lower(text).replaceAll("[^a-z0-9_-]", "_");
  }
}
