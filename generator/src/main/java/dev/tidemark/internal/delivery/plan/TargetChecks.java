package dev.tidemark.internal.delivery.plan;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.model.Unnest;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.query.ComputedSteps;
import dev.tidemark.internal.syntax.ColumnSql;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.syntax.Identifiers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The checks that a row's values can be stored. Without them, one row would fail the INSERT of
 * every call.
 */
public record TargetChecks(BoundConsumer consumer, Lineage lineage) {
  private static final String FITS = "fits_";
  private static final String ELEMENTS = "no_null_in_";

  /** Those that no one could have foreseen, and that a call therefore reports. */
  public static boolean isReported(BoundConsumer consumer, RowCheck check) {
    return check.name().startsWith(FITS)
        && consumer.spec().checks().stream().noneMatch(own -> own.name().equals(check.name()));
  }

  /** True for a row that passes {@code where} and every check before those of the target. */
  public static final String WANTED = "tidemark_wanted";

  /**
   * The checks of the target's columns. They read what {@code where} and {@code select} give from
   * columns that are filled ahead of them, and so do the later steps, so that each of the user's
   * formulas stands once.
   *
   * @param where null if there is no {@link #WANTED}
   * @param values the values from {@code select}, by the names of their columns
   */
  public record Ahead(List<RowCheck> checks, @Nullable UserSql where, Map<String, UserSql> values) {
    public static final Ahead NONE = new Ahead(List.of(), null, Map.of());

    public static String nameOf(BoundConsumer.Assignment assignment) {
      return "tidemark_value_" + assignment.name();
    }
  }

  /**
   * @param misfits the computed columns whose values are tested before they get their types
   */
  List<RowCheck> ofComputed(List<ComputedColumn> misfits) {
    List<RowCheck> checks = new ArrayList<>();
    for (ComputedColumn each : misfits) {
      add(
          checks,
          ELEMENTS + each.column().name(),
          hasNoNullElement(ComputedSteps.unfitted(consumer.source(), each), each.column()),
          each.sql(),
          null);
    }
    return checks;
  }

  /**
   * @param earlier the checks whose names are taken
   */
  Ahead ofTarget(List<RowCheck> earlier) {
    // A change is completed after its checks, and SQL that reads the whole row must not find more
    // columns in it.
    boolean canFill =
        consumer.source().changeLog() == null
            && consumer.expressions().stream().noneMatch(UserSql::readsWholeRow);
    UserSql where = consumer.spec().where();
    String wanted = where == null ? null : canFill ? WANTED : Expressions.bracketed(where.text());
    List<RowCheck> checks = new ArrayList<>(earlier);
    Map<String, UserSql> values = new LinkedHashMap<>();
    for (BoundConsumer.Assignment each : consumer.assignments()) {
      Column from = each instanceof BoundConsumer.Copied copied ? copied.from() : null;
      UserSql value =
          from == null
              ? ((BoundConsumer.Computed) each).sql()
              : Expressions.userSql(
                  Identifiers.column(Validation.alias(consumer), ColumnRef.to(from)),
                  List.of(),
                  each.target().at());
      boolean isOfElement =
          Stream.ofNullable(consumer.unnest())
              .flatMap(unnest -> unnest.columns().stream())
              .anyMatch(column -> value.mayRead(column.name()));
      // An array with a NULL element could not be staged.
      boolean isFilled =
          canFill
              && from == null
              && !isOfElement
              && hasNoNullElement("", each.target()).findAny().isEmpty();
      String text =
          isFilled
              ? Identifiers.quote(Ahead.nameOf(each))
              : from == null ? Expressions.bracketed(value.text()) : value.text();
      UnaryOperator<String> scope = isOfElement ? this::forEachElement : UnaryOperator.identity();
      int before = checks.size();
      if (isSettled(value)) {
        add(checks, FITS + each.name(), fits(text, from, each.target()).map(scope), value, wanted);
        add(
            checks,
            ELEMENTS + each.name(),
            hasNoNullElement(text, each.target()).filter(unused -> from == null).map(scope),
            value,
            wanted);
      }
      if (isFilled && checks.size() > before) {
        values.put(Ahead.nameOf(each), value);
      }
    }
    return checks.size() == earlier.size()
        ? Ahead.NONE
        : new Ahead(checks.subList(earlier.size(), checks.size()), canFill ? where : null, values);
  }

  /** A check must give the same answer each time. */
  private boolean isSettled(UserSql value) {
    return Stream.concat(Stream.of(value), consumer.filters().stream()).noneMatch(lineage::canVary)
        && !value.readsWholeRow();
  }

  /** A row is delivered with all of its elements or with none. */
  private String forEachElement(String test) {
    Unnest unnest = requireNonNull(consumer.unnest());
    return "NOT EXISTS (SELECT 1 FROM (SELECT %1$s.*, %2$s, %3$s FROM UNNEST(%4$s) AS %2$s WITH OFFSET AS %3$s) AS %1$s WHERE NOT (%5$s))"
        .formatted(
            Validation.alias(consumer),
            Identifiers.quote(unnest.item().name()),
            Identifiers.quote(unnest.offset().name()),
            unnest.array().text(),
            test);
  }

  private void add(
      List<RowCheck> checks,
      String name,
      Stream<String> tests,
      UserSql value,
      @Nullable String wanted) {
    String test = tests.collect(joining(" AND "));

    if (!test.isEmpty()
        && Stream.concat(checks.stream(), consumer.spec().checks().stream())
            .noneMatch(check -> check.name().equalsIgnoreCase(name))) {
      String sql = wanted == null ? test : "IF(" + wanted + ", " + test + ", TRUE)";
      checks.add(
          new RowCheck(
              name,
              Expressions.userSql(sql, List.of(), value.at()),
              RowCheck.Otherwise.SET_ASIDE,
              value.at()));
    }
  }

  private static Stream<String> hasNoNullElement(String value, Column column) {
    return column.isRepeated()
        ? Stream.of(
            "NOT EXISTS (SELECT 1 FROM UNNEST("
                + value
                + ") AS tidemark_item WHERE tidemark_item IS NULL)")
        : column.fields().stream()
            .flatMap(
                field -> hasNoNullElement(value + "." + Identifiers.quote(field.name()), field));
  }

  /**
   * @param from null for a value of the user's SQL
   */
  private static Stream<String> fits(String value, @Nullable Column from, Column to) {
    if (to.isRepeated()) {
      return fitsAlone("tidemark_item", from, to)
          .map(
              test ->
                  "NOT EXISTS (SELECT 1 FROM UNNEST(%s) AS tidemark_item WHERE NOT (%s))"
                      .formatted(value, test));
    }
    return fitsAlone(value, from, to);
  }

  /** The same for one value, even if the column has many. */
  private static Stream<String> fitsAlone(String value, @Nullable Column from, Column to) {
    String fields =
        to.fields().stream()
            .filter(field -> from != null && Column.find(from.fields(), field.name()) != null)
            .flatMap(
                field ->
                    fits(
                        value + "." + Identifiers.quote(field.name()),
                        Column.find(requireNonNull(from).fields(), field.name()),
                        field))
            .collect(joining(" AND "));
    boolean isBounded =
        !to.type().parameters().isEmpty()
            && !to.kind().isCalendar()
            && (from == null || !from.type().equals(to.type()));
    return concat(
        onlyIf(
            to.mode() == Column.Mode.REQUIRED
                && (from == null || from.mode() != Column.Mode.REQUIRED),
            value + " IS NOT NULL"),
        onlyIf(!fields.isEmpty(), "(" + value + " IS NULL OR " + fields + ")"),
        isBounded ? List.of("(" + ColumnSql.fits(to, value) + ") IS NOT FALSE") : List.<String>of())
        .stream();
  }
}
