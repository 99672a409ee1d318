package dev.tidemark.internal.delivery.script;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.delivery.plan.ChangeLogPlan;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.KeyPlan;
import dev.tidemark.internal.delivery.plan.Renames;
import dev.tidemark.internal.delivery.plan.ViewPlan;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Literals;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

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
    List<String> statements = new ArrayList<>();
    ObjectName watermark = plan.consumer().watermark();
    if (plan.target() instanceof KeyPlan keys) {
      statements.addAll(
          follow(
              watermark,
              KeyPlan.DEFINITION,
              List.of(((KeyPlan) former.target()).fingerprint()),
              List.of(keys.fingerprint())));
    } else if (plan.target() instanceof ChangeLogPlan changes) {
      statements.addAll(
          follow(
              watermark,
              ChangeLogPlan.DEFINITION,
              List.of(((ChangeLogPlan) former.target()).fingerprint()),
              List.of(changes.fingerprint())));
    }
    if (plan.viewState() != null) {
      statements.addAll(
          follow(plan.viewState().name(), ViewPlan.DEFINITION, ofViews(former), ofViews(plan)));
    }
    Table table = plan.rejected();
    if (table != null) {
      plan.consumer().source().columns().stream()
          .filter(renames::isPending)
          .forEach(
              column ->
                  statements.add(
                      inEntries(
                          table.name(),
                          column,
                          plan.consumer().source().table().column(column.name()) != null)));
    }
    return statements;
  }

  private static List<String> ofViews(ConsumerPlan plan) {
    return plan.allViews().stream()
        .flatMap(view -> view.kept().stream())
        .map(ViewPlan.Kept::fingerprint)
        .toList();
  }

  private static List<String> follow(
      ObjectName table, String column, List<String> before, List<String> after) {
    Map<String, String> moves = new LinkedHashMap<>();
    IntStream.range(0, before.size())
        .filter(i -> !before.get(i).equals(after.get(i)))
        .forEach(i -> moves.put(Literals.string(before.get(i)), Literals.string(after.get(i))));
    return moves.isEmpty()
        ? List.of()
        : List.of(
            "UPDATE "
                + Identifiers.quote(table)
                + " SET "
                + column
                + " = CASE "
                + column
                + moves.entrySet().stream()
                    .map(move -> "\n  WHEN " + move.getKey() + " THEN " + move.getValue())
                    .collect(joining())
                + " END\nWHERE "
                + column
                + " IN ("
                + String.join(", ", moves.keySet())
                + ");");
  }

  /** An entry names a stored column in its row, and a computed one among its failed checks. */
  private static String inEntries(ObjectName rejected, Column column, boolean isStored) {
    String was = requireNonNull(column.was());
    UnaryOperator<String> path = name -> Literals.string("$.\"" + name + "\"");
    String member = "source_row[" + Literals.string(was) + "]";
    String update =
        "UPDATE "
            + Identifiers.quote(rejected)
            + " SET\n  source_row = IF("
            + member
            + " IS NULL, source_row, JSON_SET(JSON_REMOVE(source_row, "
            + path.apply(was)
            + "), "
            + path.apply(column.name())
            + ", "
            + member
            + "))";
    return isStored
        ? update + "\nWHERE " + member + " IS NOT NULL;"
        : update
            + ",\n  failed_checks = ARRAY(SELECT IF(name = "
            + Literals.string(was)
            + ", "
            + Literals.string(column.name())
            + ", name) FROM UNNEST(failed_checks) AS name WITH OFFSET AS place ORDER BY place)\n"
            + "WHERE TRUE;";
  }
}
