package dev.tidemark.internal.rules;

import static dev.tidemark.internal.value.Sequences.concat;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problem;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Checks the columns that Tidemark adds against a table's own, and against BigQuery's limits. */
public final class AddedColumnRules {
  private static final String RESERVED_PREFIX = "tidemark_";
  static final int MAX_FUNCTION_COLUMNS = 1024;
  private static final int MAX_FUNCTION_COLUMN_NAME = 128;

  private final Descriptor descriptor;
  private final List<Problem> found = new ArrayList<>();

  private AddedColumnRules(Descriptor descriptor) {
    this.descriptor = descriptor;
  }

  /**
   * What would go wrong if the descriptor's table had these columns: the declared or the live ones.
   */
  public static List<Problem> conflicts(Descriptor descriptor, List<Column> stored) {
    AddedColumnRules rules = new AddedColumnRules(descriptor);
    List<Column> columns =
        concat(stored, descriptor.computed().stream().map(ComputedColumn::column).toList());
    List<Column> shown = descriptor.shown().filter(columns);
    Map<String, Location> added = rules.added();
    rules.checkClashes(columns, added);
    if (descriptor.lateData() != null
        || descriptor.appends() != null
        || descriptor.changes() != null
        || descriptor.changeLog() != null
        || descriptor.health() != null) {
      columns.forEach(column -> rules.checkShadowing(column.name(), column.at()));
      added.forEach(rules::checkShadowing);
    }
    if (descriptor.lateData() != null && descriptor.eventTime() != null) {
      rules.checkFunctionLimits(shown, descriptor.eventTime(), descriptor.lateData().at());
    }
    if (shown.isEmpty() && !columns.isEmpty()) {
      rules.error(
          descriptor.at(), "'expose' leaves none of this table's columns", "keep at least one");
    }
    return rules.found;
  }

  private void checkClashes(List<Column> columns, Map<String, Location> added) {
    for (Column column : columns) {
      if (!added.containsKey(Text.lower(column.name()))) {
        continue;
      }
      boolean declared = Column.find(descriptor.columns(), column.name()) != null;
      boolean shown = descriptor.shown().shows(column.name());
      // A consumer copies every declared column, whatever the views expose.
      boolean consumed = declared && !descriptor.consumers().isEmpty();
      if (column.isNamed(Appends.COMMITTED_AT) && declared && (shown || consumed)) {
        error(
            column.at(),
            "the column '%s' clashes with the commit time that 'appends' and 'changes' add"
                .formatted(column.name()),
            consumed
                ? "rename it, or, if the table is not managed here, leave it undeclared and set"
                    + " lookback: none"
                : "rename it, or hide it with expose: {except: [committed_at]}");
      } else if (shown
          && (declared ? !descriptor.isReplaced(column.name()) : isAddedByViews(column))) {
        error(
            column.at(),
            "the column '" + column.name() + "' clashes with one that the views add",
            "give the added one another name under event_time, or hide this one with 'expose'");
      }
    }
  }

  private boolean isAddedByViews(Column column) {
    EventTime rule = descriptor.eventTime();
    return rule != null
        && (descriptor.isReplaced(column.name())
            || rule.names().diagnostics().stream().anyMatch(column::isNamed));
  }

  /** The added columns by lower-case name. */
  private Map<String, Location> added() {
    Map<String, Location> added = new HashMap<>();
    if (descriptor.appends() != null
        || descriptor.changes() != null
        || descriptor.isUpdatedInPlace()) {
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
          error(
              rule.at(),
              "the name '" + name + "' is already in use in the generated SQL",
              "choose another under 'as' or 'names'");
        }
      }
    }
    return added;
  }

  private void checkShadowing(String name, Location at) {
    if (name.regionMatches(true, 0, RESERVED_PREFIX, 0, RESERVED_PREFIX.length())) {
      error(
          at,
          "the column '" + name + "' could shadow a parameter of the generated SQL",
          "rename it; names that start with " + RESERVED_PREFIX + " are reserved");
    }
  }

  private void checkFunctionLimits(List<Column> shown, EventTime rule, Location at) {
    int count =
        shown.size()
            + rule.names().diagnostics().size()
            + (Column.find(shown, rule.names().time()) == null ? 1 : 0);
    if (count > MAX_FUNCTION_COLUMNS) {
      error(
          at,
          "the range function would return %s columns, and BigQuery allows 1,024"
              .formatted(Text.number(count)),
          "narrow it with expose: {only: [...]} or {except: [...]}");
    }
    for (Column column : shown) {
      if (Text.length(column.name()) > MAX_FUNCTION_COLUMN_NAME) {
        error(
            column.at(),
            "a table function can't return a column whose name is longer than 128 characters",
            "shorten it, or hide it with expose: {except: [...]}");
      }
    }
  }

  private void error(Location at, String message, String hint) {
    found.add(new Problem(Problem.Severity.ERROR, at, message, hint));
  }
}
