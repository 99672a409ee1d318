package dev.tidemark.internal.load.read;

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
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads a consumer's rollups. One with an error is left out. */
final class RollupReader {
  private static final String MEASURE_HINT =
      "write measures: [{name: orders, type: INT64, sql: COUNT(*)}]";

  private RollupReader() {}

  static List<RollupSpec> read(Fields parent, ObjectName source, UserSqlReader sql) {
    return parent.sections("rollups", ConsumerKeys.ROLLUP).stream()
        .map(fields -> rollup(fields, source, sql))
        .filter(Objects::nonNull)
        .toList();
  }

  private static @Nullable RollupSpec rollup(Fields fields, ObjectName source, UserSqlReader sql) {
    TableName into = sql.naming().into(fields, "write into: mart.daily_totals", source);
    if (fields.list("measures").isEmpty()) {
      fields.error("measures", "a rollup needs at least one measure", MEASURE_HINT);
    }
    List<ComputedColumn> measures = measures(fields, sql);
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
            into,
            every,
            fields.keyword("week_starts", DayOfWeek.class),
            by,
            where,
            measures,
            fields.flag("revisions"),
            fields.at("into"));
  }

  static List<RollupSpec.Group> groups(Fields fields, String key) {
    return fields.scalars(key).stream()
        .map(name -> new RollupSpec.Group(name.text(), name.at()))
        .toList();
  }

  static List<ComputedColumn> measures(Fields parent, UserSqlReader expressions) {
    List<ComputedColumn> measures = new ArrayList<>();
    for (Fields fields : parent.sections("measures", ConsumerKeys.MEASURE)) {
      Column column = ComputedReader.typed(fields, MEASURE_HINT);
      UserSql sql = expressions.read(fields.required("sql", MEASURE_HINT), Measures::require);
      if (column != null && sql != null) {
        measures.add(new ComputedColumn(column, sql));
      }
    }
    return List.copyOf(measures);
  }
}
