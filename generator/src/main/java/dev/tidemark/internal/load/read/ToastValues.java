package dev.tidemark.internal.load.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.syntax.Literals;
import java.time.LocalDate;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * What Debezium writes for a large value of PostgreSQL's that a change has left as it was. Airbyte
 * runs Debezium too.
 */
final class ToastValues {
  private static final String WORD = "__debezium_unavailable_value";
  private static final byte[] BYTES = WORD.getBytes(UTF_8);

  /** As text, as bytes in JSON, as an hstore, and as a UUID. */
  private static final List<String> TEXTS =
      List.of(
          WORD,
          Base64.getEncoder().encodeToString(BYTES),
          "{\"%1$s\":\"%1$s\"}".formatted(WORD),
          UUID.nameUUIDFromBytes(BYTES).toString());

  private ToastValues() {}

  /**
   * The test of a value for the placeholder; null if its type has none.
   *
   * @param isAirbytes true if the placeholder can also come as a Java object's own text
   */
  static @Nullable String test(String value, Column column, boolean isAirbytes) {
    String first = column.isRepeated() ? value + "[SAFE_OFFSET(0)]" : value;
    return switch (column.kind()) {
      case STRING ->
          isOneOf(
                  first,
                  column.isRepeated()
                      ? List.of(TEXTS.get(0), TEXTS.get(1), TEXTS.get(3))
                      : TEXTS.subList(0, 3))
              + (isAirbytes
                  ? " OR REGEXP_CONTAINS(" + first + ", r'^java\\.lang\\.Object@[0-9a-f]+$')"
                  : "");
      case BYTES -> first + " = b'" + WORD + "'";
      case JSON ->
          "REGEXP_CONTAINS(TO_JSON_STRING(%s), r'^[[{]?\"(%s|%s)\"|^\\%s$')"
              .formatted(first, WORD, TEXTS.get(3), asArray(String::valueOf));
      case INT64, NUMERIC, BIGNUMERIC, FLOAT64 -> isArray(value, column, String::valueOf);
      case DATE -> isArray(value, column, day -> "\"" + LocalDate.ofEpochDay(day) + "\"");
      // A sink stores a map as its entries.
      case STRUCT ->
          column.isRepeated()
                  && Column.find(column.fields(), "key") != null
                  && requireNonNull(Column.find(column.fields(), "key")).kind() == TypeKind.STRING
              ? isOneOf(first + ".key", List.of(WORD))
              : null;
      default -> null;
    };
  }

  private static String isOneOf(String value, List<String> texts) {
    return value + texts.stream().map(Literals::string).collect(joining(", ", " IN (", ")"));
  }

  private static @Nullable String isArray(
      String value, Column column, IntFunction<String> element) {
    return column.isRepeated()
        ? isOneOf("TO_JSON_STRING(" + value + ")", List.of(asArray(element)))
        : null;
  }

  /** An array of numbers has one for each letter. */
  private static String asArray(IntFunction<String> element) {
    return WORD.chars().mapToObj(element).collect(joining(",", "[", "]"));
  }
}
