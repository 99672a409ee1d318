package dev.tidemark.internal.delivery.plan;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Sessions;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.syntax.Measures;
import dev.tidemark.internal.text.Text;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where a consumer's tables hold the keys that rows are erased by. */
public record ErasurePlan(BoundConsumer consumer) {
  /** The types in which a value can name someone. */
  public static final Set<TypeKind> TEXTS =
      Set.of(TypeKind.STRING, TypeKind.BYTES, TypeKind.JSON, TypeKind.STRUCT);

  /** True if an erased row can have beaten a copy that bears another key, or none. */
  boolean erasesWinners() {
    Dedupe dedupe = consumer.source().dedupe();
    return dedupe != null
        && consumer.source().erasureKeys().stream()
            .anyMatch(key -> dedupe.key().stream().noneMatch(key::isSameAs));
  }

  /**
   * True if a copy that lost to an erased row then wins. With {@code start: now}, or a target that
   * expires by a time of its own, the source can't say which copies count.
   */
  public boolean revives() {
    return erasesWinners() && consumer.backfills() && !RowTime.expiresByAnother(consumer);
  }

  /** True for a column or field of the target that holds the key unchanged, under any name. */
  public boolean holds(ColumnRef column, ColumnRef key) {
    return consumer.assignments().stream()
        .anyMatch(each -> each.copies(key.root()) && column.isSameAs(key.under(each.name())));
  }

  /** The target's columns that hold the key, or text that is made from it without a lookup. */
  public List<Column> revealing(ColumnRef key, Lineage lineage) {
    String name = Text.lower(key.column().name());
    List<BoundConsumer.Assignment> derived =
        lineage.of(sql -> !lineage.looksUp(sql) && sql.mayRead(name)).assignments();
    Set<TypeKind> telling = EnumSet.copyOf(TEXTS);
    telling.add(key.kind());
    return consumer.assignments().stream()
        .filter(
            each ->
                each.copies(key.root())
                    || (derived.contains(each) && telling.contains(each.target().kind())))
        .map(BoundConsumer.Assignment::target)
        .toList();
  }

  /** The groups of a rollup that hold the key unchanged, in the target or in its sessions. */
  public List<ColumnRef> groupsHolding(Rollup rollup, ColumnRef key) {
    Sessions sessions = sessionsOf(rollup);
    return rollup.by().stream()
        .filter(
            group ->
                sessions == null
                    ? holds(group, key)
                    : !group.isNested()
                        && sessions.by().stream()
                            .anyMatch(
                                each -> holds(each, key) && each.column().isNamed(group.root())))
        .toList();
  }

  /** The names of those columns of a rollup's basis that hold the key, or are made from it. */
  public List<String> revealingIn(Rollup rollup, ColumnRef key, Lineage lineage) {
    List<String> inTarget = Column.names(revealing(key, lineage));
    Sessions sessions = sessionsOf(rollup);
    if (sessions == null) {
      return inTarget;
    }
    List<String> groups =
        sessions.by().stream()
            .filter(
                group ->
                    holds(group, key) || (!group.isNested() && inTarget.contains(group.root())))
            .map(group -> group.column().name())
            .toList();
    return concat(
        groups,
        onlyIf(!groups.isEmpty(), Sessions.ID),
        sessions.measures().stream()
            .filter(
                each ->
                    inTarget.stream().anyMatch(each.sql()::mayRead)
                        && !Measures.onlyCounts(each.sql().text()))
            .map(each -> each.column().name())
            .toList());
  }

  private @Nullable Sessions sessionsOf(Rollup rollup) {
    return consumer.sessions().stream()
        .filter(each -> each.table().name().equals(rollup.basis().table().name()))
        .findFirst()
        .orElse(null);
  }
}
