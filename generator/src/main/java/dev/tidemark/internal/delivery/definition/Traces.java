package dev.tidemark.internal.delivery.definition;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;
import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.delivery.plan.ChangeLogPlan;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Structs;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What is remembered of an erased change, a truncate and the end of a snapshot. Each must count for
 * ever, even if the log loses it, and none may keep a value of a row.
 */
public record Traces(ChangeLogPlan plan, Steps steps, ChangeSteps changes) {
  private static final String KIND = "kind";
  private static final String RULE = "rule";

  /** For a row of the table of changes; no condition if it has no traces. */
  public static Condition isTrace(ChangeLogPlan plan, Row row) {
    return row.column(ChangeLogPlan.TRACE).isNotNull().onlyIf(plan.hasTraces());
  }

  private Row row() {
    return steps.row();
  }

  /** The flags of the changes that leave a trace. */
  private List<String> kinds() {
    ChangeLog log = plan.log();
    return concat(
        onlyIf(!ChangeSteps.erasingChanges(plan.consumer().source()).isEmpty(), ChangeSteps.ERASED),
        onlyIf(log.truncatedWhen() != null, ChangeSteps.TRUNCATES),
        onlyIf(log.snapshotEndsWhen() != null, ChangeSteps.ENDS_SNAPSHOT));
  }

  private static String word(String column) {
    return column.substring("tidemark_".length());
  }

  /** The columns that a trace holds. */
  private Map<String, TypeKind> held() {
    Map<String, TypeKind> held = new LinkedHashMap<>(changes.order.kinds());
    held.put(ChangeSteps.TIME, changes.timeKind());
    return held;
  }

  private List<String> table() {
    return Stream.ofNullable(plan.log().table()).map(ColumnRef::root).toList();
  }

  /** The position in a trace means nothing under another key or order. */
  private static Condition isReadable(ChangeLogPlan plan, Expr trace) {
    return Jsons.valueIn(trace, RULE, TypeKind.STRING).eq(Sql.string(plan.ofOrder()));
  }

  /**
   * True if the table of changes has a trace from before the key or the order changed, and these
   * rows, which the whole log gave, have none in its place.
   */
  public static Condition isLost(ChangeLogPlan plan, Row row, From merged) {
    Expr trace = row.column(ChangeLogPlan.TRACE);
    Expr subject =
        Jsons.jsonOf(
            Stream.of(KIND, word(ChangeSteps.KEY))
                .map(name -> Jsons.valueIn(trace, name, TypeKind.STRING).as(name))
                .toList());
    return Condition.exists(
        row.of(plan.table().name()),
        isReadable(plan, trace).not(),
        subject.isIn(Select.of(subject).from(merged)).not());
  }

  /** Adds all remembered traces to the marked changes of the source. */
  void addRemembered() {
    if (plan.hasTraces()) {
      Select remembered =
          Select.of(concat(read(), row().columns(table())))
              .from(row().of(plan.table().name()))
              .where(
                  isReadable(plan, row().column(ChangeLogPlan.TRACE))
                      .noted(
                          "An erased change and a truncate count even if the log has lost them."));
      steps.add("with_traces", Select.union(List.of(steps.passing(), remembered), true));
    }
  }

  /**
   * Puts traces in place of the marked changes that leave one, and adds the remembered traces.
   *
   * @param remembered selects the trace and these further columns from the table of changes
   * @param fresh those columns of a marked change, with their names
   */
  public void replace(
      Function<List<Expr>, Select> remembered, List<Expr> fresh, List<String> names) {
    Row row = row();
    Expr trace = row.column(ChangeLogPlan.TRACE);
    From marked = steps.input();
    Expr kind = Sql.name("tidemark_kind");
    Map<String, Expr> fields = new LinkedHashMap<>();
    fields.put(RULE, Sql.string(plan.ofOrder()));
    fields.put(KIND, kind);
    if (kinds().contains(ChangeSteps.ERASED)) {
      fields.put(
          word(ChangeSteps.KEY),
          Choices.only(kind.eq(Sql.string(word(ChangeSteps.ERASED))), row.column(ChangeSteps.KEY)));
    }
    held().keySet().forEach(name -> fields.put(word(name), row.column(name)));
    Map<Condition, String> words = new LinkedHashMap<>();
    kinds().forEach(flag -> words.put(row.column(flag).holds(), word(flag)));
    steps.add(
        "traces",
        Select.of(
                concat(
                    List.of(
                        Jsons.json(Structs.of(fields))
                            .noted("Of these changes, only the order and the time are kept.")
                            .as(ChangeLogPlan.TRACE)),
                    row.columns(table()),
                    fresh))
            .from(marked.crossJoin(From.unnest(Lists.wordsThatHold(words), kind.sql())))
            .unionAll(remembered.apply(prepend(trace, row.columns(table())))));
    Select traces =
        steps
            .next(concat(read(), List.of(trace), row.columns(concat(table(), names))))
            .where(isReadable(plan, trace));
    // The last row of a snapshot stays as the change that it is.
    Select others =
        Select.of(
                kinds().contains(ChangeSteps.ENDS_SNAPSHOT)
                    ? row.allReplacing(List.of(Condition.FALSE.as(ChangeSteps.ENDS_SNAPSHOT)))
                    : row.all())
            .from(marked)
            .where(
                Condition.any(
                        kinds().stream()
                            .filter(flag -> !flag.equals(ChangeSteps.ENDS_SNAPSHOT))
                            .map(flag -> row.column(flag).holds())
                            .toList())
                    .not());
    steps.add("with_traces", Select.union(List.of(others, traces), true));
  }

  /** A trace as a marked change. */
  private List<Expr> read() {
    Expr trace = row().column(ChangeLogPlan.TRACE);
    List<Expr> columns = new ArrayList<>();
    if (kinds().contains(ChangeSteps.ERASED)) {
      columns.add(Jsons.valueIn(trace, word(ChangeSteps.KEY), TypeKind.STRING).as(ChangeSteps.KEY));
    }
    held().forEach((name, kind) -> columns.add(Jsons.valueIn(trace, word(name), kind).as(name)));
    kinds()
        .forEach(
            flag ->
                columns.add(
                    Jsons.valueIn(trace, KIND, TypeKind.STRING)
                        .eq(Sql.string(word(flag)))
                        .as(flag)));
    columns.addAll(
        List.of(
            Condition.TRUE.as(ChangeSteps.DELETED),
            trace.as(ChangeSteps.CONTENT),
            trace.as(ChangeSteps.STORED)));
    return columns;
  }
}
