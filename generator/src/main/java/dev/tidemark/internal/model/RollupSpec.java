package dev.tidemark.internal.model;

import dev.tidemark.internal.problem.Location;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Totals of a consumer's target by period, as the descriptor states them. */
public record RollupSpec(
    TableName into,
    Every every,
    List<Group> by,
    @Nullable UserSql where,
    List<ComputedColumn> measures,
    Location at) {
  /** The length of a period. */
  public enum Every {
    HOUR,
    DAY,
    MONTH
  }

  /** The name of a column or field of the target, which the rows are grouped by. */
  public record Group(String path, Location at) {}

  public Stream<UserSql> userSql() {
    return Stream.concat(Stream.ofNullable(where), measures.stream().map(ComputedColumn::sql));
  }
}
