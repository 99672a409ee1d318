package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.query.ComputedSteps;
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
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.sql.Windows;
import dev.tidemark.internal.syntax.ColumnSql;
import dev.tidemark.internal.syntax.Reads;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out again the target's columns that other tables give, when one of those has changed. It
 * goes by the target's own columns, so it needs nothing that the source may have lost.
 */
record Following(BoundConsumer consumer, Lineage.Reach reach) {
  private static final String TABLE = "tidemark_followed";
  private static final String OLD = "tidemark_old";
  private static final String MISFIT = "tidemark_misfit";
  private static final Row FOLLOWED = new Row("tidemark_new");
  private static final Variable CHANGED = Variable.of("tidemark_followers", TypeKind.INT64);

  /** Null unless the consumer follows a lookup. */
  static @Nullable Following of(BoundConsumer consumer) {
    if (consumer.spec().lookups() != ConsumerSpec.Lookups.FOLLOW) {
      return null;
    }
    Lineage lineage = new Lineage(consumer);
    Lineage.Reach reach = lineage.of(lineage::looksUp);
    return reach.assignments().isEmpty() ? null : new Following(consumer, reach);
  }

  List<ObjectName> tables() {
    return Stream.concat(computed().stream().map(ComputedColumn::sql), selected().stream())
        .flatMap(sql -> sql.lookups().stream())
        .distinct()
        .toList();
  }

  private List<UserSql> selected() {
    return reach.assignments().stream()
        .filter(BoundConsumer.Computed.class::isInstance)
        .map(each -> ((BoundConsumer.Computed) each).sql())
        .toList();
  }

  private List<ComputedColumn> computed() {
    Set<String> copied =
        reach.assignments().stream()
            .filter(BoundConsumer.Copied.class::isInstance)
            .map(each -> ((BoundConsumer.Copied) each).from().name())
            .collect(Collectors.toSet());
    return new Lineage(consumer)
        .computedBehind(copied, selected()).stream().filter(reach.computed()::contains).toList();
  }

  /**
   * A column of the row that a followed expression reads.
   *
   * @param carrier the target's column that holds it unchanged, if any does
   */
  record Input(Column column, @Nullable Column carrier, UserSql reader) {}

  /**
   * A computed column sees the stored column whose name the event time takes, and {@code select}
   * the event time.
   */
  List<Input> inputs() {
    Descriptor source = consumer.source();
    List<Column> given =
        source.columns().stream()
            .filter(
                column -> reach.computed().stream().noneMatch(each -> each.column().equals(column)))
            .toList();
    List<Column> added = new ArrayList<>(source.addedColumns());
    added.add(Column.timestamp(Appends.COMMITTED_AT, consumer.spec().at()));
    Stream.ofNullable(consumer.unnest()).forEach(each -> added.addAll(each.columns()));
    Stream.ofNullable(source.replacedColumn())
        .forEach(
            column ->
                added.add(
                    Column.of(
                        requireNonNull(source.eventTime()).names().stored(),
                        column.type(),
                        column.mode(),
                        column.fields(),
                        column.at())));
    List<Input> inputs = new ArrayList<>();
    for (ComputedColumn each : computed()) {
      read(each.sql(), given)
          .forEach(
              column -> {
                ColumnRef carried = consumer.inTarget(ColumnRef.to(column));
                inputs.add(input(column, carried == null ? null : carried.column(), each.sql()));
              });
    }
    for (UserSql sql : selected()) {
      read(
              sql,
              Stream.concat(
                      given.stream().filter(column -> !source.isReplaced(column.name())),
                      added.stream())
                  .toList())
          .forEach(column -> inputs.add(input(column, consumer.carrierOf(column.name()), sql)));
    }
    return inputs;
  }

  private static Stream<Column> read(UserSql sql, List<Column> columns) {
    Set<String> names = Reads.namesInRow(sql);
    return columns.stream().filter(column -> names.contains(Text.lower(column.name())));
  }

  private static Input input(Column column, @Nullable Column carrier, UserSql reader) {
    return new Input(
        column,
        carrier != null
                && CopyRules.keepsValues(column, carrier)
                && ColumnSql.valueType(carrier).equals(ColumnSql.valueType(column))
            ? carrier
            : null,
        reader);
  }

  private List<Column> columns() {
    return reach.assignments().stream().map(BoundConsumer.Assignment::target).toList();
  }

  private static List<String> names(List<Column> columns) {
    return columns.stream().map(Column::name).toList();
  }

  /** Comes once the target's change is staged, and adds to it. */
  Statement section(List<Column> wanted) {
    Target target = new Target(consumer);
    Condition paired = digest(target).eq(FOLLOWED.column(Differences.DIGEST));
    Column place = target.place();
    Days places =
        Days.named("followed", place == null ? TypeKind.DATE : place.kind(), TypeKind.DATE);
    Map<Variable, Expr> figures =
        new LinkedHashMap<>(Map.of(CHANGED, Aggregates.sum(Sql.name("tidemark_rows"))));
    if (place != null) {
      figures.put(places.first(), Aggregates.min(Sql.name(Slices.VALUE)));
      figures.put(places.last(), Aggregates.max(Sql.name(Slices.VALUE)));
    }
    if (reports()) {
      figures.put(Verdicts.UNFIT, Aggregates.min(Sql.name(MISFIT)));
    }
    Condition near =
        place == null
            ? target.everything()
            : Condition.any(
                places.inRange(target.row().column(place.name())),
                target.row().column(place.name()).isNull());
    return new Statement.Section(
        "Follow " + tables().stream().map(ObjectName::brief).collect(joining(" and ")) + ".",
        List.of(
            "After a change there, the rows whose "
                + Text.abbreviate(String.join(" or ", names(columns())), 200)
                + " would now differ are updated."),
        Statement.when(
            Watches.FOLLOWING.isTrue(),
            new Statement.Explained(
                new Statement.Stage(TABLE, differing(target)),
                "A lookup can't be worked out again for the delivered rows. Mend the other table,"
                    + " and call again."),
            Statement.setFrom(figures, From.named(TABLE)),
            Statement.when(
                CHANGED.isPositive(),
                target.addToChange(wanted, bothSides(target, wanted, paired, near)),
                target.inSlices(
                    CHANGED.value(),
                    unused -> Select.of(Sql.name(Slices.VALUE)).from(From.named(TABLE)),
                    slice ->
                        Dml.updateFrom(
                            target.rows(),
                            names(columns()),
                            From.named(TABLE),
                            FOLLOWED,
                            Condition.all(near, target.isIn(slice), paired))),
                Statement.comment("A row that changes counts as read, removed and written."),
                Statement.of(
                    Stream.of(Variables.REREAD, Variables.REMOVED, Variables.WRITTEN)
                        .map(each -> each.add(CHANGED.value()))
                        .toList()))));
  }

  /** Rows that agree in all of these get the same update. */
  private Expr digest(Target target) {
    return Jsons.digest(
        Stream.of(
                inputs().stream().map(Input::carrier),
                columns().stream(),
                Stream.ofNullable(target.place()))
            .flatMap(each -> each)
            .map(column -> requireNonNull(column).name())
            .distinct()
            .map(target.row()::column)
            .toList());
  }

  private Select differing(Target target) {
    Watches watches = new Watches(consumer);
    Row row = Row.beside(consumer.target().columns());
    Steps steps =
        new Steps(
            row.equals(Row.T) ? Row.beside(consumer.source().columns()) : row,
            target.rows(),
            List.of(),
            Condition.NONE);
    Map<String, String> carriers = new LinkedHashMap<>();
    inputs()
        .forEach(
            input -> carriers.put(input.column().name(), requireNonNull(input.carrier()).name()));
    SelectList held = new SelectList(target.row());
    carriers.forEach(
        (name, carrier) ->
            held.add(name, name.equals(carrier) ? null : target.row().column(carrier)));
    held.add(Differences.DIGEST, digest(target));
    held.add(OLD, Jsons.jsonOf(names(columns()).stream().map(target.row()::column).toList()));
    Stream.ofNullable(target.place())
        .forEach(place -> held.add(Slices.VALUE, target.row().column(place.name())));
    steps.add("held", Select.of(held.fields()).from(target.rows()).where(target.everything()));
    new ComputedSteps(consumer.source(), steps)
        .add(computed(), each -> Sql.value(watches.pinned(each.sql())), this::isReported);
    List<String> helpers =
        Stream.concat(
                Stream.of(Differences.DIGEST, OLD),
                Stream.ofNullable(target.place()).map(unused -> Slices.VALUE))
            .toList();
    SelectList values = new SelectList(row);
    SelectList written = new SelectList(FOLLOWED);
    helpers.forEach(
        name -> {
          values.add(name, null);
          written.add(name, null);
        });
    for (BoundConsumer.Assignment each : reach.assignments()) {
      values.add(
          each.target().name(),
          each instanceof BoundConsumer.Computed own
              ? Sql.value(watches.pinned(own.sql()))
              : row.column(((BoundConsumer.Copied) each).from().name()));
      written.add(each.target().name(), target.asWritten(FOLLOWED, each.target()));
    }
    if (reports()) {
      values.add(
          MISFIT,
          Choices.firstOf(
              misfits(row).entrySet().stream()
                  .map(each -> Choices.only(each.getKey(), Sql.string(each.getValue())))
                  .toList()));
      written.add(MISFIT, null);
    }
    steps.add("looked_up", Select.of(values.fields()).from(steps.input(row)));
    steps.add("as_written", Select.of(written.fields()).from(steps.input(FOLLOWED)));
    Expr digest = FOLLOWED.column(Differences.DIGEST);
    return steps
        .select(
            List.of(
                FOLLOWED.allExcept(List.of(OLD)),
                Windows.among(Aggregates.countRows(), digest).as("tidemark_rows")))
        .from(steps.input(FOLLOWED))
        .where(
            Condition.any(
                Jsons.jsonOf(names(columns()).stream().map(FOLLOWED::column).toList())
                    .ne(FOLLOWED.column(OLD)),
                reports() ? FOLLOWED.column(MISFIT).isNotNull() : Condition.NONE))
        .qualify(Windows.numberAmong(digest).eq(1));
  }

  /** The tests for a value that does not fit, each with the name of its column. */
  private Map<Condition, String> misfits(Row row) {
    Map<Condition, String> names = new LinkedHashMap<>();
    computed().stream()
        .filter(this::isReported)
        .forEach(
            each ->
                names.put(
                    Condition.all(
                        row.column(each.column().name()).isNull(),
                        row.column(ComputedSteps.unfitted(consumer.source(), each)).isNotNull()),
                    each.column().name()));
    return names;
  }

  /** A check that reads the column says what a NULL there means. */
  private boolean isReported(ComputedColumn computed) {
    return ComputedSteps.canMisfit(consumer.source(), computed)
        && consumer.spec().checks().stream()
            .noneMatch(check -> check.sql().mayRead(computed.column().name()));
  }

  private boolean reports() {
    return computed().stream().anyMatch(this::isReported);
  }

  private Select bothSides(Target target, List<Column> wanted, Condition paired, Condition near) {
    SelectList sides = new SelectList(target.row());
    sides.add(Delta.SIGN, Differences.SIGN);
    wanted.forEach(
        column ->
            sides.add(
                column.name(),
                columns().contains(column)
                    ? Choices.choose(
                        Differences.COMES,
                        FOLLOWED.column(column.name()),
                        target.row().column(column.name()))
                    : null));
    return Select.of(sides.fields())
        .from(
            target
                .rows()
                .join(FOLLOWED.of(TABLE))
                .on(paired)
                .crossJoin(
                    From.unnest(Lists.of(List.of(Sql.number(-1), Sql.number(1))), Delta.SIGN)))
        .where(near);
  }
}
