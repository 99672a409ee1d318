package dev.tidemark.internal.importer;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.text.Text;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a descriptor as people do: one key, and one column, on each line. */
public final class YamlWriter {
  private static final Pattern PLAIN = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_ .()/<>+'=%;-]*+");

  /**
   * Words that this loader, or an older YAML parser in an editor, would take for something else.
   */
  private static final Set<String> KEYWORDS =
      Set.of("null", "none", "true", "false", "yes", "no", "on", "off", "y", "n");

  /** A value that is written as it stands. */
  record Keyword(String text) {
    static final Keyword NONE = new Keyword("none");
  }

  private YamlWriter() {}

  /** Values are text, numbers, flags, keywords, lists and maps. A null value leaves its key out. */
  public static String document(Map<String, @Nullable Object> keys) {
    StringBuilder out = new StringBuilder();
    block(keys, "", "", out);
    return out.toString();
  }

  private static void block(Map<?, ?> keys, String firstIndent, String indent, StringBuilder out) {
    String prefix = firstIndent;
    for (Map.Entry<?, ?> entry : keys.entrySet()) {
      if (entry.getValue() instanceof List<?> items
          && !items.isEmpty()
          && items.get(0) instanceof Map<?, ?>) {
        out.append(prefix).append(entry.getKey()).append(":\n");
        items.forEach(item -> column((Map<?, ?>) item, indent + "  ", out));
      } else if (entry.getValue() != null) {
        out.append(prefix)
            .append(entry.getKey())
            .append(": ")
            .append(flow(entry.getValue()))
            .append('\n');
      }
      prefix = indent;
    }
  }

  private static void column(Map<?, ?> keys, String indent, StringBuilder out) {
    if (Stream.of("fields", "columns", "tables").allMatch(key -> keys.get(key) == null)) {
      out.append(indent).append("- ").append(flow(keys)).append('\n');
    } else {
      block(keys, indent + "- ", indent + "  ", out);
    }
  }

  private static String flow(Object value) {
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .filter(entry -> entry.getValue() != null)
          .map(entry -> flow(entry.getKey()) + ": " + flow(entry.getValue()))
          .collect(joining(", ", "{", "}"));
    }
    if (value instanceof List<?> list) {
      return list.stream().map(YamlWriter::flow).collect(joining(", ", "[", "]"));
    }
    return value instanceof String text
        ? scalar(text)
        : value instanceof Keyword keyword ? keyword.text() : value.toString();
  }

  private static String scalar(String text) {
    if (PLAIN.matcher(text).matches()
        && !text.endsWith(" ")
        && !KEYWORDS.contains(Text.lower(text))) {
      return text;
    }
    StringBuilder out = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '"' || c == '\\' || c == '\n') {
        out.append('\\').append(c == '\n' ? 'n' : c);
      } else if (Text.isLayoutControl(c) || c == '\uFEFF' || c >= '\uFFFD') {
        out.append("\\u").append(HexFormat.of().toHexDigits(c));
      } else {
        out.append(c);
      }
    }
    return out.append('"').toString();
  }
}
