package dev.tidemark.internal.keys;

import dev.tidemark.internal.model.Health;
import dev.tidemark.internal.model.Preset;

/** The keys at the top of a descriptor. */
public final class DescriptorKeys {
  public static final Section ERASE =
      Section.of(
          "erase",
          Key.text("key", "The column or field that says whose row it is. It is required."),
          Key.text(
              "listed_in",
              "A described table with a column of that name, which lists the keys to erase. It is"
                  + " required."));
  public static final Section DESCRIPTOR =
      Section.of(
              "descriptor",
              Key.version(),
              Key.texts(
                  "table",
                  "The table, as `dataset.table` or `project.dataset.table`. A list of tables"
                      + " shares the descriptor. It is required."),
              Key.text("description", "The table's description."),
              Key.of(
                  "labels",
                  Key.Plain.TEXT_BY_NAME,
                  "The table's labels, as lower-case keys and values."),
              Key.section(TableKeys.OPTIONS, "Sets other options of the table."),
              Key.flag(
                      "managed",
                      "`false` says that someone else owns the table, so Tidemark never creates or"
                          + " changes it.")
                  .byDefault("true"),
              Key.of(
                  "preset",
                  new Key.Keyword(Preset.class),
                  "Starts from a vendor's columns, partitioning, time rule and key."),
              Key.sections(
                  "columns",
                  () -> TableKeys.COLUMN,
                  "The table's columns. You must give some, here or through a preset or a schema"
                      + " file."),
              Key.text(
                  "columns_from",
                  "A schema file to take columns from, by its path from the descriptor or from the"
                      + " project."),
              Key.sections(
                  "computed",
                  () -> TableKeys.COMPUTED,
                  "Columns that are worked out from the stored ones. The views and targets have"
                      + " them, but the table does not."),
              Key.of(
                  "ingestion_time",
                  new Key.Nested(() -> TableKeys.INGESTION_TIME, Key.Form.MAPPING_OR_TEXT),
                  "Names the column that says when a row was written."),
              Key.section(TableKeys.PARTITION, "Partitions the table."),
              Key.texts("cluster_by", "Up to four columns to cluster the table by."),
              Key.text(
                  "views_in",
                  "The dataset for the views, functions and procedures. Unless you name one, they"
                      + " go beside the table."),
              Key.text(
                      "name_as",
                      "How the names of those objects start. It may use `{dataset}` and `{table}`."
                          + " In a routine's name, dashes and spaces become `_`.")
                  .byDefault("{table}"),
              Key.section(
                  Section.of(
                      "expose",
                      Key.texts("only", "Shows these columns and no others."),
                      Key.texts(
                          "except",
                          "Shows every column but these. With `authorize`, it shows only declared"
                              + " ones.")),
                  "Narrows the columns of the views, `t_between` and the scripts. With `authorize`,"
                      + " no consumer may copy a hidden column to the views' dataset."),
              Key.flag(
                  "authorize",
                  "`true` lets the views and table functions read this table for readers who can't."
                      + " `false` takes that away again."),
              Key.section(
                  EventKeys.EVENT_TIME,
                  "Says when each event happened, and generates the view `t_corrected`."),
              Key.section(
                  EventKeys.LATE_DATA,
                  "Generates the view `t_recent` and the table functions `t_between` and"
                      + " `t_lateness`."),
              Key.section(
                  EventKeys.DEDUPE,
                  "Keeps one row for each key in `t_recent`, `t_between` and the consumers'"
                      + " targets."),
              Key.section(
                  EventKeys.CHANGE_LOG,
                  "Says that each row is a change to the row of some key. It generates the view"
                      + " `t_current`, and gives the consumers' targets one row for each live"
                      + " key."),
              Key.sections(
                  "erase",
                  () -> DescriptorKeys.ERASE,
                  "Keeps the rows of the listed keys out of the views and scripts, and removes them"
                      + " from every table that a consumer writes. If you give several entries, a"
                      + " row goes when any of them lists it."),
              Key.text(
                  "union",
                  "Puts this table into the union of that name, such as `analytics.all_events`."),
              Key.section(
                  ConsumerKeys.APPENDS,
                  "Generates the scripts `t_appends`, `t_appends_window` and `t_commit_delay`, and"
                      + " the consumers."),
              Key.section(
                  ConsumerKeys.CHANGES,
                  "Switches change history on, and generates the script `t_changes` and the"
                      + " consumers of a table that is updated in place."),
              Key.section(
                  Section.of(
                          "health",
                          Key.positiveDuration(
                                  "quiet_for",
                                  "The check fails when no row has arrived for this long.")
                              .byDefault("1d"),
                          Key.share(
                                  "max_beyond_buffer",
                                  "The check fails when more than this share of the last day's rows"
                                      + " arrived beyond the buffer.")
                              .byDefault("0.1%"),
                          Key.share(
                                  "max_unreadable",
                                  "The check fails when more than this share of the last day's rows"
                                      + " has a time that can't be read, or that looks like a wrong"
                                      + " unit.")
                              .byDefault("0.1%"),
                          Key.share(
                                  "max_rejected",
                                  "The check fails when a consumer has quarantined more than this"
                                      + " share of the rows that it read in the last day.")
                              .byDefault("0.1%"),
                          Key.duration(
                                  "watermark_margin",
                                  "The check fails when a consumer's watermark is this near to the"
                                      + " end of time travel.")
                              .byDefault("1d"),
                          Key.positiveDuration(
                              "max_lag",
                              "The check fails when a consumer's watermark is further than this"
                                  + " behind the clock. With a schedule, the default is three"
                                  + " intervals plus the consumer's `lag`, but at least an hour."
                                  + " Without one, it is two days."),
                          Key.positiveDuration(
                              "schedule",
                              "BigQuery runs the check this often, as a scheduled query. It must be"
                                  + " at least `5m`."))
                      .readAs(Health.class),
                  "Generates the script `t_health`, which raises an error when something is"
                      + " wrong."),
              Accepted.KEY)
          .called("a descriptor");

  private DescriptorKeys() {}
}
