package dev.tidemark.internal.document;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Source;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds nodes from JSON, which allows tabs and characters that a YAML parser refuses. */
final class JsonReader {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
          .build();

  private final Source source;
  private final JsonParser parser;
  private final Budget budget = new Budget();

  private JsonReader(Source source, JsonParser parser) {
    this.source = source;
    this.parser = parser;
  }

  static List<Node> read(Source source) {
    try (JsonParser parser = FACTORY.createParser(source.text())) {
      JsonReader reader = new JsonReader(source, parser);
      List<Node> documents = new ArrayList<>();
      while (parser.nextToken() != null) {
        documents.add(reader.node(0));
      }
      return documents;
    } catch (JsonProcessingException e) {
      String reason =
          e.getOriginalMessage().replaceAll("(?s) \\((start marker|for \\w+ starting) at .*", "");
      throw new Unreadable(
          locate(source, e.getLocation()),
          "this is not valid JSON: " + reason,
          "look for a missing comma, quote or bracket just before this place");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Location locate(Source source, @Nullable JsonLocation at) {
    return at == null
        ? source.start()
        : new Location(source, Math.max(1, at.getLineNr()), Math.max(1, at.getColumnNr()));
  }

  private Node node(int depth) throws IOException {
    Location at = locate(source, parser.currentTokenLocation());
    budget.spend(at, depth, 0);
    if (parser.hasToken(JsonToken.START_ARRAY)) {
      List<Node> items = new ArrayList<>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        items.add(node(depth + 1));
      }
      return new Node.Sequence(items, at);
    }
    if (parser.hasToken(JsonToken.START_OBJECT)) {
      return object(at, depth);
    }
    return new Node.Scalar(parser.getText(), !parser.hasToken(JsonToken.VALUE_STRING), at);
  }

  private Node object(Location at, int depth) throws IOException {
    Map<String, Node.Entry> entries = new LinkedHashMap<>();
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String key = parser.currentName();
      Location keyAt = locate(source, parser.currentTokenLocation());
      budget.spend(keyAt, depth, 0);
      parser.nextToken();
      if (entries.put(key, new Node.Entry(keyAt, node(depth + 1))) != null) {
        throw new Unreadable(keyAt, "the key '" + key + "' is repeated", "keep one");
      }
    }
    return new Node.Mapping(entries, at);
  }
}
