package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Erasure;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.syntax.Reads;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The other tables whose changes reach a consumer's rows: its list of erased keys, and the lookups
 * that it follows. A script reads them all as they were at one moment, which the watermark's row
 * keeps for the audit.
 */
record Watches(BoundConsumer consumer) {
  static final String LOOKED_UP_AT = "looked_up_at";
  static final Variable LOOKED_UP = Variable.of("tidemark_looked_up", TypeKind.TIMESTAMP);
  static final Variable ERASING = Variable.of("tidemark_erasing", TypeKind.BOOL);
  static final Variable FOLLOWING = Variable.of("tidemark_following", TypeKind.BOOL);

  /**
   * @param rule a hash of how the tables are used, so that a new rule counts as a change
   */
  private record Watch(String noun, List<ObjectName> tables, String rule, Variable changed) {
    String versionColumn() {
      return noun + "_version";
    }

    /** A procedure that was deployed without this watch moves the watermark, but not this. */
    String watermarkColumn() {
      return noun + "_watermark";
    }

    Variable known() {
      return Variable.of("tidemark_known_" + noun, TypeKind.STRING);
    }

    Variable version() {
      return Variable.of("tidemark_" + noun, TypeKind.STRING);
    }
  }

  private List<Watch> all() {
    List<Watch> watches = new ArrayList<>();
    Erasure erasure = consumer.source().erasure();
    if (erasure != null) {
      watches.add(
          new Watch(
              "list",
              List.of(erasure.list()),
              new Fingerprints(consumer).ofErasure(erasure, tablesWithRows()),
              ERASING));
    }
    Following following = Following.of(consumer);
    if (following != null) {
      watches.add(
          new Watch("lookups", following.tables(), new Fingerprints(consumer).ofRows(), FOLLOWING));
    }
    return watches;
  }

  /** A table that comes back under the consumer has missed the erasures in between. */
  private List<ObjectName> tablesWithRows() {
    return Stream.concat(
            consumer.results().stream().map(Table::name),
            Screening.of(consumer).setsAside()
                ? Stream.of(new Rejected(consumer).name())
                : Stream.empty())
        .toList();
  }

  boolean isEmpty() {
    return all().isEmpty();
  }

  /** The user's SQL as the scripts run it. */
  UserSql pinned(UserSql sql) {
    if (sql.lookups().isEmpty()) {
      return sql;
    }
    // One statement can't read a table at two moments, so a frozen lookup in the list is pinned
    // too.
    return Reads.asOf(sql, tables(), LOOKED_UP.name());
  }

  List<ObjectName> tables() {
    return all().stream().flatMap(watch -> watch.tables().stream()).distinct().toList();
  }

  List<Column> watermarkColumns() {
    Location at = consumer.spec().at();
    List<Column> columns = new ArrayList<>();
    for (Watch watch : all()) {
      columns.add(
          Column.described(
              watch.versionColumn(),
              TypeKind.STRING,
              at,
              "The state of the " + watch.noun() + " that the consumer's tables agree with."));
      columns.add(
          Column.described(
              watch.watermarkColumn(),
              TypeKind.TIMESTAMP,
              at,
              "The watermark up to which they agree with it."));
    }
    if (!columns.isEmpty()) {
      columns.add(
          Column.described(
              LOOKED_UP_AT,
              TypeKind.TIMESTAMP,
              at,
              "The moment as of which the last commit read other tables."));
    }
    return columns;
  }

  /** The variables that are read from the watermark's row. */
  Map<Variable, Expr> stateBefore() {
    Map<Variable, Expr> state = new LinkedHashMap<>();
    all()
        .forEach(
            watch ->
                state.put(
                    watch.known(),
                    Choices.only(
                        Sql.name(watch.watermarkColumn()).eq(Watermark.COLUMN),
                        Sql.name(watch.versionColumn()))));
    return state;
  }

  /** Finds out which of them have changed, without reading a row. */
  Statement look() {
    List<Statement> statements = new ArrayList<>();
    for (Watch watch : all()) {
      statements.add(
          watch
              .version()
              .set(
                  Texts.joined(
                      Stream.concat(
                              Stream.of(Sql.string(watch.rule())),
                              watch.tables().stream().map(Watches::version))
                          .toList())));
      statements.add(
          watch.changed().set(watch.version().value().eq(watch.known().value()).isNotTrue()));
    }
    return statements.isEmpty()
        ? Statement.NOTHING
        : Statement.of(
            Statement.comment(
                "Other tables are read as of this moment. Their last write and their count of rows"
                    + " show whether they have changed."),
            Statement.comment(
                "A write since that moment gives the version NULL, so that the next call looks"
                    + " again."),
            LOOKED_UP.set(Times.wholeMillis(Times.now())),
            Statement.of(statements));
  }

  private static Expr version(ObjectName table) {
    Expr written = Aggregates.max(Sql.name("last_modified_time"));
    Expr rows =
        Select.of(Aggregates.countRows()).from(From.asOf(table, Row.T, LOOKED_UP.value())).value();
    return Select.of(
            Choices.only(
                written.lt(LOOKED_UP.value()).isNotFalse(),
                Jsons.json(Structs.tuple(List.of(written, rows)))))
        .from(From.informationSchema(table, "PARTITIONS"))
        .where(Sql.name("table_name").eq(Sql.string(table.name())))
        .value();
  }

  /** True if one of them has changed. */
  Condition anyChanged() {
    return Condition.any(
        all().stream()
            .map(
                watch ->
                    watch.changed().equals(ERASING) ? Erasing.IS_DUE : watch.changed().isTrue())
            .toArray(Condition[]::new));
  }

  /** What each commit writes to the watermark's row. */
  Map<String, Expr> claimed() {
    Map<String, Expr> values = new LinkedHashMap<>();
    for (Watch watch : all()) {
      values.put(LOOKED_UP_AT, LOOKED_UP.value());
      values.put(watch.versionColumn(), watch.version().value());
      values.put(watch.watermarkColumn(), Variables.END.value());
    }
    return values;
  }

  /** The values that the variables have after a commit. */
  Map<Variable, Expr> stateAfter() {
    Map<Variable, Expr> state = new LinkedHashMap<>();
    all().forEach(watch -> state.put(watch.changed(), Condition.FALSE));
    return state;
  }
}
