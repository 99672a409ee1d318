package dev.tidemark.internal.query;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.IngestionTime;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Numbers;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The measurements behind the health script. */
public final class HealthQueries {
  private static final Expr NOW = Sql.name("tidemark_now");

  private HealthQueries() {}

  /** The rows that arrived in the last while: by their stamps, or else by commit time. */
  public static String freshRows(Descriptor descriptor, Duration quietFor) {
    Expr since = Times.minus(NOW, quietFor);
    if (descriptor.arrivalClocks().isEmpty()) {
      return Select.of(Sql.ONE).from(From.appends(descriptor.name(), since, NOW)).sql();
    }
    // Only the stamps are needed here, so the rest of the time rule is left out.
    ArrivalSql arrival =
        new ArrivalSql(
            descriptor.withArrivalOnly(),
            From.table(descriptor.name()),
            recentArrivals(descriptor, quietFor));
    return arrival.steps.last(Sql.ONE).where(arrival.steps.filter(arrival.stamp().ge(since))).sql();
  }

  /** A loader may write fresh rows into older partitions, but some will be within the buffer. */
  private static Function<Row, Condition> recentArrivals(Descriptor descriptor, Duration length) {
    Partition partition = descriptor.table().partition();
    IngestionTime ingestion = descriptor.ingestionTime();
    boolean followsStamp =
        partition != null
            && (descriptor.arrivalClocks().get(0).reads(partition.column())
                || (partition.isByIngestionTime()
                    && (ingestion == null || ingestion.setBy() == IngestionTime.SetBy.DEFAULT)));
    Duration slack =
        followsStamp
            ? Duration.ZERO
            : descriptor.lateData() == null ? null : descriptor.lateData().buffer();
    return slack == null
        ? row -> PartitionSql.everything(descriptor, row)
        : ArrivalSql.partitions(descriptor, Times.minus(NOW, length.plus(slack)), null);
  }

  /** A share of the last day's rows, which is NULL without rows. */
  public enum Share {
    BEYOND_BUFFER,
    /** Rows with a time that is unreadable, or in a wrong unit. */
    UNREADABLE,
    /** Rows without a time of their own. BigQuery can't tell that a path into JSON is wrong. */
    TIMELESS;

    public boolean concerns(Descriptor descriptor) {
      return switch (this) {
        case BEYOND_BUFFER -> descriptor.effectiveBuffer() != null;
        case UNREADABLE -> descriptor.clocks().stream().anyMatch(Clock::canBeUnreadable);
        case TIMELESS ->
            descriptor.eventTime() != null
                && descriptor.eventTime().ownTimes().stream()
                    .anyMatch(clock -> clock.jsonPath() != null);
      };
    }

    public String field() {
      return Text.lower(name());
    }
  }

  /** Measures all of the shares in one scan. Several come as a STRUCT. */
  public static String shares(Descriptor descriptor, List<Share> wanted) {
    Duration day = Duration.ofDays(1);
    Expr since = Times.minus(NOW, day);
    ArrivalSql arrival =
        new ArrivalSql(
            descriptor,
            From.table(descriptor.name()),
            wanted.equals(List.of(Share.BEYOND_BUFFER))
                ? ArrivalSql.partitions(descriptor, since, null)
                : recentArrivals(descriptor, day));
    Steps steps = arrival.steps;
    Expr stamp = arrival.stamp();
    Condition undated =
        wanted.contains(Share.UNREADABLE)
                && descriptor.arrivalClocks().stream().anyMatch(Clock::canBeUnreadable)
            ? Condition.any(stamp.isNull(), EventRows.isImplausible(stamp))
                .noted("A row whose time of arrival is itself in doubt may be from today.")
            : Condition.NONE;
    // Such a row counts only among the unreadable ones, so it is NULL for the other shares.
    Condition dated = undated.isAbsent() ? Condition.NONE : stamp.ge(since);
    List<Expr> tests = new ArrayList<>();
    List<Expr> figures = new ArrayList<>();
    for (Share share : wanted) {
      Expr test = test(share, descriptor, arrival).isTrue();
      tests.add((share == Share.UNREADABLE ? test : Choices.only(dated, test)).as(share.field()));
      figures.add(
          Numbers.share(
              Aggregates.countIf(Sql.flag(share.field())),
              Aggregates.count(Sql.name(share.field()))));
    }
    From judged =
        steps.add(
            "judged",
            steps.next(tests).where(steps.filter(Condition.any(stamp.ge(since), undated))));
    return steps
        .before(figures.size() == 1 ? Select.of(figures) : Select.asStruct(figures))
        .from(judged)
        .sql();
  }

  private static Condition test(Share share, Descriptor descriptor, ArrivalSql arrival) {
    return switch (share) {
      case BEYOND_BUFFER ->
          ArrivalSql.tooLate(
              arrival.arrival(), arrival.rows.time(), requireNonNull(descriptor.effectiveBuffer()));
      case UNREADABLE ->
          Condition.any(
              requireNonNull(arrival.rows.unreadable()),
              arrival.rows.hasWrongUnit(),
              EventRows.isImplausible(arrival.rows.time()));
      case TIMELESS ->
          Condition.all(
              requireNonNull(descriptor.eventTime()).ownTimes().stream()
                  .map(clock -> arrival.rows.clock(clock).isNull())
                  .toList());
    };
  }
}
