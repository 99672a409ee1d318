package dev.tidemark.internal.delivery.view;

import static dev.tidemark.internal.value.Sequences.onlyIf;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.State;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.RollupPlan;
import dev.tidemark.internal.delivery.plan.ViewPlan;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Literals;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the views that are not as the last commit left them, and records how this one leaves them.
 * The watermark's row has a checksum of that record. Counting rows is free, so a commit that finds
 * the same checksum need not read it.
 *
 * @param delta the target's
 */
public record ViewState(Context context, Table state, Delta delta) implements Operator {
  /** The rows of the target. */
  public static final Variable HELD = Variables.count("held");

  private static final Variable SIZES = Variable.arrayOf("tidemark_sizes", TypeKind.INT64);
  private static final Variable RECORDS = Variables.count("records");
  private static final Variable CHECKSUM = Variables.text("checksum");
  private static final Variable FOREIGN = Variables.text("foreign");
  private static final Row KEPT = new Row("kept");
  private static final Row LAST = new Row("last");
  private static final Expr NAME = Sql.name("name");
  private static final Expr SIZE = Lists.at(SIZES, Sql.name("place"));

  /** One table of a view. */
  private record Entry(ViewPlan view, ViewPlan.Kept kept) {
    Table table() {
      return kept.table();
    }

    Table basis() {
      return view.summary().basis().table();
    }
  }

  private List<Entry> entries() {
    return context.plan().allViews().stream()
        .flatMap(view -> view.watched().stream().map(kept -> new Entry(view, kept)))
        .toList();
  }

  private boolean anyExpires() {
    return entries().stream().anyMatch(each -> each.table().expiry() != null);
  }

  private boolean anyIsOfSessions() {
    return entries().stream().anyMatch(each -> !each.basis().name().equals(delta.basis().name()));
  }

  private Variable tables() {
    return new Variable(
        "tidemark_tables",
        "ARRAY<STRUCT<name STRING, fingerprint STRING, is_delivered BOOL"
            + (anyExpires() ? ", expires BOOL" : "")
            + (anyIsOfSessions() ? ", basis INT64" : "")
            + ">>");
  }

  private From listed() {
    return From.numbered(tables(), KEPT.alias(), "place");
  }

  @Override
  public void declare(State stored) {
    stored.keep(CHECKSUM, Watermark.CHECKSUM);
    for (Map<Variable, Expr> values : List.of(stored.reads, stored.next)) {
      values.put(Variables.STALE, Variables.STALE.noElements());
      values.put(Variables.AFRESH, Condition.FALSE);
    }
    // The target is not counted afresh, or rows that expire at once would go unnoticed.
    stored.recounts.put(
        HELD,
        context.consumer().outlivesTarget()
            ? Target.rowCount(delta.basis())
            : HELD.plus(Variables.WRITTEN).minus(Variables.REMOVED));
    stored.recounts.put(SIZES, sizes());
    List.of(stored.doubts, stored.mends)
        .forEach(tests -> tests.add(Variables.INTACT.holds().not()));
  }

  private Statement list() {
    List<Entry> entries = entries();
    List<ObjectName> names = entries.stream().map(each -> each.table().name()).toList();
    boolean expires = anyExpires();
    boolean hasBasis = anyIsOfSessions();
    return tables()
        .set(
            Lists.onLines(
                entries.stream()
                    .map(
                        each -> {
                          List<Expr> fields =
                              new ArrayList<>(
                                  List.of(
                                      Sql.string(each.table().name().toString()),
                                      Sql.string(each.kept().fingerprint()),
                                      Condition.of(each.kept().equals(each.view().kept().get(0)))));
                          fields.addAll(
                              onlyIf(expires, Condition.of(each.table().expiry() != null)));
                          fields.addAll(
                              onlyIf(hasBasis, Sql.number(names.indexOf(each.basis().name()))));
                          return Structs.tuple(fields);
                        })
                    .toList()));
  }

  private Expr sizes() {
    return Lists.of(entries().stream().map(each -> Target.rowCount(each.table())).toList());
  }

  private Expr checksum(Variable watermark, Variable replayed) {
    return Jsons.checksum(List.of(tables(), SIZES, HELD, watermark, replayed, RECORDS));
  }

  @Override
  public Statement inspect() {
    return Statement.of(
        list(),
        Statement.setAll(
            List.of(HELD, RECORDS, SIZES),
            List.of(Target.rowCount(delta.basis()), Target.rowCount(state), sizes())),
        Variables.INTACT.set(
            CHECKSUM.eq(checksum(Variables.WATERMARK, Variables.REPLAYED)).isTrue()));
  }

  @Override
  public Statement apply() {
    return Statement.when(
        Variables.INTACT.holds().not(),
        findStale(),
        Statement.raiseIf(
            FOREIGN.isNotNull(),
            context.stopped(""),
            FOREIGN,
            " has rows that it did not write. Move them to another table. Or, to have them"
                + " replaced, run:",
            " " + adopting(state) + "'",
            FOREIGN,
            "');"));
  }

  @Override
  public Statement repair() {
    return Statement.of(
        Variables.INTACT.set(Condition.FALSE), findStale(), Variables.AFRESH.set(Condition.TRUE));
  }

  /** A record without a count lets the next call replace whatever the table has. */
  public static String adoption(Table state, Table view) {
    return adopting(state) + Literals.string(view.name().toString()) + ");";
  }

  private static String adopting(Table state) {
    return "INSERT INTO " + Identifiers.quote(state.name()) + " (" + ViewPlan.TABLE + ") VALUES (";
  }

  private Statement findStale() {
    Condition isStale = Sql.flag("is_stale");
    Condition isForeign = Sql.flag("is_foreign");

    Select found =
        Select.of(
                NAME,
                Aggregates.any(
                        Condition.all(
                            isAsLeft(),
                            Sql.name(ViewPlan.BASIS_COUNT).eq(sizeOfBasis()).isNotFalse()))
                    .isNotTrue()
                    .as(isStale),
                Aggregates.any(
                        Condition.any(
                            Sql.name("is_delivered").holds().not(),
                            SIZE.eq(0),
                            Condition.all(Sql.name(ViewPlan.TABLE).isNotNull(), accountsForRows())))
                    .not()
                    .as(isForeign))
            .from(listed().leftJoin(LAST.of(state.name())).on(Sql.name(ViewPlan.TABLE).eq(NAME)))
            .groupBy(1);
    Map<Variable, Expr> figures =
        new LinkedHashMap<>(
            Map.of(Variables.STALE, Aggregates.knownValues(Choices.only(isStale, NAME))));
    figures.put(Variables.AFRESH, Aggregates.any(isStale));
    figures.put(FOREIGN, Aggregates.min(Choices.only(isForeign, NAME)));
    return Statement.of(
        Statement.comment(
            "A table that is new or changed is filled again. So is one that has gained or lost"
                + " rows, or whose basis has."),
        Statement.setFrom(figures, found.rows()),
        Statement.when(Variables.BUSY.holds().not(), delta.stageEmpty()));
  }

  private Expr sizeOfBasis() {
    Expr basis = Sql.name("basis");
    return anyIsOfSessions() ? Choices.choose(basis.lt(0), HELD, Lists.at(SIZES, basis)) : HELD;
  }

  private static Condition accountsForRows() {
    return Sql.name(ViewPlan.ROW_COUNT).ge(SIZE).isNotFalse();
  }

  private Condition isAsLeft() {
    return Condition.all(
        Sql.name(ViewPlan.DEFINITION).eq(Sql.name("fingerprint")),
        Sql.name(Watermark.COLUMN).eq(Variables.WATERMARK),
        Sql.name(Watermark.REPLAYED_AT).isSame(Variables.REPLAYED),
        Condition.any(
            Sql.name(ViewPlan.ROW_COUNT).eq(SIZE),
            Condition.all(Sql.name("expires").holds(), accountsForRows()).onlyIf(anyExpires())));
  }

  /**
   * The stored time after which a rollup has counted every row. A rollup that missed a change gets
   * the other one. Version 1 of this table has no count of the target, and its rollups left rows
   * out.
   */
  Expr countedAfter(RollupPlan plan, Expr otherwise) {
    return Select.of(
            Choices.choose(
                Aggregates.count(Sql.name(ViewPlan.BASIS_COUNT)).eq(plan.kept().size()),
                Aggregates.max(Sql.name(ViewPlan.COUNTED_AFTER)),
                otherwise))
        .from(listed().join(LAST.of(state.name())).on(Sql.name(ViewPlan.TABLE).eq(NAME)))
        .where(
            NAME.isIn(
                Lists.of(
                    plan.kept().stream()
                        .map(each -> Sql.string(each.table().name().toString()))
                        .toList())),
            isAsLeft())
        .value();
  }

  /** A view that is no longer described keeps its record, which shows whose its rows are. */
  @Override
  public Statement record() {
    boolean expires = context.consumer().outlivesTarget();
    List<Expr> row =
        new ArrayList<>(
            List.of(
                NAME,
                Sql.name("fingerprint"),
                Variables.END,
                SIZE,
                sizeOfBasis(),
                Variables.NEXT_REPLAYED));
    if (expires) {
      row.add(
          Lists.at(
              Lists.of(
                  entries().stream().map(each -> OlderPeriods.countedAfter(each.view())).toList()),
              Sql.name("place")));
    }
    return Statement.of(
        new Statement.Choice(
            Condition.all(Variables.INTACT.holds(), RECORDS.eq(Lists.length(SIZES))),
            Dml.truncate(state.name()),
            Statement.of(
                Dml.delete(
                    From.table(state.name()),
                    Sql.name(ViewPlan.TABLE).isIn(Select.of(NAME).from(From.unnest(tables())))),
                RECORDS.set(RECORDS.minus(Sql.ROW_COUNT).plus(Lists.length(SIZES))))),
        Dml.insert(
            state.name(),
            state.columns().stream().map(Column::name).limit(row.size()).toList(),
            Select.of(row).from(listed())),
        CHECKSUM.set(checksum(Variables.END, Variables.NEXT_REPLAYED)));
  }
}
