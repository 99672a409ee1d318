package dev.tidemark.internal.sandbox.billing;

import com.google.zetasql.ZetaSQLValue.ValueProto;
import java.util.List;

/** The logical sizes by which BigQuery bills values. */
public final class Sizes {
  private Sizes() {}

  public static long of(ValueProto value) {
    return switch (value.getValueCase()) {
      case VALUE_NOT_SET -> 0;
      case BOOL_VALUE -> 1;
      case STRING_VALUE -> 2 + value.getStringValueBytes().size();
      case BYTES_VALUE -> 2 + value.getBytesValue().size();
      case JSON_VALUE -> value.getJsonValueBytes().size();
      case NUMERIC_VALUE, INTERVAL_VALUE, RANGE_VALUE -> 16;
      case BIGNUMERIC_VALUE -> 32;
      case ARRAY_VALUE -> of(value.getArrayValue().getElementList());
      case STRUCT_VALUE -> of(value.getStructValue().getFieldList());
      default -> 8;
    };
  }

  public static long of(List<ValueProto> values) {
    long sum = 0;
    for (ValueProto value : values) {
      sum += of(value);
    }
    return sum;
  }
}
