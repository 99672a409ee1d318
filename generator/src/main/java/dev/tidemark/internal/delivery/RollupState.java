package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Literals;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The table that says how the last commit left each summary, and each of their working tables. */
public record RollupState(BoundConsumer consumer) {
  static final String COUNTED_AFTER = "counted_after";
  private static final String TABLE = "rollup_table";
  private static final Expr ROW_COUNT = Sql.name("row_count");
  private static final Expr TARGET_COUNT = Sql.name("target_count");

  /** Null if the consumer has no summaries. */
  public @Nullable Table table() {
    Location at = consumer.spec().at();
    return consumer.summaries().isEmpty()
        ? null
        : Bookkeeping.table(
            consumer,
            "rollups",
            "How "
                + consumer.address()
                + " left each rollup. One that is found otherwise is rebuilt.",
            List.of(
                Column.described(TABLE, TypeKind.STRING, at, "The rollup's full name."),
                Column.described(
                    "definition",
                    TypeKind.STRING,
                    at,
                    "A hash of its period, groups, filter and measures."),
                Column.described(
                    "watermark",
                    TypeKind.TIMESTAMP,
                    at,
                    "The consumer's watermark when the rollup was last kept up."),
                Column.described(
                    "row_count", TypeKind.INT64, at, "The rows that the rollup had then."),
                Column.described(
                    "target_count", TypeKind.INT64, at, "The rows that the target had then."),
                Column.described(
                    Watermark.REPLAYED_AT,
                    TypeKind.TIMESTAMP,
                    at,
                    "The last replay that it has kept up with."),
                Column.described(
                    COUNTED_AFTER,
                    TypeKind.TIMESTAMP,
                    at,
                    "Periods up to this time lack rows that had expired from the target.")));
  }

  private ObjectName name() {
    return requireNonNull(table()).name();
  }

  /** A record without a count lets the next call replace whatever the table has. */
  public String adoption(Table rollup) {
    return "INSERT INTO "
        + Identifiers.quote(name())
        + " ("
        + TABLE
        + ") VALUES ("
        + Literals.string(rollup.name().toString())
        + ");";
  }

  /** A count without a filter reads no bytes. */
  Statement countTarget() {
    return consumer.summaries().isEmpty()
        ? Statement.NOTHING
        : Statement.of(
            Statement.comment(
                "If the target has gained or lost rows since the last commit, its rollups are"
                    + " rebuilt."),
            Variables.HELD.set(rowCount(consumer.target())));
  }

  /**
   * True if the table is new or changed, or if it or its basis is not as the last commit left it.
   */
  Condition isStale(Upkeep plan, Table kept, Delta delta) {
    return Condition.any(
        delta.isPartial(),
        Condition.exists(
                From.table(name()),
                isAsLeft(plan, kept),
                TARGET_COUNT.eq(delta.counts().held().value()).isNotFalse())
            .not());
  }

  private Condition isAsLeft(Upkeep plan, Table kept) {
    Partition partition = kept.partition();
    boolean expires = partition != null && partition.expireAfter().value() != null;
    return Condition.all(
        Condition.all(
            Sql.name(TABLE).eq(id(kept)), Sql.name("definition").eq(definition(plan, kept))),
        Condition.all(
            Sql.name("watermark").eq(Variables.WATERMARK.value()),
            Sql.name(Watermark.REPLAYED_AT).isSame(Variables.REPLAYED.value())),
        expires ? accountsFor(kept) : ROW_COUNT.eq(rowCount(kept)));
  }

  private static Condition accountsFor(Table kept) {
    return Condition.any(ROW_COUNT.isNull(), ROW_COUNT.ge(rowCount(kept)));
  }

  /** Comes before a rebuild deletes a rollup's rows. */
  Statement requireOwnRows(Table rollup) {
    return Statement.when(
        Condition.all(
            rowCount(rollup).gt(0),
            Condition.exists(
                    From.table(name()), Sql.name(TABLE).eq(id(rollup)), accountsFor(rollup))
                .not()),
        Statement.raise(
            Sql.string(
                new Watermark(consumer)
                    .stopped(rollup.name().brief() + " has rows that it did not write.")),
            Sql.string(" Move them to another table. Or, to have them replaced, run:"),
            Sql.string(" " + adoption(rollup))));
  }

  /**
   * The stored time after which a rollup has counted every row. A rollup that missed a change gets
   * the other one. Version 1 of this table has no count of the target, and its rollups left rows
   * out.
   */
  Expr countedAfter(RollupPlan plan, Expr otherwise) {
    List<Table> kept = plan.tables();
    return Select.of(
            Choices.choose(
                Aggregates.count(TARGET_COUNT).eq(Sql.number(kept.size())),
                Aggregates.max(Sql.name(COUNTED_AFTER)),
                otherwise))
        .from(From.table(name()))
        .where(Condition.any(kept.stream().map(each -> isAsLeft(plan, each)).toList()))
        .value();
  }

  /** A rollup that is no longer described keeps its record, which shows whose its rows are. */
  Statement record(List<Upkeep> plans, Scope scope, Delta delta) {
    Table state = table();
    if (state == null) {
      return Statement.NOTHING;
    }
    Expr grown = Variables.HELD.value().plus(Variables.WRITTEN.value());
    boolean expires = consumer.outlivesTarget();
    List<List<Expr>> rows = new ArrayList<>();
    for (Upkeep plan : plans) {
      Table basis = plan.summary().basis().table();
      for (Table kept : plan.tables()) {
        List<Expr> row =
            new ArrayList<>(
                List.of(
                    id(kept),
                    definition(plan, kept),
                    Variables.END.value(),
                    rowCount(kept),
                    basis.equals(consumer.target()) ? Variables.HELD.value() : rowCount(basis),
                    scope.replayed()));
        if (expires) {
          row.add(OlderPeriods.countedAfter(consumer, plan.summary()).value());
        }
        rows.add(row);
      }
    }
    return Statement.of(
        Variables.HELD.set(
            expires
                ? rowCount(consumer.target())
                : delta.removes() ? grown.minus(Variables.REMOVED.value()) : grown),
        clear(state, rows, scope),
        Dml.insert(
            state.name(),
            state.columns().stream().map(Column::name).limit(rows.get(0).size()).toList(),
            Select.union(rows.stream().map(Select::of).toList(), false)));
  }

  /** TRUNCATE is free, and serves while the table is known to hold no other records. */
  private static Statement clear(Table state, List<List<Expr>> rows, Scope scope) {
    Statement delete =
        Dml.delete(
            From.table(state.name()),
            Sql.name(TABLE).isIn(Lists.of(rows.stream().map(row -> row.get(0)).toList())));
    return scope instanceof Scope.Window
        ? new Statement.Choice(
            Condition.all(Seal.INTACT.isTrue(), rowCount(state).eq(Sql.number(rows.size()))),
            Dml.truncate(state.name()),
            delete)
        : delete;
  }

  private static Expr id(Table kept) {
    return Sql.string(kept.name().toString());
  }

  private Expr definition(Upkeep plan, Table kept) {
    return Sql.string(plan.fingerprint(kept, new Fingerprints(consumer)));
  }

  static Expr rowCount(Table table) {
    Row row = Row.beside(table.columns());
    return table.requiresFilter()
        ? Select.of(Aggregates.countRows())
            .from(row.of(table.name()))
            .where(PartitionSql.everything(table, row))
            .value()
        : Aggregates.rowsOf(From.table(table.name()));
  }
}
