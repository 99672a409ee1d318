package dev.tidemark.internal.delivery.plan;

/**
 * The sizes at which a commit takes its paths for large tables. They change what it costs, and
 * never its result.
 *
 * @param fewKeys up to so many keys cost less to read than to search
 * @param sliceSize the days of one slice. A statement can write 4,000 partitions, and a row that
 *     moves, or a day in another zone, touches two.
 * @param groupSize the members of a union that one statement stages. BigQuery may refuse a long
 *     UNION ALL as too complex, and documents no limit.
 */
public record Thresholds(int fewKeys, int sliceSize, int groupSize) {
  public static final Thresholds DEFAULT = new Thresholds(250_000, 1_900, 25);
}
