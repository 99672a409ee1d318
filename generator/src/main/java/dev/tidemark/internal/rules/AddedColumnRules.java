package dev.tidemark.internal.rules;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Checks the columns that Tidemark adds against the table's own, and against BigQuery's limits. */
public final class AddedColumnRules {
  private static final String RESERVED_PREFIX = "tidemark_";
  public static final int MAX_FUNCTION_COLUMNS = 1024;
  public static final int MAX_FUNCTION_COLUMN_NAME = 128;

  private AddedColumnRules() {}

  static void check(Descriptor descriptor, Problems problems) {
    Map<String, Location> added = added(descriptor, problems);
    EventTime rule = descriptor.eventTime();
    // A consumer copies every declared column, whatever the views expose.
    List<Column> shown = descriptor.expose().filter(descriptor.table().columns());
    List<Column> read = descriptor.consumers().isEmpty() ? shown : descriptor.table().columns();
    for (Column column : read) {
      boolean replaced = rule != null && column.isNamed(rule.names().time());
      boolean clashes = added.containsKey(Text.lower(column.name())) && !replaced;
      if (clashes && column.isNamed(Appends.COMMITTED_AT)) {
        problems.error(
            column.at(),
            "the column '"
                + column.name()
                + "' clashes with the commit time that 'appends' and 'changes' add",
            descriptor.consumers().isEmpty()
                ? "rename it, or hide it with expose: {except: [committed_at]}"
                : "rename it, or, if the table is not managed here, leave it undeclared and set"
                    + " lookback: none");
      } else if (clashes && shown.contains(column)) {
        problems.error(
            column.at(),
            "the column '" + column.name() + "' clashes with one that the views add",
            "give the added one another name under event_time.names, or switch it off there with"
                + " none");
      }
    }
    if (descriptor.lateData() != null
        || descriptor.appends() != null
        || descriptor.changes() != null
        || descriptor.health() != null) {
      descriptor
          .table()
          .columns()
          .forEach(column -> checkShadowing(column.name(), column.at(), problems));
      added.forEach((name, at) -> checkShadowing(name, at, problems));
    }
    if (descriptor.lateData() != null && rule != null) {
      checkFunctionLimits(shown, rule, descriptor.lateData().at(), problems);
    }
    if (shown.isEmpty() && !descriptor.table().columns().isEmpty()) {
      problems.error(
          descriptor.at(), "'expose' leaves none of this table's columns", "keep at least one");
    }
  }

  /** The added columns by lower-case name. */
  private static Map<String, Location> added(Descriptor descriptor, Problems problems) {
    Map<String, Location> added = new HashMap<>();
    if (descriptor.appends() != null || descriptor.changes() != null) {
      added.put(Appends.COMMITTED_AT, descriptor.at());
    }
    if (descriptor.changes() != null) {
      added.put("change_type", descriptor.changes().at());
      added.put("change_is_for_update", descriptor.changes().at());
    }
    EventTime rule = descriptor.eventTime();
    if (rule != null) {
      List<String> names = new ArrayList<>(rule.names().diagnostics());
      names.add(rule.names().time());
      for (String name : names) {
        if (added.put(Text.lower(name), rule.at()) != null || name.equalsIgnoreCase("t")) {
          problems.error(
              rule.at(),
              "the name '" + name + "' is already in use in the generated SQL",
              "choose another under 'as' or 'names'");
        }
      }
    }
    return added;
  }

  private static void checkShadowing(String name, Location at, Problems problems) {
    if (Text.lower(name).startsWith(RESERVED_PREFIX)) {
      problems.error(
          at,
          "the column '" + name + "' could shadow a parameter of the generated SQL",
          "rename it; names that start with " + RESERVED_PREFIX + " are reserved");
    }
  }

  private static void checkFunctionLimits(
      List<Column> shown, EventTime rule, Location at, Problems problems) {
    int count =
        shown.size()
            + rule.names().diagnostics().size()
            + (Column.find(shown, rule.names().time()) == null ? 1 : 0);
    if (count > MAX_FUNCTION_COLUMNS) {
      problems.error(
          at,
          "the range function would return "
              + Text.number(count)
              + " columns, and BigQuery allows 1,024",
          "narrow it with expose: {only: [...]} or {except: [...]}");
    }
    for (Column column : shown) {
      if (Text.length(column.name()) > MAX_FUNCTION_COLUMN_NAME) {
        problems.error(
            column.at(),
            "a table function can't return a column whose name is longer than 128 characters",
            "shorten it, or hide it with expose: {except: [...]}");
      }
    }
  }
}
