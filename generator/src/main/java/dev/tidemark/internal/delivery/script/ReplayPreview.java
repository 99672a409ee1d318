package dev.tidemark.internal.delivery.script;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.rows.SetAside;
import dev.tidemark.internal.delivery.sink.ApplyChanges;
import dev.tidemark.internal.delivery.sink.Difference;
import dev.tidemark.internal.delivery.sink.Differences;
import dev.tidemark.internal.delivery.source.Restart;
import dev.tidemark.internal.delivery.source.SourceOffsets;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.History;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Numbers;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Structs;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The query that says what the staged {@link Differences} would do to each table. Each row is JSON
 * with {@code table}, {@code come}, {@code go} and {@code change}. The target's also has {@code
 * lost}, {@code restarts}, {@code unclear} and perhaps {@code lost_changes} and {@code former}, and
 * a rollup's has {@code totals}, each with {@code name}, {@code before} and {@code after}.
 */
record ReplayPreview(Differences differences) {
  private static final Row SIDE = new Row("tidemark_side");

  private Context context() {
    return differences.context();
  }

  Select query() {
    Select all = ofTarget();
    History history = context().consumer().history();
    if (history != null) {
      all =
          all.unionAll(
              Select.of(Jsons.json(Structs.of(outcomes(history.table()))))
                  .from(ApplyChanges.HISTORY_DIFFERENCES));
    }
    if (context().plan().rejected() != null) {
      all = all.unionAll(ofRejected());
    }
    for (Select summary :
        new SummaryPreview(context(), From.named(Differences.TABLE), revised())
            .of(context().plan().views())) {
      all = all.unionAll(Select.of(summary.value()));
    }
    return all;
  }

  private static Map<String, Expr> outcomes(Table table) {
    Map<String, Expr> fields = new LinkedHashMap<>(Map.of("table", Sql.string(table.brief())));
    fields.put("come", Aggregates.countIf(Difference.COME.holds()));
    fields.put(
        "go", Aggregates.countIf(Condition.any(Difference.GO.holds(), Difference.LOST.holds())));
    fields.put(
        "change",
        Aggregates.countIf(
            Condition.all(
                Delta.GOES, Condition.any(Difference.CHANGE.holds(), Difference.REWRITE.holds()))));
    fields.put("lost", Aggregates.countIf(Difference.LOST.holds()));
    return fields;
  }

  private Select ofTarget() {
    Map<String, Expr> fields = outcomes(context().consumer().target());
    ChangeLog log = context().consumer().source().changeLog();
    if (log != null && !log.isInPlace()) {
      fields.put("lost_changes", ApplyChanges.LOST_CHANGES);
    }

    if (context().erases() && log == null) {
      Target target = context().target();
      fields.put(
          "erased",
          Aggregates.rowsOf(target.rows(), target.everything(), context().isErased(target.row())));
    }
    Condition covered =
        SourceOffsets.of(context())
            .covers(
                column -> Sql.name(requireNonNull(context().consumer().inTarget(column)).root()));
    if (!covered.isAbsent()) {
      fields.put("former", Aggregates.countIf(covered.holds().not()));
      fields.put("lost", Aggregates.countIf(Condition.all(Difference.LOST.holds(), covered)));
    }
    fields.put("restarts", Restart.STAYS.holds().not());
    fields.put("unclear", Aggregates.countIf(Difference.UNCLEAR.holds()));
    return Select.of(Jsons.json(Structs.of(fields))).from(Differences.TABLE);
  }

  private Select ofRejected() {
    Function<Condition, Expr> total =
        side -> Aggregates.sum(Choices.only(side, Numbers.abs(Delta.SIGN)));
    Map<String, Expr> fields =
        new LinkedHashMap<>(Map.of("table", Sql.string(context().plan().rejectedName().brief())));
    fields.put("come", total.apply(Delta.COMES));
    fields.put("go", total.apply(Delta.GOES));
    if (!context().consumer().source().isUpdatedInPlace()) {
      fields.put("lost", total.apply(Condition.all(Delta.GOES, SetAside.TRACED.not())));
    }
    return Select.of(Jsons.json(Structs.of(fields))).from(new SetAside(context()).excess().rows());
  }

  /** The target without the rows that go, and with those that come. */
  private Select revised() {
    BoundConsumer consumer = context().consumer();
    Target target = context().target();
    List<Column> columns = consumer.target().columns();
    List<Expr> coming = new ArrayList<>();
    columns.forEach(
        column ->
            coming.add(
                SIDE.select(
                    column.name(), consumer.writes(column.name()) ? null : Casts.nullOf(column))));
    Condition goes = Difference.goes(differences.digest(target.row()), Differences.TABLE);
    return Select.of(target.row().columns(Column.names(columns)))
        .from(target.rows())
        .where(target.everything(), goes.not())
        .unionAll(Select.of(coming).from(SIDE.of(Differences.TABLE)).where(Delta.COMES));
  }
}
