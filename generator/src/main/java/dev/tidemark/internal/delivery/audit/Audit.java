package dev.tidemark.internal.delivery.audit;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.AuditFigures;
import dev.tidemark.internal.delivery.plan.AuditScope;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.plan.RollupPlan;
import dev.tidemark.internal.delivery.plan.SessionsPlan;
import dev.tidemark.internal.delivery.plan.ViewPlan;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Script;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.sql.Windows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Runs a consumer's definition, and compares each of its tables with the result. It writes nothing,
 * and uses none of the tables or steps by which calls keep up.
 */
public record Audit(Context context) {
  /** The first and the last moment of the range. Each is NULL if that end is open. */
  static final Variable FIRST = Variables.time("first");

  static final Variable LAST = Variables.time("last");

  private static final Expr TABLE = Sql.name(AuditFigures.TABLE);
  private static final Expr DAY = Sql.name("day");
  private static final Expr TEXT = Sql.name("row_text");
  private static final Expr EXCUSE = Sql.name("excuse");
  private static final Expr UNJUDGED = Sql.name("unjudged");

  /** The moment just before the range, or just after it; NULL where it is open. */
  private static final Expr EDGE = Sql.name("edge");

  private static final Row FINDING = new Row("finding");

  private static final String FINDINGS = "tidemark_findings";

  /** Only the first findings of a table get examples. */
  private static final int EXAMPLES = 20;

  private static final int LONGEST_EXAMPLE = 1000;

  /** What one table adds to an audit. */
  record Part(Statement preparation, List<Side> sides, List<Gap> gaps) {}

  /** The rows of a table (-1) or of its definition (1), each as the text that it is compared by. */
  record Side(
      ObjectName table,
      int sign,
      Expr day,
      Expr text,
      From rows,
      Condition chosen,
      List<Expr> amounts) {
    Side(ObjectName table, int sign, Expr day, Expr text, From rows, Condition chosen) {
      this(table, sign, day, text, rows, chosen, List.of());
    }

    /** The same with the row's {@link AuditTotals#amount}s. */
    Side adding(List<Expr> values) {
      return new Side(table, sign, day, text, rows, chosen, values);
    }
  }

  /** Says what is not judged, if the condition holds. */
  record Gap(ObjectName table, Condition applies, Expr what) {
    Gap(ObjectName table, String what) {
      this(table, Condition.NONE, Sql.string(what));
    }
  }

  /** The script of {@code @audit_start} and {@code @audit_end}. */
  public Script script() {
    return Script.of(ofParameters(false), Select.all(findings()).orderBy(TABLE, DAY));
  }

  /**
   * The same, but it gives rows of JSON: one with the {@code watermark} and the time that the
   * target is {@code judged_from}, one for each finding, with examples, and those of {@link
   * AuditTotals}.
   */
  public Script asJson() {
    List<Expr> header =
        List.of(
            Variables.END.as(Watermark.COLUMN),
            new JudgedRows(context).judgedFrom().as("judged_from"));
    return Script.of(
        ofParameters(true),
        Select.of(Jsons.jsonOf(header))
            .unionAll(Select.of(Jsons.json(FINDING.whole())).from(findings())));
  }

  /**
   * The same for the last days. A scheduled query shows no rows, so it raises an error if any
   * differ.
   */
  public Script scheduled(long days) {
    String address = context.consumer().address();
    Expr start =
        Times.startOf(
            Partition.Granularity.DAY,
            Times.minus(Times.now(), Duration.ofDays(days)),
            zoneOf(context));
    Variable verdict = Variables.text("differing");
    return Script.of(
        Statement.of(
            Statement.comment("A new schedule runs at once, perhaps before the consumer has."),
            Statement.when(
                Condition.exists(
                        context.watermark(),
                        Sql.name(Watermark.COLUMN).isNull(),
                        Sql.name(Watermark.CREATED_AT)
                            .gt(Times.minus(Times.now(), Duration.ofDays(2))))
                    .not(),
                body(start, Times.unknown(), false),
                Statement.setFrom(
                    Map.of(verdict, Aggregates.joinedDistinct(TABLE)),
                    findings(),
                    UNJUDGED.isNull())),
            Statement.raiseIf(
                verdict.isNotNull(),
                "The audit of " + address + " found rows that differ from their definition in ",
                verdict,
                ". To see them, run: tidemark audit " + context.consumer().argument())),
        null);
  }

  static Zone zoneOf(Context context) {
    EventTime rule = context.source().eventTime();
    return rule == null ? Zone.UTC : rule.zone();
  }

  private static From findings() {
    return FINDING.of(FINDINGS);
  }

  private static Statement note(Select gaps) {
    return Dml.insert(From.named(FINDINGS), List.of(TABLE.sql(), UNJUDGED.sql()), gaps);
  }

  private static Statement noteGaps(List<Part> parts) {
    List<Select> gaps = new ArrayList<>();
    for (Gap gap : parts.stream().flatMap(part -> part.gaps().stream()).toList()) {
      Select row = Select.of(Sql.string(gap.table().brief()), gap.what());
      gaps.add(
          gap.applies().isAbsent()
              ? row
              : row.from(From.unnest(Lists.of(List.of(Sql.ONE)))).where(gap.applies()));
    }
    return gaps.isEmpty() ? Statement.NOTHING : note(Select.union(gaps, false));
  }

  /**
   * A view that was worked out from stored rows is compared with the source only as far as those
   * are.
   */
  private static Statement inherit(AuditedBasis basis) {
    String name = basis.basis().table().brief();
    Variable doubted = Variables.flag("doubted");
    Variable differs = Variables.flag("differs");
    Map<Variable, Expr> figures =
        new LinkedHashMap<>(
            Map.of(doubted, Aggregates.any(Texts.startsWith(UNJUDGED, AuditScope.VALUES).not())));
    List<Expr> views = new ArrayList<>();
    for (ViewPlan view : basis.views()) {
      boolean isDefined = basis.isDefined(view.summary());
      if (!isDefined) {
        figures.put(differs, Aggregates.countRows().gt(0));
      }
      Expr table = Sql.string(view.summary().table().brief());
      Condition applies =
          Condition.any(differs.holds().onlyIf(!isDefined), basis.reachesPastRange(view, EDGE));
      applies = applies.isAbsent() ? Condition.FALSE : applies;
      views.add(
          views.isEmpty()
              ? Structs.of(List.of(table.asGroup("name"), applies.asGroup("applies")))
              : Structs.tuple(List.of(table, applies)));
    }
    Expr view = Sql.name("name");
    return views.isEmpty()
        ? Statement.NOTHING
        : Statement.of(
            Statement.setFrom(figures, From.named(FINDINGS), TABLE.eq(Sql.string(name))),
            note(
                Select.distinct(
                        List.of(
                            view,
                            Sql.string(
                                "What it takes from rows of "
                                    + name
                                    + " that were not found equal to the source.")))
                    .from(
                        From.unnest(
                                Lists.of(List.of(Times.justBefore(FIRST), Times.justAfter(LAST))),
                                EDGE.sql())
                            .crossJoin(From.unnest(Lists.of(views))))
                    .where(Condition.any(doubted.holds(), Sql.flag("applies")))));
  }

  private Statement ofParameters(boolean withExamples) {
    Expr start = Sql.parameter(AuditScope.START_PARAMETER);
    Expr end = Sql.parameter(AuditScope.END_PARAMETER);
    return Statement.of(
        Statement.require(start.lt(end), "The range of an audit must end after it starts."),
        Statement.comment("An end at the edge of the calendar is open, and NULL from here on."),
        body(
            Choices.only(
                start.gt(Times.literal(Replay.START_OF_ALL.plus(Duration.ofDays(1)))), start),
            Choices.only(end.lt(Times.literal(Replay.END_OF_ALL)), Times.justBefore(end)),
            withExamples));
  }

  private Statement body(Expr start, Expr end, boolean withExamples) {
    AuditedTarget target = new AuditedTarget(context);
    List<Part> parts = new ArrayList<>(List.of(target.part()));
    if (context.consumer().history() != null) {
      parts.add(new AuditedHistory(context, context.consumer().history()).part());
    }
    parts.add(new Part(target.asBasis().stage(), List.of(), List.of()));
    List<Statement> inherited = new ArrayList<>();
    inherited.add(inherit(target.asBasis()));
    for (ViewPlan view : context.plan().views()) {
      if (view instanceof SessionsPlan plan) {
        AuditedSessions sessions = new AuditedSessions(context, target.asBasis(), plan);
        parts.add(sessions.part());
        for (RollupPlan rollup : plan.rollups()) {
          parts.add(new AuditedRollup(context, sessions.asBasis(), rollup).part());
        }
        inherited.add(inherit(sessions.asBasis()));
      } else {
        parts.add(new AuditedRollup(context, target.asBasis(), (RollupPlan) view).part());
      }
    }
    return Statement.of(
        FIRST.set(start),
        LAST.set(end),
        new Statement.Transaction(
            Statement.of(
                Statement.section(
                    "Read the watermark. The transaction writes nothing: it shows every table as"
                        + " one commit left it.",
                    target.readWatermark()),
                Statement.of(parts.stream().map(Part::preparation).toList()),
                Statement.section(
                    "Compare. Equal rows cancel out, so a row with a wrong value is both missing"
                        + " and surplus.",
                    Statement.result(FINDINGS, compare(parts, withExamples)),
                    noteGaps(parts),
                    Statement.of(inherited))),
            Condition.NONE));
  }

  private Select compare(List<Part> parts, boolean withExamples) {
    List<Select> found = new ArrayList<>();
    List<Select> sides = new ArrayList<>();
    for (Side side : parts.stream().flatMap(part -> part.sides().stream()).toList()) {
      Expr table = Sql.string(side.table().brief());
      Expr sign = Sql.number(side.sign());
      List<Expr> cells =
          sides.isEmpty()
              ? List.of(
                  table.as(TABLE), side.day().as(DAY), sign.as(Delta.SIGN), side.text().as(TEXT))
              : List.of(table, side.day(), sign, side.text());
      sides.add(
          Select.of(concat(cells, onlyIf(withExamples, AuditTotals.column(side.amounts()))))
              .from(side.rows())
              .where(side.chosen()));
    }
    Steps steps = Steps.from(Row.BARE, "sides");
    if (!sides.isEmpty()) {
      Expr excess = Sql.name("excess");
      From all = steps.add("sides", Select.union(sides, false));
      steps.add(
          "unequal",
          Select.of(TABLE, DAY, TEXT, Aggregates.sum(Delta.SIGN).as(excess))
              .from(steps.input())
              .groupBy(3)
              .having(excess.ne(Sql.ZERO)));
      Expr excuse =
          new KeptRows(context).excuse(TABLE, DAY, Windows.any(excess.lt(0), List.of(TABLE, DAY)));
      if (excuse != null) {
        steps.add("excused", Select.of(Sql.STAR, excuse.as(EXCUSE)).from(steps.input()));
        found.add(
            Select.of(notJudged(TABLE, EXCUSE, withExamples))
                .from(steps.input())
                .where(EXCUSE.isNotNull())
                .groupBy(TABLE, EXCUSE));
      }
      Condition isEarly = Windows.number(List.of(TABLE), List.of(DAY)).le(Sql.number(EXAMPLES));
      List<Expr> examples =
          onlyIf(withExamples, excess.gt(0), excess.lt(0)).stream()
              .map(
                  side ->
                      Choices.only(
                          isEarly,
                          Texts.firstCharacters(
                              Aggregates.min(Choices.only(side, TEXT)), LONGEST_EXAMPLE)))
              .toList();
      found.add(
          Select.of(
                  named(
                      concat(
                          List.of(
                              TABLE,
                              DAY,
                              Aggregates.sum(Choices.greatest(excess, Sql.ZERO)),
                              Aggregates.sum(Choices.greatest(Sql.ZERO.minus(excess), Sql.ZERO)),
                              Texts.UNKNOWN),
                          examples,
                          onlyIf(withExamples, Texts.UNKNOWN))))
              .from(steps.input())
              .where(EXCUSE.isNull().onlyIf(excuse != null))
              .groupBy(TABLE, DAY));
      if (withExamples) {
        List<Expr> row = new ArrayList<>(notJudged(Texts.UNKNOWN, Texts.UNKNOWN, false));
        row.addAll(List.of(Texts.UNKNOWN, Texts.UNKNOWN, AuditTotals.json(TABLE)));
        found.add(AuditTotals.of(Select.of(row), TABLE, all));
      }
    }

    if (found.isEmpty()) {
      found.add(Select.of(notJudged(Texts.UNKNOWN, Texts.UNKNOWN, withExamples)).none());
    }
    return steps.before(Select.union(found, false));
  }

  private static List<Expr> notJudged(Expr table, Expr what, boolean withExamples) {
    Expr noCount = Casts.number(Sql.NULL, TypeKind.INT64);
    return named(
        concat(
            List.of(table, Times.unknownDay(), noCount, noCount, what),
            onlyIf(withExamples, Texts.UNKNOWN, Texts.UNKNOWN, Texts.UNKNOWN)));
  }

  private static List<Expr> named(List<Expr> finding) {
    List<String> names =
        List.of(
            TABLE.sql(),
            DAY.sql(),
            "missing",
            "surplus",
            UNJUDGED.sql(),
            "missing_row",
            "surplus_row",
            AuditFigures.COLUMN);
    return IntStream.range(0, finding.size())
        .mapToObj(
            i ->
                finding.get(i).sql().equals(names.get(i))
                    ? finding.get(i)
                    : finding.get(i).asGroup(names.get(i)))
        .toList();
  }
}
