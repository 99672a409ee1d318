package dev.tidemark.internal.sandbox.zeta;

import static java.util.stream.Collectors.joining;

import com.google.zetasql.ZetaSQLType.TypeKind;
import com.google.zetasql.ZetaSQLType.TypeProto;
import com.google.zetasql.ZetaSQLTypeParameters.TypeParametersProto;
import com.google.zetasql.ZetaSQLValue.ValueProto;
import dev.tidemark.internal.syntax.Identifiers;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** ZetaSQL's types and values, as far as the sandbox has to look inside them. */
public final class Types {
  public static final TypeProto TIMESTAMP = simple(TypeKind.TYPE_TIMESTAMP);
  static final TypeProto DATE = simple(TypeKind.TYPE_DATE);
  public static final TypeProto INT64 = simple(TypeKind.TYPE_INT64);
  public static final TypeProto STRING = simple(TypeKind.TYPE_STRING);
  public static final TypeProto BOOL = simple(TypeKind.TYPE_BOOL);
  public static final ValueProto NULL = ValueProto.getDefaultInstance();

  private Types() {}

  private static TypeProto simple(TypeKind kind) {
    return TypeProto.newBuilder().setTypeKind(kind).build();
  }

  public static boolean isNull(ValueProto value) {
    return value.getValueCase() == ValueProto.ValueCase.VALUE_NOT_SET;
  }

  public static ValueProto of(long number) {
    return ValueProto.newBuilder().setInt64Value(number).build();
  }

  public static ValueProto of(String text) {
    return ValueProto.newBuilder().setStringValue(text).build();
  }

  public static ValueProto of(Instant time) {
    ValueProto.Builder value = ValueProto.newBuilder();
    value.getTimestampValueBuilder().setSeconds(time.getEpochSecond()).setNanos(time.getNano());
    return value.build();
  }

  /** A TIMESTAMP, or a DATE or DATETIME in UTC; null for anything else. */
  public static @Nullable Instant instant(ValueProto value) {
    if (value.hasTimestampValue()) {
      return Instant.ofEpochSecond(
          value.getTimestampValue().getSeconds(), value.getTimestampValue().getNanos());
    }
    if (value.hasDateValue()) {
      return Instant.EPOCH.plus(Duration.ofDays(value.getDateValue()));
    }
    if (value.hasDatetimeValue()) {
      long bits = value.getDatetimeValue().getBitFieldDatetimeSeconds();
      return LocalDateTime.of(
              (int) (bits >> 26),
              (int) (bits >> 22) & 15,
              (int) (bits >> 17) & 31,
              (int) (bits >> 12) & 31,
              (int) (bits >> 6) & 63,
              (int) bits & 63)
          .toInstant(ZoneOffset.UTC);
    }
    return null;
  }

  public static String name(TypeProto type) {
    return name(type, null);
  }

  /** The type as SQL, with the lengths and precisions that a column's annotations give it. */
  public static String name(TypeProto type, @Nullable Tree annotations) {
    return switch (type.getTypeKind()) {
      case TYPE_ARRAY ->
          "ARRAY<" + name(type.getArrayType().getElementType(), nested(annotations, 0)) + ">";
      case TYPE_RANGE -> "RANGE<" + name(type.getRangeType().getElementType()) + ">";
      case TYPE_STRUCT ->
          IntStream.range(0, type.getStructType().getFieldCount())
              .mapToObj(
                  i -> {
                    String field = type.getStructType().getField(i).getFieldName();
                    return (field.isEmpty() ? "" : Identifiers.quote(field) + " ")
                        + name(
                            type.getStructType().getField(i).getFieldType(),
                            nested(annotations, i));
                  })
              .collect(joining(", ", "STRUCT<", ">"));
      case TYPE_DOUBLE -> "FLOAT64";
      default -> type.getTypeKind().name().substring("TYPE_".length()) + parameters(annotations);
    };
  }

  /** The annotations of an array's element or a struct's field. */
  static @Nullable Tree nested(@Nullable Tree annotations, int index) {
    List<Tree> children = annotations == null ? List.of() : annotations.children("child_list");
    return index < children.size() ? children.get(index) : null;
  }

  private static String parameters(@Nullable Tree annotations) {
    TypeParametersProto given =
        annotations == null
            ? null
            : annotations.value("type_parameters", TypeParametersProto.parser());
    if (given != null && given.hasStringTypeParameters()) {
      return "(" + given.getStringTypeParameters().getMaxLength() + ")";
    }
    if (given != null && given.hasNumericTypeParameters()) {
      return "("
          + given.getNumericTypeParameters().getPrecision()
          + ", "
          + given.getNumericTypeParameters().getScale()
          + ")";
    }
    return "";
  }

  /** A value as BigQuery stores or returns it: NOT NULL holds, and a NULL array is an empty one. */
  public static ValueProto stored(
      ValueProto value, TypeProto type, @Nullable Tree annotations, String path) {
    if (type.hasArrayType()) {
      ValueProto.Array.Builder array = ValueProto.Array.newBuilder();
      for (ValueProto element : value.getArrayValue().getElementList()) {
        if (isNull(element)) {
          throw new SqlError("Array cannot have a null element; error in writing field " + path);
        }
        array.addElement(
            stored(element, type.getArrayType().getElementType(), nested(annotations, 0), path));
      }
      return ValueProto.newBuilder().setArrayValue(array).build();
    }
    if (isNull(value) && annotations != null && annotations.flag("not_null")) {
      throw new SqlError("Required field " + path + " cannot be null");
    }
    if (isNull(value) || !type.hasStructType()) {
      return value;
    }
    ValueProto.Struct.Builder struct = ValueProto.Struct.newBuilder();
    for (int i = 0; i < type.getStructType().getFieldCount(); i++) {
      var field = type.getStructType().getField(i);
      struct.addField(
          stored(
              value.getStructValue().getField(i),
              field.getFieldType(),
              nested(annotations, i),
              path + "." + field.getFieldName()));
    }
    return ValueProto.newBuilder().setStructValue(struct).build();
  }
}
