package dev.tidemark.internal.sandbox.zeta;

import com.google.zetasql.ZetaSQLOptions;
import com.google.zetasql.ZetaSQLOptions.LanguageFeature;
import com.google.zetasql.ZetaSQLOptionsProto.LanguageOptionsProto;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The engine's language, narrowed to what BigQuery documents. */
final class Dialect {
  static final List<LanguageFeature> PICOSECONDS =
      List.of(LanguageFeature.FEATURE_TIMESTAMP_PRECISION, LanguageFeature.FEATURE_TIMESTAMP_PICOS);

  /** A feature that only adds functions stays on, so that {@link BigQueryFunctions} names them. */
  private static final List<LanguageFeature> UNDOCUMENTED =
      List.of(
          // BigQuery neither compares nor orders arrays, and casts one only to its own type.
          LanguageFeature.FEATURE_ARRAY_EQUALITY,
          LanguageFeature.FEATURE_ARRAY_ORDERING,
          LanguageFeature.FEATURE_ARRAY_GREATEST_LEAST,
          LanguageFeature.FEATURE_CAST_DIFFERENT_ARRAY_TYPES,
          // Its FROM takes one array at a time, by a path that passes through no other array.
          LanguageFeature.FEATURE_MULTIWAY_UNNEST,
          LanguageFeature.FEATURE_UNNEST_AND_FLATTEN_ARRAYS,
          LanguageFeature.FEATURE_SINGLE_TABLE_NAME_ARRAY_PATH,
          // It refuses a seventh fractional digit.
          LanguageFeature.FEATURE_TIMESTAMP_NANOS,
          // Its reference has none of these types and conversions.
          LanguageFeature.FEATURE_UUID_TYPE,
          LanguageFeature.FEATURE_IMPLICIT_COERCION_STRING_LITERAL_TO_BYTES,
          LanguageFeature.FEATURE_BITWISE_AGGREGATE_BYTES_SIGNATURES,
          // Nor does it have this syntax.
          LanguageFeature.FEATURE_BRACED_PROTO_CONSTRUCTORS,
          LanguageFeature.FEATURE_REPLACE_FIELDS,
          LanguageFeature.FEATURE_ORDER_BY_COLLATE,
          LanguageFeature.FEATURE_LATERAL_JOIN,
          LanguageFeature.FEATURE_FOR_UPDATE,
          LanguageFeature.FEATURE_STRATIFIED_RESERVOIR_TABLESAMPLE,
          LanguageFeature.FEATURE_WITH_GROUP_ROWS,
          LanguageFeature.FEATURE_WITH_RECURSIVE_DEPTH_MODIFIER,
          LanguageFeature.FEATURE_DML_RETURNING,
          LanguageFeature.FEATURE_PIPE_ASSERT,
          LanguageFeature.FEATURE_PIPE_IF,
          LanguageFeature.FEATURE_PIPE_STATIC_DESCRIBE,
          LanguageFeature.FEATURE_PIPE_RECURSIVE_UNION);

  private Dialect() {}

  static LanguageOptionsProto within(LanguageOptionsProto most) {
    Set<LanguageFeature> features = EnumSet.copyOf(most.getEnabledLanguageFeaturesList());
    features.removeAll(UNDOCUMENTED);
    features.removeAll(PICOSECONDS);
    features.addAll(
        List.of(
            LanguageFeature.FEATURE_CREATE_VIEWS_WITH_COLUMN_OPTIONS,
            LanguageFeature.FEATURE_COLLATION_SUPPORT,
            LanguageFeature.FEATURE_ALTER_COLUMN_SET_DATA_TYPE));
    return most.toBuilder()
        .clearEnabledLanguageFeatures()
        .addAllEnabledLanguageFeatures(features)
        .setProductMode(ZetaSQLOptions.ProductMode.PRODUCT_EXTERNAL)
        .clearSupportedStatementKinds()
        .addReservedKeywords("QUALIFY")
        .build();
  }
}
