package dev.tidemark.internal.delivery.audit;

import static dev.tidemark.internal.value.Sequences.concat;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.delivery.core.Aliases;
import dev.tidemark.internal.delivery.definition.Definitions;
import dev.tidemark.internal.delivery.plan.AuditFigures;
import dev.tidemark.internal.delivery.plan.AuditScope;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Numbers;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.syntax.Measures;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The two sides of an audit's comparison of a summary. A measure that two runs need not give alike
 * is compared loosely.
 */
final class ComparedSummary {
  /** Two sketches of the same values agree within this many standard errors. */
  private static final int SKETCH_ERRORS = 4;

  final List<ComputedColumn> measures;

  /** Those that are compared loosely, by name. */
  final Map<String, ComputedColumn> loose = new LinkedHashMap<>();

  private final Summary summary;
  private final Aliases as;
  private final Function<Row, Expr> day;

  ComparedSummary(Summary summary, Aliases as, Function<Row, Expr> day) {
    this.summary = summary;
    this.as = as;
    this.day = day;
    this.measures = summary.measures().stream().filter(AuditScope::compares).toList();
    measures.stream()
        .filter(
            each ->
                errorOf(each) != null
                    || (each.column().kind() == TypeKind.FLOAT64 && !each.column().isRepeated()))
        .forEach(each -> loose.put(each.column().name(), each));
  }

  List<Audit.Gap> gaps() {
    return AuditScope.gapsOf(summary).stream()
        .map(gap -> new Audit.Gap(summary.table().name(), gap))
        .toList();
  }

  /** The measures as the table would store them. */
  List<Expr> values() {
    List<Expr> values = new ArrayList<>(Definitions.measures(summary, measures, unused -> true));
    loose.values().stream()
        .filter(each -> errorOf(each) == null)
        .forEach(each -> values.add(rounding(each).as(helper(each.column().name()))));
    return values;
  }

  private String helper(String measure) {
    return "tidemark_loose_" + (List.copyOf(loose.keySet()).indexOf(measure) + 1);
  }

  /**
   * That of the argument of a plain sum or average, and else of the FLOAT64 columns that the
   * measure reads.
   */
  private Expr rounding(ComputedColumn measure) {
    Measures.Call call = Measures.plainCall(measure.sql().text());
    if (call != null) {
      return call.aggregate() == Measures.Aggregate.SUM
              || call.aggregate() == Measures.Aggregate.AVG
          ? Numbers.roundingOf(Sql.value(new UserSql(call.argument(), measure.sql().at())))
          : Sql.ZERO;
    }
    List<Column> columns = summary.basis().table().columns();
    return columns.stream()
        .filter(
            column ->
                column.kind() == TypeKind.FLOAT64
                    && !column.isRepeated()
                    && measure.sql().mentions(column.name()))
        .map(
            column -> Choices.orZero(Numbers.roundingOf(Row.beside(columns).column(column.name()))))
        .reduce(Expr::plus)
        .orElse(Sql.ZERO);
  }

  private static @Nullable Double errorOf(@Nullable ComputedColumn measure) {
    return measure == null ? null : Measures.errorOfSketch(measure.sql().text());
  }

  /** A sketch is compared by its count. */
  private Expr shown(Row row, String name) {
    return errorOf(loose.get(name)) == null
        ? row.column(name)
        : Aggregates.countOfSketch(row.column(name));
  }

  /**
   * @param isJudged for a stored row
   */
  List<Audit.Side> sides(String expected, Condition isJudged) {
    return List.of(
        expectedSide(expected, isJudged).adding(amounts(loose.isEmpty() ? Row.BARE : as.part())),
        side(
                summary.table().name(),
                -1,
                names(),
                name -> shown(Row.BARE, name),
                as.old().of(summary.table().name()),
                isJudged)
            .adding(amounts(Row.BARE)));
  }

  private List<Expr> amounts(Row row) {
    return AuditFigures.summed(summary).stream()
        .map(column -> AuditTotals.amount(row, column))
        .toList();
  }

  Audit.Side side(
      ObjectName table,
      int sign,
      List<String> names,
      Function<String, Expr> value,
      From rows,
      Condition chosen) {
    return new Audit.Side(
        table, sign, day.apply(Row.BARE), json(Row.BARE, names, value), rows, chosen);
  }

  private Audit.Side expectedSide(String expected, Condition isJudged) {
    Row part = as.part();
    Row old = as.old();
    ObjectName table = summary.table().name();
    if (loose.isEmpty()) {
      return side(table, 1, names(), Sql::name, From.named(expected), Condition.NONE);
    }
    List<Expr> columns =
        new ArrayList<>(List.of(json(old, summary.keyNames(), old::column).as("tidemark_group")));
    loose.keySet().forEach(name -> columns.add(Aggregates.min(old.column(name)).as(name)));
    Select near = Select.of(columns).from(old.of(table)).where(isJudged).groupBy(1);
    String reason =
        loose.values().stream()
            .map(
                each ->
                    errorOf(each) == null
                        ? "A FLOAT64 depends on the order of its additions, so a stored one that"
                            + " agrees in nine digits is right."
                        : "A stored sketch is right if its count, and that of both sketches"
                            + " together, agree within its own error.")
            .distinct()
            .collect(joining(" "));
    return new Audit.Side(
        table,
        1,
        day.apply(part),
        json(part, names(), this::nearest).noted(reason),
        part.of(expected)
            .leftJoin(old.of(near.rows()))
            .on(old.column("tidemark_group").eq(json(part, summary.keyNames(), part::column))),
        Condition.NONE);
  }

  /** A stored value that is close enough stands in for the expected one. */
  private Expr nearest(String name) {
    Expr expected = shown(as.part(), name);
    Expr stored = shown(as.old(), name);
    Double error = errorOf(loose.get(name));
    if (error == null) {
      return !loose.containsKey(name)
          ? expected
          : Choices.choose(
              Numbers.isClose(expected, stored, as.part().column(helper(name))), stored, expected);
    }
    Function<Expr, Condition> isClose =
        count ->
            Numbers.abs(expected.minus(count))
                .le(
                    Sql.number(new BigDecimal(SKETCH_ERRORS * error, new MathContext(2)))
                        .times(expected));
    Expr both = Aggregates.countOfBoth(as.part().column(name), as.old().column(name));
    return Choices.choose(
        isClose.apply(stored), Choices.choose(isClose.apply(both), stored, both), expected);
  }

  private List<String> names() {
    return concat(summary.keyNames(), measures.stream().map(each -> each.column().name()).toList());
  }

  /** Any spelling can stand for a group that ignores case. */
  private Expr json(Row of, List<String> names, Function<String, Expr> value) {
    return Jsons.jsonOf(
        names.stream()
            .map(
                name ->
                    of.select(
                        name,
                        summary.by().stream()
                                .anyMatch(
                                    group ->
                                        group.column().isNamed(name)
                                            && group.column().collation() != null)
                            ? Texts.lowerCase(of.column(name))
                            : value.apply(name)))
            .toList());
  }
}
