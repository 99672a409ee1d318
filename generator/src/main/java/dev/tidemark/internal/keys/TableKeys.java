package dev.tidemark.internal.keys;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.IngestionTime;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.RoundingRule;

/** The sections of a descriptor that say how its table is stored. */
public final class TableKeys {
  public static final Section COLUMN =
      Section.of(
              "column",
              Key.text("name", "The column's name, which may be any that BigQuery allows."),
              Key.text(
                  "type",
                  "Any BigQuery type or alias, such as `INT64`, `\"NUMERIC(10, 2)\"` or"
                      + " `ARRAY<STRING>`. `none` removes an inherited column."),
              Key.of(
                  "mode",
                  new Key.Keyword(Column.Mode.class),
                  "Says whether the column is `NULLABLE`, `REQUIRED` or `REPEATED`. It is nullable"
                      + " unless its type says otherwise."),
              Key.text("description", "The column's description."),
              Key.text(
                  "default",
                  "The value of a column that a writer leaves out, as SQL: `CURRENT_TIMESTAMP()`,"
                      + " `0` or `\"'text'\"`."),
              Key.sections(
                  "fields",
                  () -> TableKeys.COLUMN,
                  "The fields of a STRUCT, which take the same keys as columns."),
              Key.text(
                  "was",
                  "The name that it had before. `apply` then"
                      + " [renames](deploying.md#rename-a-column) it in the table and in the"
                      + " generated tables that carry it."),
              Key.text(
                  "collation", "`und:ci` makes a STRING compare without regard to letter case."),
              Key.of(
                  "rounding_mode",
                  new Key.Keyword(RoundingRule.class),
                  "How BigQuery rounds a decimal that it writes to this column."),
              Key.text("defaultValueExpression", "The REST API's name for `default`."),
              Key.text("roundingMode", "The REST API's name for `rounding_mode`."),
              Key.text("maxLength", "The REST API's way to give the length of a STRING or BYTES."),
              Key.text("precision", "The REST API's way to give the digits of a decimal."),
              Key.text("scale", "The REST API's way to give a decimal's digits after the point."),
              Key.text(
                  "timestampPrecision",
                  "The REST API's way to give the fractional digits of a TIMESTAMP."),
              Key.of(
                  "rangeElementType",
                  Key.Plain.ANYTHING,
                  "The REST API's way to say what a RANGE holds."),
              Key.of(
                  "policyTags",
                  Key.Plain.ANYTHING,
                  "Gives a warning, because DDL can't set a policy tag."))
          .called("a column");

  public static final Section COMPUTED =
      Section.of(
              "computed",
              Key.text("name", "The column's name."),
              Key.text(
                  "type",
                  "The type of its values. The value is cast to it. A date or a time is not, so the"
                      + " SQL must give exactly that type."),
              Key.text(
                  "sql",
                  "A SQL expression on one row, which sees the stored columns and the computed ones"
                      + " before it."),
              Key.text(
                  "was",
                  "The name that it had before. `apply` then"
                      + " [renames](deploying.md#rename-a-column) it in the generated tables."),
              Key.text("description", "The column's description."))
          .called("a computed column");

  static final Section OPTIONS =
      Section.of(
          "options",
          Key.text("friendly_name", "The name that the console shows for the table."),
          Key.text("expiration_timestamp", "The time at which BigQuery deletes the whole table."),
          Key.text("kms_key_name", "The Cloud KMS key that encrypts the table."),
          Key.of(
              "default_rounding_mode",
              new Key.Keyword(RoundingRule.class),
              "How BigQuery rounds decimals in columns that don't say."));

  static final Section INGESTION_TIME =
      Section.of(
          "ingestion_time",
          Key.text("column", "The TIMESTAMP column. It is added to the table if it is not listed."),
          Key.keyword(
              "set_by",
              IngestionTime.SetBy.DEFAULT,
              "`default` gives the column `DEFAULT CURRENT_TIMESTAMP()`, and `writer` leaves it to"
                  + " your application."));

  static final Section PARTITION =
      Section.of(
          "partition",
          Key.text(
                  "by",
                  "`_PARTITIONTIME` partitions by BigQuery's own ingestion time. You can also name"
                      + " a TIMESTAMP, DATETIME, DATE or INT64 column, or `_TABLE_SUFFIX` for daily"
                      + " shards.")
              .byDefault(Partition.PSEUDO_COLUMN),
          Key.keyword(
              "granularity",
              Partition.Granularity.DAY,
              "A partition holds one `hour`, `day`, `month` or `year`, in UTC."),
          Key.section(
              Section.of(
                  "range",
                  Key.text("start", "The lowest value of the first partition."),
                  Key.text(
                      "end", "The value at which the last partition ends, which is not included."),
                  Key.text("interval", "How many values each partition holds.").byDefault("1")),
              "Gives the partitions of an INT64 column."),
          Key.positiveDuration("expire_after", "BigQuery deletes a partition once it is this old."),
          Key.flag(
              "require_filter",
              "Makes BigQuery refuse a query that has no filter on the partition column."),
          Key.keyword(
              "day_of",
              Partition.DayOf.ARRIVAL,
              "For shards: says whether a row goes to the shard of the day of its `arrival` or of"
                  + " its `event`."),
          Key.text(
              "time_zone",
              "For shards: the zone that their days are in, or `event_time` for the zone given"
                  + " there. Without it, a range reads the shards that any zone could need."),
          Key.texts(
              "fallback",
              "For shards: the prefixes of other shards, such as `intraday_`, that stand in for a"
                  + " day without its own. Of several, the first in the alphabet is read."));

  private TableKeys() {}
}
