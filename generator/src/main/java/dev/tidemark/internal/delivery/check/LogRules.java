package dev.tidemark.internal.delivery.check;

import dev.tidemark.internal.delivery.plan.ChangeChecks;
import dev.tidemark.internal.delivery.plan.ChangeLogPlan;
import dev.tidemark.internal.delivery.plan.KeyValue;
import dev.tidemark.internal.delivery.plan.Lineage;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.History;
import dev.tidemark.internal.model.HistorySpec;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.syntax.Dependencies;
import dev.tidemark.internal.text.Text;
import java.time.Duration;
import java.util.Set;
import java.util.stream.Stream;

/** Checks that a consumer can keep one row for each live key, and each version of it. */
record LogRules(BoundConsumer consumer, ChangeLogPlan plan, Lineage lineage, Problems problems) {
  void check() {
    ConsumerSpec spec = consumer.spec();
    plan.log().key().forEach(part -> checkCarried(consumer, part, "find a key's row", problems));
    if (!consumer.backfills()) {
      problems.error(
          spec.at(),
          "with start: now, the rows that don't change again would be missing, and an old change"
              + " could pass for the latest",
          "remove start: now");
    }
    if (!spec.log()) {
      problems.error(
          spec.at(),
          "only the run log could tell of changes that tie, or that lack a key",
          "remove log: none");
    }
    consumer
        .targetAndHistory()
        .forEach(
            table -> {
              checkKeepsRows(table);
              checkWritesAll(table);
            });
    spec.checks().stream()
        .filter(
            check ->
                Set.of(ChangeChecks.KEY, ChangeChecks.ORDER).contains(Text.lower(check.name())))
        .forEach(
            check ->
                problems.error(
                    check.at(),
                    "a change log has a check '" + check.name() + "' of its own",
                    "give this one another name"));
    consumer.expressions().stream()
        .filter(sql -> sql.readsWholeRow() && consumer.source().table().column("t") == null)
        .forEach(
            sql ->
                problems.error(
                    sql.at(),
                    "the whole row of a change log holds Tidemark's own columns too",
                    "name the columns that this SQL reads"));
    Stream.concat(Stream.ofNullable(spec.where()), spec.checks().stream().map(RowCheck::sql))
        .filter(sql -> sql.mentions(Appends.COMMITTED_AT))
        .forEach(
            sql ->
                problems.error(
                    sql.at(),
                    "which changes count must not depend on when they were committed",
                    "read a stored time instead"));
    Stream.ofNullable(spec.history()).forEach(this::checkHistory);
    checkLookups();

    if (plan.log().isInPlace()) {
      checkInPlace();
    }
  }

  /**
   * False after reporting that the target lacks this part of a key, which it needs for the purpose.
   */
  static boolean checkCarried(
      BoundConsumer consumer, ColumnRef part, String purpose, Problems problems) {
    ColumnRef carried = consumer.inTarget(part);
    boolean isKept =
        carried != null
            && carried.kind() == part.kind()
            && KeyValue.keepsValues(part.column(), carried.column());
    if (!isKept) {
      problems.error(
          consumer.spec().at(),
          "to %s, %s needs '%s' unchanged in %s"
              .formatted(purpose, consumer.address(), part, consumer.target().brief()),
          "declare that column in the target with the source's type, and don't transform it in"
              + " 'select'");
    }
    return isKept;
  }

  private void checkKeepsRows(Table table) {
    Partition partition = table.partition();
    if (partition != null && table.expiry() != null) {
      problems.error(
          partition.at(),
          "rows would expire from %s, and the next change of their key would bring them back"
              .formatted(table.brief()),
          "write expire_after: none");
    }
  }

  /** A row that changes is deleted and inserted, so it takes only its defaults afresh. */
  private void checkWritesAll(Table table) {
    table.columns().stream()
        .filter(
            column ->
                !consumer.writes(column.name())
                    && column.defaultValue().value() == null
                    && (table.equals(consumer.target())
                        || !(column.isNamed(History.VALID_FROM)
                            || column.isNamed(History.VALID_TO))))
        .forEach(
            column ->
                problems.error(
                    column.at(),
                    "%s does not write '%s', so each change of a row would lose its value"
                        .formatted(consumer.address(), column.name()),
                    "fill it in 'select', or keep such values in a table of their own"));
  }

  /** A late change has its key's versions worked out again, and they must come out as before. */
  private void checkHistory(HistorySpec history) {
    Lineage.Reach reach = lineage.of(sql -> Dependencies.varies(consumer.source(), sql));
    String varying =
        !reach.assignments().isEmpty()
            ? "'" + reach.assignments().get(0).target().name() + "'"
            : Stream.ofNullable(consumer.spec().where()).anyMatch(where -> lineage.canVary(where))
                ? "'where'"
                : "the event time".equals(reach.decision()) ? reach.decision() : null;
    if (varying != null) {
      problems.error(
          history.at(),
          varying
              + " reads another table, the clock or chance, so a late change would rewrite old"
              + " versions with today's values",
          "keep the history in a consumer without it, or work that value out in a query");
    }
  }

  private void checkLookups() {
    Lineage.Reach reach = lineage.of(lineage::looksUp);
    boolean filters =
        consumer.filters().stream()
            .anyMatch(
                where ->
                    lineage.looksUp(where)
                        || reach.computed().stream()
                            .anyMatch(each -> where.mayRead(each.column().name())));
    if (consumer.history() == null
        && consumer.spec().lookups() == ConsumerSpec.Lookups.FROZEN
        && (filters || !reach.assignments().isEmpty())) {
      problems.error(
          consumer.spec().at(),
          "a key's row is worked out again even for a copy or an old change, so its lookups can't"
              + " stay frozen",
          "write lookups: follow; or look the value up in a query, by a time that the row has");
    }
  }

  private void checkInPlace() {
    ConsumerSpec spec = consumer.spec();
    Duration window = spec.maxWindow();
    if (window == null || window.compareTo(Duration.ofDays(1)) > 0) {
      problems.error(
          spec.at(), "CHANGES reads at most 1 day at a time", "remove max_window, or shorten it");
    }
    if (consumer.source().expires()) {
      problems.error(
          spec.at(),
          "CHANGES does not show the rows that expire from %s, so the target would keep them"
              .formatted(consumer.source().brief()),
          "remove its expire_after, and delete old rows with DELETE");
    }
  }
}
