package dev.tidemark.internal.warehouse.plan;

import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.syntax.Identifiers;
import java.util.List;

/** The spelling of ALTER TABLE statements. */
public final class AlterTable {
  private AlterTable() {}

  public static String withAction(ObjectName table, String action) {
    return start(table) + " " + action + ";";
  }

  /** Each action on a line of its own. */
  public static String withActions(ObjectName table, List<String> actions) {
    return start(table) + "\n  " + String.join(",\n  ", actions) + ";";
  }

  public static String setOption(ObjectName table, String option, String value) {
    return withAction(table, "SET OPTIONS (" + option + " = " + value + ")");
  }

  private static String start(ObjectName table) {
    return "ALTER TABLE " + Identifiers.quote(table);
  }

  public static String dropColumns(ObjectName table, List<String> names) {
    return withActions(
        table, names.stream().map(name -> "DROP COLUMN " + Identifiers.quote(name)).toList());
  }

  /** Renames the table to {@code <name>_old}. */
  public static String moveAside(ObjectName table) {
    return withAction(table, "RENAME TO " + Identifiers.backticks(table.withSuffix("old").name()));
  }
}
