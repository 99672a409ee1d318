package dev.tidemark.internal.document;

import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.DocumentStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/** Builds nodes from the YAML parser's events, with anchors and merge keys resolved. */
final class YamlReader {
  /** The parser's time grows with the square of a line's length. */
  private static final int MAX_LINE = 1_000_000;

  private static final String STANDARD_TAG = "tag:yaml.org,2002:";
  private static final Set<String> STANDARD_TYPES =
      Set.of("str", "int", "float", "bool", "null", "timestamp", "map", "seq", "merge");

  private final Source source;
  private final Problems problems;
  private final Iterator<Event> events;
  private final Map<String, Node> anchors = new HashMap<>();
  private final Budget budget = new Budget();

  private YamlReader(Source source, Problems problems) {
    this.source = source;
    this.problems = problems;
    LoadSettings settings =
        LoadSettings.builder()
            .setCodePointLimit(Integer.MAX_VALUE)
            .setBufferSize(Math.min(source.text().length() + 2, 1 << 16))
            .build();
    this.events = new Parse(settings).parseString(YamlEscapes.hidden(source.text())).iterator();
  }

  static List<Node> read(Source source, Problems problems) {
    checkLineLengths(source);
    try {
      return new YamlReader(source, problems).documents();
    } catch (YamlEngineException | IllegalArgumentException e) {
      throw YamlErrors.explain(source, e);
    }
  }

  private static void checkLineLengths(Source source) {
    String text = source.text();
    for (int start = 0; text.length() - start > MAX_LINE; ) {
      int end = text.indexOf('\n', start);
      if (end < 0 || end - start > MAX_LINE) {
        throw new Unreadable(
            source.locate(start),
            "this line is longer than the limit of " + Text.number(MAX_LINE) + " characters",
            "break it up, or name the file .json if it is JSON");
      }
      start = end + 1;
    }
  }

  private List<Node> documents() {
    List<Node> documents = new ArrayList<>();
    while (events.hasNext()) {
      if (events.next() instanceof DocumentStartEvent) {
        anchors.clear();
        documents.add(node(events.next(), 0));
      }
    }
    return documents;
  }

  private Node node(Event event, int depth) {
    Location at =
        event.getStartMark().map(mark -> YamlErrors.locate(source, mark)).orElseGet(source::start);
    if (event instanceof AliasEvent alias) {
      return alias(alias.getAlias().getValue(), at, depth);
    }
    Node node;
    if (event instanceof ScalarEvent scalar) {
      budget.spend(at, depth, scalar.getValue().length());
      scalar.getTag().ifPresent(tag -> checkTag(tag, at));
      boolean asText =
          scalar.getTag().filter(tag -> tag.endsWith(":str") || tag.equals("!")).isPresent();
      node = new Node.Scalar(YamlEscapes.restored(scalar), scalar.isPlain() && !asText, at);
    } else {
      budget.spend(at, depth, 0);
      ((CollectionStartEvent) event).getTag().ifPresent(tag -> checkTag(tag, at));
      node = event instanceof MappingStartEvent ? mapping(at, depth) : sequence(at, depth);
    }
    ((NodeEvent) event).getAnchor().ifPresent(anchor -> anchors.put(anchor.getValue(), node));
    return node;
  }

  private Node alias(String name, Location at, int depth) {
    Node target = anchors.get(name);
    if (target == null) {
      throw new Unreadable(
          at,
          "no finished anchor &" + name + " stands before this alias",
          "define it earlier in the same document, or quote text that starts with *");
    }
    budget.spendAgain(target, at, depth);
    return target;
  }

  private void checkTag(String tag, Location at) {
    boolean standard =
        tag.startsWith(STANDARD_TAG)
            && STANDARD_TYPES.contains(tag.substring(STANDARD_TAG.length()));
    if (!standard && !tag.equals("!")) {
      throw new Unreadable(
          at,
          "the YAML tag " + tag + " belongs to another tool, so this value is unknown",
          "expand the file with that tool first, or quote text that starts with !");
    }
  }

  private Node sequence(Location at, int depth) {
    List<Node> items = new ArrayList<>();
    for (Event event = events.next();
        !(event instanceof CollectionEndEvent);
        event = events.next()) {
      items.add(node(event, depth + 1));
    }
    return new Node.Sequence(items, at);
  }

  private Node mapping(Location at, int depth) {
    Map<String, Node.Entry> entries = new LinkedHashMap<>();
    List<Node> merged = new ArrayList<>();
    for (Event event = events.next();
        !(event instanceof CollectionEndEvent);
        event = events.next()) {
      Node key = node(event, depth + 1);
      Node value = node(events.next(), depth + 1);
      if (!(key instanceof Node.Scalar name)) {
        problems.error(key.at(), "a key must be a single value", "quote text that holds { or [");
      } else if (name.plain() && name.text().equals("<<")) {
        merged.addAll(value.asList());
      } else {
        Node.Entry first = entries.putIfAbsent(name.text(), new Node.Entry(name.at(), value));
        if (first != null) {
          problems.error(
              name.at(),
              "the key '%s' is repeated; it first stands on line %s"
                  .formatted(name.text(), first.keyAt().line()),
              "keep one, or put a line with --- between two documents");
        }
      }
    }
    for (Node base : merged) {
      if (base instanceof Node.Mapping mapping) {
        mapping.entries().forEach(entries::putIfAbsent);
      } else {
        problems.error(base.at(), "<< can only merge mappings", "write <<: *anchor");
      }
    }
    return new Node.Mapping(entries, at);
  }
}
