package dev.tidemark.internal.importer;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the schema that bq takes on its command line: {@code name:type,name:type}. */
final class InlineSchema {
  private static final Pattern ITEM = Pattern.compile("(?:[^,\\n(]|\\([^)\\n]*+\\)|\\()++");

  private InlineSchema() {}

  /** In YAML a colon has a space after it, and a list of columns is never one word. */
  static boolean matches(String text) {
    return Pattern.compile("\\s*+[\"']?(\\w++\\s*+,\\s*+)*+\\w++ ?:[A-Za-z]")
        .matcher(text)
        .lookingAt();
  }

  static Node read(Source source, Problems problems) {
    List<Node> fields = new ArrayList<>();
    Matcher item = ITEM.matcher(source.text());
    while (item.find()) {
      String text = item.group().strip().replaceAll("^[\"']|[\"']$", "");
      Location at =
          source.locate(
              item.start() + item.group().length() - item.group().stripLeading().length());
      String[] parts = text.split(" *: *", -1);
      if (parts.length > 3 || (parts.length == 1 && text.contains(" "))) {
        problems.error(at, "'" + text + "' is not name:type", "separate the columns with commas");
      } else if (!text.isEmpty()) {
        // As in bq, a name alone is a STRING.
        fields.add(
            Nodes.mapping(
                at,
                "name",
                parts[0],
                "type",
                parts.length > 1 ? parts[1] : "STRING",
                "mode",
                parts.length > 2 ? parts[2] : null));
      }
    }
    return new Node.Sequence(fields, source.start());
  }
}
