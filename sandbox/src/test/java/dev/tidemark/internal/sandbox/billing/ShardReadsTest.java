package dev.tidemark.internal.sandbox.billing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.script.Database;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which shards and columns a call reads. */
@NeedsEngine
class ShardReadsTest {
  private static final long MIB = 1 << 20;

  /** A byte of a shard stands for a MiB. */
  private static final Weights LARGE = (table, row) -> table.endsWith("*") ? MIB : 1;

  @TempDir Path folder;
  private Database database;

  @BeforeEach
  void deploy() {
    database =
        Sandboxes.database(
            folder,
            """
            table: raw.t_*
            managed: false
            views_in: mart
            columns: [{name: total, type: NUMERIC}, {name: note, type: STRING}, {name: seen, type: TIMESTAMP}]
            partition: {by: _TABLE_SUFFIX}
            event_time: {original: none, sent: none, received: seen}
            appends: {consumers: {name: c, into: mart.t}}
            ---
            table: mart.t
            columns: [{name: total, type: NUMERIC}, {name: shard_date, type: DATE}]
            """);
  }

  private String shard(int age) {
    String name =
        "raw.t_" + LocalDate.of(2025, 2, 1).minusDays(age).format(DateTimeFormatter.BASIC_ISO_DATE);
    database.tableOrNewShard("acme-prod." + name);
    return name;
  }

  private void add(int age, int total) {
    database.run(
        "INSERT %s (total, note, seen) VALUES (%d, 'not delivered', CURRENT_TIMESTAMP())"
            .formatted(shard(age), total));
  }

  /** The MiB that each statement of a call bills for the shards. */
  private List<Long> call() {
    List<Long> bills = new ArrayList<>();
    database.advanceTo(database.now().plus(Duration.ofHours(1)));
    database.billWith(
        charge ->
            charge.billedByTable(LARGE).entrySet().stream()
                .filter(bill -> bill.getKey().endsWith("*"))
                .forEach(bill -> bills.add(bill.getValue() / MIB)));
    database.run("CALL mart.t_c()");
    return bills;
  }

  private long total() {
    return database
        .run("SELECT CAST(SUM(total) AS INT64) FROM mart.t")
        .values()
        .get(0)
        .get(0)
        .getInt64Value();
  }

  @Test
  void aCallReadsOnlyTheColumnsThatItNeedsOfTheShardsThatHaveChanged() {
    IntStream.range(0, 5).forEach(age -> add(age, 1));
    // A row has a total of 16 bytes and a time of 8.
    assertThat(call()).containsExactly(5 * 24L);
    assertThat(call()).isEmpty();
    add(3, 10);
    assertThat(call()).containsExactly(2 * 24L);
    assertThat(total()).isEqualTo(15);
  }

  @Test
  void moreShardsThanOneQueryOfTheirMetadataMayCoverAreFollowed() {
    IntStream.range(0, 1002).forEach(this::shard);
    add(0, 1);
    add(1001, 2);
    call();
    add(0, 4);
    call();
    assertThat(total()).isEqualTo(7);
  }
}
