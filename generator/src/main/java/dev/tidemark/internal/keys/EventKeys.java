package dev.tidemark.internal.keys;

import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.EventTime;

/** The sections of a descriptor about its events: their time, their lateness and their copies. */
public final class EventKeys {
  public static final Section TIME =
      Section.of(
              "time",
              Key.text("column", "The column or field that holds the time."),
              Key.text(
                  "path",
                  "Where the time is inside a JSON column, or inside a STRING that holds JSON, such"
                      + " as `$.meta.time`."),
              Key.of(
                  "unit",
                  new Key.Keyword(Clock.Unit.class),
                  "Says that the value counts `seconds`, `millis`, `micros` or `nanos` since 1970."
                      + " It may be a number, or digits in text or JSON."),
              Key.text("zone", "The time zone of a DATETIME, a DATE, or text that has no offset.")
                  .byDefault("UTC"),
              Key.text(
                  "format",
                  "The pattern of the text, as `PARSE_TIMESTAMP` takes it, such as `\"%d/%m/%Y"
                      + " %H:%M\"`."))
          .called("a time");

  private static final Key.Type A_TIME = new Key.Nested(() -> TIME, Key.Form.MAPPING_OR_TEXT);

  public static final Section EVENT_TIME =
      Section.of(
          "event_time",
          Key.of(
                  "original",
                  A_TIME,
                  "The column that says when the event happened, by the device's clock.")
              .byDefault("original_timestamp"),
          Key.of(
                  "sent",
                  A_TIME,
                  "The column that says when the event was sent, by the device's clock.")
              .byDefault("sent_at"),
          Key.of(
                  "received",
                  A_TIME,
                  "The column that says when the event was received, by the server's clock.")
              .byDefault("received_at"),
          Key.text(
                  "as",
                  "The name of the event time. It takes the place of a declared column of that"
                      + " name.")
              .byDefault("timestamp"),
          Key.of(
              "prefer",
              new Key.ListOf(A_TIME),
              "Columns that are taken as the event time, in this order, whenever they are not"
                  + " NULL."),
          Key.keyword(
              "without_sent",
              EventTime.WithoutSent.ORIGINAL,
              "Says whether a row without a sent time takes its `original` or its `received`"
                  + " time."),
          Key.duration(
                  "ignore_skew_under",
                  "A device whose clock is off by less than this is trusted, and not corrected.")
              .byDefault("0s"),
          Key.duration(
              "max_future",
              "An event time that lies further than this after receipt becomes the time received."),
          Key.duration(
              "max_past",
              "A time that lies further than this before receipt counts as no value, even in a"
                  + " `prefer` column."),
          Key.flag("cap_preferred", "`true` applies `max_future` to the `prefer` columns too.")
              .byDefault("false"),
          Key.text(
              "time_zone", "Adds the event's date in this zone, such as `Asia/Tokyo` or `+09:00`."),
          Key.section(
              Section.of(
                  "names",
                  Key.text(
                          "source",
                          "Names the column that says which step of the rule gave the event time.")
                      .byDefault("timestamp_source"),
                  Key.text(
                          "skew",
                          "Names the column with the received time minus the sent time, in"
                              + " milliseconds.")
                      .byDefault("clock_skew_ms"),
                  Key.text("date", "Names the column with the event's date in `time_zone`.")
                      .byDefault("event_date"),
                  Key.text("partition", "Names the column that shows `_PARTITIONTIME`.")
                      .byDefault("partition_time"),
                  Key.text("shard", "Names the column that shows the day of a shard.")
                      .byDefault("shard_date")),
              "Renames the other columns that the views add, or leaves them out with `none`."));

  static final Section LATE_DATA =
      Section.of(
          "late_data",
          Key.duration(
                  "buffer",
                  "How long after its event a row may arrive and still be found. `none` reads every"
                      + " partition.")
              .byDefault("7d"),
          Key.duration(
              "early",
              "How long before its event time a row may arrive and still be found. It is the same"
                  + " as `buffer` unless you set it."),
          Key.positiveDuration(
                  "recent", "How far back `t_recent` reaches. `none` leaves that view out.")
              .byDefault("30d"),
          Key.flag(
                  "lateness",
                  "`none` leaves out the function `t_lateness`. The `profile` command works without"
                      + " it.")
              .byDefault("true"),
          Key.share(
              "completeness",
              "Adds the view `t_completeness`, which calls a day complete once this share of its"
                  + " rows is expected to have arrived."));

  static final Section DEDUPE =
      Section.of(
          "dedupe",
          Key.texts(
              "key", "The columns that together identify an event. You must give at least one."),
          Key.keyword(
              "nulls",
              Dedupe.Nulls.DISTINCT,
              "With `distinct`, a row with NULL in any part of its key is never a duplicate. With"
                  + " `equal`, NULL matches NULL, and only a key that is wholly NULL matches"
                  + " nothing."),
          Key.keyword(
              "keep",
              Dedupe.Keep.FIRST,
              "Says whether the `first` or the `last` of the duplicates is kept."),
          Key.texts(
              "order_by",
              "The columns that put duplicates in order. Unless you name some, it is the time"
                  + " received."),
          Key.duration(
              "within",
              "Says that the duplicates of an event lie no further apart than this, in the time"
                  + " that a consumer's target is partitioned by. The search then stops there."
                  + " Without it, a duplicate is found however far off it lies."),
          Key.keyword(
              "tie_break",
              Dedupe.TieBreak.TIME,
              "`row` decides between duplicates whose times are all equal by a hash of the row,"
                  + " which reads every column."));

  static final Section CHANGE_LOG =
      Section.of(
          "change_log",
          Key.texts(
              "key",
              "The columns that together say which row a change is of. You must give at least"
                  + " one."),
          Key.texts(
              "order_by",
              "The columns that put a key's changes in order, such as a position in the database's"
                  + " log. You must give at least one."),
          Key.text(
              "deleted_when", "A SQL condition that is true for a change that deletes its row."),
          Key.of(
              "unchanged_when",
              Key.Plain.TEXT_BY_NAME,
              "Gives columns a SQL condition that is true for a change that leaves the column out."
                  + " The column then keeps its earlier value."),
          Key.text(
              "truncated_when",
              "A SQL condition that is true for a change that empties the whole table. Such a"
                  + " change deletes every key. It needs a value of `order_by`, but no key."),
          Key.text(
              "ignored_when",
              "A SQL condition that is true for a row that is no change, such as a tombstone."),
          Key.text(
              "no_position_when",
              "A SQL condition that is true for a row that was read from the table, and so has no"
                  + " place in `order_by`. Its `changed_at` places it instead."),
          Key.text(
              "snapshot_ends_when",
              "A SQL condition that is true for the last row of a snapshot of the whole table. All"
                  + " rows of such a snapshot must have the same position. A snapshot without a"
                  + " position is not compared with the live keys."),
          Key.of(
              "missing_from_snapshot",
              new Key.Keyword(ChangeLog.Missing.class),
              "Says whether a live key that a later snapshot lacks is deleted or kept. Until you"
                  + " say so, such a key is an error."),
          Key.texts(
              "restarted_at",
              "The times at which the positions in `order_by` started again, as after a failover. A"
                  + " change from such a time on comes after every earlier one."),
          Key.duration(
              "clock_tolerance",
              "How far `changed_at` may run backwards against `order_by` before that is taken for a"
                  + " restart. With `none`, Tidemark never looks for a restart."),
          Key.of(
              "changed_at",
              A_TIME,
              "The time of the change, from which a history takes `valid_from` and `valid_to`."
                  + " Unless you name one, it is the event time, or else the first column of"
                  + " `order_by`."),
          Key.texts(
              "metadata",
              "The columns that describe the change and not the row. `t_current` and generated"
                  + " targets leave them out, and changes that differ only in them count as"
                  + " identical."));

  private EventKeys() {}
}
