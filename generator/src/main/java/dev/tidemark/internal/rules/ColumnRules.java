package dev.tidemark.internal.rules;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnType;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Text;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What BigQuery allows in a table's schema. */
public final class ColumnRules {
  private static final int MAX_COLUMNS = 10_000;
  private static final int MAX_DEPTH = 15;

  private final Problems problems;
  private int count;

  private ColumnRules(Problems problems) {
    this.problems = problems;
  }

  public static void check(List<Column> columns, Location table, Problems problems) {
    ColumnRules rules = new ColumnRules(problems);
    rules.level(columns, 0);
    if (rules.count > MAX_COLUMNS) {
      problems.error(
          table,
          "this table has %s columns, nested ones included, and BigQuery allows 10,000"
              .formatted(Text.number(rules.count)),
          "move some into a JSON column or another table");
    }
  }

  /** A name that two columns could claim would leave open whose the stored values are. */
  public static void checkFormerNames(List<Column> columns, Problems problems) {
    Set<String> claimed = new HashSet<>(Column.index(columns).keySet());
    for (Column column : columns) {
      String was = column.was();
      if (was != null && !claimed.add(Text.lower(was))) {
        problems.error(
            column.at(),
            "'" + column.name() + "' was '" + was + "', but that name is still in use",
            column.isNamed(was)
                ? "remove 'was'; BigQuery ignores letter case in column names"
                : "apply the rename alone, and remove 'was' before you use the name again");
      }
      checkFormerNames(column.fields(), problems);
    }
  }

  private void level(List<Column> columns, int depth) {
    Map<String, Column> seen = new HashMap<>();
    for (Column column : columns) {
      count++;
      Column first = seen.putIfAbsent(Text.lower(column.name()), column);
      if (first != null) {
        problems.error(
            column.at(),
            "the column '" + column.name() + "' is already declared at " + first.at(),
            "BigQuery ignores letter case in column names; rename or remove one");
      }
      try {
        NameRules.column(column.name());
        checkType(column);
      } catch (BadValue bad) {
        bad.report(column.at(), problems);
      }
      checkDefault(column, depth);
      if (column.kind() == TypeKind.STRUCT && depth == MAX_DEPTH) {
        problems.error(
            column.at(),
            "'" + column.name() + "' nests fields deeper than the 15 levels that BigQuery allows",
            "flatten it, or make it JSON");
      } else {
        level(column.fields(), depth + 1);
      }
    }
  }

  private static void checkType(Column column) {
    TypeKind kind = column.kind();
    if (kind == TypeKind.STRUCT && column.fields().isEmpty()) {
      throw new BadValue(
          "the STRUCT '" + column.name() + "' has no fields",
          "list them under 'fields', or make it JSON");
    }
    if (kind != TypeKind.STRUCT && !column.fields().isEmpty()) {
      throw new BadValue(
          "'" + column.name() + "' is " + kind + " but has fields",
          "make it a STRUCT, or remove them");
    }
    if (column.collation() != null && kind != TypeKind.STRING) {
      throw new BadValue(
          "only a STRING can have a collation", "remove it from '" + column.name() + "'");
    }
    if (column.rounding() != null && !kind.isDecimal()) {
      throw new BadValue(
          "only NUMERIC and BIGNUMERIC can have a rounding mode",
          "remove it from '" + column.name() + "'");
    }
    ColumnType type = column.type();
    if (!type.parameters().isEmpty() && !hasValidParameters(type)) {
      String hint =
          switch (kind) {
            case NUMERIC -> "NUMERIC(P, S) needs S from 0 to 9, and P from max(1, S) to S + 29";
            case BIGNUMERIC ->
                "BIGNUMERIC(P, S) needs S from 0 to 38, and P from max(1, S) to S + 38";
            case STRING, BYTES -> "give one length, of at least 1";
            case TIMESTAMP -> "its precision is 6 or 12";
            default -> kind + " takes no parameters";
          };
      throw new BadValue("BigQuery has no type " + type, hint);
    }
  }

  private static boolean hasValidParameters(ColumnType type) {
    List<Long> parameters = type.parameters();
    ColumnType widest = type.withoutParameters();
    return switch (type.kind()) {
      case STRING, BYTES -> parameters.size() == 1 && parameters.get(0) >= 1;
      case TIMESTAMP -> parameters.equals(List.of(12L));
      case NUMERIC, BIGNUMERIC ->
          parameters.size() <= 2
              && parameters.get(0) >= 1
              && type.scale() >= 0
              && type.scale() <= widest.scale()
              && type.wholeDigits() >= 0
              && type.wholeDigits() <= Math.min(38, widest.wholeDigits());
      default -> false;
    };
  }

  private void checkDefault(Column column, int depth) {
    UserSql value = column.defaultValue().value();
    if (value == null) {
      return;
    }
    if (depth > 0) {
      problems.error(
          value.at(),
          "the nested field '" + column.name() + "' can't have a default",
          "give the whole top-level STRUCT a default");
      return;
    }
    try {
      ColumnDefaultRules.check(value.text(), column);
    } catch (BadValue bad) {
      bad.report(value.at(), problems);
    }
  }
}
