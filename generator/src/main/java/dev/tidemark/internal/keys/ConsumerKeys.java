package dev.tidemark.internal.keys;

import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.RollupSpec;
import dev.tidemark.internal.model.RowCheck;
import java.time.DayOfWeek;

/** The sections of a descriptor about reading its table by commit time. */
public final class ConsumerKeys {
  public static final Section MEASURE =
      Section.of(
              "measure",
              Key.text("name", "The name of the measure's column."),
              Key.text("type", "The column's type, which the SQL must give."),
              Key.text(
                  "sql", "An aggregate of a group's or a session's rows, such as `SUM(total)`."),
              Key.text(
                  "was",
                  "The name that it had before. `apply` then"
                      + " [renames](deploying.md#rename-a-column) it in its table."),
              Key.text("description", "The column's description."))
          .called("a measure");

  public static final Section ROLLUP =
      Section.of(
              "rollup",
              Key.text(
                  "into",
                  "The rollup's table, which is required. Its name may use `{dataset}` and"
                      + " `{table}`."),
              Key.keyword(
                  "every",
                  RollupSpec.Every.DAY,
                  "A period is an `hour`, a `day`, a `week` or a `month` of the event time, in"
                      + " `event_time.time_zone` or else in UTC. `none` gives totals of all time,"
                      + " without the column `period`."),
              Key.keyword("week_starts", DayOfWeek.MONDAY, "The first day of a `week`."),
              Key.texts(
                  "by", "The target's columns or fields that the rows of a period are grouped by."),
              Key.text(
                  "where",
                  "A SQL condition on one row of the target. Only rows for which it is true"
                      + " count."),
              Key.sections(
                  "measures",
                  () -> MEASURE,
                  "The figures of each group. You must give at least one."),
              Key.flag(
                      "revisions",
                      "`true` keeps every value that the rollup has had in `<rollup>_revisions`,"
                          + " and adds the table function `<rollup>_as_of`.")
                  .byDefault("false"))
          .called("a rollup");

  public static final Section SESSIONS =
      Section.of(
              "sessions",
              Key.text(
                  "into",
                  "The table of the sessions, which is required. Its name may use `{dataset}` and"
                      + " `{table}`."),
              Key.texts(
                  "by",
                  "The target's columns or fields that say whose a row is. You must give at least"
                      + " one."),
              Key.positiveDuration(
                      "gap",
                      "Rows that lie this far apart, or further, are in different sessions. It can"
                          + " be at most `366d`.")
                  .byDefault("30m"),
              Key.sections("measures", () -> MEASURE, "The figures of each session."),
              Key.sections(
                  "rollups",
                  () -> ROLLUP,
                  "Totals of the sessions, by the period of `started_at`."))
          .called("a table of sessions");

  public static final Section CHECK =
      Section.of(
              "check",
              Key.text(
                  "name",
                  "The name that `failed_checks` and the messages give the check. It is required."),
              Key.text(
                  "sql",
                  "A SQL condition on one row, which sees what `where` sees. A row fails unless it"
                      + " is true."),
              Key.keyword(
                  "else",
                  RowCheck.Otherwise.SET_ASIDE,
                  "`set_aside` quarantines a row that fails in `t_c_rejected`. `keep` delivers it"
                      + " and counts it in the run log. `stop` fails the call."))
          .called("a check");

  static final Section AUDIT =
      Section.of(
          "audit",
          Key.positiveDuration(
                  "schedule", "BigQuery runs the audit this often. It must be at least `5m`.")
              .byDefault("1d"),
          Key.of("days", Key.Plain.COUNT, "How many days before today the audit starts.")
              .byDefault("7"));

  static final Section UNNEST =
      Section.of(
          "unnest",
          Key.text(
              "column",
              "The array, which is required. It is a stored or computed column, a field such as"
                  + " `cart.items`, or a dotted path into a JSON column."),
          Key.text("path", "Where the array lies in a JSON or STRING column, such as `$.items`."),
          Key.text(
                  "as",
                  "The name of the element. Its position, from 0, has that name with `_offset`.")
              .byDefault("item"));

  static final Section HISTORY =
      Section.of(
          "history",
          Key.text(
              "into",
              "The history's table, which is required. Its name may use `{dataset}` and"
                  + " `{table}`."),
          Key.texts(
              "track",
              "The target's columns whose change starts a new version. By default that is every"
                  + " column, except those of `order_by` and `deleted_when` and the times at which"
                  + " the change happened and arrived."));

  public static final Section CONSUMER =
      Section.of(
              "consumer",
              Key.text(
                  "name",
                  "The consumer's name, which ends the name of its procedure. It is required."),
              Key.text(
                  "into",
                  "The target table, which is required. Its name may use `{dataset}` and"
                      + " `{table}`."),
              Key.flag(
                      "of_union",
                      "`true` makes it [the union's"
                          + " consumer](unions.md) even while only one"
                          + " member has it.")
                  .byDefault("false"),
              Key.duration(
                      "lag",
                      "How far the consumer stays behind the clock, so that every commit is visible"
                          + " to it.")
                  .byDefault("1m"),
              Key.positiveDuration(
                      "max_window", "The most commit history that one transaction delivers.")
                  .byDefault("1d"),
              Key.keyword(
                  "start",
                  ConsumerSpec.Start.BACKFILL,
                  "`backfill` first copies the rows that the source already has. `now` delivers"
                      + " only rows that are committed after the consumer is deployed."),
              Key.keyword(
                  "partition_by",
                  ConsumerSpec.PartitionBy.RECEIVED,
                  "A generated target has a partition for each day that rows were `received`, or"
                      + " for each day of their `event_time`. The second lets a rollup or a replay"
                      + " read only its own days. If no DATE, DATETIME or TIMESTAMP column says"
                      + " when a row arrived, `received` means the day of its commit."),
              Key.sections(
                  "checks",
                  () -> CHECK,
                  "Conditions that each row must meet before it is deduplicated or delivered. A row"
                      + " that fails is quarantined."),
              Key.text(
                  "where",
                  "A SQL condition on one row. Rows for which it is not true are not delivered."
                      + " With `dedupe`, it applies to the row that is kept for each key, and with"
                      + " a change log to each version of a row."),
              Key.section(
                  UNNEST,
                  "Gives the target a row for each element of an array. It comes after `where`, and"
                      + " before `select`."),
              Key.of(
                  "select",
                  Key.Plain.TEXT_BY_NAME,
                  "Gives target columns a SQL expression on one row. `none` leaves a column"
                      + " unwritten."),
              Key.of(
                  "lookups",
                  new Key.Keyword(ConsumerSpec.Lookups.class),
                  "It is required if the consumer's SQL reads another table. `follow` corrects the"
                      + " delivered rows when that table changes, and `frozen` leaves them as they"
                      + " were delivered."),
              Key.of(
                  "rewrites",
                  new Key.Keyword(ConsumerSpec.Rewrites.class),
                  "What a call does when the source has [lost or changed rows](rewrites.md)."
                      + " `stop`, the default, fails it. `follow` delivers the changed partitions"
                      + " again, and is the default for a source that another consumer writes."
                      + " `keep` leaves the target's rows as they are."),
              Key.of(
                  "old_rows",
                  new Key.Keyword(ConsumerSpec.OldRows.class),
                  "What becomes of the delivered rows when [the definition"
                      + " changes](replay.md#change-the-definition). With `replay`, the next call"
                      + " replays them, and `keep` leaves them as they are. Without this key, each"
                      + " call ends with an error until you replay."),
              Key.section(HISTORY, "For a change log: a table with every version of each key."),
              Key.sections(
                  "sessions",
                  () -> SESSIONS,
                  "Tables with a row for each session of the target's rows."),
              Key.sections(
                  "rollups",
                  () -> ROLLUP,
                  "Tables of totals, which are kept equal to a GROUP BY over the whole target."),
              Key.positiveDuration(
                  "schedule",
                  "BigQuery calls the consumer this often, as a scheduled query. It must be at"
                      + " least `5m`."),
              Key.section(
                  AUDIT,
                  "Runs the audit as a scheduled query, which fails if a table differs from its"
                      + " definition."),
              Key.flag("log", "`none` leaves out the run log `t_c_runs`.").byDefault("true"),
              Accepted.KEY)
          .called("a consumer");

  static final Section APPENDS =
      Section.of(
          "appends",
          Key.positiveDuration(
                  "lookback",
                  "How far back `t_appends` and `t_commit_delay` read, which must be less than time"
                      + " travel. `none` leaves both out.")
              .byDefault("1h"),
          Key.sections(
              "consumers",
              () -> CONSUMER,
              "The procedures that deliver each committed row to another table once."));

  static final Section CHANGES =
      Section.of(
          "changes",
          Key.positiveDuration(
                  "lookback", "How far back `t_changes` reads, which can be at most `1d`.")
              .byDefault("1h"),
          Key.texts("key", "The columns that together identify a row. The consumers need them."),
          Key.sections(
              "consumers",
              () -> CONSUMER,
              "The procedures that keep another table equal to this one, through its updates and"
                  + " deletes."));

  private ConsumerKeys() {}
}
