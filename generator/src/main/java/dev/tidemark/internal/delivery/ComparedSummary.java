package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Numbers;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.SelectList;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The two sides of an audit's comparison of a summary. A measure that two runs need not give alike
 * is compared loosely.
 */
record ComparedSummary(Summary summary, Aliases as, Function<Row, Expr> day) {
  /** Two sketches of the same values agree within this many standard errors. */
  private static final int SKETCH_ERRORS = 4;

  List<Select> gaps() {
    return AuditScope.gapsOf(summary).stream()
        .map(gap -> Audit.gap(summary.table().name(), Condition.NONE, Sql.string(gap)))
        .toList();
  }

  /** The compared measures, as the table would store them. */
  List<Expr> measures() {
    return AuditScope.compared(summary).stream()
        .map(measure -> asWritten(measure).as(measure.column().name()))
        .toList();
  }

  private Expr asWritten(ComputedColumn measure) {
    Column column =
        requireNonNullElse(summary.table().column(measure.column().name()), measure.column());
    Expr value = Casts.as(column, Sql.value(measure.sql()));
    return column.kind().isDecimal()
            && !column.type().parameters().isEmpty()
            && !column.isRepeated()
        ? Numbers.rounded(
            value,
            column.type().scale(),
            column.rounding() != null
                ? column.rounding()
                : summary.table().options().rounding().value())
        : value;
  }

  /** The measures that are compared loosely, by name. */
  Map<String, ComputedColumn> loose() {
    Map<String, ComputedColumn> loose = new LinkedHashMap<>();
    AuditScope.compared(summary).stream()
        .filter(
            each ->
                errorOf(each) != null
                    || (each.column().kind() == TypeKind.FLOAT64 && !each.column().isRepeated()))
        .forEach(each -> loose.put(each.column().name(), each));
    return loose;
  }

  private static @Nullable Double errorOf(@Nullable ComputedColumn measure) {
    return measure == null ? null : Measures.errorOfSketch(measure.sql().text());
  }

  /** A sketch is compared by its count. */
  private Expr shown(Row row, String name) {
    return errorOf(loose().get(name)) == null
        ? row.column(name)
        : Aggregates.countOfSketch(row.column(name));
  }

  List<Select> sides(String expected, Condition isJudged) {
    Row old = as.old();
    return List.of(
        expectedSide(expected, isJudged),
        Audit.side(
            summary.table().name(),
            -1,
            day.apply(old),
            text(old, name -> shown(old, name)),
            stored(),
            isJudged));
  }

  private Select expectedSide(String expected, Condition isJudged) {
    Row part = as.part();
    Row old = as.old();
    ObjectName table = summary.table().name();
    From rows = part.of(expected);
    if (loose().isEmpty()) {
      return Audit.side(table, 1, day.apply(part), text(part, part::column), rows);
    }
    List<Expr> columns = new ArrayList<>(List.of(group(old).as("tidemark_group")));
    loose().keySet().forEach(name -> columns.add(Aggregates.min(shown(old, name)).as(name)));
    Select near = Select.of(columns).from(stored()).where(isJudged).groupBy(1);
    return Audit.side(
        table,
        1,
        day.apply(part),
        text(part, this::nearest)
            .noted(
                loose().values().stream()
                    .map(
                        each ->
                            errorOf(each) == null
                                ? "A FLOAT64 depends on the order of its additions, so a stored one"
                                    + " that agrees in nine digits is right."
                                : "A stored sketch is right if its count agrees within its own"
                                      + " error.")
                    .distinct()
                    .collect(joining(" "))),
        rows.leftJoin(old.of(near.rows())).on(old.column("tidemark_group").eq(group(part))));
  }

  /** A stored value that is close enough stands in for the expected one. */
  private Expr nearest(String name) {
    Expr expected = shown(as.part(), name);
    Expr stored = as.old().column(name);
    Double error = errorOf(loose().get(name));
    return !loose().containsKey(name)
        ? expected
        : Choices.choose(
            error == null
                ? Numbers.isClose(expected, stored)
                : Numbers.abs(expected.minus(stored))
                    .le(
                        Sql.number(new BigDecimal(SKETCH_ERRORS * error, new MathContext(2)))
                            .times(expected)),
            stored,
            expected);
  }

  private From stored() {
    return as.old().of(summary.table().name());
  }

  private Expr group(Row of) {
    return json(of, summary.keyNames(), of::column);
  }

  private Expr text(Row of, Function<String, Expr> value) {
    return json(
        of,
        Stream.concat(
                summary.keyNames().stream(),
                AuditScope.compared(summary).stream().map(each -> each.column().name()))
            .toList(),
        value);
  }

  /** Any spelling can stand for a group that ignores case. */
  Expr json(Row of, List<String> names, Function<String, Expr> value) {
    SelectList fields = new SelectList(of);
    for (String name : names) {
      boolean folds =
          summary.by().stream()
              .anyMatch(
                  group -> group.column().isNamed(name) && group.column().collation() != null);
      fields.add(
          name,
          folds
              ? Texts.lowerCase(of.column(name))
              : value.apply(name).equals(of.column(name)) ? null : value.apply(name));
    }
    return names.isEmpty() ? Jsons.jsonOf(List.of()) : Jsons.jsonOf(fields.fields());
  }
}
