package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A consumer's watermark table, and what it says about the source. */
record Watermark(BoundConsumer consumer) {
  static final Expr COLUMN = Sql.name("watermark");
  static final Expr CREATED_AT = Sql.name("created_at");
  static final String SOURCE_CREATED_AT = "source_created_at";

  static final String REPLAYED_AT = "replayed_at";

  /**
   * A table that is renamed keeps its creation time, so only a stored one shows that an older table
   * took the source's name. A replay leaves the watermark as it is, and so needs a trace of its
   * own.
   */
  List<Column> laterColumns() {
    Location at = consumer.spec().at();
    return List.of(
        Column.described(
            SOURCE_CREATED_AT,
            TypeKind.TIMESTAMP,
            at,
            "When the source that the watermark belongs to was created."),
        Column.described(
            SourceLosses.CHECKED_AT,
            TypeKind.TIMESTAMP,
            at,
            "Rows that the source lost before this time have been looked into."),
        Column.described(
            SourceLosses.OVERWRITTEN_AT,
            TypeKind.TIMESTAMP,
            at,
            "The watermark at which a call last found the source overwritten."),
        Column.described(REPLAYED_AT, TypeKind.TIMESTAMP, at, "When the last replay was written."));
  }

  static String firstRow(List<Column> later) {
    List<Expr> cells =
        new ArrayList<>(List.of(Times.unknown().as("watermark"), Times.now().as("created_at")));
    later.forEach(column -> cells.add(Casts.nullOf(column).as(column.name())));
    return Select.of(cells).sql();
  }

  /**
   * Sets the watermark, the source's stored creation time, the kind's state and these variables
   * from the table's row.
   */
  Statement read(TargetKind kind, Map<Variable, Expr> more) {
    return read(kind, more, true);
  }

  /** For a script that takes the source as it finds it. */
  Statement readAfresh(TargetKind kind) {
    return Statement.of(
        read(kind, Map.of(), false),
        Variables.CREATED.set(standing().creation()),
        SourceLosses.CHECKED.set(Variables.END.value()));
  }

  private Statement read(TargetKind kind, Map<Variable, Expr> more, boolean withSource) {
    Map<Variable, Expr> values = new LinkedHashMap<>(Map.of(Variables.WATERMARK, COLUMN));
    values.putAll(more);
    if (withSource) {
      values.put(Variables.CREATED, Sql.name(SOURCE_CREATED_AT));
      values.put(SourceLosses.CHECKED, Choices.ifNull(Sql.name(SourceLosses.CHECKED_AT), COLUMN));
    }
    if (mindsReplays()) {
      values.put(Variables.REPLAYED, Sql.name(REPLAYED_AT));
    }
    values.putAll(standing().stateBefore());
    values.putAll(kind.stateBefore());
    values.putAll(new Watches(consumer).stateBefore());
    Statement read =
        new Statement.Assign(
            List.copyOf(values.keySet()),
            Select.asStruct(List.copyOf(values.values()))
                .from(From.table(consumer.watermark()))
                .value());
    return Statement.of(read, kind.look(), standing().look(), new Watches(consumer).look());
  }

  /** True if a script must not commit over a replay that it has not seen. */
  private boolean mindsReplays() {
    return !consumer.summaries().isEmpty()
        || !standing().claimed().isEmpty()
        || consumer.source().changeLog() != null
        || consumer.source().dedupe() != null
        || !new Watches(consumer).isEmpty();
  }

  /** The latest time that a window may end at. */
  Statement setLaggingNow(Variable variable) {
    return Statement.of(
        Statement.comment(
            "Windows end on a whole millisecond, in case time travel is no more exact than that."),
        variable.set(Times.wholeMillis(Times.minus(Times.now(), consumer.spec().lag()))));
  }

  /** Moves the watermark, and writes these columns too. */
  Statement claim(TargetKind kind, Scope scope, Map<String, Expr> more) {
    Map<String, Expr> values = new LinkedHashMap<>(Map.of("watermark", Variables.END.value()));
    values.put(SOURCE_CREATED_AT, Variables.CREATED.value());
    values.put(SourceLosses.CHECKED_AT, SourceLosses.CHECKED.value());
    values.putAll(scope.claimed());
    values.putAll(kind.claimed(scope));
    values.putAll(more);
    values.putAll(standing().claimed());
    values.putAll(new Watches(consumer).claimed());
    return Statement.of(standing().prepareClaim(scope), write(values));
  }

  /** For a script that leaves the watermark where it is. */
  Statement readPosition() {
    Map<Variable, Expr> values = new LinkedHashMap<>(Map.of(Variables.WATERMARK, COLUMN));
    values.put(Variables.END, COLUMN);
    values.put(Variables.REPLAYED, Sql.name(REPLAYED_AT));
    return Statement.setFrom(values, From.table(consumer.watermark()));
  }

  /** Claims it for such a script, after which the next call reads the rollups' state. */
  Statement unseal() {
    return write(Map.of(Seal.COLUMN, Sql.NULL));
  }

  /** Keeps every other script from moving it. */
  Statement hold() {
    return write(Map.of("watermark", COLUMN));
  }

  private Statement write(Map<String, Expr> values) {
    return Statement.of(
        Dml.update(
            From.table(consumer.watermark()),
            values,
            Condition.all(
                COLUMN.isSame(Variables.WATERMARK.value()),
                !mindsReplays()
                    ? Condition.NONE
                    : Sql.name(REPLAYED_AT).isSame(Variables.REPLAYED.value()))),
        Statement.require(
            Sql.ROW_COUNT.eq(1),
            stopped("another call moved the watermark first. No row was written twice.")));
  }

  String stopped(String cause) {
    return consumer.address() + " stopped: " + cause;
  }

  /** Comes before an error that only a new watermark gets past, and lets a replay give it one. */
  Statement markStopped() {
    return Dml.update(
        From.table(consumer.watermark()),
        Map.of(SourceLosses.OVERWRITTEN_AT, Variables.WATERMARK.value()),
        Condition.TRUE);
  }

  private Standing standing() {
    return Standing.of(consumer);
  }
}
