package dev.tidemark.internal.delivery.plan;

import static dev.tidemark.internal.value.Sequences.optional;
import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.syntax.Measures;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses the {@link AggregateStrategy} of each measure of a rollup, or of sessions. */
final class StrategyChoice {
  private final Summary summary;

  /** The columns of the basis whose final values only the table itself has. */
  private final Set<Column> unsettled;

  StrategyChoice(Summary summary) {
    this.summary = summary;
    this.unsettled = new HashSet<>(summary.basis().table().columns());
    summary.basis().settled().forEach(unsettled::remove);
  }

  /**
   * Sums and counts need a table of parts only if calls remove rows, or if an average needs one
   * anyway.
   */
  List<AggregateStrategy> choose(boolean rowsLeave, boolean mayHaveParts) {
    List<AggregateStrategy> best = new ArrayList<>();
    summary.measures().forEach(measure -> best.add(best(measure, best.size() + 1)));
    boolean averages =
        best.stream()
            .anyMatch(
                each ->
                    each instanceof AggregateStrategy.Subtracted subtracted
                        && subtracted.isAverage());
    return mayHaveParts && (rowsLeave || averages)
        ? best
        : best.stream().map(StrategyChoice::withoutParts).toList();
  }

  private static AggregateStrategy withoutParts(AggregateStrategy strategy) {
    if (!(strategy instanceof AggregateStrategy.Subtracted subtracted)) {
      return strategy;
    }
    return subtracted.isAverage()
        ? new AggregateStrategy.Recomputed(
            strategy.measure(), "the transaction has no room for a table of its sums and counts")
        : new AggregateStrategy.Merged(strategy.measure(), subtracted.call().aggregate());
  }

  private AggregateStrategy best(ComputedColumn measure, int position) {
    Measures.Call call = Measures.plainCall(measure.sql().text());
    if (call == null) {
      return new AggregateStrategy.Recomputed(
          measure, "only a plain SUM, COUNT, COUNTIF, AVG, MIN, MAX or HLL_COUNT.INIT adds up");
    }
    String obstacle = obstacle(measure);
    if (obstacle != null) {
      return new AggregateStrategy.Recomputed(measure, obstacle);
    }
    TypeKind kind = measure.column().kind();
    // A name that is too long to take a prefix gives way to its position.
    String stem =
        measure.column().name().length() > 200 ? String.valueOf(position) : measure.column().name();
    return switch (call.aggregate()) {
      case MIN, MAX, SKETCH -> new AggregateStrategy.Merged(measure, call.aggregate());
      // Subtracting a FLOAT64 would leave its rounding errors behind, and could never undo an
      // infinity.
      case SUM, COUNT, COUNTIF ->
          isExact(kind)
              ? new AggregateStrategy.Subtracted(measure, call, kind, stem)
              : new AggregateStrategy.Merged(measure, call.aggregate());
      case AVG -> {
        TypeKind averaged =
            kind == TypeKind.NUMERIC
                ? kind
                : Measures.typeOf(call.argument(), summary.basis().table().columns());
        yield averaged != null && isExact(averaged)
            ? new AggregateStrategy.Subtracted(measure, call, averaged, stem)
            : new AggregateStrategy.Recomputed(
                measure,
                "an average adds up only if its values are known to be whole or decimal numbers");
      }
    };
  }

  private static boolean isExact(TypeKind kind) {
    return kind == TypeKind.INT64 || kind.isDecimal();
  }

  /** Why the rows of a change can't stand in for the basis's own, if they can't. */
  @Nullable String obstacle(ComputedColumn measure) {
    if (measure.column().rounds()) {
      return "a type with parameters rounds its totals";
    }
    List<UserSql> expressions = prepend(measure.sql(), optional(summary.where()));
    if (expressions.stream().anyMatch(sql -> !sql.lookups().isEmpty())) {
      return "the SQL reads another table";
    }
    // Beside a column called t, that name is the column.
    if (expressions.stream().anyMatch(UserSql::readsWholeRow)
        && summary.basis().table().column("t") == null) {
      return "the SQL reads the whole row";
    }
    return unsettled.isEmpty()
        ? null
        : summary.reads(List.of(measure)).stream()
            .filter(unsettled::contains)
            .findFirst()
            .map(column -> "only the target has the final value of " + column.name())
            .orElse(null);
  }
}
