package dev.tidemark.internal.importer;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.load.read.SchemaFile;
import dev.tidemark.internal.problem.Location;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the column list of a CREATE TABLE statement as the fields of a REST schema. */
final class DdlColumns {
  private static final int MAX_DEPTH = 40;

  private final DdlCursor sql;

  /** Where the first key or constraint stands, if there is one. */
  @Nullable Location constraint;

  DdlColumns(DdlCursor sql) {
    this.sql = sql;
  }

  List<Node> read() {
    sql.expect("(");
    List<Node> columns = new ArrayList<>();
    while (!sql.take(")")) {
      Location at = sql.here();
      if (sql.take("PRIMARY KEY")
          || sql.take("FOREIGN KEY")
          || (sql.tokens.peek().is("CONSTRAINT")
              && (sql.tokens.peek(2).is("FOREIGN") || sql.tokens.peek(2).is("PRIMARY")))) {
        constraint = requireNonNullElse(constraint, at);
        sql.skipValue();
      } else {
        columns.add(column(0));
      }
      if (!sql.tokens.peek().is(")")) {
        sql.expect(",");
      }
    }
    return columns;
  }

  private Node column(int depth) {
    sql.count.run();
    Location at = sql.here();
    return withType(Nodes.mapping(at, "name", sql.name()), depth);
  }

  private Node.Mapping withType(Node.Mapping named, int depth) {
    if (depth > MAX_DEPTH) {
      throw sql.fault("this type is nested too deeply", "BigQuery allows 15 levels");
    }
    Location at = sql.here();
    Node.Mapping column = named;
    if (sql.take("ARRAY <")) {
      if (sql.tokens.peek().is("ARRAY")) {
        throw sql.fault("an ARRAY can't hold another ARRAY", "put a STRUCT between them");
      }
      column = withType(column, depth + 1);
      sql.expect(">");
      return withAttributes(column).with("mode", Nodes.of("REPEATED", at));
    }
    if (sql.take("STRUCT <")) {
      List<Node> fields = new ArrayList<>();
      do {
        fields.add(column(depth + 1));
      } while (sql.take(",") && !sql.tokens.peek().is(">"));
      sql.expect(">");
      return withAttributes(
          column.with("type", Nodes.of("STRUCT", at)).with("fields", Nodes.of(fields, at)));
    }
    StringBuilder type = new StringBuilder(sql.name());
    if (type.toString().equalsIgnoreCase("RANGE") && sql.take("<")) {
      type.append('<').append(sql.name()).append('>');
      sql.expect(">");
    } else if (sql.take("(")) {
      type.append('(').append(sql.textUntil(token -> false)).append(')');
      sql.expect(")");
    }
    return withAttributes(column.with("type", Nodes.of(type, at)));
  }

  /** BigQuery has one order for these, but files that people keep have others too. */
  private Node.Mapping withAttributes(Node.Mapping typed) {
    Map<String, Node.Entry> keys = new LinkedHashMap<>(typed.entries());
    while (true) {
      Location at = sql.here();
      BiConsumer<String, String> set =
          (key, value) -> keys.put(key, new Node.Entry(at, Nodes.of(value, at)));
      if (sql.take("NOT NULL")) {
        set.accept("mode", "REQUIRED");
      } else if (sql.take("COLLATE")) {
        set.accept("collation", sql.string());
      } else if (sql.take("DEFAULT")) {
        set.accept(
            "default",
            sql.textUntil(
                token ->
                    Stream.of(",", "NOT", "OPTIONS", "PRIMARY", "REFERENCES").anyMatch(token::is)));
      } else if (sql.tokens.peek().is("GENERATED") || sql.tokens.peek().is("AS")) {
        set.accept(
            SchemaFile.GENERATED,
            sql.textUntil(
                token ->
                    Stream.of(",", "NOT", "OPTIONS", "PRIMARY", "REFERENCES").anyMatch(token::is)));
      } else if (sql.take("OPTIONS")) {
        sql.options(
            name ->
                set.accept(
                    name,
                    name.equals("description") || name.equals("rounding_mode")
                        ? sql.string()
                        : sql.skipValue()));
      } else if (sql.take("PRIMARY KEY") || sql.take("REFERENCES") || sql.take("CONSTRAINT")) {
        constraint = requireNonNullElse(constraint, at);
        sql.textUntil(token -> token.is(",") || token.is("NOT"));
        sql.take("NOT ENFORCED");
      } else if (!sql.take("NULL")) {
        // This option belongs to the rule of a generated column, which has its own warning.
        keys.remove("asynchronous");
        return new Node.Mapping(keys, typed.at());
      }
    }
  }
}
