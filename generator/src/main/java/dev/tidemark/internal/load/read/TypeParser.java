package dev.tidemark.internal.load.read;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnType;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.syntax.Token;
import dev.tidemark.internal.syntax.Tokens;
import dev.tidemark.internal.text.Suggestions;
import dev.tidemark.internal.value.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Reads a type as SQL writes it, such as {@code ARRAY<STRUCT<price NUMERIC(10, 2)>>}. */
public final class TypeParser {
  private static final int MAX_DEPTH = 100;

  private final String text;
  private final Tokens tokens;
  private final Location at;

  private TypeParser(String text, Location at) {
    this.text = text;
    this.tokens = new Tokens(text);
    this.at = at;
  }

  /** A column of this name and type, with nothing else said about it. */
  public static Column parse(String name, String type, Location at) {
    TypeParser parser = new TypeParser(type, at);
    Column column = parser.column(name, 0);
    if (!parser.tokens.isAtEnd()) {
      throw parser.malformed();
    }
    return column;
  }

  private Column column(String name, int depth) {
    if (depth > MAX_DEPTH) {
      throw malformed();
    }
    boolean repeated = tokens.take("ARRAY");
    if (repeated && (!tokens.take("<") || tokens.peek().is("ARRAY"))) {
      throw new BadValue(
          "an ARRAY needs an element type, which can't be another ARRAY",
          "write ARRAY<STRING>, or the element's type with mode: REPEATED");
    }
    TypeKind kind = kind();
    List<Column> fields = kind == TypeKind.STRUCT && tokens.take("<") ? fields(depth) : List.of();
    TypeKind rangeOf = null;
    if (kind == TypeKind.RANGE && tokens.take("<")) {
      rangeOf = kind();
      expect(">");
    }
    ColumnType type = new ColumnType(kind, parameters(), rangeOf);
    if (repeated) {
      expect(">");
      return Column.of(name, type, Column.Mode.REPEATED, fields, at);
    }
    boolean required = tokens.take("NOT");
    if (required) {
      expect("NULL");
    }
    return Column.of(
        name, type, required ? Column.Mode.REQUIRED : Column.Mode.NULLABLE, fields, at);
  }

  private TypeKind kind() {
    String name = tokens.next().value();
    TypeKind kind = TypeKind.named(name);
    if (kind == null) {
      List<String> known = Arrays.stream(TypeKind.values()).map(TypeKind::name).toList();
      throw new BadValue("BigQuery has no type '" + name + "'", Suggestions.hint(name, known));
    }
    return kind;
  }

  private List<Column> fields(int depth) {
    List<Column> fields = new ArrayList<>();
    do {
      Token name = tokens.next();
      if (!name.isName() || !tokens.peek().isName()) {
        throw malformed();
      }
      fields.add(column(name.value(), depth + 1));
    } while (tokens.take(","));
    expect(">");
    return fields;
  }

  private List<Long> parameters() {
    List<Long> parameters = new ArrayList<>();
    if (tokens.take("(")) {
      do {
        parameters.add(Values.integer(tokens.next().value()));
      } while (tokens.take(","));
      expect(")");
    }
    return parameters;
  }

  private void expect(String symbol) {
    if (!tokens.take(symbol)) {
      throw malformed();
    }
  }

  private BadValue malformed() {
    return new BadValue(
        "'" + text + "' is not a complete type",
        "inside { }, quote a type that holds a comma: \"NUMERIC(10, 2)\"");
  }
}
