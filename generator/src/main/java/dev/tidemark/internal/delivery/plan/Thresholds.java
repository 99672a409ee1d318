package dev.tidemark.internal.delivery.plan;

/**
 * The sizes at which a commit takes its paths for large tables.
 *
 * @param fewKeys up to so many keys cost less to read than to search
 * @param sliceSize the days of one slice. A statement can write 4,000 partitions, and a row that
 *     moves, or a day in another zone, touches two.
 * @param groupSize the members of a union that one statement stages. BigQuery may refuse a long
 *     UNION ALL as too complex, and documents no limit.
 */
public record Thresholds(int fewKeys, int sliceSize, int groupSize, Packing packing) {
  public static final Thresholds DEFAULT =
      new Thresholds(1_000_000, 1_900, 25, new Packing(16, 64, 4));

  /**
   * How a digest of 16 bytes is cut up. Its first three bytes choose a bucket, and the others are
   * its head and its tail. So with 16 bits for the bucket, at least 120 bits decide.
   *
   * @param bucketSize the most keys that a bucket has on average. More save bytes, but make it
   *     likelier that a head matches by chance.
   */
  public record Packing(int fewestBits, int bucketSize, int headBytes) {}
}
