package dev.tidemark.internal.delivery.plan;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;
import static dev.tidemark.internal.value.Sequences.prepend;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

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
import dev.tidemark.internal.model.RollupSpec;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.model.Sessions;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.syntax.ColumnSql;
import dev.tidemark.internal.syntax.Dependencies;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.syntax.Reads;
import dev.tidemark.internal.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Short hashes of what a descriptor means. They don't change with layout, or with Tidemark's SQL.
 *
 * <p>Deployments store them, and a changed one rebuilds a table. The enum constants that are hashed
 * are the keywords of descriptors, so their names are fixed too.
 *
 * @param isUndone chooses the columns that go by the names that they had before
 */
record Fingerprints(BoundConsumer consumer, Predicate<Column> isUndone) {
  /** Everything that decides which rows a consumer delivers, and with which values. */
  String ofRows() {
    Descriptor source = consumer.source();
    List<String> facts = new ArrayList<>(List.of(text(consumer.spec().where())));
    source.computed().forEach(each -> facts.addAll(List.of(name(each.column()), text(each.sql()))));
    consumer.assignments().stream()
        .filter(each -> !consumer.isLeftToMembers(each))
        .sorted(Comparator.comparing(each -> Text.lower(name(each.target()))))
        .forEach(
            each ->
                facts.add(
                    name(each.target())
                        + "="
                        + (each instanceof BoundConsumer.Computed computed
                            ? text(computed.sql())
                            : name(((BoundConsumer.Copied) each).from()))));
    if (consumer.unnest() != null) {
      facts.add("unnest " + text(consumer.unnest().array()));
    }
    facts.addAll(checks());
    facts.addAll(timeRule(source, true));
    facts.addAll(copyRule(source));
    facts.addAll(changeRule(source));
    return hash(facts);
  }

  /**
   * What one member of a union gives beyond that: its columns that are read, and where each is
   * copied to.
   */
  String ofMember(Descriptor member, List<Column> ofUnion) {
    List<Column> read =
        ofUnion.stream()
            .flatMap(column -> Stream.ofNullable(Union.partOf(member, column)))
            .toList();
    return hash(
        read.stream()
            .flatMap(
                column ->
                    Stream.concat(
                        leaves(column),
                        consumer.assignments().stream()
                            .filter(each -> each.copies(column.name()))
                            .map(each -> name(each.target()) + "=" + name(column))))
            .map(Text::lower)
            .sorted()
            .toList());
  }

  /** Everything that decides the rows of a table of keys. */
  String ofKeys(String layout, List<Column> columns, @Nullable Column place) {
    Descriptor source = consumer.source();
    List<String> facts = new ArrayList<>(List.of(layout, place == null ? "" : name(place)));
    columns.forEach(column -> facts.add(name(column) + " " + column.typeName()));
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
    if (consumer.leavesRowsOut()) {
      facts.addAll(checks());
    }
    facts.addAll(timeRule(source, false));
    facts.addAll(copyRule(source));
    return hash(facts);
  }

  /** Everything that decides a rollup's rows, given those of the target. */
  String of(Rollup rollup) {
    List<Column> columns = rollup.basis().table().columns();
    Column time = rollup.time();
    List<String> facts =
        new ArrayList<>(
            List.of(
                rollup.basis().table().name().toString(),
                time == null ? "" : name(time),
                every(rollup),
                time == null ? "" : rollup.zone().name(),
                list(rollup.by().stream().map(group -> path(group, columns)).toList()),
                text(rollup.spec().where(), columns)));
    facts.addAll(measures(rollup));
    return hash(facts);
  }

  /** The same for sessions. */
  String of(Sessions sessions) {
    Table basis = sessions.basis().table();
    List<String> facts =
        new ArrayList<>(
            List.of(
                basis.name().toString(),
                name(sessions.time()),
                sessions.spec().gap().toString(),
                list(
                    sessions.by().stream()
                        .map(group -> path(group, basis.columns()) + " " + group.kind())
                        .toList())));
    facts.addAll(measures(sessions));
    return hash(facts);
  }

  private List<String> measures(Summary summary) {
    return summary.measures().stream()
        .flatMap(
            each ->
                Stream.of(
                    name(each.column()),
                    each.column().typeName(),
                    text(each.sql(), summary.basis().table().columns())))
        .toList();
  }

  /**
   * Everything that decides what a change log's consumer remembers, and what it makes of that.
   *
   * @param notes the columns in which it remembers more than the source has
   */
  String ofChanges(boolean forgets, List<String> notes) {
    History history = consumer.history();
    Descriptor source = consumer.source();
    ChangeLog log = requireNonNull(source.changeLog());
    return hash(
        concat(
            List.of(
                ofRows(),
                forgets ? "forgets" : "remembers",
                source.erasureKeys().stream().map(this::path).collect(joining(" ")),
                history == null ? "" : ofHistory(history),
                list(source.computed().stream().map(each -> each.column().typeName()).toList()),
                source.ingestionColumn() == null ? "" : path(source.ingestionColumn()),
                list(source.table().columns().stream().flatMap(this::leaves).toList())),
            notes,
            onlyIf(
                history != null
                    && !log.isInPlace()
                    && (log.changedAt() != null || source.eventTime() != null),
                "timed ties"),
            onlyIf(
                log.reachesEveryKey()
                    || log.ignoredWhen() != null
                    || log.positions().absentWhen() != null,
                list(
                        Stream.of(
                                log.truncatedWhen(),
                                log.ignoredWhen(),
                                log.positions().absentWhen(),
                                log.snapshotEndsWhen())
                            .map(this::text)
                            .toList())
                    + log.doubtsSnapshots()),
            log.positions().restarts().stream().map(Instant::toString).toList(),
            Stream.ofNullable(log.positions().tolerance().value())
                .map(Duration::toString)
                .toList()));
  }

  /** What a change's key and position are made from. */
  String ofOrder() {
    Descriptor source = consumer.source();
    ChangeLog log = requireNonNull(source.changeLog());
    List<ColumnRef> columns =
        concat(log.key(), log.orderBy().stream().map(Dedupe.SortKey::column).toList());
    Set<String> behind =
        Dependencies.behind(source, columns.stream().map(ColumnRef::root).toList());
    return hash(
        concat(
            changeRule(source).subList(0, 2),
            source.computed().stream()
                .filter(each -> behind.contains(Text.lower(each.column().name())))
                .map(each -> text(each.sql()))
                .toList()));
  }

  String ofHistory(History history) {
    return hash(
        List.of(
            history.table().name().toString(),
            list(history.tracked().stream().map(this::name).toList())));
  }

  private List<String> changeRule(Descriptor source) {
    ChangeLog log = source.changeLog();
    return log == null
        ? List.of()
        : List.of(
            list(log.key().stream().map(this::path).toList()),
            list(
                log.orderBy().stream()
                    .map(each -> each.clock() == null ? path(each.column()) : reading(each.clock()))
                    .toList()),
            text(log.deletedWhen()),
            list(
                log.partials().stream()
                    .map(each -> name(each.column()) + "=" + text(each.unchangedWhen()))
                    .toList()),
            log.changedAt() == null ? "" : reading(log.changedAt()),
            list(log.metadata().stream().map(each -> name(each, source.columns())).toList()));
  }

  String ofParts(String ofRollup, Table parts) {
    return hash(List.of(ofRollup, list(parts.columns().stream().map(this::name).toList())));
  }

  String ofWatch(List<RowCheck> checks, boolean follows) {
    return hash(
        prepend(
            follows ? "follow" : "",
            checks.stream()
                .map(
                    check ->
                        check.name()
                            + " "
                            + text(check.sql())
                            + " "
                            + Text.lower(check.otherwise().name()))
                .toList()));
  }

  String ofErasure(List<Erasure> erasures, List<ObjectName> tables) {
    return hash(
        Stream.concat(
                erasures.stream()
                    .flatMap(each -> Stream.of(path(each.key()), each.list().toString())),
                tables.stream().map(ObjectName::toString))
            .toList());
  }

  /** Only a check that sets rows aside decides which rows there are. */
  List<String> checks() {
    return consumer.spec().checks().stream()
        .filter(check -> check.otherwise() == RowCheck.Otherwise.SET_ASIDE)
        .map(check -> "check " + check.name() + " " + text(check.sql()))
        .toList();
  }

  static String ofPeriods(Rollup rollup) {
    return hash(List.of(every(rollup), rollup.zone().name()));
  }

  /** The time zone decides a row's date, but not its event time. */
  List<String> timeRule(Descriptor source, boolean withZone) {
    EventTime rule = source.eventTime();
    if (rule == null) {
      return List.of();
    }
    List<String> facts = new ArrayList<>(rule.inputs().stream().map(this::reading).toList());
    facts.add(
        list(
            List.of(
                place(rule.original()),
                place(rule.sent()),
                rule.withoutSent().name(),
                rule.ignoreSkewUnder().toString(),
                String.valueOf(rule.maxFuture()),
                String.valueOf(rule.capPreferred()),
                rule.timeZone() == null || !withZone ? "null" : rule.zone().name())));
    if (rule.maxPast() != null) {
      facts.add("max_past " + rule.maxPast());
    }
    return facts;
  }

  List<String> copyRule(Descriptor source) {
    Dedupe dedupe = source.dedupe();
    if (dedupe == null) {
      return List.of();
    }
    String key = list(dedupe.key().stream().map(this::path).toList());
    String order =
        list(
            dedupe.orderBy().stream()
                .map(each -> each.clock() == null ? path(each.column()) : place(each.clock()))
                .toList());
    String tie =
        dedupe.tieBreak() == Dedupe.TieBreak.ROW
            ? "ROW" + renamedIn(source.table().columns())
            : "TIME";
    return List.of(list(List.of(key, dedupe.nulls().name(), dedupe.keep().name(), order, tie)));
  }

  String reading(Clock clock) {
    return list(
        List.of(
            place(clock),
            String.valueOf(clock.unit()),
            clock.zone().name(),
            String.valueOf(clock.format())));
  }

  private static String every(Rollup rollup) {
    RollupSpec.Every every = rollup.spec().every();
    return every
        + (every == RollupSpec.Every.WEEK ? " " + rollup.spec().weekStarts().getValue() : "");
  }

  private String place(@Nullable Clock clock) {
    return clock == null
        ? "null"
        : path(clock.column()) + requireNonNullElse(clock.jsonPath(), "$").substring(1);
  }

  Stream<String> leaves(Column column) {
    return column.leaves("").map(leaf -> name(column) + leaf.substring(column.name().length()));
  }

  String name(Column column) {
    return column.was() != null && isUndone.test(column) ? column.was() : column.name();
  }

  private String name(String name, List<Column> among) {
    Column column = Column.find(among, name);
    return column == null || name(column).equals(column.name()) ? name : name(column);
  }

  String path(ColumnRef column) {
    return path(column, consumer.source().columns());
  }

  private String path(ColumnRef column, List<Column> among) {
    return column.under(name(column.root(), among)).toString();
  }

  String text(@Nullable UserSql sql) {
    return text(sql, consumer.source().columns());
  }

  private String text(@Nullable UserSql sql, List<Column> among) {
    if (sql == null) {
      return "";
    }
    // The text of a whole row has the columns' names in it, so a rename changes its value.
    return Expressions.compact(
        sql.readsWholeRow()
            ? sql.text() + renamedIn(among)
            : Reads.renamed(sql, name -> name(name, among)));
  }

  private String renamedIn(List<Column> columns) {
    return columns.stream().anyMatch(column -> !name(column).equals(column.name()))
        ? " renamed"
        : "";
  }

  private static String list(List<String> items) {
    return "[" + String.join(", ", items) + "]";
  }

  static String hash(List<String> facts) {
    return UUID.nameUUIDFromBytes(list(facts).getBytes(UTF_8)).toString().substring(24);
  }
}
