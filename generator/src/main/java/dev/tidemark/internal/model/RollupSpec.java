package dev.tidemark.internal.model;

import dev.tidemark.internal.problem.Location;
import java.time.DayOfWeek;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Totals by period or of all time, as the descriptor states them. */
public record RollupSpec(
    TableName into,
    Every every,
    DayOfWeek weekStarts,
    List<Group> by,
    @Nullable UserSql where,
    List<ComputedColumn> measures,
    boolean revisions,
    Location at) {
  /** The length of a period. */
  public enum Every {
    HOUR,
    DAY,
    WEEK,
    MONTH,
    NONE
  }

  /** The name of a column or field, which the rows are grouped by. */
  public record Group(String path, Location at) {}

  public Stream<UserSql> userSql() {
    return Stream.concat(Stream.ofNullable(where), measures.stream().map(ComputedColumn::sql));
  }
}
