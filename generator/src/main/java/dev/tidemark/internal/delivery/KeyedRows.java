package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Aggregates;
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
import dev.tidemark.internal.sql.Windows;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Makes the rows of the touched keys in a target or a history equal to what they should be. Only
 * those that differ are written.
 *
 * @param noun tells its variables from those of the other table
 * @param change the temporary table of the rows that come and go
 * @param compared the columns that decide whether two rows are equal
 */
record KeyedRows(
    TouchedKeys touched,
    Table table,
    String noun,
    String change,
    List<String> columns,
    List<String> compared,
    Variable come,
    Variable go) {
  private BoundConsumer consumer() {
    return touched.journal().consumer();
  }

  private Row stored() {
    return Aliases.of(consumer()).target();
  }

  private From rows() {
    return stored().of(table.name());
  }

  /** The partition column, if the consumer writes it. */
  private @Nullable Column place() {
    Partition partition = table.partition();
    return partition == null || columns.stream().noneMatch(partition.columnName()::equalsIgnoreCase)
        ? null
        : table.column(partition.columnName());
  }

  private @Nullable Days places() {
    Column place = place();
    return place == null || !place.kind().isCalendar() || !(touched.scope() instanceof Scope.Window)
        ? null
        : Days.named(noun + "_place", place.kind(), TypeKind.DATE);
  }

  private Expr dayOf(Expr value) {
    return Times.day(value, requireNonNull(place()).kind());
  }

  private Expr placeOf(Row row) {
    return row.column(requireNonNull(place()).name());
  }

  private Statement findPlaces() {
    Days places = places();
    return places == null
        ? Statement.NOTHING
        : Statement.of(
            Statement.comment(
                "Only the key and the partition column are read to find the partitions of these"
                    + " keys."),
            new Statement.Assign(
                places.variables(),
                Select.asStruct(Days.spanning(placeOf(stored()), dayOf(placeOf(stored()))))
                    .from(rows())
                    .where(PartitionSql.everything(table, stored()), touched.have(stored()))
                    .value()));
  }

  private Condition isInPlaces() {
    Days places = places();
    return places == null
        ? PartitionSql.everything(table, stored())
        : places.holdsOrIsNull(placeOf(stored()), dayOf(placeOf(stored())));
  }

  private Expr digest(Row row) {
    return Jsons.digest(compared.stream().map(row::column).toList());
  }

  /**
   * Stages the change, and counts it. Outside a call, each row has its {@link Differences.Outcome}.
   *
   * @param isLost true for a stored row that nothing could bring back
   */
  Statement stage(Select wanted, Function<Row, Condition> isLost) {
    Row side = Aliases.of(consumer()).side();
    Steps steps = new Steps(side, rows(), List.of(), Condition.NONE);
    steps.add("wanted", wanted);
    steps.add(
        "sides",
        Select.of(Target.signed(1, List.of(side.all())))
            .from(steps.input())
            .unionAll(
                Select.of(Target.signed(-1, stored().columns(columns)))
                    .from(rows())
                    .where(isInPlaces(), touched.have(stored()))));
    steps.add("hashed", Map.of(Differences.DIGEST, digest(side)));
    Select unequal = Select.of(side.all()).from(steps.input()).qualify(Differences.isUnequal());
    List<Expr> result = new ArrayList<>(List.of(side.all()));
    steps.add("unequal", unequal);
    if (!(touched.scope() instanceof Scope.Window)) {
      result.add(outcome(side, isLost.apply(side)).as(Differences.OUTCOME));
    }
    Map<Variable, Expr> counts =
        new LinkedHashMap<>(Map.of(come, Aggregates.countIf(Differences.COMES)));
    counts.put(go, Aggregates.countIf(Differences.GOES));
    return Statement.of(
        findPlaces(),
        new Statement.Stage(change, steps.select(result).from(steps.input())),
        Statement.setFrom(counts, From.named(change)));
  }

  private Expr outcome(Row side, Condition isLost) {
    Expr key = ChangeSteps.key(touched.journal().log(), touched.keyIn(side));
    Map<Condition, Expr> words = new LinkedHashMap<>();
    if (!isLost.isAbsent()) {
      words.put(
          Condition.all(Differences.GOES, isLost), Sql.string(Differences.Outcome.LOST.word()));
    }
    words.put(
        Windows.numberAmong(key, Differences.SIGN)
            .le(
                Choices.least(
                    Windows.among(Aggregates.countIf(Differences.GOES), key),
                    Windows.among(Aggregates.countIf(Differences.COMES), key))),
        Sql.string(Differences.Outcome.REWRITE.word()));
    words.put(Differences.COMES, Sql.string(Differences.Outcome.COME.word()));
    return Choices.firstThatHolds(words, Sql.string(Differences.Outcome.GO.word()));
  }

  /** The staged rows that go with this outcome. */
  Expr count(Differences.Outcome outcome) {
    return Select.of(Aggregates.countIf(Condition.all(Differences.GOES, outcome.holds())))
        .from(From.named(change))
        .value();
  }

  Statement write() {
    Column place = place();
    Slices slices = place == null ? null : Slices.of(table, noun);
    Slices.Body body =
        slice ->
            Statement.of(
                Statement.when(
                    go.isPositive(),
                    Dml.delete(
                        rows(),
                        Condition.all(
                            isInPlaces(),
                            touched.mayHave(stored()),
                            place == null ? Condition.NONE : slice.apply(placeOf(stored())),
                            digest(stored())
                                .isIn(
                                    Select.of(Sql.name(Differences.DIGEST))
                                        .from(From.named(change))
                                        .where(Differences.GOES))))),
                Statement.when(
                    come.isPositive(),
                    insert(place == null ? Condition.NONE : slice.apply(Sql.name(place.name())))));
    return Statement.of(
        keepOtherValues(),
        place == null || slices == null
            ? Slices.whole(body)
            : slices.each(
                come.value().plus(go.value()).gt(Sql.number(Slices.SIZE)),
                Select.of(Sql.name(place.name()).as(Slices.VALUE)).from(From.named(change)),
                body));
  }

  /** Only a key that both goes and comes can lose such a value and stay. */
  private Statement keepOtherValues() {
    return Statement.when(
        Condition.all(go.isPositive(), come.isPositive()),
        Statement.comment(
            "A changed row is deleted and inserted, which would empty other columns."),
        Statement.when(
            OtherValues.exist(table, columns::contains, stored(), isInPlaces()),
            Statement.raise(
                Sql.string(
                    table.name().brief() + " has values in columns that no descriptor declares,"),
                Sql.string(
                    " and a changed row would lose them. Declare those columns again, or copy"
                        + " them aside and drop them."))));
  }

  private Statement insert(Condition inSlice) {
    Statement insert =
        Dml.insert(
            From.table(table.name()),
            columns,
            Select.of(Sql.names(columns))
                .from(From.named(change))
                .where(Differences.COMES, inSlice));
    return consumer().assignments().stream().anyMatch(Target::canRefuse)
        ? Screening.explained(insert)
        : insert;
  }
}
