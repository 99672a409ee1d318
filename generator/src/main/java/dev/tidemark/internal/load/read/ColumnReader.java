package dev.tidemark.internal.load.read;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.keys.Fields;
import dev.tidemark.internal.keys.TableKeys;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnType;
import dev.tidemark.internal.model.RoundingRule;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.rules.NameRules;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.value.Values;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads columns in BigQuery's schema vocabulary, from a descriptor or a schema file. */
public final class ColumnReader {
  static final int MAX_DESCRIPTION = 1024;

  private ColumnReader() {}

  /** The columns that can be read; each of the others is reported. */
  public static List<Column> read(List<Node> nodes, Problems problems) {
    List<Column> columns = new ArrayList<>();
    for (Node node : nodes) {
      Fields fields = Fields.of(node, TableKeys.COLUMN, problems);
      Column column = fields == null ? null : column(fields);
      if (column != null) {
        columns.add(column);
      }
    }
    return columns;
  }

  private static @Nullable Column column(Fields fields) {
    Node.Scalar name = fields.required("name", "write {name: id, type: STRING}");
    List<Node> nested = fields.list("fields");
    List<Column> children = read(nested, fields.problems());
    Node.Scalar type =
        !nested.isEmpty() && fields.raw("type") == null
            ? new Node.Scalar("STRUCT", true, fields.at())
            : fields.required("type", "write {name: id, type: STRING}");
    if (name == null) {
      return null;
    }
    Column typed =
        fields.parse(
            type,
            text -> withRestParameters(TypeParser.parse(name.text(), text, name.at()), fields));
    if (typed == null || (children.isEmpty() && !nested.isEmpty())) {
      return null;
    }
    if (!children.isEmpty() && !typed.fields().isEmpty()) {
      fields.error(
          "fields",
          "the type of '" + name.text() + "' already lists its fields",
          "list them in one place");
    }
    if (fields.has("policyTags")) {
      fields
          .problems()
          .warning(
              fields.at("policyTags"),
              "the policy tag on '" + name.text() + "' is not carried over: DDL can't set one",
              "attach it in BigQuery; apply keeps the tags that it finds");
    }
    Column.Mode mode =
        requireNonNullElse(fields.statedKeyword("mode", Column.Mode.class), typed.mode());
    if (typed.mode() != Column.Mode.NULLABLE
        && mode != typed.mode()
        && !(typed.isRepeated() && mode == Column.Mode.NULLABLE)) {
      fields.error(
          "mode",
          "the mode " + mode + " contradicts the type of '" + name.text() + "'",
          "remove the mode; an ARRAY is always REPEATED");
    }
    String rounding = spelling(fields, "rounding_mode", "roundingMode");
    String collation = fields.parse("collation", NameRules::collation);
    return new Column(
        name.text(),
        typed.type(),
        typed.isRepeated() ? typed.mode() : mode,
        children.isEmpty() ? typed.fields() : children,
        SettingReader.text(fields, "description", MAX_DESCRIPTION),
        defaultValue(fields),
        collation == null || collation.isEmpty() ? null : collation,
        fields.statedKeyword(rounding, RoundingRule.class),
        fields.parse("was", NameRules::column),
        name.at());
  }

  /** The REST API gives a type's parameters as keys of their own. */
  private static Column withRestParameters(Column column, Fields fields) {
    List<Long> parameters = new ArrayList<>();
    for (String key : List.of("maxLength", "timestampPrecision", "precision", "scale")) {
      Long value = fields.parse(key, Values::integer);
      if (value != null) {
        parameters.add(value);
      }
    }
    if (fields.has("scale") && !fields.has("precision")) {
      throw new BadValue(
          "'" + column.name() + "' has a scale but no precision",
          "write the type as \"NUMERIC(10, 2)\"");
    }
    if (!parameters.isEmpty() && !column.type().parameters().isEmpty()) {
      throw new BadValue(
          "the type of '" + column.name() + "' has its parameters twice",
          "keep the ones in brackets");
    }
    TypeKind rangeOf = column.type().rangeOf();
    Node element = fields.node("rangeElementType");
    if (element != null && column.kind() == TypeKind.RANGE) {
      rangeOf =
          TypeKind.named(
              element instanceof Node.Scalar scalar
                  ? scalar.text()
                  : String.valueOf(element.text("type")));
    }
    if (column.kind() == TypeKind.RANGE && (rangeOf == null || !rangeOf.isCalendar())) {
      throw new BadValue(
          "a RANGE holds DATE, DATETIME or TIMESTAMP", "write the type as RANGE<DATE>");
    }
    ColumnType type =
        new ColumnType(
            column.kind(), parameters.isEmpty() ? column.type().parameters() : parameters, rangeOf);
    return type.equals(column.type())
        ? column
        : Column.of(column.name(), type, column.mode(), column.fields(), column.at());
  }

  private static Setting<UserSql> defaultValue(Fields fields) {
    String key = spelling(fields, "default", "defaultValueExpression");
    Setting<UserSql> value =
        SettingReader.of(
            fields,
            key,
            text ->
                new UserSql(
                    Expressions.compact(
                        Expressions.contained(
                            text.isEmpty() && key.equals("default") ? "''" : text)),
                    fields.at(key)));
    // BigQuery treats DEFAULT NULL as no default.
    return value.value() != null && value.value().text().equalsIgnoreCase("NULL")
        ? Setting.cleared()
        : value;
  }

  private static String spelling(Fields fields, String ours, String rest) {
    return fields.raw(ours) != null ? ours : rest;
  }
}
