package dev.tidemark.internal.sandbox.zeta;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.io.Resources;
import dev.tidemark.internal.text.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The functions that BigQuery's reference names: on its page "Functions (alphabetical)", among the
 * conditional expressions, and under MATCH_RECOGNIZE. The engine has others, and lacks some.
 */
final class BigQueryFunctions {
  private static final Set<String> NAMES = read();
  private static final Pattern NOT_FOUND = Pattern.compile("(?i)Function not found: ([^\\s;]+)");

  private BigQueryFunctions() {}

  private static Set<String> read() {
    try {
      return Set.copyOf(
          Resources.readLines(
              requireNonNull(BigQueryFunctions.class.getResource("bigquery-functions.txt")),
              UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Throws at a call of a function that only the engine has. Those stay in its catalog, because it
   * rewrites other SQL into them.
   */
  static void refuseOthers(Tree node, Builtins builtins) {
    if (node.is("FunctionCall")) {
      String name = plain(node.child("function").name());
      if (!NAMES.contains(name) && builtins.has(name)) {
        throw new SqlError("BigQuery has no function " + name, node.line());
      }
    }
    node.allChildren().forEach(child -> refuseOthers(child, builtins));
  }

  /**
   * Throws if the engine's message is about a function that BigQuery has, or may have: a dotted
   * name can be of a family with a reference of its own, such as ML, or the user's own function.
   */
  static void refuseLacking(String message) {
    Matcher found = NOT_FOUND.matcher(message);
    String name = found.find() ? plain(found.group(1)) : "";
    if (NAMES.contains(name) || name.contains(".")) {
      throw new NotModelled("the function " + found.group(1));
    }
  }

  private static String plain(String name) {
    String upper = Text.upper(name);
    return upper.startsWith("SAFE.") ? upper.substring("SAFE.".length()) : upper;
  }
}
