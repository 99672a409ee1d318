package dev.tidemark.internal.delivery.plan;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Columns;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Sessions;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A materialised view of a table that the consumer writes: a rollup, or sessions. It is kept up
 * from the change of its basis.
 */
public sealed interface ViewPlan permits RollupPlan, SessionsPlan {
  /**
   * A transaction may change 100 tables, and the consumer's own and its temporary ones are among
   * them.
   */
  int MAX_TABLES = 90;

  String TABLE = "rollup_table";
  String DEFINITION = "definition";
  String ROW_COUNT = "row_count";
  String BASIS_COUNT = "target_count";
  String COUNTED_AFTER = "counted_after";

  /** One of its tables, with a hash of what decides the rows. */
  record Kept(Table table, String fingerprint) {}

  Summary summary();

  /** Its number among the consumer's views, from 1. */
  int position();

  /** The view's own table, and then the one in which it remembers more, if it has one. */
  List<Kept> kept();

  /** The tables whose rows a commit counts, to notice what has happened to them since the last. */
  default List<Kept> watched() {
    return kept();
  }

  /** The columns of the basis that it wants in the change. */
  List<Column> wanted();

  /** The columns of the working table that reveal the view's values. */
  List<DerivedColumn> derivedColumns();

  default @Nullable Table workingTable() {
    return kept().size() > 1 ? kept().get(1).table() : null;
  }

  /** Sessions have a working table, and a rollup may have revisions. Its parts can be spared. */
  static int neededTables(BoundConsumer consumer) {
    return consumer.summaries().size()
        + consumer.sessions().size()
        + (int) consumer.rollups().stream().filter(each -> each.spec().revisions()).count();
  }

  /** Those that hang on the target itself. */
  static List<ViewPlan> of(BoundConsumer consumer, boolean rowsLeave, Fingerprints hashes) {
    List<Summary> summaries = consumer.summaries();
    Map<ObjectName, List<RollupPlan>> byBasis = new HashMap<>();
    int spareTables = MAX_TABLES - neededTables(consumer);
    for (int i = 0; i < summaries.size(); i++) {
      if (summaries.get(i) instanceof Rollup rollup) {
        ObjectName basis = rollup.basis().table().name();
        RollupPlan plan =
            RollupPlan.of(
                consumer,
                rollup,
                i + 1,
                rowsLeave || !basis.equals(consumer.target().name()),
                spareTables > 0,
                hashes);
        spareTables -= plan.parts() == null ? 0 : 1;
        byBasis.computeIfAbsent(basis, unused -> new ArrayList<>()).add(plan);
      }
    }
    List<ViewPlan> views =
        new ArrayList<>(byBasis.getOrDefault(consumer.target().name(), List.of()));
    for (int i = 0; i < summaries.size(); i++) {
      if (summaries.get(i) instanceof Sessions sessions) {
        views.add(
            SessionsPlan.of(
                consumer,
                sessions,
                i + 1,
                byBasis.getOrDefault(sessions.table().name(), List.of()),
                hashes));
      }
    }
    return List.copyOf(views);
  }

  static List<ViewPlan> all(List<ViewPlan> ofTarget) {
    Stream<ViewPlan> rollups =
        ofTarget.stream()
            .flatMap(
                view ->
                    view instanceof SessionsPlan sessions
                        ? sessions.rollups().stream()
                        : Stream.of(view));
    return Stream.concat(
            rollups.sorted(Comparator.comparingInt(ViewPlan::position)),
            ofTarget.stream().filter(SessionsPlan.class::isInstance))
        .toList();
  }

  static @Nullable Table stateTable(BoundConsumer consumer) {

    return consumer.summaries().isEmpty()
        ? null
        : Bookkeeping.table(
            consumer,
            "rollups",
            "How %s left each rollup. One that is found otherwise is rebuilt."
                .formatted(consumer.address()),
            new Columns(consumer.spec().at())
                .text(TABLE, "The rollup's full name.")
                .text(DEFINITION, "A hash of its period, groups, filter and measures.")
                .time(
                    Watermark.COLUMN, "The consumer's watermark when the rollup was last kept up.")
                .count(ROW_COUNT, "The rows that the rollup had then.")
                .count(BASIS_COUNT, "The rows that the target had then.")
                .time(Watermark.REPLAYED_AT, "The last replay that it has kept up with.")
                .time(
                    COUNTED_AFTER,
                    "Periods up to this time lack rows that had expired from the target.")
                .list());
  }
}
