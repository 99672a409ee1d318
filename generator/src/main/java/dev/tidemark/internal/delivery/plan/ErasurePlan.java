package dev.tidemark.internal.delivery.plan;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.text.Text;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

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
}
