package dev.tidemark.internal.delivery.source;

import static dev.tidemark.internal.value.Sequences.append;
import static dev.tidemark.internal.value.Sequences.concat;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.PartitionSet;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Finds the partitions in which the source, at the end of a window, differs from its rows at the
 * start together with those of the window. It reads as few partitions and columns as it can.
 */
record SourceComparison(Context context, BiFunction<Select, Set<String>, Steps> withComputed) {
  private static final String TABLE = "tidemark_tally";
  private static final Variable SETTLED = Variables.flag("settled");

  /** 1 while the rows before the window are counted, and -1 for those after it. */
  private static final Variable SIDE = Variables.count("side");

  private static final Expr DIGEST = Sql.name("digest");
  private static final Expr ROWS = Sql.name("all_rows");

  /** Those of the rows that have neither expired nor been erased. */
  private static final Expr DUE = Sql.name("due_rows");

  /** What a row is told from the others by, given its columns' values. */
  private interface Digest {
    Expr of(Function<Column, Expr> value);
  }

  SourceGlance glance() {
    return new SourceGlance(context);
  }

  private SourceParts parts() {
    return new SourceParts(context);
  }

  private SourceRows source() {
    return SourceRows.of(context);
  }

  /** Sets {@link Variables#REWRITTEN}, and these aggregates of the partitions that differ. */
  Statement run(Map<Variable, Expr> figures) {
    Expr excess = Aggregates.sum(isDue().isAbsent() ? ROWS : DUE);
    Map<Variable, Expr> all =
        new LinkedHashMap<>(Map.of(Variables.REWRITTEN, Aggregates.countRows().gt(0)));
    all.putAll(figures);
    return new Statement.Block(
        Statement.of(
            Statement.comment(
                "Rows that have expired"
                    + (context.erases() ? ", or whose key is erased," : "")
                    + " are no loss."),
            parts().readExpiry(),
            count(),
            Statement.when(SourceGlance.SUSPECTED.isPositive(), compare()),
            Statement.setFrom(
                all,
                Select.of(SourceParts.PART)
                    .from(TABLE)
                    .where(
                        glance().isUnion()
                            ? Condition.NONE
                            : parts().lasts(unused -> SourceParts.PART))
                    .groupBy(SourceParts.PART, DIGEST)
                    .having(
                        Condition.any(excess.gt(0), Condition.all(excess.lt(0), DIGEST.isNull())))
                    .rows())),
        List.of());
  }

  private Statement count() {
    SourceParts parts = parts();
    if (!parts.exist()) {
      return count(Condition.NONE);
    }
    Row row = source().row();
    Variable below = Variable.of("tidemark_below", parts.column().kind());
    Expr time = row.column(parts.column());
    Expr highest = Times.last(parts.column().kind());
    PartitionSet written = parts.named(SourceGlance.WRITTEN);
    Condition always = Condition.any(time.isNull(), time.le(below));
    return Statement.of(
        Statement.comment(
            "Count the partitions that were written or have expired. If those don't explain the"
                + " shortfall, count all."),
        Statement.setAll(
            List.of(below, SETTLED), List.of(parts.stored(SourceParts.EXPIRY), Condition.FALSE)),
        new Statement.Loop(
            SETTLED.holds().not(),
            Statement.of(
                count(Condition.any(written.inRange(time), always)),
                Statement.setAll(
                    List.of(below, SETTLED),
                    List.of(
                        highest,
                        Condition.any(
                            below.isSame(highest),
                            SourceGlance.LOST.eq(
                                Select.of(Choices.orZero(Aggregates.sum(ROWS)))
                                    .from(TABLE)
                                    .value())))))));
  }

  private Statement count(Condition chosen) {
    List<Column> columns = judging();
    Digest none =
        unused -> Casts.nullOf(Column.of(DIGEST.sql(), TypeKind.BYTES, context.source().at()));
    return Statement.of(
        tally(false, glance().window(chosen), columns, none, true).into(TABLE),
        addBothSides(chosen, columns, none));
  }

  /** One statement can't read a table at two moments. */
  private Statement addBothSides(Condition chosen, List<Column> columns, Digest digest) {
    return Statement.of(
        Statement.comment("The rows before the window count as 1, and those after it as -1."),
        new Statement.Counted(
            SIDE,
            1,
            -2,
            SIDE.ge(Sql.number(-1)),
            add(true, read(columns, chosen), columns, digest)));
  }

  /**
   * Looks for an old row that the source no longer has. Another consumer can also update a row that
   * it has added in the same window.
   */
  private Statement compare() {
    Condition chosen =
        parts().exist()
            ? parts().holds(glance().suspects(), source().row()::column)
            : Condition.NONE;
    List<Column> read = context.plan().read();
    Digest declared =
        value ->
            Jsons.digest(
                concat(
                    read.stream().map(value).toList(),
                    Jsons.nulls(read, column -> source().row().column(column.name()))));
    Column whole = Column.of(SourceTables.WHOLE_ROW, TypeKind.STRING, context.source().at());
    List<Column> any = append(judging(), whole);
    Digest bare = value -> Jsons.digestOf(Jsons.bareValues(value.apply(whole)));
    return Statement.of(
        Statement.comment("The metadata can move without cause, so the rows themselves decide."),
        new Statement.Attempt(
            Statement.of(
                addBothSides(chosen, read, declared),
                add(false, glance().window(chosen), read, declared)
                    .onlyIf(context.consumer().upstream() != null)),
            SourceRows.NO_PAST,
            Statement.of(
                Statement.comment(
                    "The past lacks a column that is new or renamed, so whole rows are compared,"
                        + " without their names."),
                addBothSides(chosen, any, bare))));
  }

  private Statement add(
      boolean isSigned, SourceTables.Reading reading, List<Column> columns, Digest digest) {
    return Dml.insert(
        From.named(TABLE), List.of(), tally(isSigned, reading, columns, digest, false));
  }

  /**
   * Without a column that says so, the expired rows can only be left out as the tables are read.
   */
  private SourceTables.Reading read(List<Column> columns, Condition chosen) {
    BiFunction<List<Column>, Function<Descriptor, Condition>, SourceTables.Reading> moment =
        (some, partitions) -> source().tables().either(SIDE.isPositive(), some, partitions);
    Row row = source().row();
    Partition shared = context.source().table().partition();
    if (parts().exist()) {
      return moment.apply(columns, unused -> chosen);
    }
    if (shared == null || !shared.isByIngestionTime()) {
      return moment.apply(
          columns, table -> Condition.all(source().everything(), parts().lastsIn(table, row)));
    }
    SourceTables.Reading all =
        moment.apply(
            append(columns, Column.timestamp(Partition.PSEUDO_COLUMN, shared.at())),
            unused -> source().everything());
    return new SourceTables.Reading(
        all.rows(),
        Condition.all(
            all.filter(), parts().lasts(all.column().apply(Partition.PSEUDO_COLUMN), row::column)),
        all.column());
  }

  /** What a row's partition does not say. The members of a union expire each on its own. */
  private Condition isDue() {
    Row row = source().row();
    return Condition.all(
        parts().lasts(row::column).onlyIf(glance().isUnion()),
        context.erases() ? context.isErased(row::column).isNotTrue() : Condition.NONE);
  }

  private List<ComputedColumn> behindErasure() {
    return context.erases()
        ? context.plan().lineage().computedBehind(context.source().erasureColumns(), List.of())
        : List.of();
  }

  /** The stored columns that say where a row lies, and whose it is. */
  private List<Column> judging() {
    // A check can keep a computed column from a row on which it would fail.
    List<UserSql> behind =
        behindErasure().isEmpty()
            ? List.of()
            : concat(
                behindErasure().stream().map(ComputedColumn::sql).toList(),
                context.plan().validation().checks().stream()
                    .map(check -> check.rule().sql())
                    .toList(),
                Stream.ofNullable(context.source().changeLog())
                    .flatMap(ChangeLog::userSql)
                    .toList());
    return context.plan().read().stream()
        .filter(
            column ->
                (parts().exist() && column.isNamed(parts().column().root()))
                    || (glance().isUnion() && column.isNamed(Union.SOURCE_TABLE))
                    || context.source().erasureColumns().contains(column.name())
                    || behind.stream().anyMatch(sql -> sql.mayRead(column.name())))
        .toList();
  }

  private Select tally(
      boolean isSigned,
      SourceTables.Reading reading,
      List<Column> columns,
      Digest digest,
      boolean withNames) {
    Row row = source().row();
    Function<Column, Expr> stored =
        column ->
            column.isNamed(SourceTables.WHOLE_ROW)
                ? reading.column().apply(column.name())
                : source().tables().select(column);
    boolean computes = !behindErasure().isEmpty();
    UnaryOperator<Expr> signed = count -> isSigned ? SIDE.times(count) : count;
    Map<Expr, Expr> values = new LinkedHashMap<>();
    values.put(SourceParts.PART, parts().exist() ? parts().of(row::column) : Sql.ZERO);
    values.put(DIGEST, digest.of(computes ? column -> row.column(column.name()) : stored));
    values.put(ROWS, signed.apply(Aggregates.countRows()));
    if (!isDue().isAbsent()) {
      values.put(DUE, signed.apply(Aggregates.countIf(isDue())));
    }
    List<Expr> list =
        values.entrySet().stream()
            .map(each -> withNames ? each.getValue().as(each.getKey()) : each.getValue())
            .toList();
    return (computes
            ? withComputed
                .apply(
                    reading.select(
                        columns.stream()
                            .map(
                                column ->
                                    column.isNamed(SourceTables.WHOLE_ROW)
                                        ? row.select(column.name(), stored.apply(column))
                                        : stored.apply(column))
                            .toList()),
                    context.source().erasureColumns())
                .last(list)
            : reading.select(list))
        .groupBy(2);
  }
}
