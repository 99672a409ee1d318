package dev.tidemark.internal.rules;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks the columns of a rollup, or of a table of sessions. */
public final class RollupColumnRules {
  private RollupColumnRules() {}

  /** Checks the columns that it needs, and that the table of a descriptor has them. */
  public static void check(
      Table needed, List<ColumnRef> by, @Nullable Table declared, String noun, Problems problems) {
    by.stream()
        .filter(group -> !group.kind().canOrder())
        .forEach(
            group ->
                problems.error(
                    group.at(),
                    "rows can't be grouped by '" + group + "', which is " + group.kind(),
                    "name a field of it, or work a value out under 'computed'"));
    Set<String> names = new HashSet<>();
    for (Column column : needed.columns()) {
      Column own = declared == null ? column : declared.column(column.name());
      if (!names.add(Text.lower(column.name()))
          || Text.lower(column.name()).startsWith("tidemark_")) {
        problems.error(
            column.at(),
            "the "
                + noun
                + " can't have "
                + (column.isNamed(Rollup.PERIOD)
                        || !Text.lower(column.name()).startsWith("tidemark_")
                    ? "a second"
                    : "the reserved")
                + " column '"
                + column.name()
                + "'",
            "give the measure another name, or group by a computed column of another name");
      } else if (own == null || !own.typeName().equals(column.typeName())) {
        problems.error(
            column.at(),
            "%s has a descriptor, which needs the column '%s' as %s"
                .formatted(needed.brief(), column.name(), column.typeName()),
            "declare it there, or remove that descriptor to have the table generated");
      } else if (own.mode() == Column.Mode.REQUIRED
          && column.mode() != Column.Mode.REQUIRED
          && (column.isNamed(Rollup.PERIOD)
              || by.stream()
                  .anyMatch(
                      group ->
                          group.column().isNamed(column.name())
                              && (group.isNested()
                                  || group.column().mode() != Column.Mode.REQUIRED)))) {
        problems.error(
            own.at(),
            "'%s' can't be REQUIRED, because one row without it would stop every call"
                .formatted(own.name()),
            "remove the mode; to leave such rows out, give the " + noun + " a 'where'");
      }
    }
    if (declared != null) {
      checkMoves(needed, declared, noun, problems);
    }
  }

  /**
   * A table that is not managed here stays where it is in an environment, unless that names its
   * dataset.
   */
  public static void checkMoves(Table needed, Table declared, String noun, Problems problems) {
    if (!declared.name().equals(needed.name())) {
      problems.error(
          needed.at(),
          "in this environment, the " + noun + " would still be written to " + declared.name(),
          "that table is not managed here, so name its dataset in the environment's 'datasets'"
              + " map");
    }
  }
}
