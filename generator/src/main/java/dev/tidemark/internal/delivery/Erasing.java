package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Erasure;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes the rows of the listed keys out of every table that a consumer writes, in the first commit
 * after the list has changed.
 */
record Erasing(BoundConsumer consumer, Erasure erasure) {
  static final Condition IS_DUE = Watches.ERASING.isTrue();

  /** Null for a table without {@code erase}. */
  static @Nullable Erasing of(BoundConsumer consumer) {
    Erasure erasure = consumer.source().erasure();
    return erasure == null ? null : new Erasing(consumer, erasure);
  }

  private UserSql keys() {
    return new Watches(consumer).pinned(erasure.keys());
  }

  Condition isListed(Expr key) {
    return key.isIn(keys());
  }

  Condition isUnlisted(Expr key) {
    return key.isIn(keys()).isNotTrue();
  }

  /** For a row with the target's columns. */
  Expr keyInTarget(Row row) {
    return row.column(requireNonNull(consumer.inTarget(erasure.key())));
  }

  /**
   * True if an erased row can have beaten a copy that bears another key, or none. That copy then
   * wins. With {@code start: now}, or a target that expires by a time of its own, the source can't
   * say which copies count.
   */
  static boolean revives(BoundConsumer consumer) {
    Erasure erasure = consumer.source().erasure();
    Dedupe dedupe = consumer.source().dedupe();
    return erasure != null
        && dedupe != null
        && dedupe.key().stream().noneMatch(erasure.key()::isSameAs)
        && consumer.spec().start() == ConsumerSpec.Start.BACKFILL
        && !RowTime.expiresByAnother(consumer);
  }

  /** Comes once the target's change is staged, and adds to it. */
  Statement section(List<Column> wanted) {
    Target target = new Target(consumer);
    Condition listed = Condition.all(target.everything(), isListed(keyInTarget(target.row())));
    return new Statement.Section(
        "Erase the keys that " + erasure.list().brief() + " lists, if it has changed.",
        List.of(),
        Statement.when(
            IS_DUE,
            target.addRemoved(wanted, listed),
            target.delete(listed, unused -> Condition.NONE),
            Variables.REMOVED.add(Sql.ROW_COUNT),
            Screening.of(consumer).setsAside()
                ? new Rejected(consumer).erase(this)
                : Statement.NOTHING));
  }

  /**
   * Nothing can be subtracted from a period that has expired from the target, but a key's own
   * groups can go.
   */
  Statement fromOlderPeriods(List<RollupPlan> rollups) {
    Row old = Aliases.of(consumer).old();
    List<Statement> deletes = new ArrayList<>();
    for (RollupPlan plan : consumer.outlivesTarget() ? rollups : List.<RollupPlan>of()) {
      plan.rollup().by().stream()
          .filter(this::isKey)
          .forEach(
              group ->
                  plan.tables()
                      .forEach(
                          table ->
                              deletes.add(
                                  Dml.delete(
                                      old.of(table.name()),
                                      Condition.all(
                                          PartitionSql.ifRequired(table, old),
                                          isListed(old.column(group.column().name())))))));
    }
    return deletes.isEmpty()
        ? Statement.NOTHING
        : Statement.section(
            "Erase those keys' groups in the periods that have expired from the target.",
            Statement.when(IS_DUE, Statement.of(deletes)));
  }

  /** True for a column or field of the target that holds the key unchanged, under any name. */
  boolean isKey(ColumnRef column) {
    return consumer.assignments().stream()
        .anyMatch(
            each ->
                each instanceof BoundConsumer.Copied copied
                    && copied.from().isNamed(erasure.key().root())
                    && column.isSameAs(erasure.key().under(each.target().name())));
  }

  /** The target's columns that hold the key, or text that is made from it without a lookup. */
  List<Column> revealing() {
    Lineage lineage = new Lineage(consumer);
    String name = Text.lower(erasure.key().column().name());
    List<BoundConsumer.Assignment> derived =
        lineage.of(sql -> !lineage.looksUp(sql) && sql.mayRead(name)).assignments();
    return consumer.assignments().stream()
        .filter(
            each ->
                (each instanceof BoundConsumer.Copied copied
                        && copied.from().isNamed(erasure.key().root()))
                    || (derived.contains(each)
                        && EnumSet.of(
                                TypeKind.STRING,
                                TypeKind.BYTES,
                                TypeKind.JSON,
                                TypeKind.STRUCT,
                                erasure.key().kind())
                            .contains(each.target().kind())))
        .map(BoundConsumer.Assignment::target)
        .toList();
  }
}
