package dev.tidemark.internal.sandbox.storage;

import com.google.protobuf.ByteString;
import com.google.zetasql.ZetaSQLType.StructTypeProto;
import com.google.zetasql.ZetaSQLType.TypeProto;
import com.google.zetasql.ZetaSQLValue.ValueProto;
import dev.tidemark.internal.sandbox.zeta.Types;
import java.math.BigDecimal;
import java.math.BigInteger;

/**
 * Reads a stored value as the type that its column has now. The value itself is never rewritten, so
 * time travel still finds it with the type that it had.
 */
final class Widening {
  private static final int NUMERIC_SCALE = 9;
  private static final int BIGNUMERIC_SCALE = 38;

  private Widening() {}

  /** A field that was added later is NULL, and such an array is empty. */
  static ValueProto to(TypeProto type, ValueProto value) {
    boolean isNarrow = value.hasInt64Value() || value.hasNumericValue();
    return switch (type.getTypeKind()) {
      case TYPE_ARRAY -> array(type.getArrayType().getElementType(), value.getArrayValue());
      case TYPE_STRUCT ->
          Types.isNull(value) ? value : struct(type.getStructType(), value.getStructValue());
      case TYPE_NUMERIC ->
          value.hasInt64Value()
              ? ValueProto.newBuilder().setNumericValue(packed(value, NUMERIC_SCALE)).build()
              : value;
      case TYPE_BIGNUMERIC ->
          isNarrow
              ? ValueProto.newBuilder().setBignumericValue(packed(value, BIGNUMERIC_SCALE)).build()
              : value;
      case TYPE_DOUBLE ->
          isNarrow
              ? ValueProto.newBuilder().setDoubleValue(number(value).doubleValue()).build()
              : value;
      default -> value;
    };
  }

  private static ValueProto array(TypeProto element, ValueProto.Array stored) {
    ValueProto.Array.Builder array = ValueProto.Array.newBuilder();
    stored.getElementList().forEach(each -> array.addElement(to(element, each)));
    return ValueProto.newBuilder().setArrayValue(array).build();
  }

  private static ValueProto struct(StructTypeProto type, ValueProto.Struct stored) {
    ValueProto.Struct.Builder struct = ValueProto.Struct.newBuilder();
    for (int i = 0; i < type.getFieldCount(); i++) {
      struct.addField(
          to(
              type.getField(i).getFieldType(),
              i < stored.getFieldCount() ? stored.getField(i) : Types.NULL));
    }
    return ValueProto.newBuilder().setStructValue(struct).build();
  }

  private static BigDecimal number(ValueProto value) {
    return value.hasInt64Value()
        ? BigDecimal.valueOf(value.getInt64Value())
        : new BigDecimal(
            new BigInteger(reversed(value.getNumericValue().toByteArray())), NUMERIC_SCALE);
  }

  /** ZetaSQL holds a decimal as its scaled integer, with the lowest byte first. */
  private static ByteString packed(ValueProto value, int scale) {
    return ByteString.copyFrom(
        reversed(number(value).setScale(scale).unscaledValue().toByteArray()));
  }

  private static byte[] reversed(byte[] bytes) {
    byte[] result = new byte[bytes.length];
    for (int i = 0; i < bytes.length; i++) {
      result[i] = bytes[bytes.length - 1 - i];
    }
    return result;
  }
}
