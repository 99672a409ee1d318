package dev.tidemark.internal.load.read;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.TypeKind;
import java.util.List;
import java.util.stream.Stream;

/**
 * Reads from a table's columns which database Airbyte's changes are from. Neither its cursor nor
 * the time of extraction gives their order.
 */
record AirbyteLayout(LogLayer layer) {
  void describe() {
    layer.columns.stream()
        .map(Column::name)
        .filter(name -> name.startsWith("_airbyte_") || name.startsWith("_ab_cdc_"))
        .forEach(layer.metadata::add);
    if (layer.find("_ab_cdc_deleted_at") == null) {
      layer.lacks(
          "deleted_when",
          "without _ab_cdc_deleted_at, this log can't show its deletes",
          "sync it by change data capture, and declare that column");
    } else {
      layer.condition("deleted_when", "_ab_cdc_deleted_at IS NOT NULL");
    }
    Stream.ofNullable(layer.first("_ab_cdc_updated_at")).forEach(layer::changedAt);
    layer.doubtPositions();
    if (isNumber("_ab_cdc_lsn")) {
      layer.orderBy(List.of(exact("_ab_cdc_lsn")));
      layer.condition("no_position_when", "IFNULL(_ab_cdc_lsn, 0) = 0");
      layer.allowPlaceholders(true);
    } else if (layer.find("_ab_cdc_log_file") != null && isNumber("_ab_cdc_log_pos")) {
      layer.orderBy(List.of(layer.binlogNumber("_ab_cdc_log_file"), exact("_ab_cdc_log_pos")));
      layer.condition("no_position_when", "IFNULL(_ab_cdc_log_file, '') = ''");
    } else {
      layer.lacks(
          "order_by",
          "these columns don't give the order of Airbyte's changes",
          "declare the number _ab_cdc_lsn from PostgreSQL, or _ab_cdc_log_file and _ab_cdc_log_pos"
              + " from MySQL");
    }
  }

  private boolean isNumber(String name) {
    Column column = layer.find(name);
    return column != null
        && (column.kind() == TypeKind.INT64 || TypeKind.INT64.widensTo(column.kind()));
  }

  private String exact(String name) {
    return requireNonNull(layer.find(name)).kind() != TypeKind.FLOAT64
        ? name
        : layer.orderPart(
            "change_position",
            TypeKind.NUMERIC,
            "SAFE_CAST(" + name + " AS NUMERIC)",
            "The position in the database's log.");
  }
}
