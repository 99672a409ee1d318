package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Numbers;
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
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs a consumer's definition, and compares each of its tables with the result. It writes nothing,
 * and uses none of the tables or steps by which calls keep up.
 */
public record Audit(BoundConsumer consumer) {
  /** The range, where an end is NULL if it is open. */
  static final Variable START = Variable.of("tidemark_audit_start", TypeKind.TIMESTAMP);

  static final Variable END = Variable.of("tidemark_audit_end", TypeKind.TIMESTAMP);

  public static final String START_PARAMETER = "audit_start";
  public static final String END_PARAMETER = "audit_end";

  /** Starts the message of an audit that can't run. */
  public static final String REFUSED = "The audit can't run: ";

  private static final String TABLE = "table_name";
  private static final String DAY = "day";
  private static final String TEXT = "row_text";
  private static final List<String> COLUMNS = List.of(TABLE, DAY, "missing", "surplus", "unjudged");
  private static final Variable FINDINGS =
      new Variable(
          "tidemark_findings",
          "ARRAY<STRUCT<table_name STRING, day DATE, missing INT64, surplus INT64, unjudged"
              + " STRING,\n"
              + "  missing_row STRING, surplus_row STRING>>");
  private static final Row FINDING = new Row("finding");

  /** A variable holds 1 MB, so only the first findings get examples. */
  private static final int EXAMPLES = 20;

  private static final int LONGEST_EXAMPLE = 1000;

  /** What one table adds to an audit. */
  record Part(Statement preparation, List<Select> sides, List<Select> gaps) {}

  public ObjectName name() {
    return consumer.source().stem().withSuffix(consumer.spec().name() + "_audit");
  }

  /** The script of {@code @audit_start} and {@code @audit_end}. */
  public Script script() {
    return Script.of(
        ofParameters(), Select.of(Sql.names(COLUMNS)).from(findings()).orderBy(Sql.positions(2)));
  }

  /**
   * The same, but it gives rows of JSON: one with the {@code watermark} and the time that the
   * target is {@code judged_from}, and one for each finding, with examples.
   */
  public String asJson() {
    Map<String, Expr> header = new LinkedHashMap<>(Map.of("watermark", Variables.END.value()));
    header.put("judged_from", new JudgedRows(consumer).judgedFrom());
    return Script.of(
            ofParameters(),
            Select.of(Jsons.json(Structs.of(header)))
                .unionAll(Select.of(Jsons.json(FINDING.whole())).from(findings())))
        .sql();
  }

  /**
   * The same for the last days. A scheduled query shows no rows, so it raises an error if any
   * differ.
   */
  public Script scheduled(long days) {
    Expr start =
        Times.startOf(
            Partition.Granularity.DAY,
            Times.minus(Times.now(), Duration.ofDays(days)),
            zoneOf(consumer));
    Variable verdict = Variable.of("tidemark_verdict", TypeKind.STRING);
    Expr tables = Aggregates.joinedDistinct(Sql.name(TABLE));
    return Script.of(
        Statement.of(
            Statement.comment("A new schedule runs at once, perhaps before the consumer has."),
            Statement.when(
                Condition.exists(From.table(consumer.watermark()), Watermark.COLUMN.isNotNull()),
                body(start, Times.unknown())),
            verdict.set(
                Select.of(tables).from(findings()).where(Sql.name("unjudged").isNull()).value()),
            Statement.when(
                verdict.value().isNotNull(),
                Statement.raise(
                    Sql.string(
                        "The audit of "
                            + consumer.address()
                            + " found rows that differ from their definition in "),
                    verdict.value(),
                    Sql.string(". To see them, run: tidemark audit " + consumer.address())))),
        null);
  }

  static Zone zoneOf(BoundConsumer consumer) {
    EventTime rule = consumer.source().eventTime();
    return rule == null ? Zone.UTC : rule.zone();
  }

  private static From findings() {
    return From.unnest(FINDINGS.value(), FINDING.alias());
  }

  private Statement ofParameters() {
    Expr start = Sql.parameter(START_PARAMETER);
    Expr end = Sql.parameter(END_PARAMETER);
    return Statement.of(
        Statement.require(start.lt(end), "The range of an audit must end after it starts."),
        Statement.comment("An end at the edge of the calendar is open, and NULL from here on."),
        body(
            Choices.only(
                start.gt(Times.plus(Times.literal(Replay.START_OF_ALL), Duration.ofDays(1))),
                start),
            Choices.only(end.lt(Times.literal(Replay.END_OF_ALL)), end)));
  }

  private Statement body(Expr start, Expr end) {
    AuditedTarget target = new AuditedTarget(consumer);
    List<Part> parts = new ArrayList<>(List.of(target.part()));
    Stream.ofNullable(consumer.history())
        .forEach(history -> parts.add(new AuditedHistory(target, history).part()));
    for (Upkeep upkeep : new Delivery(consumer).ofTarget()) {
      if (upkeep instanceof SessionsPlan plan) {
        AuditedSessions sessions = new AuditedSessions(target.asBasis(), plan);
        parts.add(sessions.part());
        plan.rollups()
            .forEach(rollup -> parts.add(new AuditedRollup(sessions.asBasis(), rollup).part()));
      } else {
        parts.add(new AuditedRollup(target.asBasis(), (RollupPlan) upkeep).part());
      }
    }
    return Statement.of(
        Statement.setAll(List.of(START, END), List.of(start, end)),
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
                    FINDINGS.set(compare(parts).array())))));
  }

  private Select compare(List<Part> parts) {
    Steps steps = new Steps(FINDING, findings(), List.of(), Condition.NONE);
    List<Select> found = new ArrayList<>();
    List<Select> sides = parts.stream().flatMap(part -> part.sides().stream()).toList();
    if (!sides.isEmpty()) {
      Expr excess = Sql.name("excess");
      Condition lacks = excess.gt(0);
      Condition exceeds = excess.lt(0);
      var all = steps.add("sides", sides.stream().reduce(Select::unionAll).orElseThrow());
      var unequal =
          steps.add(
              "unequal",
              Select.of(
                      Sql.name(TABLE),
                      Sql.name(DAY),
                      Sql.name(TEXT),
                      Aggregates.sum(Differences.SIGN).as(excess))
                  .from(all)
                  .groupBy(3)
                  .having(Aggregates.sum(Differences.SIGN).ne(Sql.number(0))));
      Condition isEarly =
          Windows.number(List.of(Sql.name(TABLE)), List.of(Sql.name(DAY))).le(Sql.number(EXAMPLES));
      Function<Condition, Expr> example =
          side ->
              Choices.only(
                  isEarly,
                  Texts.firstCharacters(
                      Aggregates.min(Choices.only(side, Sql.name(TEXT))), LONGEST_EXAMPLE));
      found.add(
          Select.of(
                  finding(
                      Sql.name(TABLE),
                      Sql.name(DAY),
                      Aggregates.sum(Choices.choose(lacks, excess, Sql.number(0))),
                      Aggregates.sum(Choices.choose(exceeds, Numbers.abs(excess), Sql.number(0))),
                      Texts.UNKNOWN,
                      example.apply(lacks),
                      example.apply(exceeds)))
              .from(unequal)
              .groupBy(Sql.names(List.of(TABLE, DAY))));
    }
    parts.forEach(part -> found.addAll(part.gaps()));
    var all = steps.add("findings", found.stream().reduce(Select::unionAll).orElseThrow());
    return steps.before(Select.asStruct(List.of(FINDING.all()))).from(FINDING.of(all));
  }

  /** The rows of a table (-1) or of its definition (1), each as the text that it is compared by. */
  static Select side(
      ObjectName table, int sign, Expr day, Expr text, From rows, Condition... chosen) {
    return Select.of(
            Sql.string(table.brief()).as(TABLE),
            Sql.number(sign).as(Delta.SIGN),
            day.as(DAY),
            text.as(TEXT))
        .from(rows)
        .where(chosen);
  }

  /** A finding that says what is not judged, if the condition holds. */
  static Select gap(ObjectName table, Condition applies, Expr what) {
    var row =
        Select.of(
            finding(
                Sql.string(table.brief()),
                Times.unknownDay(),
                Sql.NULL,
                Sql.NULL,
                what,
                Texts.UNKNOWN,
                Texts.UNKNOWN));
    return applies.isAbsent()
        ? row
        : row.from(From.unnest(Lists.of(List.of(Sql.number(1))))).where(applies);
  }

  private static List<Expr> finding(Expr... values) {
    List<String> names =
        Stream.concat(COLUMNS.stream(), Stream.of("missing_row", "surplus_row")).toList();
    return IntStream.range(0, values.length)
        .mapToObj(
            i -> values[i].sql().equals(names.get(i)) ? values[i] : values[i].as(names.get(i)))
        .toList();
  }
}
