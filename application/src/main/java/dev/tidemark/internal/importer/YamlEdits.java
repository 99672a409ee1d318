package dev.tidemark.internal.importer;

import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Works on the text of the user's YAML, so that its comments and its layout stay as they are. */
final class YamlEdits {
  private static final Location ANYWHERE = Location.of("");
  private static final Pattern LINE_END = Pattern.compile("\\r\\n?|\\n");
  private static final Pattern ONLY_A_COMMENT = Pattern.compile("(?s)\\s*+(,)?\\s*+(#.*)?");
  private static final Pattern STARTS_A_KEY = Pattern.compile("(?s)(?!- )[^\\s#].*");

  private YamlEdits() {}

  /**
   * The file's text with one more item at the end of a list, written like the item before it. A
   * single value becomes a list. Null if that item is not written out where the list stands.
   */
  static @Nullable String appended(String file, Node list, String item) {
    List<Node> items = list.asList();
    if (!(items.get(items.size() - 1) instanceof Node.Scalar last)) {
      return null;
    }
    List<String> lines = new ArrayList<>(List.of(file.split("(?<=\\n)|(?<=\\r)(?!\\n)")));
    int index = last.at().line() - 1;
    String line = index < lines.size() ? lines.get(index) : "";
    Matcher written =
        Pattern.compile("([\"']?)" + Pattern.quote(last.text()) + "\\1").matcher(line);
    if (!written.find(Math.min(last.at().column() - 1, line.length()))) {
      return null;
    }
    String before = line.substring(0, written.start());
    String after = line.substring(written.end());
    String added = written.group(1) + item + written.group(1);
    Matcher rest = ONLY_A_COMMENT.matcher(after);
    if (list instanceof Node.Scalar) {
      lines.set(index, before + "[" + written.group() + ", " + added + "]" + after);
    } else if (before.matches("\\s*+(- +)?") && rest.matches()) {
      boolean hasComma = rest.group(1) != null;
      String comma = hasComma || before.contains("-") ? "" : ",";
      String end = LINE_END.matcher(file).results().findFirst().orElseThrow().group();
      String next = before + added + (hasComma ? "," : "");
      lines.set(
          index,
          before
              + written.group()
              + comma
              + after
              + (after.endsWith(end) ? next + end : end + next));
    } else {
      lines.set(index, before + written.group() + ", " + added + after);
    }
    return String.join("", lines);
  }

  /**
   * These keys of a document, as the user wrote them if they can stand on their own. Otherwise, as
   * with an alias, their values are written out.
   */
  static String copied(Node.Mapping keys) {
    StringBuilder text = new StringBuilder();
    keys.entries()
        .forEach(
            (key, entry) -> {
              String lines = linesFrom(entry.keyAt());
              List<Node> read = Documents.parse(new Source("copy.yaml", lines), new Problems());
              boolean isSame =
                  lines.startsWith(key)
                      && read.size() == 1
                      && valueOf(read.get(0))
                          .equals(valueOf(Node.Mapping.empty(ANYWHERE).with(key, entry.value())));
              text.append(
                  isSame ? lines : YamlWriter.document(Json.object(key, valueOf(entry.value()))));
            });
    return text.toString();
  }

  /** Up to the next key of the document, without the comments that stand before that. */
  private static String linesFrom(Location key) {
    List<String> lines = key.source().text().lines().skip(key.line() - 1L).toList();
    int end = 1;
    for (int i = 1; i < lines.size() && !STARTS_A_KEY.matcher(lines.get(i)).matches(); i++) {
      end = lines.get(i).isBlank() || lines.get(i).startsWith("#") ? end : i + 1;
    }
    return String.join("\n", lines.subList(0, end)) + "\n";
  }

  /** Equal for two values that differ only in their place, their layout and their quotes. */
  static Object valueOf(Node node) {
    if (node instanceof Node.Mapping mapping) {
      Map<String, Object> keys = new LinkedHashMap<>();
      mapping.entries().forEach((key, entry) -> keys.put(key, valueOf(entry.value())));
      return keys;
    }
    if (node instanceof Node.Scalar scalar) {
      return scalar.isNull()
          ? new YamlWriter.Keyword("null")
          : scalar.isNone() ? YamlWriter.Keyword.NONE : scalar.text();
    }
    return node.asList().stream().map(YamlEdits::valueOf).toList();
  }
}
