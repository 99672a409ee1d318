package dev.tidemark.internal.rules;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.syntax.Token;
import dev.tidemark.internal.syntax.Tokens;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Map;
import java.util.TreeMap;

/** Checks that a column's default is one that BigQuery allows, and that it fits the column. */
final class ColumnDefaultRules {
  private static final Map<String, TypeKind> FUNCTIONS =
      new TreeMap<>(
          Map.of(
              "CURRENT_DATE",
              TypeKind.DATE,
              "CURRENT_DATETIME",
              TypeKind.DATETIME,
              "CURRENT_TIME",
              TypeKind.TIME,
              "CURRENT_TIMESTAMP",
              TypeKind.TIMESTAMP,
              "GENERATE_UUID",
              TypeKind.STRING,
              "RAND",
              TypeKind.FLOAT64,
              "SESSION_USER",
              TypeKind.STRING,
              "ST_GEOGPOINT",
              TypeKind.GEOGRAPHY));
  private static final int UUID_LENGTH = 36;

  private final String sql;
  private final Tokens tokens;

  private ColumnDefaultRules(String sql) {
    this.sql = sql;
    this.tokens = new Tokens(sql);
  }

  static void check(String sql, Column column) {
    ColumnDefaultRules rules = new ColumnDefaultRules(sql);
    rules.value(column, column.mode() == Column.Mode.NULLABLE);
    if (!rules.tokens.isAtEnd()) {
      throw rules.notAllowed();
    }
  }

  private void value(Column column, boolean nullable) {
    if (!column.isRepeated()) {
      element(column, nullable);
      return;
    }
    if (tokens.take("ARRAY")) {
      skipTypeArguments();
    }
    if (!tokens.take("[")) {
      throw new BadValue(
          "the default of the array '" + column.name() + "' must be an array",
          "write it in quotes, such as \"[]\" or \"['a']\"");
    }
    if (!tokens.take("]")) {
      do {
        element(column, false);
      } while (tokens.take(","));
      expect("]");
    }
  }

  private void element(Column column, boolean nullable) {
    if (tokens.take("NULL")) {
      if (!nullable) {
        throw new BadValue(
            "the default of '" + column.name() + "' can't be or hold NULL",
            "only a NULLABLE column can default to NULL");
      }
    } else if (column.kind() == TypeKind.STRUCT) {
      struct(column);
    } else {
      int brackets = 0;
      while (tokens.take("(")) {
        brackets++;
      }
      TypeKind found = scalar(column);
      for (int i = 0; i < brackets; i++) {
        expect(")");
      }
      boolean dateAsDatetime = found == TypeKind.DATE && column.kind() == TypeKind.DATETIME;
      if (found != column.kind() && !found.widensTo(column.kind()) && !dateAsDatetime) {
        throw new BadValue(
            "the default %s gives %s, but '%s' is %s"
                .formatted(sql, found, column.name(), column.type()),
            "change the default or the type");
      }
    }
  }

  private void struct(Column column) {
    if (tokens.take("STRUCT")) {
      skipTypeArguments();
    }
    boolean fits = tokens.take("(");
    for (int i = 0; fits && i < column.fields().size(); i++) {
      Column field = column.fields().get(i);
      value(field, field.mode() == Column.Mode.NULLABLE);
      if (tokens.take("AS")) {
        tokens.next();
      }
      fits = tokens.take(i == column.fields().size() - 1 ? ")" : ",");
    }
    if (!fits) {
      throw new BadValue(
          "the default of '%s' must be a STRUCT of %s"
              .formatted(column.name(), Text.count(column.fields().size(), "value")),
          "write STRUCT(...) with one value for each field, in order");
    }
  }

  /** Reads a literal or a call, and returns the type that it has in this column. */
  private TypeKind scalar(Column column) {
    boolean negative = tokens.take("-");
    boolean signed = negative || tokens.take("+");
    Token token = tokens.next();
    if (token.kind() == Token.Kind.NUMBER) {
      return number(token.value(), negative, column);
    }
    if (signed) {
      throw notAllowed();
    }
    return switch (token.kind()) {
      case STRING -> string(token.value(), column);
      case BYTES -> fitting(TypeKind.BYTES, token.value().length(), column);
      case WORD -> word(Text.upper(token.value()), column);
      default -> throw notAllowed();
    };
  }

  private TypeKind number(String digits, boolean negative, Column column) {
    boolean hex = Text.lower(digits).startsWith("0x");
    boolean whole = hex || digits.chars().allMatch(Character::isDigit);
    BigDecimal value;
    try {
      value =
          hex ? new BigDecimal(new BigInteger(digits.substring(2), 16)) : new BigDecimal(digits);
    } catch (NumberFormatException e) {
      throw notAllowed();
    }
    boolean decimal = column.kind().isDecimal();
    if ((decimal
            && value.signum() != 0
            && (long) value.precision() - value.scale() > column.type().wholeDigits())
        || (whole && (negative ? value.negate() : value).toBigInteger().bitLength() > 63)) {
      throw tooLarge(column);
    }
    if (decimal) {
      return column.kind();
    }
    return whole ? TypeKind.INT64 : TypeKind.FLOAT64;
  }

  private TypeKind string(String text, Column column) {
    if (column.kind().isCalendar()) {
      // Only the date and time are checked here; a zone's name may follow them.
      Values.instant(text.replaceFirst(" [A-Za-z][\\w/+-]*$", ""));
      if (column.kind() == TypeKind.DATE && text.contains(":")) {
        throw new BadValue("'" + text + "' is not a DATE", "write it as 2025-05-04");
      }
      return column.kind();
    }
    boolean time =
        column.kind() == TypeKind.TIME
            && text.matches("([01]?\\d|2[0-3]):[0-5]?\\d:[0-5]?\\d(\\.\\d{1,6})?");
    return time ? TypeKind.TIME : fitting(TypeKind.STRING, Text.length(text), column);
  }

  private TypeKind word(String word, Column column) {
    if (word.equals("TRUE") || word.equals("FALSE")) {
      return TypeKind.BOOL;
    }
    TypeKind result = FUNCTIONS.get(word);
    if (result != null) {
      arguments(word);
      return word.equals("GENERATE_UUID") ? fitting(result, UUID_LENGTH, column) : result;
    }
    TypeKind named = TypeKind.named(word);
    if (named == null) {
      throw notAllowed();
    }
    return typedLiteral(named, column);
  }

  private TypeKind typedLiteral(TypeKind kind, Column column) {
    skipTypeArguments();
    tokens.take("-");
    Token literal = tokens.next();
    if (kind == TypeKind.INTERVAL) {
      do {
        tokens.next();
      } while (tokens.take("TO"));
    } else if (literal.kind() != Token.Kind.STRING) {
      throw notAllowed();
    } else if (kind == column.kind() && kind.isCalendar()) {
      return string(literal.value(), column);
    } else if (kind == column.kind() && kind.isDecimal()) {
      return number(
          literal.value() + (literal.value().matches("-?\\d+") ? "." : ""), false, column);
    }
    return kind;
  }

  private void arguments(String function) {
    if (function.startsWith("CURRENT_") && !tokens.peek().is("(")) {
      return;
    }
    expect("(");
    while (!tokens.take(")")) {
      Token token = tokens.next();
      boolean coordinate = token.kind() == Token.Kind.NUMBER || token.is(",") || token.is("-");
      boolean zone =
          token.kind() == Token.Kind.STRING
              && function.startsWith("CURRENT_")
              && !function.equals("CURRENT_TIMESTAMP");
      if (!zone && !(coordinate && function.equals("ST_GEOGPOINT"))) {
        throw notAllowed();
      }
    }
  }

  private TypeKind fitting(TypeKind kind, int length, Column column) {
    if (kind == column.kind() && length > column.type().maxLength()) {
      throw tooLarge(column);
    }
    return kind;
  }

  private void skipTypeArguments() {
    int depth = tokens.take("<") ? 1 : 0;
    while (depth > 0 && !tokens.isAtEnd()) {
      Token token = tokens.next();
      depth += token.is("<") ? 1 : 0;
      depth -= token.is(">") ? 1 : 0;
    }
  }

  private void expect(String symbol) {
    if (!tokens.take(symbol)) {
      throw notAllowed();
    }
  }

  private BadValue tooLarge(Column column) {
    return new BadValue(
        "the default " + sql + " does not fit " + column.type(), "change the default or the type");
  }

  private BadValue notAllowed() {
    String hint =
        sql.contains("(")
            ? "use a literal, or one of " + String.join(", ", FUNCTIONS.keySet())
            : "a default is SQL, so text needs its own quotes: default: \"'" + sql + "'\"";
    return new BadValue("BigQuery does not allow " + sql + " as a default", hint);
  }
}
