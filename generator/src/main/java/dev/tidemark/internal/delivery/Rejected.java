package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ColumnType;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.query.NeededValues;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.SelectList;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Windows;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The table of the rows that a consumer has set aside. */
record Rejected(BoundConsumer consumer) {
  static final String FAILED_CHECKS = "failed_checks";
  static final String SOURCE_ROW = "source_row";
  static final String ROW_TIME = "row_time";
  static final Row ENTRY = new Row("entry");

  private static final String FRESH = "tidemark_set_aside";
  private static final Expr DIGEST = Sql.name(Differences.DIGEST);

  ObjectName name() {
    return Bookkeeping.name(consumer, "rejected").actual();
  }

  Table table() {
    Location at = consumer.spec().at();
    return Bookkeeping.withValues(
        consumer,
        "rejected",
        "The rows that " + consumer.address() + " has set aside.",
        List.of(
            Column.of(
                    FAILED_CHECKS,
                    ColumnType.of(TypeKind.STRING),
                    Column.Mode.REPEATED,
                    List.of(),
                    at)
                .withDescription(
                    "The checks that the row fails, and the computed columns that it does not"
                        + " fit."),
            Column.described(
                SOURCE_ROW, TypeKind.JSON, at, "The source's columns that the consumer reads."),
            Column.described(
                Appends.COMMITTED_AT,
                TypeKind.TIMESTAMP,
                at,
                "When the row was committed to the source; NULL if it was not read by a window."),
            Column.described(
                ROW_TIME,
                TypeKind.TIMESTAMP,
                at,
                "The time that puts the row in the range of a replay or an audit.")));
  }

  From rows() {
    return ENTRY.of(name());
  }

  /**
   * An authorised table's hidden columns stay out, unless the target has them. The key to erase by
   * is always there.
   */
  List<Column> shown() {
    Descriptor source = consumer.source();
    List<Column> columns =
        new SourceRows(consumer)
            .columns().stream()
                .filter(
                    column ->
                        !source.isAuthorised()
                            || source.expose().shows(column.name())
                            || consumer.inTarget(ColumnRef.to(column)) != null)
                .collect(Collectors.toCollection(ArrayList::new));
    Stream.ofNullable(source.erasure())
        .map(each -> requireNonNull(Column.find(source.columns(), each.key().root())))
        .filter(key -> !columns.contains(key))
        .forEach(columns::add);
    return columns;
  }

  List<DerivedColumn> derivedColumns() {
    return shown().stream()
        .flatMap(column -> column.leaves(""))
        .map(path -> new DerivedColumn(name(), SOURCE_ROW, consumer.source().name(), path))
        .toList();
  }

  Expr sourceRow(RowSteps rows) {
    SelectList fields = new SelectList(rows.row);
    shown()
        .forEach(
            column ->
                fields.add(
                    column.name(),
                    consumer.source().isReplaced(column.name())
                        ? rows.stored(ColumnRef.to(column))
                        : null));
    return Jsons.jsonValueOf(fields.fields());
  }

  /** The table's rows for the screened rows that are held back and meet the condition. */
  Select entries(Condition chosen) {
    return entries(Screening.TABLE, chosen);
  }

  private Select entries(String screened, Condition chosen) {
    Screening screening = Screening.of(consumer);
    RowSteps rows = new RowSteps(consumer, null);
    Map<Condition, String> names = new LinkedHashMap<>();
    screening.reasons().forEach(flag -> names.put(Sql.flag(flag), screening.names().get(flag)));
    RowTime time = RowTime.of(consumer);
    return Select.of(
            Lists.wordsThatHold(names).as(FAILED_CHECKS),
            sourceRow(rows).as(SOURCE_ROW),
            rows.row.column(Appends.COMMITTED_AT),
            // An expression of 'select' may fail on such a row.
            (time != null && time.isCopied()
                    ? time.instant(rows.operand(time.assignment()))
                    : Times.unknown())
                .as(ROW_TIME))
        .from(rows.row.of(screened))
        .where(chosen, screening.isHeldBack(), isUnerased(rows));
  }

  /** A change log's delete is screened even if its owner is erased. */
  private Condition isUnerased(RowSteps rows) {
    Erasing erasing = Erasing.of(consumer);
    return erasing == null || NeededValues.outlastsErasure(consumer.source()).isAbsent()
        ? Condition.NONE
        : erasing.isUnlisted(rows.stored(erasing.erasure().key()));
  }

  /**
   * What an entry is compared by. NULLs are left out, so that a column which the source gains
   * changes no entry.
   */
  static Expr text(Row entry) {
    SelectList fields = new SelectList(entry);
    fields.add(FAILED_CHECKS, null);
    fields.add(ROW_TIME, null);
    fields.add(SOURCE_ROW, Jsons.withoutNulls(entry.column(SOURCE_ROW)));
    return Jsons.jsonOf(fields.fields());
  }

  Statement section(Scope scope, Condition isNew) {
    return Statement.section(
        "Write the rows that are set aside to " + name().brief() + ".",
        scope instanceof Scope.Window
            ? Statement.of(
                Statement.when(Variables.REJECTED.isPositive(), insert(entries(isNew))),
                consumer.source().isUpdatedInPlace() ? dropDeparted() : Statement.NOTHING)
            : reconcile(scope));
  }

  /** An entry goes with its row, unless that has come again since. */
  private Statement dropDeparted() {
    RowSteps rows = new RowSteps(consumer, null);
    From screened = rows.row.of(Screening.TABLE);
    Expr committed = ENTRY.column(Appends.COMMITTED_AT);
    return Statement.when(
        Condition.all(Variables.READ.isPositive(), Aggregates.rowsOf(From.table(name())).gt(0)),
        Statement.comment("An entry goes when its row is updated or deleted."),
        Dml.delete(
            rows(),
            Condition.exists(
                screened,
                Differences.GOES,
                digestOf(sourceRow(rows)).eq(digestOf(ENTRY.column(SOURCE_ROW))),
                Condition.any(
                    committed.isNull(), committed.lt(rows.row.column(Appends.COMMITTED_AT))))));
  }

  /** Adds an entry for each of these screened rows that has none. */
  Statement addMissing(String screened) {
    Expr origin = digestOf(ENTRY.column(SOURCE_ROW));
    return insert(
        Select.of(Sql.STAR)
            .from(ENTRY.of(entries(screened, Condition.NONE).rows()))
            .where(origin.isIn(Select.of(origin).from(rows())).not()));
  }

  private Statement insert(Select entries) {
    return Dml.insert(
        From.table(name()), table().columns().stream().map(Column::name).toList(), entries);
  }

  /** Stages the entries that a snapshot gives. */
  Statement stage() {
    return new Statement.Stage(FRESH, entries(Condition.NONE));
  }

  private Statement reconcile(Scope scope) {
    Expr held = Sql.name("tidemark_entries");
    Select counts =
        Select.of(digest().as(DIGEST), Aggregates.countRows().as(held)).from(rows()).groupBy(1);
    return Statement.of(
        stage(),
        Statement.comment(
            "An entry goes once its row has another outcome."
                + (consumer.source().isUpdatedInPlace()
                    ? ""
                    : " If the source has lost the row, the entry is all that is left of it.")),
        Dml.delete(
            rows(),
            digest()
                .isIn(
                    Select.of(DIGEST)
                        .from(excess(scope).rows())
                        .where(
                            Differences.GOES,
                            consumer.source().isUpdatedInPlace()
                                ? Condition.NONE
                                : Condition.any(
                                    Differences.TRACED,
                                    scope instanceof Scope.Range
                                        ? Replay.ALLOW_FEWER.isTrue()
                                        : Condition.NONE)))),
        insert(
            Select.of(ENTRY.all())
                .from(ENTRY.of(FRESH).leftJoin(counts.rows()).on(DIGEST.eq(digest())))
                .where(isDue(scope))
                .qualify(Windows.numberAmong(digest()).gt(Choices.ifNull(held, Sql.number(0))))));
  }

  private static Expr digest() {
    return Jsons.digestOf(text(ENTRY));
  }

  /**
   * For each entry of which the table has too few or too many, the number that is to come, as its
   * sign, and whether the source still has its row.
   */
  Select excess(Scope scope) {
    Expr origin = Differences.ORIGIN;
    Function<Integer, List<Expr>> side =
        sign ->
            Target.signed(
                sign, List.of(digest().as(DIGEST), digestOf(ENTRY.column(SOURCE_ROW)).as(origin)));
    Select sides =
        Select.of(side.apply(1))
            .from(ENTRY.of(FRESH))
            .where(isDue(scope))
            .unionAll(Select.of(side.apply(-1)).from(rows()).where(isDue(scope)));
    RowSteps rows = new RowSteps(consumer, null);
    Select source =
        Select.distinct(
                List.of(digestOf(sourceRow(rows)).as(origin), Condition.TRUE.as("tidemark_found")))
            .from(rows.row.of(Screening.TABLE));
    return Select.of(
            DIGEST,
            Aggregates.sum(Differences.SIGN).as(Delta.SIGN),
            Aggregates.any(Sql.flag("tidemark_found")).isTrue().as("tidemark_traced"))
        .from(sides.rows().leftJoin(source.rows()).using(origin))
        .groupBy(DIGEST);
  }

  private static Expr digestOf(Expr sourceRow) {
    return Jsons.digestOf(Jsons.json(Jsons.withoutNulls(sourceRow)));
  }

  /** An entry without a time can be compared whenever the whole source has been read. */
  private Condition isDue(Scope scope) {
    RowTime time = RowTime.of(consumer);
    if (!(scope instanceof Scope.Range range)) {
      return Condition.NONE;
    }
    Condition covered =
        range.replay().covers(column -> Jsons.valueIn(ENTRY.column(SOURCE_ROW), column));
    if (range.replay().time() == null || time == null) {
      return covered;
    }
    Expr stored = ENTRY.column(ROW_TIME);
    return Condition.all(
        Condition.any(
            range.replay().holds(unused -> time.stored(stored)),
            range.replay().staysInRange() ? Condition.NONE : stored.isNull()),
        range.replay().cameSinceStart(arrival -> arrival.inEntry(ENTRY)),
        covered);
  }

  Statement erase(Erasing erasing) {
    ColumnRef key = erasing.erasure().key();
    Expr row = ENTRY.column(SOURCE_ROW);
    return Dml.delete(
        rows(),
        Condition.any(
            erasing.isListed(Jsons.valueIn(row, key)),
            Jsons.member(row, List.of(key.root()))
                .isNull()
                .noted(
                    "An entry from before the consumer read "
                        + key.root()
                        + " can't say whose it is.")));
  }
}
