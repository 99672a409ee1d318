package dev.tidemark.internal.delivery.definition;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.plan.KeyPlan;
import dev.tidemark.internal.delivery.plan.KeyValue;
import dev.tidemark.internal.delivery.rows.RowSteps;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.query.DedupeSql;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Clocks;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The values by which copies are told apart and put in order, wherever they are found: in the
 * source's row, in a batch, in the table of keys and in the target.
 */
public record Copies(Context context, KeyPlan plan) {
  /**
   * In the rows that an audit compares, tells the copies of a key apart if each can give several
   * rows.
   */
  public static final String COPY = "tidemark_copy";

  public Dedupe dedupe() {
    return plan.dedupe();
  }

  public Expr inSource(KeyValue value, RowSteps rows) {
    KeyValue.Origin origin = value.origin();
    if (origin instanceof KeyValue.Digest) {
      return digest(value, part -> inSource(part, rows));
    }
    return origin instanceof KeyValue.Stored stored
        ? rows.stored(stored.column())
        : origin instanceof KeyValue.Parsed parsed
            ? rows.reading(parsed.clock())
            : origin instanceof KeyValue.RowHash
                ? DedupeSql.hash(context.source(), rows::stored)
                : rows.eventTime();
  }

  /**
   * A value that the target lacks gets the stand-in that lets the delivered copy win with {@code
   * keep: first}, and lose otherwise.
   */
  public Expr inTarget(KeyValue value, Row row) {
    if (value.origin() instanceof KeyValue.Digest) {
      return digest(value, part -> inTarget(part, row));
    }
    ColumnRef carried = value.inTarget();
    if (carried == null) {
      return value.isInTarget()
          ? DedupeSql.hash(context.source(), keyInTarget(row))
          : dedupe().keep() == Dedupe.Keep.FIRST
              ? Casts.lowest(value.column())
              : Casts.nullOf(value.column());
    }
    Expr column = row.column(carried);
    return value.origin() instanceof KeyValue.Parsed parsed
        ? Clocks.read(parsed.clock().in(carried), column)
        : value.origin() instanceof KeyValue.Stored stored
                && carried.kind() != stored.column().kind()
            ? Casts.coerced(column, stored.column().column())
            : column;
  }

  public Function<ColumnRef, Expr> keyInBatch(Row row) {
    return part -> row.column(plan.partOfKey(part).inBatch());
  }

  /** A key of which only the digest is known. */
  private interface Digested extends Function<ColumnRef, Expr> {}

  public Function<ColumnRef, Expr> keyInKeys(Row row) {
    return (Digested) part -> row.column(plan.partOfKey(part).column().name());
  }

  public Function<ColumnRef, Expr> keyInTarget(Row row) {
    return part ->
        part.equals(plan.digest().inBatch())
            ? inTarget(plan.digest(), row)
            : context.target().column(row, part);
  }

  /** For a row with the source's columns. */
  public Function<ColumnRef, Expr> keyInSource(Row row) {
    return part ->
        part.equals(plan.digest().inBatch())
            ? digest(plan.digest(), each -> row.column(((KeyValue.Stored) each.origin()).column()))
            : row.column(part);
  }

  /** NULL for a row that has no such key, so that it equals no other. */
  public Expr digest(KeyValue digest, Function<KeyValue, Expr> value) {
    List<Expr> parts = ((KeyValue.Digest) digest.origin()).parts().stream().map(value).toList();
    return Choices.only(
        digest.equals(plan.digest())
            ? DedupeSql.hasKey(dedupe(), part -> value.apply(plan.partOfKey(part)))
            : parts.get(0).isNotNull(),
        Jsons.shortDigest(parts));
  }

  public Condition sameKey(Function<ColumnRef, Expr> one, Function<ColumnRef, Expr> other) {
    return DedupeSql.sameKey(plan.identity(), one, other);
  }

  /** True if one of these rows that meet the condition has the key. Otherwise it may be NULL. */
  public Condition isAmong(
      Function<ColumnRef, Expr> key,
      From rows,
      Function<ColumnRef, Expr> theirs,
      Condition chosen) {
    boolean isPlain =
        dedupe().key().size() == 1 && !(key instanceof Digested) && !(theirs instanceof Digested);
    List<ColumnRef> parts = (isPlain ? dedupe() : plan.identity()).key();
    return parts.size() == 1
        ? key.apply(parts.get(0))
            .isIn(Select.of(theirs.apply(parts.get(0))).from(rows).where(chosen))
        : Condition.exists(rows, chosen, sameKey(theirs, key));
  }

  /** Those of the values that the target's columns don't hold, by their names in a batch. */
  public Map<String, Expr> helpers(RowSteps rows, Collection<KeyValue> needed) {
    Map<String, Expr> helpers = new LinkedHashMap<>();
    needed.stream()
        .filter(each -> context.consumer().target().column(each.inBatch().root()) == null)
        .forEach(each -> helpers.put(each.inBatch().root(), inSource(each, rows)));
    return helpers;
  }

  /** The commit time breaks what ties are left. */
  public List<Expr> order(RowSteps rows) {
    return Stream.concat(
            plan.order().stream().map(each -> inSource(each, rows)), rows.commitTime(rows.row))
        .toList();
  }

  /** The QUALIFY condition that keeps one of the rows of each key, and every row without a key. */
  public Condition winner(RowSteps rows) {
    return DedupeSql.winner(dedupe(), rows::stored, order(rows));
  }

  /** The same, but it keeps each of the copies that tie for the first place. */
  Condition isAmongBest(RowSteps rows) {
    return Condition.any(
        DedupeSql.keyless(dedupe(), rows::stored),
        DedupeSql.rank(dedupe(), rows::stored, order(rows)).eq(1));
  }
}
