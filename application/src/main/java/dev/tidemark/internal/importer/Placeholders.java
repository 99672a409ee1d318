package dev.tidemark.internal.importer;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Text;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fills the placeholders of a template with the values that the user gave. */
public final class Placeholders {
  private static final String NAME = "[A-Za-z_][\\w.-]*+";
  private static final String QUOTED = "'[^'\\n]*+'|\"[^\"\\n]*+\"";

  /** A piece of a Jinja expression that is no bracket. */
  private static final String PIECE = QUOTED + "|[^'\"(){}\\n]";

  /** An expression whose brackets are nested no more than three deep. */
  private static final String EXPRESSION =
      "(?:%1$s|\\((?:%1$s|\\((?:%1$s|\\((?:%1$s)*+\\))*+\\))*+\\))++".formatted(PIECE);

  /** dbt's {@code var} and {@code env_var}, with any default. */
  private static final String CALL =
      "(?:env_)?var *+\\( *+['\"](?<called>"
          + NAME
          + ")['\"] *+(?:, *+(?:default *+= *+)?(?<default>"
          + EXPRESSION
          + "))?\\)";

  private static final Pattern ANY =
      Pattern.compile(
          "\\{\\{-? *+(?:"
              + CALL
              + "|(?<jinja>"
              + NAME
              + "))(?: *+\\| *+as_text)? *+-?}}"
              + "|\\$?\\{ *+(?<braced>"
              + NAME
              + ") *+}"
              + "|(?<![\\p{Alnum}@])[@$](?<signed>[A-Za-z_]\\w*+)");

  private final Map<String, String> values = new LinkedHashMap<>();
  private final Set<String> used = new HashSet<>();
  private final Set<String> marked = new HashSet<>();
  private final Set<String> reported = new HashSet<>();
  private final UnaryOperator<String> option;

  /** Each assignment is NAME=VALUE, and the function spells the option that gives one. */
  public Placeholders(List<String> assignments, UnaryOperator<String> option) {
    this.option = option;
    for (String assignment : assignments) {
      String[] parts = assignment.split("=", 2);
      if (parts.length < 2
          || !parts[0].matches(NAME)
          || !parts[1].matches(".*")
          || values.put(parts[0], parts[1]) != null) {
        throw Failure.cannotRun(
            "'%s' can't fill a placeholder. Give each name once and on one line, as in %s."
                .formatted(Text.oneLine(assignment), option.apply("PROJECT=my-project")));
      }
    }
  }

  /** A placeholder with neither a value nor a default stays as it is. No line is added or lost. */
  String fill(String text) {
    Matcher found = ANY.matcher(text);
    return found.replaceAll(
        unused -> Matcher.quoteReplacement(requireNonNullElse(valueOf(found), found.group())));
  }

  /** Values are filled in after parsing, so that they can't change the document's structure. */
  Node fill(Node node) {
    if (node instanceof Node.Scalar scalar) {
      String filled = fill(scalar.text());
      return filled.equals(scalar.text()) ? node : new Node.Scalar(filled, false, node.at());
    }
    if (node instanceof Node.Mapping mapping) {
      Map<String, Node.Entry> entries = new LinkedHashMap<>(mapping.entries());
      entries.replaceAll((key, entry) -> new Node.Entry(entry.keyAt(), fill(entry.value())));
      return new Node.Mapping(entries, node.at());
    }
    return new Node.Sequence(node.asList().stream().map(this::fill).toList(), node.at());
  }

  private @Nullable String valueOf(Matcher found) {
    marked.add(nameOf(found));
    String given = given(nameOf(found));
    String otherwise = found.group("default");
    if (given != null || otherwise == null) {
      return given;
    }
    String fallback = otherwise.strip();
    if (fallback.matches(QUOTED)) {
      return fallback.substring(1, fallback.length() - 1);
    }
    // Another variable can be filled too. Only dbt can work anything else out.
    Matcher inner = ANY.matcher("{{" + fallback + "}}");
    return inner.matches() ? valueOf(inner) : null;
  }

  /** Each file has its own way to mark its placeholders. */
  void startFile() {
    marked.clear();
  }

  /**
   * Fills the parts of a table's name that stand for a value without any sign, like PROJECT_ID, or
   * in brackets. A name that the file marks as a placeholder elsewhere is text where it is bare.
   */
  String fillName(String path) {
    return Stream.of(path.split("\\.", -1))
        .map(part -> marked.contains(part) ? part : requireNonNullElse(given(bare(part)), part))
        .collect(Collectors.joining("."));
  }

  /** The fault in a table's name, with the way to fill the part that looks like a placeholder. */
  BadValue explain(String path, BadValue fault) {
    return Stream.of(path.split("\\.", -1))
        .filter(part -> fault.getMessage().contains("'" + part + "'"))
        .filter(part -> bare(part).matches(NAME))
        .findFirst()
        .map(
            part ->
                new BadValue(
                    fault.getMessage(),
                    "%s; edit the name, or fill it in with %s"
                        .formatted(fault.hint(), option.apply(bare(part) + "=VALUE"))))
        .orElse(fault);
  }

  private static String bare(String part) {
    return part.replaceFirst("^[<\\[](.+)[>\\]]$", "$1");
  }

  private @Nullable String given(String name) {
    if (values.containsKey(name)) {
      used.add(name);
    }
    return values.get(name);
  }

  private static String nameOf(Matcher found) {
    return Stream.of("called", "jinja", "braced", "signed")
        .map(found::group)
        .filter(Objects::nonNull)
        .findFirst()
        .orElseThrow();
  }

  /**
   * True if a placeholder is left in the text where it counts. Each name is reported once.
   *
   * @param counts tells by its offset whether a placeholder needs a value
   */
  boolean reportUnfilled(
      String text, IntPredicate counts, IntFunction<Location> locate, Problems problems) {
    boolean any = false;
    for (Matcher found = ANY.matcher(text); found.find(); ) {
      // A value may itself look like a placeholder.
      if (counts.test(found.start()) && !values.containsKey(nameOf(found))) {
        any = true;
        if (reported.add(nameOf(found))) {
          problems.error(
              locate.apply(found.start()),
              "the placeholder " + found.group() + " has no value",
              "give it one with " + option.apply(nameOf(found) + "=VALUE"));
        }
      }
    }
    return any;
  }

  /** The names that were given a value, and that no file has. */
  public List<String> unused() {
    return values.keySet().stream().filter(name -> !used.contains(name)).toList();
  }
}
