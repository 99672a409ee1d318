package dev.tidemark.internal.delivery.plan;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.syntax.Measures;
import dev.tidemark.internal.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an audit can judge of a consumer's tables, and why it can't judge the rest.
 *
 * @param obstacle why nothing says which rows the target should have; null if its definition does
 * @param compared the target's columns that are compared. The commit time is no part of the
 *     definition.
 * @param gapsOfTarget what is not judged of the target, on any day
 */
public record AuditScope(
    BoundConsumer consumer,
    @Nullable String obstacle,
    List<BoundConsumer.Assignment> compared,
    List<String> gapsOfTarget) {
  public static final String START_PARAMETER = "audit_start";
  public static final String END_PARAMETER = "audit_end";

  /** Starts the message of an audit that can't run. */
  public static final String REFUSED = "The audit can't run: ";

  /** Starts what is not judged of rows that are compared otherwise. */
  public static final String VALUES = "The values of ";

  static AuditScope of(BoundConsumer consumer, Lineage lineage) {
    Map<String, Lineage.Reach> doubts = new LinkedHashMap<>();
    lineage.doubts().forEach((origin, applies) -> doubts.put(origin, lineage.of(applies)));
    Set<BoundConsumer.Assignment> doubtful =
        doubts.values().stream()
            .flatMap(reach -> reach.assignments().stream())
            .collect(Collectors.toSet());
    List<BoundConsumer.Assignment> compared =
        Replay.repeatable(consumer).stream()
            .filter(each -> doubtful.isEmpty() || !doubtful.contains(each))
            .toList();
    AuditScope scope = new AuditScope(consumer, null, compared, List.of());
    String obstacle = scope.findObstacle(doubts);
    return new AuditScope(
        consumer,
        obstacle,
        compared,
        obstacle != null ? List.of(obstacle) : scope.findGaps(doubts));
  }

  private @Nullable String findObstacle(Map<String, Lineage.Reach> doubts) {
    for (Map.Entry<String, Lineage.Reach> doubt : doubts.entrySet()) {
      String decision = doubt.getValue().decision();
      if (decision != null && !decision.equals(Lineage.PARTITION)) {
        return "Its rows, because " + decision + " depends on " + doubt.getKey() + ".";
      }
    }
    RowTime time = RowTime.of(consumer);
    if (compared.isEmpty() || (time != null && !compared.contains(time.assignment()))) {
      return "Its rows, because their "
          + (time == null ? "values" : time.column().name())
          + " can't be worked out again.";
    }
    if (RowTime.expiresByAnother(consumer)) {
      return "Its rows, because they expire by a time that the source's rows don't hold.";
    }
    return time == null && (startsNow() || sourceExpiry() != null)
        ? "Its rows, because no time says which of them "
            + (startsNow() ? "came after start: now." : "the source still has.")
        : null;
  }

  private List<String> findGaps(Map<String, Lineage.Reach> doubts) {
    List<String> gaps = new ArrayList<>();
    doubts.forEach(
        (origin, reach) -> {
          if (!reach.assignments().isEmpty()) {
            gaps.add(
                valuesOf(reach.assignments().stream().map(BoundConsumer.Assignment::target))
                    + ", which depend on "
                    + origin
                    + ".");
          }
        });
    if (leansOnStoredChanges()) {
      gaps.add(
          "The changes that have expired from the source, which are taken from %s."
              .formatted(Bookkeeping.name(consumer, "changes").actual().brief()));
    }
    return gaps;
  }

  public List<String> comparedNames() {
    return compared.stream().map(BoundConsumer.Assignment::name).toList();
  }

  private static String valuesOf(Stream<Column> columns) {
    return VALUES + Text.some(columns.map(Column::name).toList());
  }

  /** False if another table decides which rows it counts. */
  public static boolean judges(Summary summary) {
    return Stream.ofNullable(summary.where()).allMatch(where -> where.lookups().isEmpty());
  }

  /** False for a measure that another run may work out differently. */
  public static boolean compares(ComputedColumn measure) {
    String sql = measure.sql().text();
    return measure.sql().lookups().isEmpty()
        && !Measures.isIndefinite(
            Measures.errorOfSketch(sql) == null
                ? sql
                : requireNonNull(Measures.plainCall(sql)).argument());
  }

  public static List<String> gapsOf(Summary summary) {
    List<Column> doubtful =
        summary.measures().stream()
            .filter(each -> !compares(each))
            .map(ComputedColumn::column)
            .toList();
    return !judges(summary)
        ? List.of("Its rows, because its 'where' reads another table.")
        : doubtful.isEmpty()
            ? List.of()
            : List.of(
                valuesOf(doubtful.stream()) + ", which another run may work out differently.");
  }

  /**
   * The time that an audit's range is of; null if it compares every row, as it must where any
   * change can replace any row.
   */
  public @Nullable RowTime rangeTime() {
    return consumer.source().changeLog() == null ? RowTime.of(consumer) : null;
  }

  /** True if the definition needs changes that only the consumer's table of changes still has. */
  public boolean leansOnStoredChanges() {
    return consumer.source().changeLog() != null && consumer.source().expires();
  }

  /**
   * Nothing says whether a row without a time came before such a start, so those rows are not
   * judged.
   */
  public boolean startsNow() {
    return !consumer.backfills();
  }

  public @Nullable Duration sourceExpiry() {
    return leansOnStoredChanges() ? null : consumer.source().table().expiry();
  }
}
