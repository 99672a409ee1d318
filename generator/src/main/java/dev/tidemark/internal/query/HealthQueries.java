package dev.tidemark.internal.query;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.IngestionTime;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.syntax.Identifiers;
import java.time.Duration;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;

/** The measurements behind the health script. */
public final class HealthQueries {
  private static final Field<Object> NOW = Sql.text("tidemark_now");

  private HealthQueries() {}

  /** The rows that arrived in the last while: by their stamps, or else by commit time. */
  public static String freshRows(Descriptor descriptor, Duration quietFor) {
    Field<Object> since = Sql.minus(NOW, quietFor);
    if (descriptor.arrivalColumns().isEmpty()) {
      return Sql.render(
          DSL.select(Sql.text("1"))
              .from(
                  Sql.rows(
                      HistoryQueries.call(
                          "APPENDS", descriptor, Sql.render(since), "tidemark_now"))));
    }
    ArrivalSql arrival = new ArrivalSql(descriptor);
    // A loader may write fresh rows into older partitions, but some will be within the buffer.
    Duration buffer = descriptor.lateData() == null ? null : descriptor.lateData().buffer();
    Partition partition = descriptor.table().partition();
    IngestionTime ingestion = descriptor.ingestionTime();
    boolean followsStamp =
        partition != null
            && (descriptor.arrivalColumns().get(0).isSameAs(partition.column())
                || (partition.isByIngestionTime()
                    && ingestion != null
                    && ingestion.setBy() == IngestionTime.SetBy.DEFAULT));
    Duration slack = followsStamp ? Duration.ZERO : buffer;
    Condition partitions =
        slack == null
            ? PartitionSql.everything(descriptor.table(), Sql.ROW)
            : arrival.partitions(Sql.minus(NOW, quietFor.plus(slack)), null);
    return Sql.render(
        DSL.select(Sql.text("1"))
            .from(Sql.rows(Identifiers.quote(descriptor.name())))
            .where(partitions)
            .and(arrival.stamp().ge(since)));
  }

  /** The share of the last day's rows that arrived beyond the buffer; NULL without rows. */
  public static String shareBeyondBuffer(Descriptor descriptor, Duration buffer) {
    ArrivalSql arrival = new ArrivalSql(descriptor);
    Field<Object> since = Sql.minus(NOW, Duration.ofDays(1));
    Select<?> arrived =
        DSL.select(
                Sql.as(arrival.arrival(), "arrived_at"),
                Sql.as(new EventTimeSql(requireNonNull(descriptor.eventTime())).time(), "event_at"))
            .from(Sql.rows(Identifiers.quote(descriptor.name())))
            .where(arrival.partitions(since, null))
            .and(arrival.stamp().ge(since));
    Field<Object> late =
        Sql.call(
            "COUNTIF", ArrivalSql.tooLate(Sql.text("arrived_at"), Sql.text("event_at"), buffer));
    return Sql.render(
        DSL.with(Sql.cte("arrived", arrived))
            .select(Sql.call("SAFE_DIVIDE", late, Sql.text("COUNT(*)")))
            .from(Sql.from("arrived")));
  }

  /** Where the consumer's next window starts; NULL if that is a backfill, which can't expire. */
  public static String position(BoundConsumer consumer) {
    String start =
        consumer.spec().start() == ConsumerSpec.Start.NOW
            ? "IFNULL(t.watermark, t.created_at)"
            : "t.watermark";
    return "SELECT " + start + " FROM " + Identifiers.quote(consumer.watermark()) + " AS t";
  }
}
