package dev.tidemark.internal.load.read;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.keys.ConsumerKeys;
import dev.tidemark.internal.keys.Fields;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.RollupSpec;
import dev.tidemark.internal.model.TableName;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.syntax.Measures;
import dev.tidemark.internal.syntax.RowExpression;
import java.time.DayOfWeek;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a consumer's rollups. One with an error is left out. */
final class RollupReader {
  private static final String MEASURE_HINT =
      "write measures: [{name: orders, type: INT64, sql: COUNT(*)}]";

  private RollupReader() {}

  static List<RollupSpec> read(List<Node> nodes, ObjectName source, UserSqlReader sql) {
    return nodes.stream()
        .flatMap(node -> Stream.ofNullable(Fields.of(node, ConsumerKeys.ROLLUP, sql.problems())))
        .flatMap(fields -> Stream.ofNullable(rollup(fields, source, sql)))
        .toList();
  }

  private static @Nullable RollupSpec rollup(Fields fields, ObjectName source, UserSqlReader sql) {
    ObjectName into =
        fields.parse(
            fields.required("into", "write into: mart.daily_totals"),
            text -> sql.naming().table(DescriptorReader.expand(text, source)));
    List<Node> listed = fields.list("measures");
    if (listed.isEmpty()) {
      fields.error("measures", "a rollup needs at least one measure", MEASURE_HINT);
    }
    List<ComputedColumn> measures = measures(listed, sql);
    RollupSpec.Every every =
        fields.isOff("every")
            ? RollupSpec.Every.NONE
            : fields.keyword("every", RollupSpec.Every.class);
    if (fields.has("week_starts") && every != RollupSpec.Every.WEEK) {
      fields.error(
          "week_starts",
          "'week_starts' is for a rollup by week",
          "write every: week, or remove it");
    }
    List<RollupSpec.Group> by = groups(fields, "by");
    UserSql where =
        sql.read(
            fields.scalar("where"),
            text -> Measures.requireRepeatable(RowExpression.require(text)));
    return into == null || measures.isEmpty()
        ? null
        : new RollupSpec(
            new TableName(into, sql.naming().owned(into), fields.at("into")),
            every,
            fields.keyword("week_starts", DayOfWeek.class),
            by,
            where,
            measures,
            fields.at("into"));
  }

  static List<RollupSpec.Group> groups(Fields fields, String key) {
    return fields.scalars(key).stream()
        .map(name -> new RollupSpec.Group(name.text(), name.at()))
        .toList();
  }

  static List<ComputedColumn> measures(List<Node> listed, UserSqlReader sql) {
    return listed.stream().flatMap(node -> Stream.ofNullable(measure(node, sql))).toList();
  }

  private static @Nullable ComputedColumn measure(Node node, UserSqlReader expressions) {
    Fields fields = Fields.of(node, ConsumerKeys.MEASURE, expressions.problems());
    if (fields == null) {
      return null;
    }
    Column column = ComputedReader.typed(fields, MEASURE_HINT);
    UserSql sql = expressions.read(fields.required("sql", MEASURE_HINT), Measures::require);
    return column == null || sql == null ? null : new ComputedColumn(column, sql);
  }
}
