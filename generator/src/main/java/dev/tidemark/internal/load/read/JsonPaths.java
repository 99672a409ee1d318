package dev.tidemark.internal.load.read;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.syntax.Identifiers;
import java.util.List;
import java.util.regex.Pattern;

/** The paths into JSON that a descriptor can write. */
public final class JsonPaths {
  public static final Pattern VALID =
      Pattern.compile("\\$(\\.[A-Za-z_]\\w*+|\\.\"[^\"\\\\]+\"|\\[\\d{1,9}])*+");

  private JsonPaths() {}

  /** A path as it is written, with or without its {@code $}, as what follows that sign. */
  static String relative(String written) {
    return written.startsWith("$") ? written.substring(1) : "." + written;
  }

  /** The same for the last parts of a dotted name. */
  public static String of(List<String> parts) {
    return parts.stream()
        .map(part -> "." + (Identifiers.isWord(part) ? part : "\"" + part + "\""))
        .collect(joining());
  }
}
