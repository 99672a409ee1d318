package dev.tidemark.internal.delivery.check;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Unnest;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.syntax.Reads;
import dev.tidemark.internal.text.Text;
import java.util.stream.Stream;

/** Checks that the elements of a row can come and go together. */
record UnnestRules(BoundConsumer consumer, Unnest unnest, Problems problems) {
  void check() {
    Table target = consumer.target();
    String offset = unnest.offset().name();
    if (consumer.positions().stream().noneMatch(column -> column.kind() == TypeKind.INT64)) {
      problems.error(
          unnest.array().at(),
          "to tell equal elements apart, %s needs '%s' unchanged in %s"
              .formatted(consumer.address(), offset, target.brief()),
          "declare {name: " + offset + ", type: INT64} in the target");
    }
    Partition partition = target.partition();
    if (partition != null
        && consumer.assignments().stream()
            .anyMatch(
                each ->
                    each.target().isNamed(partition.columnName())
                        && unnest.columns().stream()
                            .anyMatch(column -> Reads.column(each, column)))) {
      problems.error(
          partition.at(),
          "the elements of one row come and go together, so they must lie in one partition",
          "partition by a time of the row, and cluster by the element's value");
    }
    if (consumer.spec().history() != null) {
      problems.error(
          consumer.spec().history().at(),
          "an element has no key of its own, so nothing says which of its versions"
              + " follows which",
          "keep the history in a consumer without 'unnest', where each version has the"
              + " whole array");
    }
    if (target.column("t") == null && consumer.source().changeLog() == null) {
      consumer.expressions().stream()
          .filter(UserSql::readsWholeRow)
          .forEach(
              sql ->
                  problems.error(
                      sql.at(),
                      "with 'unnest', the whole row holds Tidemark's own columns too",
                      "name the columns that this SQL reads, or move it to 'computed'"));
    }
    Stream.concat(
            Stream.ofNullable(consumer.spec().where()),
            consumer.spec().checks().stream().map(RowCheck::sql))
        .filter(this::readsElement)
        .forEach(
            sql ->
                problems.error(
                    sql.at(),
                    "this SQL sees whole rows, because it comes before 'unnest'",
                    "to leave some elements out, unnest a computed column such as ARRAY(SELECT x"
                        + " FROM UNNEST("
                        + unnest.array().text()
                        + ") AS x WITH OFFSET AS i WHERE ... ORDER BY i)"));
  }

  /** In a subquery, the name may be an alias of its own. */
  private boolean readsElement(UserSql sql) {
    return !sql.mentions("select")
        && unnest.columns().stream()
            .anyMatch(column -> Reads.namesInRow(sql).contains(Text.lower(column.name())));
  }
}
