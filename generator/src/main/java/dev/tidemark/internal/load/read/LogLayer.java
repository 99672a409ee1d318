package dev.tidemark.internal.load.read;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys that a preset gives a change log, once its columns are known. The user's own keys are
 * laid over them.
 */
final class LogLayer {
  final List<Column> columns;
  final Map<String, String> unchanged = new LinkedHashMap<>();
  final List<String> metadata = new ArrayList<>();
  private final Node given;
  private final Location at;
  private final Problems problems;
  private final List<Node> computed = new ArrayList<>();
  private Node.Mapping log;
  private Node.Mapping top;

  /**
   * @param given the descriptor with everything else that it inherits
   */
  LogLayer(Node given, Location at, Problems problems) {
    this.given = given;
    this.at = at;
    this.problems = problems;
    this.columns =
        ColumnReader.read(
            requireNonNullElse(given.get("columns"), Node.Mapping.empty(at)).asList(),
            new Problems());
    this.log = Node.Mapping.empty(at);
    this.top = log;
  }

  /** The first of these columns or fields that is declared; null if none is. */
  @Nullable String first(String... paths) {
    return Stream.of(paths).filter(path -> find(path) != null).findFirst().orElse(null);
  }

  @Nullable Column find(String path) {
    Column found = null;
    for (String part : path.split("\\.", -1)) {
      found = Column.find(found == null ? columns : found.fields(), part);
      if (found == null) {
        return null;
      }
    }
    return found;
  }

  /** True if the descriptor names this column as part of the key or the order, or erases by it. */
  boolean decides(String column) {
    return places(column) || names(stated("erase", "key"), column);
  }

  /**
   * True if the descriptor says by this column which row a change is of, or when. A computed column
   * can stand in between.
   */
  boolean places(String column) {
    List<Node> wanted =
        Stream.of("key", "order_by", "changed_at", "deleted_when")
            .map(key -> stated("change_log", key))
            .filter(Objects::nonNull)
            .collect(Collectors.toCollection(ArrayList::new));
    List<Node> own = requireNonNullElse(given.get("computed"), Node.Mapping.empty(at)).asList();
    for (int i = own.size() - 1; i >= 0; i--) {
      String name = String.valueOf(own.get(i).text("name"));
      if (wanted.stream().anyMatch(node -> names(node, name))) {
        Stream.ofNullable(own.get(i).get("sql")).forEach(wanted::add);
      }
    }
    return wanted.stream().anyMatch(node -> names(node, column));
  }

  private static boolean names(@Nullable Node value, String column) {
    Pattern word = Pattern.compile("(?i)(?<![\\w.])(t\\.)?" + Pattern.quote(column) + "(?!\\w)");
    return value != null
        && value.asList().stream()
            .map(
                node ->
                    node instanceof Node.Scalar text
                        ? text.text()
                        : String.valueOf(node.text("column")))
            .anyMatch(text -> word.matcher(text).find());
  }

  private @Nullable Node stated(String section, String key) {
    Node parent = given.get(section);
    return parent == null ? null : parent.get(key);
  }

  /** Reports a key that the columns can't supply, unless the descriptor states it. */
  void lacks(String key, String message, String hint) {
    Node own = given.get("change_log");
    if (stated("change_log", key) == null && (own == null || !own.isNone())) {
      problems.error(at, message, hint + "; or write change_log." + key + " yourself");
    }
  }

  void compute(
      String name, String type, String sql, @Nullable String description, @Nullable String was) {
    Node.Mapping plain =
        Node.Mapping.empty(at)
            .with("name", text(name))
            .with("type", text(type))
            .with("sql", text(sql));
    Node.Mapping column = was == null ? plain : plain.with("was", text(was));
    computed.add(description == null ? column : column.with("description", text(description)));
  }

  /** Adds a computed part of the order, and returns its name. */
  String orderPart(String name, TypeKind kind, String sql, String description) {
    compute(name, kind.name(), sql, description, null);
    metadata.add(name);
    return name;
  }

  /** The number of a file of MySQL's log, since its name sorts wrongly once that gains a digit. */
  String binlogNumber(String file) {
    return orderPart(
        "change_file",
        TypeKind.INT64,
        "SAFE_CAST(REGEXP_EXTRACT(" + file + ", r'(\\d+)$') AS INT64)",
        "The number of the file of MySQL's log.");
  }

  void orderBy(List<String> names) {
    log = log.with("order_by", texts(names));
  }

  void condition(String key, String sql) {
    log = log.with(key, text(sql));
  }

  /** Makes the time of the change the event time too. A number counts milliseconds. */
  void changedAt(String path) {
    Node.Mapping column = Node.Mapping.empty(at).with("column", text(path));
    Node clock =
        requireNonNull(find(path)).kind() == TypeKind.INT64
            ? column.with("unit", text("millis"))
            : column;
    Node none = new Node.Scalar("none", true, at);
    log = log.with("changed_at", clock);
    top =
        top.with(
            "event_time",
            Node.Mapping.empty(at)
                .with("original", none)
                .with("sent", none)
                .with("received", clock)
                .with("as", text("event_time"))
                .with("names", none));
  }

  Node.Mapping keys() {
    Node.Mapping partials = Node.Mapping.empty(at);
    for (Map.Entry<String, String> each : unchanged.entrySet()) {
      partials = partials.with(each.getKey(), text(each.getValue()));
    }
    return top.with("computed", new Node.Sequence(computed, at))
        .with("change_log", log.with("unchanged_when", partials).with("metadata", texts(metadata)));
  }

  private Node text(String value) {
    return new Node.Scalar(value, false, at);
  }

  private Node texts(List<String> values) {
    return new Node.Sequence(values.stream().map(this::text).toList(), at);
  }
}
