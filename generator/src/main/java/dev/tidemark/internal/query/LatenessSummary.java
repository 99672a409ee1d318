package dev.tidemark.internal.query;

import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Structs;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The end of the lateness query, which turns its buckets into a row for each day. */
final class LatenessSummary {
  private static final Expr DAY = Sql.name("day");
  private static final Expr LEG = Sql.name("leg");
  private static final Select RANKED = Buckets.ranked(From.named("buckets"), List.of(DAY, LEG));

  /** The names of the legs and of the counts that the buckets have. */
  record Given(List<String> legs, List<String> counters, List<String> doubts) {}

  private LatenessSummary() {}

  /**
   * The latest of the steps is the buckets.
   *
   * @param copies a row for each key; null without dedupe
   * @param distances more aggregates of those rows
   */
  static String of(Steps steps, Given given, @Nullable Select copies, Map<String, Expr> distances) {
    From ranked = steps.add("ranked", RANKED);
    if (copies == null) {
      return steps.before(Select.of(summary(given, false)).from(ranked).groupBy(DAY)).sql();
    }
    List<Expr> summary = new ArrayList<>(summary(given, true));
    List<Expr> perDay =
        new ArrayList<>(List.of(DAY, Aggregates.sum(Sql.name("extra")).as("extra")));
    distances.forEach(
        (name, figure) -> {
          perDay.add(figure.as("day_" + name));
          summary.add(Aggregates.max(Sql.name("day_" + name)).as(name));
        });
    From keys = steps.add("copies", copies);
    From duplicates = steps.add("duplicates", Select.of(perDay).from(keys).groupBy(DAY));
    return steps
        .before(Select.of(summary).from(ranked.leftJoin(duplicates).using(DAY)).groupBy(DAY))
        .sql();
  }

  private static List<Expr> summary(Given given, boolean hasKey) {
    List<Expr> columns =
        new ArrayList<>(
            List.of(
                DAY,
                total("bucket_rows")
                    .noted("Every row is in each leg once, so one leg's sum is the day's.")
                    .as("row_count")));
    given.counters().forEach(name -> columns.add(total(name).as(name)));
    if (hasKey) {
      columns.add(Choices.orZero(Aggregates.max(Sql.name("extra"))).as("duplicates"));
    }
    LatenessQuery.LEGS.stream()
        .filter(given.legs()::contains)
        .forEach(leg -> columns.addAll(Buckets.percentiles(leg, LEG.eq(Sql.string(leg)))));
    Map<String, Expr> entry = new LinkedHashMap<>(Map.of("leg", LEG));
    entry.put("seconds", Buckets.SECONDS);
    entry.put("row_count", Buckets.ROWS);
    columns.add(
        Aggregates.arrayOf(
                Choices.only(Buckets.BUCKET.isNotNull(), Structs.of(entry)),
                List.of(LEG, Buckets.BUCKET))
            .as("histogram"));
    if (!given.doubts().contains("rows_with_unreadable_time")) {
      columns.add(Sql.ZERO.as("rows_with_unreadable_time"));
    }
    given.doubts().forEach(name -> columns.add(total(name).as(name)));
    return columns;
  }

  private static Expr total(String column) {
    return Aggregates.sum(
        Choices.choose(LEG.eq(Sql.string("arrival")), Sql.name(column), Sql.ZERO));
  }
}
