package dev.tidemark.internal.query;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The queries that read a table's commit history through APPENDS and CHANGES. */
public final class CommitTimeQueries {
  public static final String COMMIT_TIME = "_CHANGE_TIMESTAMP";
  public static final String CHANGE_TYPE = "_CHANGE_TYPE";
  private static final String FOR_UPDATE = "_CHANGE_IS_FOR_UPDATE";

  // The query of commit delays ends alike for every table.
  private static final Select BUCKETS =
      Select.of(Buckets.measures(Sql.name("micros"))).from("delays").groupBy(Buckets.BUCKET);
  private static final Select RANKED = Buckets.ranked(From.named("buckets"), List.of());
  private static final List<Expr> DELAYS = delays();

  private CommitTimeQueries() {}

  /** The rows appended between the script's two variables. */
  public static String appends(Descriptor descriptor) {
    return new Projection(
            descriptor,
            From.appends(descriptor.name(), EventQueries.START, EventQueries.END),
            row -> Condition.NONE,
            Map.of(Appends.COMMITTED_AT, row -> row.column(COMMIT_TIME)),
            List.of(CHANGE_TYPE, COMMIT_TIME))
        .query();
  }

  /** Turns the text of {@link #appends} into that of the rows between two query parameters. */
  public static String inWindow(String appends, ObjectName table) {
    return appends.replace(
        From.appends(table, EventQueries.START, EventQueries.END).sql(),
        From.appends(table, Sql.parameter("window_start"), Sql.parameter("window_end")).sql());
  }

  public static String changes(Descriptor descriptor) {
    Map<String, Function<Row, Expr>> extras = new LinkedHashMap<>();
    extras.put("change_type", row -> row.column(CHANGE_TYPE));
    extras.put("change_is_for_update", row -> row.column(FOR_UPDATE));
    extras.put(Appends.COMMITTED_AT, row -> row.column(COMMIT_TIME));
    return new Projection(
            descriptor,
            From.changes(descriptor.name(), EventQueries.START, EventQueries.END),
            row -> Condition.NONE,
            extras,
            List.of(CHANGE_TYPE, COMMIT_TIME, FOR_UPDATE))
        .query();
  }

  /** How long after its ingestion time each appended row was committed. */
  public static String commitDelay(Descriptor descriptor) {
    ColumnRef ingestion = requireNonNull(descriptor.ingestionColumn());
    Row row = Row.T;
    Steps steps =
        new Steps(
            row,
            row.of(From.appends(descriptor.name(), EventQueries.START, EventQueries.END)),
            List.of(),
            Condition.NONE);
    Expr delay = Times.microsBetween(row.column(COMMIT_TIME), row.column(ingestion.root()));
    steps.add("delays", delay.as("micros"));
    steps.add("buckets", BUCKETS);
    From ranked = steps.add("ranked", RANKED);
    return steps.before(Select.of(DELAYS).from(ranked)).sql();
  }

  private static List<Expr> delays() {
    List<Expr> summary =
        new ArrayList<>(
            List.of(
                Choices.orZero(Aggregates.sum(Buckets.ROWS)).as("row_count"),
                Choices.orZero(Aggregates.sum(Choices.only(Buckets.BUCKET.isNull(), Buckets.ROWS)))
                    .as("rows_without_ingestion_time")));
    summary.addAll(Buckets.percentiles("commit_delay", Condition.NONE));
    return summary;
  }
}
