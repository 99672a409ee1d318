package dev.tidemark.internal.query;

import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Windows;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** What a key and an order mean. The views and the consumers both take it from here. */
public final class DedupeSql {
  private DedupeSql() {}

  /** True for a row that is a copy of no other, whatever its other columns hold. */
  public static Condition keyless(Dedupe dedupe, Function<ColumnRef, Expr> column) {
    Condition[] missing =
        dedupe.ownKey().stream().map(part -> column.apply(part).isNull()).toArray(Condition[]::new);
    return dedupe.nulls() == Dedupe.Nulls.EQUAL ? Condition.all(missing) : Condition.any(missing);
  }

  public static Condition hasKey(Dedupe dedupe, Function<ColumnRef, Expr> column) {
    Condition[] present =
        dedupe.ownKey().stream()
            .map(part -> column.apply(part).isNotNull())
            .toArray(Condition[]::new);
    return dedupe.nulls() == Dedupe.Nulls.EQUAL ? Condition.any(present) : Condition.all(present);
  }

  /** Written with equalities alone, since BigQuery needs those to join on. */
  public static Condition sameKey(
      Dedupe dedupe, Function<ColumnRef, Expr> one, Function<ColumnRef, Expr> other) {
    if (dedupe.nulls() == Dedupe.Nulls.DISTINCT || dedupe.ownKey().size() == 1) {
      return Condition.all(
          dedupe.key().stream().map(part -> one.apply(part).eq(other.apply(part))).toList());
    }
    List<Condition> conditions =
        new ArrayList<>(
            List.of(
                hasKey(dedupe, other)
                    .noted(
                        "NULL equals NULL here, but a key that is wholly NULL matches nothing.")));
    for (ColumnRef part : dedupe.key()) {
      Expr standIn = Casts.standIn(part.column());
      conditions.add(
          Choices.ifNull(one.apply(part), standIn).eq(Choices.ifNull(other.apply(part), standIn)));
      conditions.add(one.apply(part).isNull().eq(other.apply(part).isNull()));
    }
    return Condition.all(conditions);
  }

  /** A hash of the declared columns, which a view and a consumer work out alike. */
  public static Expr hash(Descriptor descriptor, Function<ColumnRef, Expr> column) {
    Map<String, Expr> fields = new LinkedHashMap<>();
    descriptor
        .table()
        .columns()
        .forEach(each -> fields.put(each.name(), column.apply(ColumnRef.to(each))));
    return Texts.fingerprint(Jsons.json(Structs.of(fields)));
  }

  /** The QUALIFY condition that keeps one row for each key, and every row without a key. */
  public static Condition winner(
      Dedupe dedupe, Function<ColumnRef, Expr> column, List<Expr> order) {
    return topOfKey(dedupe, column, sorted(dedupe, order));
  }

  /** A copy's place among those of its key, from 1. Copies that tie share a place. */
  public static Expr rank(Dedupe dedupe, Function<ColumnRef, Expr> column, List<Expr> order) {
    return Windows.rank(dedupe.key().stream().map(column).toList(), sorted(dedupe, order));
  }

  private static List<Expr> sorted(Dedupe dedupe, List<Expr> order) {
    return order.stream().map(value -> value.nullsLast(dedupe.keep() == Dedupe.Keep.LAST)).toList();
  }

  /** The same for the copy that is earliest by one time, whichever copy the table keeps. */
  static Condition first(Dedupe dedupe, Function<ColumnRef, Expr> column, Expr time) {
    return topOfKey(dedupe, column, List.of(time.nullsLast(false)));
  }

  private static Condition topOfKey(
      Dedupe dedupe, Function<ColumnRef, Expr> column, List<Expr> sorted) {
    Expr rank = Windows.number(dedupe.key().stream().map(column).toList(), sorted);
    return Condition.any(keyless(dedupe, column), rank.eq(1));
  }
}
