package dev.tidemark.internal.document;

import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.text.Text;

/** Bounds the size and depth of one file's tree, counting each alias as what it expands to. */
final class Budget {
  static final int MAX_VALUES = 500_000;
  static final int MAX_DEPTH = 100;
  private static final long MAX_CHARACTERS = 64L << 20;

  private long values;
  private long characters;

  void spend(Location at, int depth, int length) {
    if (depth > MAX_DEPTH) {
      throw new Unreadable(
          at,
          "values are nested more than " + MAX_DEPTH + " levels deep",
          "BigQuery allows 15 levels of fields; look for a bracket that isn't closed");
    }
    if (++values > MAX_VALUES) {
      throw new Unreadable(
          at,
          "this file holds more than %s values, with its aliases expanded"
              .formatted(Text.number(MAX_VALUES)),
          "split it, or use fewer aliases of aliases");
    }
    characters += length;
    if (characters > MAX_CHARACTERS) {
      throw new Unreadable(
          at, "this file's aliases expand to more than 64 MiB of text", "use fewer aliases");
    }
  }

  /** Pays for a whole tree that an alias repeats. */
  void spendAgain(Node node, Location at, int depth) {
    spend(at, depth, node instanceof Node.Scalar scalar ? scalar.text().length() : 0);
    if (node instanceof Node.Sequence list) {
      list.items().forEach(item -> spendAgain(item, at, depth + 1));
    } else if (node instanceof Node.Mapping mapping) {
      mapping.entries().values().forEach(entry -> spendAgain(entry.value(), at, depth + 1));
    }
  }
}
