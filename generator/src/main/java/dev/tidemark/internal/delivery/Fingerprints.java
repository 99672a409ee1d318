package dev.tidemark.internal.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Erasure;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.History;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.syntax.ColumnSql;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Short hashes of what a descriptor means. They don't change with layout, or with Tidemark's SQL.
 *
 * <p>Deployments store them, and a changed one rebuilds a table. So every word that is hashed is
 * spelt out here, where no renamed constant can reach it.
 */
final class Fingerprints {
  private Fingerprints() {}

  /** Everything that decides which rows a consumer delivers, and with which values. */
  static String ofRows(BoundConsumer consumer) {
    Descriptor source = consumer.source();
    List<String> facts = new ArrayList<>(List.of(text(consumer.spec().where())));
    source
        .computed()
        .forEach(each -> facts.addAll(List.of(each.column().name(), text(each.sql()))));
    consumer.assignments().stream()
        .sorted(Comparator.comparing(each -> Text.lower(each.target().name())))
        .forEach(
            each ->
                facts.add(
                    each.target().name()
                        + "="
                        + (each instanceof BoundConsumer.Computed computed
                            ? text(computed.sql())
                            : ((BoundConsumer.Copied) each).from().name())));
    facts.addAll(checks(consumer));
    facts.addAll(timeRule(source, true));
    facts.addAll(copyRule(source));
    facts.addAll(changeRule(source));
    return hash(facts);
  }

  /** Everything that decides the rows of a table of keys. */
  static String ofKeys(
      BoundConsumer consumer, String layout, List<Column> columns, @Nullable Column place) {
    Descriptor source = consumer.source();
    List<String> facts = new ArrayList<>(List.of(layout, place == null ? "" : place.name()));
    columns.forEach(column -> facts.add(column.name() + " " + column.typeName()));
    Set<String> read =
        source.referencedColumns().stream()
            .map(ColumnRef::root)
            .collect(Collectors.toCollection(HashSet::new));
    for (int i = source.computed().size() - 1; i >= 0; i--) {
      ComputedColumn computed = source.computed().get(i);
      if (read.contains(computed.column().name())) {
        facts.add(text(computed.sql()));
        source.columns().stream()
            .map(Column::name)
            .filter(computed.sql()::mayRead)
            .forEach(read::add);
      }
    }
    if (requireNonNull(source.dedupe()).tieBreak() == Dedupe.TieBreak.ROW) {
      source
          .table()
          .columns()
          .forEach(column -> facts.add(column.name() + " " + ColumnSql.valueType(column)));
    }
    // A winner that 'where' left out is known only here, and a new check may set it aside.
    if (consumer.spec().where() != null) {
      facts.addAll(checks(consumer));
    }
    facts.addAll(timeRule(source, false));
    facts.addAll(copyRule(source));
    return hash(facts);
  }

  /** Everything that decides a rollup's rows, given those of the target. */
  static String of(BoundConsumer consumer, Rollup rollup) {
    ObjectName target = consumer.target().name();
    List<String> facts =
        new ArrayList<>(
            List.of(
                String.join(".", target.project(), target.dataset(), target.name()),
                rollup.time().name(),
                every(rollup),
                rollup.zone().name(),
                list(rollup.by().stream().map(Fingerprints::path).toList()),
                text(rollup.spec().where())));
    rollup
        .spec()
        .measures()
        .forEach(
            each ->
                facts.addAll(
                    List.of(each.column().name(), each.column().typeName(), text(each.sql()))));
    return hash(facts);
  }

  /** Everything that decides what a change log's consumer remembers, and what it makes of that. */
  static String ofChanges(Journal journal) {
    BoundConsumer consumer = journal.consumer();
    History history = consumer.history();
    return hash(
        List.of(
            ofRows(consumer),
            journal.forgets() ? "forgets" : "remembers",
            history == null ? "" : ofHistory(history),
            list(
                consumer.source().table().columns().stream()
                    .flatMap(column -> column.leaves(""))
                    .toList())));
  }

  static String ofHistory(History history) {
    ObjectName name = history.table().name();
    return hash(
        List.of(
            String.join(".", name.project(), name.dataset(), name.name()),
            list(history.tracked().stream().map(Column::name).toList())));
  }

  private static List<String> changeRule(Descriptor source) {
    ChangeLog log = source.changeLog();
    return log == null
        ? List.of()
        : List.of(
            list(log.key().stream().map(Fingerprints::path).toList()),
            list(
                log.orderBy().stream()
                    .map(each -> each.clock() == null ? path(each.column()) : reading(each.clock()))
                    .toList()),
            text(log.deletedWhen()),
            list(
                log.partials().stream()
                    .map(each -> each.column().name() + "=" + text(each.unchangedWhen()))
                    .toList()),
            log.changedAt() == null ? "" : reading(log.changedAt()),
            list(log.metadata()));
  }

  static String ofParts(RollupPlan plan, Table parts) {
    return hash(
        List.of(
            of(plan.consumer(), plan.rollup()),
            list(parts.columns().stream().map(Column::name).toList())));
  }

  static String ofWatch(List<RowCheck> checks, boolean follows) {
    return hash(
        Stream.concat(
                Stream.of(follows ? "follow" : ""),
                checks.stream()
                    .map(
                        check ->
                            check.name()
                                + " "
                                + text(check.sql())
                                + switch (check.otherwise()) {
                                  case SET_ASIDE -> " set_aside";
                                  case KEEP -> " keep";
                                  case STOP -> " stop";
                                }))
            .toList());
  }

  static String ofErasure(Erasure erasure, List<ObjectName> tables) {
    return hash(
        Stream.concat(
                Stream.of(path(erasure.key())),
                Stream.concat(Stream.of(erasure.list()), tables.stream())
                    .map(name -> String.join(".", name.project(), name.dataset(), name.name())))
            .toList());
  }

  /** Only a check that sets rows aside decides which rows there are. */
  private static List<String> checks(BoundConsumer consumer) {
    return consumer.spec().checks().stream()
        .filter(check -> check.otherwise() == RowCheck.Otherwise.SET_ASIDE)
        .map(check -> "check " + check.name() + " " + text(check.sql()))
        .toList();
  }

  static String ofPeriods(Rollup rollup) {
    return hash(List.of(every(rollup), rollup.zone().name()));
  }

  /** The time zone decides a row's date, but not its event time. */
  private static List<String> timeRule(Descriptor source, boolean withZone) {
    EventTime rule = source.eventTime();
    if (rule == null) {
      return List.of();
    }
    List<String> facts =
        new ArrayList<>(rule.inputs().stream().map(Fingerprints::reading).toList());
    facts.add(
        list(
            List.of(
                place(rule.original()),
                place(rule.sent()),
                switch (rule.withoutSent()) {
                  case ORIGINAL -> "ORIGINAL";
                  case RECEIVED -> "RECEIVED";
                },
                rule.ignoreSkewUnder().toString(),
                String.valueOf(rule.maxFuture()),
                String.valueOf(rule.capPreferred()),
                rule.timeZone() == null || !withZone ? "null" : rule.zone().name())));
    Stream.ofNullable(rule.maxPast()).forEach(limit -> facts.add("max_past " + limit));
    return facts;
  }

  private static List<String> copyRule(Descriptor source) {
    Dedupe dedupe = source.dedupe();
    return dedupe == null
        ? List.of()
        : List.of(
            list(
                List.of(
                    list(dedupe.key().stream().map(Fingerprints::path).toList()),
                    switch (dedupe.nulls()) {
                      case DISTINCT -> "DISTINCT";
                      case EQUAL -> "EQUAL";
                    },
                    switch (dedupe.keep()) {
                      case FIRST -> "FIRST";
                      case LAST -> "LAST";
                    },
                    list(
                        dedupe.orderBy().stream()
                            .map(
                                each ->
                                    each.clock() == null
                                        ? path(each.column())
                                        : place(each.clock()))
                            .toList()),
                    switch (dedupe.tieBreak()) {
                      case TIME -> "TIME";
                      case ROW -> "ROW";
                    })));
  }

  static String reading(Clock clock) {
    String unit =
        clock.unit() == null
            ? "null"
            : switch (clock.unit()) {
              case SECONDS -> "SECONDS";
              case MILLIS -> "MILLIS";
              case MICROS -> "MICROS";
              case NANOS -> "NANOS";
            };
    return list(List.of(place(clock), unit, clock.zone().name(), String.valueOf(clock.format())));
  }

  private static String every(Rollup rollup) {
    return switch (rollup.spec().every()) {
      case HOUR -> "HOUR";
      case DAY -> "DAY";
      case MONTH -> "MONTH";
    };
  }

  private static String place(@Nullable Clock clock) {
    return clock == null
        ? "null"
        : path(clock.column()) + requireNonNullElse(clock.jsonPath(), "$").substring(1);
  }

  private static String path(ColumnRef column) {
    return String.join(".", column.path());
  }

  private static String text(@Nullable UserSql sql) {
    return sql == null ? "" : Expressions.compact(sql.text());
  }

  private static String list(List<String> items) {
    return "[" + String.join(", ", items) + "]";
  }

  private static String hash(List<String> facts) {
    return UUID.nameUUIDFromBytes(list(facts).getBytes(UTF_8)).toString().substring(24);
  }
}
