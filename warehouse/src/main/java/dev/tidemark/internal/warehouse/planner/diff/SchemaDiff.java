package dev.tidemark.internal.warehouse.planner.diff;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnType;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.RoundingRule;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.rest.RestFields;
import dev.tidemark.internal.syntax.ColumnSql;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.plan.AlterTable;
import dev.tidemark.internal.warehouse.plan.Change;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Plan;
import dev.tidemark.internal.warehouse.plan.Refusal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Compares declared columns with live ones, by name, at every depth. */
final class SchemaDiff {
  /** The live fields, with only what a patch must change changed. */
  final List<Resource> patched;

  /** New top-level columns, which DDL adds. */
  final List<Column> added = new ArrayList<>();

  /** The new names of top-level columns, by their live ones. */
  final Map<String, String> renamed = new LinkedHashMap<>();

  /** Top-level columns with a wider type somewhere in them, as they will be. */
  final List<Column> widened = new ArrayList<>();

  /** Top-level columns whose default is to be set or cleared. */
  final List<Column> defaults = new ArrayList<>();

  /** Differences that can't be removed in place. */
  final List<String> incompatible = new ArrayList<>();

  /** The table's columns once every change is made. */
  final List<Column> result;

  private final Findings findings;
  private final Set<String> fixed;
  private final Set<String> unrenamable;

  /** True if a call fills the table, so that a column which it leaves behind concerns no one. */
  private final boolean isWorkingTable;

  private int widenings;

  /** A field as it is patched, and as it finally is. */
  private record Merged(Resource patched, Column result) {}

  /**
   * {@code fixed} names, in lower case, the columns whose type BigQuery won't change, and {@code
   * unrenamable} those whose name it won't.
   */
  SchemaDiff(
      List<Column> wanted,
      List<Resource> live,
      Set<String> fixed,
      Set<String> unrenamable,
      boolean isWorkingTable,
      Findings findings) {
    this.isWorkingTable = isWorkingTable;
    this.unrenamable = unrenamable;
    this.findings = findings;
    this.fixed = fixed;
    List<Merged> merged = level(wanted, live, "");
    this.patched = merged.stream().limit(live.size()).map(Merged::patched).toList();
    this.result = merged.stream().map(Merged::result).toList();
  }

  /** Live fields keep their order, and new ones go last. */
  private List<Merged> level(List<Column> wanted, List<Resource> live, String parent) {
    Map<String, Column> unmatched = Column.index(wanted);
    List<Merged> merged = new ArrayList<>();
    List<Column> stored = live.stream().map(RestFields::column).toList();
    List<Column> leftBehind = new ArrayList<>();
    for (Resource field : live) {
      Column current = RestFields.column(field);
      Column column = unmatched.remove(Text.lower(current.name()));
      Column successor =
          column != null
              ? null
              : wanted.stream()
                  .filter(each -> current.name().equalsIgnoreCase(each.was()))
                  .findFirst()
                  .orElse(null);
      if (successor != null && Column.find(stored, successor.name()) == null) {
        column = unmatched.remove(Text.lower(successor.name()));
        rename(current, successor, parent);
      } else if (successor != null) {
        refuseBoth(current, successor, parent);
      }
      if (column == null) {
        if (!isWorkingTable && !isGenerated(current)) {
          leftBehind.add(current);
          findings.warn(
              Plan.Topic.KEPT_COLUMN,
              "The column " + parent + current.name() + " is not in the descriptor. It is kept.");
        }
        merged.add(new Merged(field, current));
      } else {
        merged.add(existing(column, current, field, parent));
      }
    }
    for (Column column : unmatched.values()) {
      askIfRenamed(column, leftBehind, parent);
      if (column.mode() == Column.Mode.REQUIRED) {
        incompatible.add(
            parent + column.name() + " is new and REQUIRED, but old rows have no value for it");
      } else {
        findings.change(Change.Type.ADD_COLUMN, parent + column.name(), null, column.typeName());
      }
      if (parent.isEmpty()) {
        added.add(column.withDefault(Setting.unstated()));
        compareDefault(column, null);
      }
      merged.add(new Merged(RestFields.field(column), column));
    }
    return merged;
  }

  private void rename(Column current, Column wanted, String parent) {
    if (!parent.isEmpty()
        || unrenamable.contains(Text.lower(current.name()))
        || unrenamable.contains(Text.lower(wanted.name()))) {
      incompatible.add(
          parent
              + current.name()
              + " can't be renamed to "
              + wanted.name()
              + ", because it "
              + (parent.isEmpty()
                  ? "partitions, clusters or keys the table"
                  : "is a nested field"));
    } else {
      findings.change(Change.Type.RENAME_COLUMN, wanted.name(), current.name(), wanted.name());
      renamed.put(current.name(), wanted.name());
    }
  }

  /** The new name was applied without {@code was}, so the values lie in two columns. */
  private void refuseBoth(Column old, Column successor, String parent) {
    ObjectName table = (ObjectName) findings.object;
    String from = Identifiers.quote(old.name());
    String to = Identifiers.quote(successor.name());
    findings.refuse(
        Refusal.Reason.INCOMPATIBLE_COLUMN,
        "It has both %s and %s, so the one can't be renamed to the other."
            .formatted(parent + old.name(), parent + successor.name()),
        "Remove 'was' to keep both."
            + (parent.isEmpty()
                ? " Or move the values as below, apply again, and audit the consumers."
                : ""),
        parent.isEmpty()
            ? "UPDATE %s SET %s = %s WHERE %2$s IS NULL;\n"
                    .formatted(Identifiers.quote(table), to, from)
                + AlterTable.withAction(table, "DROP COLUMN " + from)
            : "");
  }

  /** No descriptor can declare or rename such a column. */
  private static boolean isGenerated(Column column) {
    return column.name().startsWith("tidemark_");
  }

  private void askIfRenamed(Column added, List<Column> leftBehind, String parent) {
    List<String> alike =
        leftBehind.stream()
            .filter(each -> ColumnSql.valueType(each).equals(ColumnSql.valueType(added)))
            .map(Column::name)
            .toList();
    if (!alike.isEmpty() && added.was() == null && !isGenerated(added)) {
      findings.warn(
          "Is the new column "
              + parent
              + added.name()
              + " a rename of "
              + Text.some(alike, " or ")
              + "? If so, write was: "
              + alike.get(0)
              + " where it is declared, before you apply. Otherwise the rows so far get no value in"
              + " it.");
    }
  }

  private Merged existing(Column wanted, Column current, Resource field, String parent) {
    String path = parent + current.name();
    int wideningsBefore = widenings;
    Resource patch = metadata(wanted, current, field, path);
    if (wanted.mode() == Column.Mode.NULLABLE && current.mode() == Column.Mode.REQUIRED) {
      findings.change(Change.Type.RELAX_COLUMN, path, current.mode(), wanted.mode());
      patch = patch.with("mode", "NULLABLE");
    } else if (wanted.mode() != current.mode()) {
      incompatible.add(path + " is " + current.mode() + ", and can't become " + wanted.mode());
    }
    compareType(wanted, current, path);
    List<Merged> fields =
        wanted.kind() == current.kind()
            ? level(wanted.fields(), field.list("fields"), path + ".")
            : List.of();
    if (!fields.isEmpty()) {
      patch = patch.with("fields", fields.stream().map(Merged::patched).toList());
    }
    Column result =
        new Column(
            wanted.isNamed(current.name()) ? current.name() : wanted.name(),
            wanted.type(),
            wanted.mode(),
            fields.stream().map(Merged::result).toList(),
            Setting.unstated(),
            Setting.unstated(),
            current.collation(),
            null,
            null,
            wanted.at());
    if (parent.isEmpty()) {
      compareDefault(wanted, current.defaultValue().value());
      if (widenings > wideningsBefore) {
        widened.add(result);
        if (fixed.contains(Text.lower(path)) || hasNestedTags(field)) {
          incompatible.add(
              path
                  + " can't be widened in place: it partitions or keys the table, or its fields"
                  + " have policy tags");
        }
      }
    }
    return new Merged(patch, result);
  }

  private Resource metadata(Column wanted, Column current, Resource field, String path) {
    Resource patch = field;
    String description = current.description().orElse("");
    if (wanted.description().differsFrom(description.isEmpty() ? null : description)) {
      findings.change(
          Change.Type.COLUMN_DESCRIPTION,
          path,
          current.description().value(),
          wanted.description().value());
      patch = patch.with("description", wanted.description().orElse(""));
    }
    if (wanted.rounding() != null
        && wanted.rounding()
            != requireNonNullElse(current.rounding(), RoundingRule.ROUND_HALF_AWAY_FROM_ZERO)) {
      findings.change(Change.Type.COLUMN_ROUNDING, path, current.rounding(), wanted.rounding());
      patch = patch.with("roundingMode", wanted.rounding().name());
    }
    if (wanted.collation() != null && !wanted.collation().equalsIgnoreCase(current.collation())) {
      incompatible.add("the collation of " + path + " can't be changed");
    }
    return patch;
  }

  private void compareType(Column wanted, Column current, String path) {
    if (wanted.type().equals(current.type())) {
      return;
    }
    if (!widens(current.type(), wanted.type())) {
      incompatible.add(path + " is " + current.type() + ", and can't become " + wanted.type());
      return;
    }
    widenings++;
    findings.change(Change.Type.WIDEN_COLUMN, path, current.type(), wanted.type());
    String loss = wanted.kind() == TypeKind.FLOAT64 ? "loses digits, " : "";
    findings.require(
        PlanOptions.Permit.WIDEN,
        "Widening %s to %s %scan't be undone, and fails unless streaming has stopped."
            .formatted(path, wanted.type(), loss));
  }

  private static boolean widens(ColumnType from, ColumnType to) {
    if (from.kind() != to.kind() && !from.kind().widensTo(to.kind())) {
      return false;
    }
    if (to.kind().isDecimal()) {
      int int64Digits = 19;
      return from.kind() == TypeKind.INT64
          ? to.wholeDigits() >= int64Digits
          : to.wholeDigits() >= from.wholeDigits() && to.scale() >= from.scale();
    }
    return to.kind() == TypeKind.FLOAT64
        || ((to.kind() == TypeKind.STRING || to.kind() == TypeKind.BYTES)
            && to.maxLength() > from.maxLength());
  }

  private void compareDefault(Column wanted, @Nullable UserSql current) {
    UserSql value = wanted.defaultValue().value();
    boolean same =
        (value == null || current == null)
            ? (value == null && current == null)
            : sameDefault(value.text(), current.text());
    if (wanted.defaultValue().stated() && !same) {
      findings.change(
          Change.Type.COLUMN_DEFAULT,
          wanted.name(),
          current == null ? null : current.text(),
          value == null ? null : value.text());
      defaults.add(wanted);
    }
  }

  /** CURRENT_TIMESTAMP is the same with or without its brackets. */
  private static boolean sameDefault(String one, String other) {
    return Expressions.equivalentIgnoringCase(one, other)
        || Expressions.equivalentIgnoringCase(one + "()", other)
        || Expressions.equivalentIgnoringCase(one, other + "()");
  }

  /** Restating a STRUCT's type is not known to keep the tags inside it. */
  private static boolean hasNestedTags(Resource field) {
    return field.list("fields").stream()
        .anyMatch(
            child -> !child.child("policyTags").texts("names").isEmpty() || hasNestedTags(child));
  }
}
