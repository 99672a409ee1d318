package dev.tidemark.internal.load.read;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.keys.Fields;
import dev.tidemark.internal.keys.TableKeys;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.rules.ColumnRules;
import dev.tidemark.internal.rules.NameRules;
import dev.tidemark.internal.syntax.RowExpression;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the computed columns, and adds them to the columns that other keys can name. */
final class ComputedReader {
  private ComputedReader() {}

  static List<ComputedColumn> read(List<Node> nodes, Schema schema, UserSqlReader expressions) {
    String hint = "write {name: id, type: STRING, sql: \"JSON_VALUE(payload, '$.id')\"}";
    Problems problems = expressions.problems();
    List<ComputedColumn> computed = new ArrayList<>();
    for (Node node : nodes) {
      Fields fields = Fields.of(node, TableKeys.COMPUTED, problems);
      Column column = fields == null ? null : typed(fields, hint);
      if (fields == null || column == null) {
        continue;
      }
      UserSql sql = expressions.read(fields.required("sql", hint), RowExpression::require);
      if (schema.find(column.name()) != null) {
        problems.error(
            column.at(),
            "there is already a column '" + column.name() + "'",
            "give the computed one another name, and hide the other with 'expose' if you like");
      } else {
        schema.put(column);
        computed.add(
            new ComputedColumn(column, requireNonNullElse(sql, new UserSql("NULL", column.at()))));
      }
    }
    return List.copyOf(computed);
  }

  /** A column of the mapping's name, type and description. */
  static @Nullable Column typed(Fields fields, String hint) {
    Node.Scalar name = fields.required("name", hint);
    Node.Scalar type = fields.required("type", hint);
    Column column =
        name == null
            ? null
            : fields.parse(type, text -> TypeParser.parse(name.text(), text, name.at()));
    if (column == null) {
      return null;
    }
    ColumnRules.check(List.of(column), column.at(), fields.problems());
    String description =
        SettingReader.text(fields, "description", ColumnReader.MAX_DESCRIPTION).value();
    return (description == null ? column : column.withDescription(description))
        .formerly(fields.parse("was", NameRules::column));
  }
}
