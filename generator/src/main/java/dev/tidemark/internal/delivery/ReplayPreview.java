package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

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
import dev.tidemark.internal.sql.SelectList;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Structs;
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
record ReplayPreview(Delivery delivery, Replay replay) {
  private static final Row SIDE = new Row("tidemark_side");

  Select query() {
    Select all = ofTarget();
    History history = delivery.consumer.history();
    if (history != null) {
      all =
          all.unionAll(
              Select.of(Jsons.json(Structs.of(outcomes(history.table()))))
                  .from(From.named(LogCommit.HISTORY_CHANGE)));
    }
    if (delivery.rejected() != null) {
      all = all.unionAll(ofRejected());
    }
    for (Select summary :
        new SummaryPreview(delivery.consumer, From.named(Target.CHANGE), revised())
            .of(delivery.ofTarget())) {
      all = all.unionAll(Select.of(summary.value()));
    }
    return all;
  }

  private static Map<String, Expr> outcomes(Table table) {
    Map<String, Expr> fields =
        new LinkedHashMap<>(Map.of("table", Sql.string(table.name().brief())));
    fields.put("come", Aggregates.countIf(Differences.Outcome.COME.holds()));
    fields.put(
        "go",
        Aggregates.countIf(
            Condition.any(Differences.Outcome.GO.holds(), Differences.Outcome.LOST.holds())));
    fields.put(
        "change",
        Aggregates.countIf(
            Condition.all(
                Differences.GOES,
                Condition.any(
                    Differences.Outcome.CHANGE.holds(), Differences.Outcome.REWRITE.holds()))));
    fields.put("lost", Aggregates.countIf(Differences.Outcome.LOST.holds()));
    return fields;
  }

  private Select ofTarget() {
    Map<String, Expr> fields = outcomes(delivery.consumer.target());
    ChangeLog log = delivery.consumer.source().changeLog();
    if (log != null && !log.isInPlace()) {
      fields.put("lost_changes", MergedChanges.LOST.value());
    }
    Erasing erasing = Erasing.of(delivery.consumer);
    if (erasing != null && log == null) {
      Target target = new Target(delivery.consumer);
      fields.put(
          "erased",
          Select.of(Aggregates.countRows())
              .from(target.rows())
              .where(target.everything(), erasing.isListed(erasing.keyInTarget(target.row())))
              .value());
    }
    Condition covered =
        Standing.of(delivery.consumer)
            .covers(column -> Sql.name(requireNonNull(delivery.consumer.inTarget(column)).root()));
    if (!covered.isAbsent()) {
      fields.put("former", Aggregates.countIf(covered.holds().not()));
      fields.put(
          "lost", Aggregates.countIf(Condition.all(Differences.Outcome.LOST.holds(), covered)));
    }
    fields.put("restarts", Replay.STOPPED.value());
    fields.put("unclear", Aggregates.countIf(Differences.Outcome.UNCLEAR.holds()));
    return Select.of(Jsons.json(Structs.of(fields))).from(From.named(Target.CHANGE));
  }

  private Select ofRejected() {
    Rejected rejected = new Rejected(delivery.consumer);
    Function<Condition, Expr> total =
        side -> Aggregates.sum(Choices.only(side, Numbers.abs(Differences.SIGN)));
    Map<String, Expr> fields =
        new LinkedHashMap<>(Map.of("table", Sql.string(rejected.name().brief())));
    fields.put("come", total.apply(Differences.COMES));
    fields.put("go", total.apply(Differences.GOES));
    if (!delivery.consumer.source().isUpdatedInPlace()) {
      fields.put("lost", total.apply(Condition.all(Differences.GOES, Differences.TRACED.not())));
    }
    return Select.of(Jsons.json(Structs.of(fields)))
        .from(rejected.excess(new Scope.Range(replay)).rows());
  }

  /** The target without the rows that go, and with those that come. */
  private Select revised() {
    BoundConsumer consumer = delivery.consumer;
    Target target = new Target(consumer);
    List<Column> columns = consumer.target().columns();
    SelectList coming = new SelectList(SIDE);
    columns.forEach(
        column ->
            coming.add(
                column.name(), consumer.writes(column.name()) ? null : Casts.nullOf(column)));
    Condition goes =
        new Differences(replay)
            .digest(target.row())
            .isIn(
                Select.of(Sql.name(Differences.DIGEST))
                    .from(From.named(Target.CHANGE))
                    .where(Differences.GOES));
    return Select.of(target.row().columns(columns.stream().map(Column::name).toList()))
        .from(target.rows())
        .where(target.everything(), goes.not())
        .unionAll(Select.of(coming.fields()).from(SIDE.of(Target.CHANGE)).where(Differences.COMES));
  }
}
