package dev.tidemark.internal.sandbox.zeta;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Functions that BigQuery has, or may have, and that the engine lacks. */
final class LackingFunctions {
  private static final Pattern NOT_FOUND =
      Pattern.compile("Function not found: (?:SAFE\\.)?([^\\s;]+)", Pattern.CASE_INSENSITIVE);

  /** A dotted name is one of BigQuery's families, such as ML, or a function of the user's own. */
  private static final Pattern ON_BIGQUERY =
      Pattern.compile(
          "(?i).*\\..*|(MAX|MIN)_BY|CONTAINS_SUBSTR|RANGE_SESSIONIZE|SEARCH|BAG_OF_WORDS|TF_IDF|TEXT_ANALYZE|JSON_(KEYS|FLATTEN)|TYPEOF|(ST|S2|DLP)_\\w+|DETERMINISTIC_\\w+");

  private LackingFunctions() {}

  /** Throws if the engine's message is about one of them. */
  static void refuse(String message) {
    Matcher name = NOT_FOUND.matcher(message);
    if (name.find() && ON_BIGQUERY.matcher(name.group(1)).matches()) {
      throw new NotModelled("the function " + name.group(1));
    }
  }
}
