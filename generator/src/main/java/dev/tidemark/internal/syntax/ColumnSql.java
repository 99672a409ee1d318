package dev.tidemark.internal.syntax;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnType;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.text.Text;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

/** Columns and their types as DDL writes them. */
public final class ColumnSql {
  private ColumnSql() {}

  /** A column's definition, with each nested field on a line of its own. */
  public static String definition(Column column) {
    StringBuilder out =
        new StringBuilder(Identifiers.quote(column.name())).append(' ').append(type(column));
    UserSql value = column.defaultValue().value();
    if (value != null) {
      out.append(" DEFAULT ").append(value.text());
    }
    if (column.mode() == Column.Mode.REQUIRED) {
      out.append(" NOT NULL");
    }
    List<String> options = new ArrayList<>();
    if (column.description().value() != null) {
      options.add("description = " + Literals.string(column.description().value()));
    }
    if (column.rounding() != null) {
      options.add("rounding_mode = " + Literals.string(column.rounding().name()));
    }
    return options.isEmpty()
        ? out.toString()
        : out + " OPTIONS (" + String.join(", ", options) + ")";
  }

  private static String type(Column column) {
    String element = storedType(column);
    if (column.kind() == TypeKind.STRUCT) {
      String fields =
          column.fields().stream().map(ColumnSql::definition).collect(joining(",\n", "\n", ""));
      element = "STRUCT<" + Text.indent(fields, 2) + "\n>";
    }
    return column.isRepeated() ? "ARRAY<" + element + ">" : element;
  }

  private static String storedType(Column column) {
    return column.type()
        + (column.collation() == null ? "" : " COLLATE " + Literals.string(column.collation()));
  }

  /** The type of the column's values, as a CAST takes it. */
  public static String valueType(Column column) {
    return inline(column, false);
  }

  /** The type with its parameters, collation and modes, as SET DATA TYPE takes it. */
  public static String dataType(Column column) {
    return inline(column, true);
  }

  private static String inline(Column column, boolean asStored) {
    String leaf = asStored ? storedType(column) : column.type().withoutParameters().toString();
    String element =
        column.kind() != TypeKind.STRUCT
            ? leaf
            : column.fields().stream()
                .map(
                    field ->
                        Identifiers.quote(field.name())
                            + " "
                            + inline(field, asStored)
                            + (asStored && field.mode() == Column.Mode.REQUIRED ? " NOT NULL" : ""))
                .collect(joining(", ", "STRUCT<", ">"));
    return column.isRepeated() ? "ARRAY<" + element + ">" : element;
  }

  /** The expression of PARTITION BY. */
  public static String partitioning(Partition partition) {
    String column = Identifiers.quote(partition.columnName());
    Partition.Range range = partition.range();
    if (range != null) {
      return "RANGE_BUCKET(%s, GENERATE_ARRAY(%s, %s, %s))"
          .formatted(column, range.start(), range.end(), range.interval());
    }
    if (partition.granularity() != Partition.Granularity.DAY) {
      return partition.kind() + "_TRUNC(" + column + ", " + partition.granularity() + ")";
    }
    if (partition.isByIngestionTime()) {
      return "_PARTITIONDATE";
    }
    return partition.kind() == TypeKind.DATE ? column : "DATE(" + column + ")";
  }

  /** The test that a value is within the length or the precision that the column's type has. */
  public static String fits(Column column, String value) {
    ColumnType bounds = column.type();
    if (!column.kind().isDecimal()) {
      return "LENGTH(" + value + ") <= " + bounds.maxLength();
    }
    BigDecimal limit =
        BigDecimal.TEN
            .pow((int) bounds.wholeDigits())
            .subtract(BigDecimal.valueOf(5, (int) Math.min(38, bounds.scale() + 1)));
    return "ABS(" + value + ") < BIGNUMERIC '" + limit.toPlainString() + "'";
  }
}
