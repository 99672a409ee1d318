package dev.tidemark.internal.query;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Times;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Filters on the suffix of daily shards. The bare suffix meets constants, so that BigQuery can
 * prune.
 */
public record ShardSql(Descriptor descriptor, Row row) {
  private static final Zone WESTERNMOST = new Zone("-12:00");
  private static final Zone EASTERNMOST = new Zone("+14:00");

  /** Every shard; no condition for a table that has none. */
  public static Condition all(Descriptor descriptor, Row row) {
    return descriptor.shards() == null
        ? Condition.NONE
        : new ShardSql(descriptor, row).chosen(unused -> Condition.NONE);
  }

  /** The shards of the days from the start's through the end's. */
  Condition covering(Expr start, @Nullable Expr end) {
    Zone zone = shards().zone();
    Expr first = Times.date(start, requireNonNullElse(zone, WESTERNMOST));
    Expr last =
        end == null
            ? null
            : Times.date(Times.justBefore(end), requireNonNullElse(zone, EASTERNMOST));
    return chosen(
        of -> {
          Condition days =
              Condition.any(
                  Stream.concat(Stream.of(""), shards().fallback().stream())
                      .map(
                          family ->
                              Condition.all(
                                  suffix(of).ge(Times.suffix(family, first)),
                                  suffix(of)
                                      .le(
                                          last == null
                                              ? Sql.string(family + "99991231")
                                              : Times.suffix(family, last))))
                      .toList());
          return zone == null
              ? days.noted(
                  "The zone of the shards' days is not known, so these bounds allow for any.")
              : days;
        });
  }

  private Condition chosen(Function<Row, Condition> days) {
    List<String> fallback = shards().fallback();
    Function<Row, Condition> isShard =
        of ->
            Texts.matches(suffix(of), "^" + pattern() + "$")
                .noted("The wildcard may match other tables too.");
    if (fallback.isEmpty()) {
      return Condition.all(days.apply(row), isShard.apply(row));
    }
    Row other = new Row("tidemark_shard");
    Select firstOfEachDay =
        Select.of(Aggregates.min(suffix(other)))
            .from(other.of(descriptor.name()))
            .where(days.apply(other), isShard.apply(other))
            .groupBy(Texts.lastCharacters(suffix(other), 8));
    return Condition.all(
        days.apply(row),
        suffix(row)
            .isIn(firstOfEachDay)
            .noted(
                "A day is read from one shard: its own if that exists, since digits sort first."));
  }

  public Expr day() {
    return Times.dateOfSuffix(
        shards().fallback().isEmpty() ? suffix(row) : Texts.lastCharacters(suffix(row), 8));
  }

  /** Matches the suffix of a shard. */
  public String pattern() {
    List<String> fallback = shards().fallback();
    return (fallback.isEmpty() ? "" : "(" + String.join("|", fallback) + ")?") + "[0-9]{8}";
  }

  Expr start() {
    return Times.instant(day(), TypeKind.DATE, requireNonNullElse(shards().zone(), Zone.UTC));
  }

  private static Expr suffix(Row of) {
    return of.column(Partition.SUFFIX);
  }

  private Partition.Shards shards() {
    return requireNonNull(descriptor.shards());
  }
}
