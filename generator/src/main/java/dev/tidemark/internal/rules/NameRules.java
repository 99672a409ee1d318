package dev.tidemark.internal.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.text.Text;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What BigQuery allows in names. Each check returns the name or throws {@link BadValue}. */
public final class NameRules {
  private static final List<String> RESERVED_PREFIXES =
      List.of(
          "_TABLE_",
          "_FILE_",
          "_PARTITION",
          "_ROW_TIMESTAMP",
          "__ROOT__",
          "_COLIDENTIFIER",
          "_CHANGE_SEQUENCE_NUMBER",
          "_CHANGE_TYPE",
          "_CHANGE_TIMESTAMP");
  private static final Pattern NOT_IN_COLUMN =
      Pattern.compile("[^\\p{L}\\p{N}\\p{Pc}\\p{Pd}\\p{M}\\p{Zs}\\t&%=+:'<>#|]");
  private static final Pattern NOT_IN_TABLE =
      Pattern.compile("[^\\p{L}\\p{M}\\p{N}\\p{Pc}\\p{Pd}\\p{Zs}]");
  private static final Pattern NOT_IN_WORD = Pattern.compile("\\W");
  private static final Pattern NOT_IN_LABEL = Pattern.compile("[^\\p{Ll}\\p{Lo}\\p{N}_-]");
  private static final Pattern PROJECT =
      Pattern.compile("([a-z0-9][a-z0-9.-]{0,252}:)?[a-z]([a-z0-9_-]{0,61}[a-z0-9])?");
  private static final Pattern LOCATION = Pattern.compile("[A-Za-z][A-Za-z0-9-]{1,62}");

  private NameRules() {}

  public static String column(String name) {
    if (!Identifiers.isWord(name)) {
      check(
          "column name",
          name,
          NOT_IN_COLUMN,
          "use letters, digits, spaces, _ - & % = + : ' < > # and |");
    }
    if (name.startsWith("_")) {
      for (String prefix : RESERVED_PREFIXES) {
        if (Text.upper(name).startsWith(prefix)) {
          throw new BadValue(
              "BigQuery reserves column names that start with " + prefix, "rename '" + name + "'");
        }
      }
    }
    return limit("column name", name, Text.length(name), 300, "characters");
  }

  public static String table(String name) {
    check("table name", name, NOT_IN_TABLE, "use letters, digits, spaces, _ and -");
    return limit("table name", name, name.getBytes(UTF_8).length, 1024, "bytes");
  }

  public static String dataset(String name) {
    check("dataset name", name, NOT_IN_WORD, "use ASCII letters, digits and _");
    return limit("dataset name", name, name.length(), 1024, "characters");
  }

  public static String routine(String name) {
    check(
        "routine name",
        name,
        NOT_IN_WORD,
        "use ASCII letters, digits and _; name_as sets the start of the name");
    return limit("routine name", name, name.length(), 256, "characters");
  }

  /** A check's name becomes part of a column's, so it is one word. */
  public static String check(String name) {
    check("check name", name, NOT_IN_WORD, "use letters, digits and underscores");
    if (name.length() > 200) {
      throw new BadValue("this check's name is too long", "keep it to 200 characters");
    }
    return name;
  }

  public static String project(String id) {
    if (!PROJECT.matcher(id).matches()) {
      throw new BadValue(
          "'" + id + "' is not a project id",
          "use the id, such as acme-prod, not the project's name or number");
    }
    return id;
  }

  public static String location(String name) {
    if (!LOCATION.matcher(name).matches()) {
      throw new BadValue(
          "'" + name + "' is not a location", "write one such as US, EU or europe-west2");
    }
    return name;
  }

  public static String collation(String name) {
    if (!name.isEmpty() && !name.equalsIgnoreCase("und:ci")) {
      throw new BadValue(
          "BigQuery has no collation '" + name + "'",
          "write \"und:ci\", which ignores letter case");
    }
    return Text.lower(name);
  }

  public static String kmsKey(String name) {
    if (!name.matches("projects/[^/]+/locations/[^/]+/keyRings/[^/]+/cryptoKeys/.+")) {
      throw new BadValue(
          "'" + name + "' is not the name of a KMS key",
          "write projects/P/locations/L/keyRings/R/cryptoKeys/K");
    }
    return name;
  }

  public static String labelKey(String key) {
    if (!Character.isLetter(labelValue(key.isEmpty() ? "_" : key).codePointAt(0))) {
      throw new BadValue(
          "the label key '" + key + "' does not start with a letter",
          "start it with a lower-case letter");
    }
    return key;
  }

  public static String labelValue(String value) {
    if (!value.isEmpty()) {
      check("label", value, NOT_IN_LABEL, "use lower-case letters, digits, _ and -");
    }
    return limit("label", value, Text.length(value), 63, "characters");
  }

  /** Free text of at most this many characters. */
  public static String text(String text, int maxLength) {
    if (Text.hasLoneSurrogate(text)) {
      throw new BadValue(
          "this text holds half of a surrogate pair",
          "write the character itself instead of its \\u escapes");
    }
    return limit("text", text, Text.length(text), maxLength, "characters");
  }

  private static void check(String what, String name, Pattern forbidden, String hint) {
    if (name.isBlank()) {
      throw new BadValue("this " + what + " is empty", hint);
    }
    Matcher found = forbidden.matcher(name);
    if (found.find()) {
      throw new BadValue(
          "the " + what + " '" + name + "' can't hold '" + found.group() + "'", hint);
    }
  }

  private static String limit(String what, String name, int length, int max, String unit) {
    if (length > max) {
      throw new BadValue(
          "this %s has %s %s, and BigQuery allows %s"
              .formatted(what, Text.number(length), unit, Text.number(max)),
          "shorten it");
    }
    return name;
  }
}
