package dev.tidemark.internal.rules;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Risk;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;

/** Checks that a consumer tells copies apart in its target as the views do in the source. */
record CopyRules(BoundConsumer consumer, Problems problems) {
  void check() {
    Dedupe dedupe = consumer.source().dedupe();
    if (dedupe != null) {
      dedupe.comparedColumns().forEach(column -> checkCarried(column, dedupe));
      checkOrder(dedupe);
      checkFilter(dedupe);
      checkReach(dedupe);
    }
  }

  private void checkCarried(ColumnRef column, Dedupe dedupe) {
    Descriptor source = consumer.source();
    ColumnRef carried = consumer.inTarget(column);
    String target = consumer.target().name().brief();
    String stored =
        source.isReplaced(column.root())
            ? requireNonNull(source.eventTime()).names().stored()
            : null;
    if (carried == null) {
      problems.error(
          consumer.spec().at(),
          "de-duplication needs '"
              + column
              + "' unchanged in "
              + target
              + (stored == null ? "" : ", where that name is the event time's"),
          stored == null
              ? "declare that column in the target, and don't transform it in 'select'"
              : "declare "
                  + stored
                  + " in the target, or give the event time another name with 'as'");
    } else if (!keepsValues(column.column(), carried.column())) {
      problems.error(
          carried.column().at(),
          "'"
              + carried
              + "' is "
              + shown(carried.column())
              + " here but "
              + shown(column.column())
              + " in "
              + source.name().brief()
              + ", which can change how copies compare",
          "give it the source's type and collation");
    } else if (stored != null
        && consumer.carrierOf(stored) == null
        && column.column().mode() != Column.Mode.REQUIRED
        && dedupe.key().contains(column)) {
      Risk.HIDDEN_COLUMN.warn(
          consumer.spec().accepted(),
          problems,
          consumer.spec().at(),
          target
              + " has only the event time, so a row without '"
              + column
              + "' can be taken for a copy",
          "declare " + stored + " in the target");
    }
  }

  /**
   * True if values that differ, or that are equal, stay so. A value that is too long is an error.
   */
  private static boolean keepsValues(Column from, Column to) {
    if (!Objects.equals(from.collation(), to.collation())) {
      return false;
    }
    if (to.kind().isDecimal()) {
      return from.kind() == TypeKind.INT64 || to.type().scale() >= from.type().scale();
    }
    return from.kind() == to.kind()
        && (to.kind() != TypeKind.TIMESTAMP || from.type().equals(to.type()));
  }

  private static String shown(Column column) {
    return column.type() + (column.collation() == null ? "" : " with a collation");
  }

  private void checkOrder(Dedupe dedupe) {
    if (dedupe.keep() == Dedupe.Keep.FIRST
        && isOrderedByVersion(dedupe)
        && consumer.source().lateData() != null) {
      Risk.FIRST_DELIVERED_WINS.warn(
          consumer.spec().accepted(),
          problems,
          dedupe.at(),
          "the views show the copy with the lowest "
              + dedupe.orderBy().get(0)
              + ", but "
              + consumer.address()
              + " keeps the copy that it delivers first",
          "order by a time of arrival, or use keep: last");
    }
  }

  private void checkFilter(Dedupe dedupe) {
    UserSql where = consumer.spec().where();
    if (where == null || dedupe.keep() != Dedupe.Keep.LAST) {
      return;
    }
    Descriptor source = consumer.source();
    Stream<String> added =
        source.eventTime() == null
            ? Stream.empty()
            : Stream.concat(
                Stream.of(source.eventTime().names().time()),
                source.eventTime().names().diagnostics().stream());
    Stream<String> others =
        source.columns().stream()
            .map(Column::name)
            .filter(
                name ->
                    dedupe.key().stream()
                        .noneMatch(part -> !part.isNested() && part.root().equals(name)));
    if (Stream.concat(others, added).anyMatch(where::mayRead)) {
      Risk.WHERE_BEFORE_DEDUPE.warn(
          consumer.spec().accepted(),
          problems,
          where.at(),
          "'where' comes before de-duplication, so a row stays in the target when its later copy"
              + " fails the condition",
          "deliver every row, and filter in a view on the target");
    }
  }

  private void checkReach(Dedupe dedupe) {
    Partition partition = consumer.target().partition();
    Duration within = dedupe.within();
    Duration buffer = consumer.source().effectiveBuffer();
    if (partition == null) {
      return;
    }
    Duration expiry = partition.expireAfter().value();
    boolean bounded = consumer.searchesNearby();
    if (bounded && within != null && buffer != null && buffer.compareTo(within) > 0) {
      Risk.NARROW_SEARCH.warn(
          consumer.spec().accepted(),
          problems,
          dedupe.at(),
          "the views merge copies that arrive "
              + Durations.brief(buffer)
              + " apart, but "
              + consumer.address()
              + " searches only "
              + Durations.brief(within)
              + " for them",
          "write within: " + Durations.brief(buffer));
    } else if (bounded
        && within != null
        && dedupe.keep() == Dedupe.Keep.LAST
        && isOrderedByVersion(dedupe)) {
      Risk.NARROW_SEARCH.warn(
          consumer.spec().accepted(),
          problems,
          dedupe.at(),
          "keeping the last copy by "
              + dedupe.orderBy().get(0)
              + " suggests that rows are updated, but "
              + consumer.address()
              + " writes an update beside the old row if their "
              + partition.columnName()
              + " is over "
              + Durations.brief(within)
              + " apart",
          "write within: none");
    }
    if (expiry != null && (within == null || expiry.compareTo(within) < 0)) {
      Risk.NARROW_SEARCH.warn(
          consumer.spec().accepted(),
          problems,
          partition.at(),
          "these partitions expire after "
              + Durations.brief(expiry)
              + ", so "
              + consumer.address()
              + " can't find a copy that is older",
          "keep them at least as long as dedupe.within");
    }
  }

  /** True if copies are ordered by something in the row, and not by when they arrived. */
  private boolean isOrderedByVersion(Dedupe dedupe) {
    return !dedupe.orderBy().isEmpty()
        && consumer.source().arrivalClocks().stream()
            .noneMatch(clock -> clock.column().isSameAs(dedupe.orderBy().get(0).column()));
  }
}
