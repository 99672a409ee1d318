package dev.tidemark.internal.load.read;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.syntax.Identifiers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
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
    return feeds(
        column,
        concat(
            placing(),
            requireNonNullElse(given.get("erase"), Node.Mapping.empty(at)).asList().stream()
                .flatMap(each -> Stream.ofNullable(each.get("key")))
                .toList()));
  }

  /**
   * True if the descriptor says by this column which row a change is of, or when. A computed column
   * can stand in between.
   */
  boolean places(String column) {
    return feeds(column, placing());
  }

  private List<Node> placing() {
    return Stream.of("key", "order_by", "changed_at", "deleted_when", "truncated_when")
        .flatMap(key -> Stream.ofNullable(stated("change_log", key)))
        .toList();
  }

  private boolean feeds(String column, List<Node> values) {
    List<Node> wanted = new ArrayList<>(values);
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

  /** The SQL of the descriptor's computed columns, by their names. */
  Map<String, String> ownComputed() {
    Map<String, String> own = new LinkedHashMap<>();
    for (Node column : requireNonNullElse(given.get("computed"), Node.Mapping.empty(at)).asList()) {
      Stream.ofNullable(column.text("sql"))
          .forEach(sql -> own.put(String.valueOf(column.text("name")), sql));
    }
    return own;
  }

  void refuseComputed(String name, String message, String hint) {
    Node partials = stated("change_log", "unchanged_when");
    if (partials == null || partials.get(name) == null) {
      problems.error(
          at, message, hint + "; or, if none does, write unchanged_when: {" + name + ": none}");
    }
  }

  /** Lets a change leave out each stored column that can hold a placeholder. */
  void allowPlaceholders(boolean areAirbytes) {
    columns.stream()
        .filter(column -> !metadata.contains(column.name()) && !decides(column.name()))
        .forEach(
            column ->
                Stream.ofNullable(
                        ToastValues.test(Identifiers.quote(column.name()), column, areAirbytes))
                    .forEach(test -> unchanged.put(column.name(), test)));
  }

  /**
   * A server's positions and its clock disagree only by the length of a statement or a snapshot.
   */
  void doubtPositions() {
    condition("clock_tolerance", "12h");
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

  /**
   * @param hasOwnOrder true if the descriptor replaces the preset's order
   */
  Node.Mapping keys(boolean hasOwnOrder) {
    // What a preset knows of its positions does not hold under another order, or without the time
    // of a change.
    Node time = stated("change_log", "changed_at");
    if (hasOwnOrder || (time == null ? log.get("changed_at") == null : time.isNone())) {
      log =
          log.without(
              concat(
                  List.of("no_position_when", "clock_tolerance"),
                  onlyIf(hasOwnOrder, "snapshot_ends_when")));
    }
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
