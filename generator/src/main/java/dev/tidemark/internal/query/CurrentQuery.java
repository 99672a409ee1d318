package dev.tidemark.internal.query;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Steps;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The query of the view that shows a change log's live rows. */
public final class CurrentQuery {
  private CurrentQuery() {}

  /** Only declared columns, since nothing says whether a change leaves another one out. */
  public static List<Column> columns(Descriptor source) {
    ChangeLog log = requireNonNull(source.changeLog());
    String partition = source.eventTime() == null ? null : source.eventTime().names().partition();
    return Union.columnsOf(source).stream()
        .filter(
            column ->
                source.isReplaced(column.name())
                    || !(log.isMetadata(column) || column.name().equals(partition)))
        .toList();
  }

  public static String of(Descriptor source) {
    Row row = Row.beside(source.columns());
    List<Expr> declared = source.table().columns().stream().map(row::declared).toList();
    Steps steps =
        new Steps(
            row, row.of(source.name()), declared, PartitionSql.everything(source.table(), row));
    steps.narrow("declared", Condition.NONE);
    Map<String, Expr> added =
        new EventRows(
                source,
                steps,
                () -> {
                  new ChangeValues(source, List.of(), UnaryOperator.identity())
                      .add(steps, source.computed(), Condition.NONE, unused -> false);
                  ChangeSteps.leaveOutErased(source, steps, UnaryOperator.identity());
                  ChangeSteps changes =
                      new ChangeSteps(
                          source,
                          steps,
                          new ChangeSteps.Use(false, true, false, null, UnaryOperator.identity()));
                  changes.mark();
                  changes.complete();
                  changes.number();
                  new ChangeDoubts(source, steps).refuse();
                  changes.states().settle(false, List.of());
                })
            .added();
    Stream<String> shown = columns(source).stream().map(Column::name);
    return steps.last(shown.map(name -> row.select(name, added.get(name))).toList()).sql();
  }
}
