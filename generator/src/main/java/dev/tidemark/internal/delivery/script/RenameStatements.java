package dev.tidemark.internal.delivery.script;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.plan.ChangeLogPlan;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.DefinitionFacts;
import dev.tidemark.internal.delivery.plan.KeyPlan;
import dev.tidemark.internal.delivery.plan.Renames;
import dev.tidemark.internal.delivery.plan.Validation;
import dev.tidemark.internal.delivery.plan.ViewPlan;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Script;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Texts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Brings what a consumer has stored about its columns up to their new names. Each statement can be
 * run twice.
 */
public final class RenameStatements {
  private RenameStatements() {}

  public static List<String> of(Renames renames) {
    ConsumerPlan plan = renames.plan();
    ConsumerPlan former = renames.former();
    if (former == null) {
      return List.of();
    }
    List<Statement> statements = new ArrayList<>();
    statements.add(
        follow(
            plan.consumer().watermark(),
            plan.changes() == null ? KeyPlan.DEFINITION : ChangeLogPlan.DEFINITION,
            List.of(former.target().fingerprint()),
            List.of(plan.target().fingerprint())));
    statements.add(inFacts(former, plan));
    if (plan.target() instanceof ChangeLogPlan changes && changes.hasTraces()) {
      String before = ((ChangeLogPlan) former.target()).ofOrder();
      Expr trace = Sql.name(ChangeLogPlan.TRACE);
      statements.add(
          Dml.update(
                  From.table(changes.table().name()),
                  Map.of(
                      ChangeLogPlan.TRACE,
                      Texts.replaced(trace, '"' + before + '"', '"' + changes.ofOrder() + '"')),
                  trace.isNotNull())
              .onlyIf(!before.equals(changes.ofOrder())));
    }
    if (plan.viewState() != null) {
      statements.add(
          follow(plan.viewState().name(), ViewPlan.DEFINITION, ofViews(former), ofViews(plan)));
    }
    for (Column column : plan.consumer().source().columns()) {
      if (plan.rejected() != null && renames.isPending(column)) {
        statements.add(inEntries(plan, column));
      }
    }
    return statements.stream()
        .filter(each -> !each.isNothing())
        .map(each -> Script.of(each, null).sql())
        .toList();
  }

  private static List<String> ofViews(ConsumerPlan plan) {
    return plan.allViews().stream()
        .flatMap(view -> view.kept().stream())
        .map(ViewPlan.Kept::fingerprint)
        .toList();
  }

  private static Statement follow(
      ObjectName table, String column, List<String> before, List<String> after) {
    Map<Condition, Expr> moves = moves(Sql.name(column), before, after);
    return Dml.update(
            From.table(table),
            Map.of(column, Choices.firstThatHolds(moves, Sql.name(column))),
            Condition.any(List.copyOf(moves.keySet())))
        .onlyIf(!moves.isEmpty());
  }

  private static Map<Condition, Expr> moves(Expr value, List<String> before, List<String> after) {
    Map<Condition, Expr> moves = new LinkedHashMap<>();
    for (int i = 0; i < before.size(); i++) {
      if (!before.get(i).equals(after.get(i))) {
        moves.put(value.eq(Sql.string(before.get(i))), Sql.string(after.get(i)));
      }
    }
    return moves;
  }

  private static Statement inFacts(ConsumerPlan former, ConsumerPlan plan) {
    Expr fact = Sql.name("fact");
    Map<Condition, Expr> moves = moves(fact, former.facts().all(), plan.facts().all());
    return Dml.update(
            From.table(plan.consumer().watermark()),
            Map.of(
                DefinitionFacts.STORED,
                Select.of(Choices.firstThatHolds(moves, fact))
                    .from(From.unnest(Sql.name(DefinitionFacts.STORED), fact.sql()))
                    .array()))
        .onlyIf(!moves.isEmpty());
  }

  /** An entry names a stored column in its row, and a computed one among its failed checks. */
  private static Statement inEntries(ConsumerPlan plan, Column column) {
    String was = requireNonNull(column.was());
    Expr row = Sql.name(Validation.SOURCE_ROW);
    Condition hasIt = Jsons.member(row, List.of(was)).isNotNull();
    Map<String, Expr> values = new LinkedHashMap<>();
    values.put(
        Validation.SOURCE_ROW, Choices.choose(hasIt, Jsons.renamed(row, was, column.name()), row));
    boolean isStored = plan.consumer().source().table().column(column.name()) != null;
    if (!isStored) {
      Expr name = Sql.name("name");
      values.put(
          Validation.FAILED_CHECKS,
          Select.of(Choices.choose(name.eq(Sql.string(was)), Sql.string(column.name()), name))
              .from(From.numbered(Sql.name(Validation.FAILED_CHECKS), "name", "place"))
              .orderBy(Sql.name("place"))
              .array());
    }
    return Dml.update(From.table(plan.rejectedName()), values, hasIt.onlyIf(isStored));
  }
}
