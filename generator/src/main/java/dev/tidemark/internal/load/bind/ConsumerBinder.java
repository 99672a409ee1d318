package dev.tidemark.internal.load.bind;

import static dev.tidemark.internal.value.Sequences.concat;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.load.read.Naming;
import dev.tidemark.internal.load.read.StorageReader;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.Basis;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.IngestionTime;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.ShardedSource;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TableOptions;
import dev.tidemark.internal.model.Unnest;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.syntax.Dependencies;
import dev.tidemark.internal.syntax.Lexer;
import dev.tidemark.internal.syntax.Token;
import dev.tidemark.internal.text.Suggestions;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins each consumer to its target, declared or generated. */
public final class ConsumerBinder {
  private final Descriptor source;
  private final List<Descriptor> members;
  private final ConsumerSpec spec;
  private final Problems problems;
  private final @Nullable Unnest unnest;

  private ConsumerBinder(
      Descriptor source, List<Descriptor> members, ConsumerSpec spec, Problems problems) {
    this.source = source;
    this.members = members;
    this.spec = spec;
    this.problems = problems;
    this.unnest =
        spec.unnest() == null ? null : new UnnestBinder(source, problems).bind(spec.unnest());
  }

  public static List<BoundConsumer> of(
      List<Descriptor> descriptors, Naming naming, Problems problems) {
    Map<ObjectName, Descriptor> declared = new HashMap<>();
    descriptors.forEach(
        descriptor -> declared.putIfAbsent(descriptor.table().id().written(), descriptor));
    List<BoundConsumer> consumers = new ArrayList<>();
    for (List<StatedConsumer> statements : StatedConsumer.grouped(descriptors)) {
      ConsumerSpec spec = statements.get(0).spec();
      UnionSource union =
          statements.size() > 1 || spec.ofUnion() ? new UnionSource(statements, problems) : null;
      Descriptor source = describe(statements, union, problems);
      if (source != null) {
        ConsumerBinder join =
            new ConsumerBinder(source, union == null ? List.of() : union.members(), spec, problems);
        // Its target's columns are unknown, so it would only add errors with the same cause.
        if (spec.unnest() != null && join.unnest == null) {
          continue;
        }
        Descriptor target = declared.get(spec.into().written());
        if (target != null
            && naming.environment() != null
            && !target.name().equals(spec.into().actual())) {
          problems.error(
              spec.into().at(),
              "in the environment %s, this consumer would still write to %s"
                  .formatted(naming.environment().name(), target.name()),
              "that table is not managed here, so name its dataset in the environment's 'datasets'"
                  + " map");
        }
        BoundConsumer bound = target == null ? join.generated() : join.declared(target);
        consumers.add(
            bound.with(
                new HistoryBinder(bound, declared, problems).bind(),
                summaries(new SummaryTable(bound, Basis.targetOf(bound), declared, problems))));
      }
    }
    Map<ObjectName, BoundConsumer> writers = new HashMap<>();
    consumers.forEach(each -> writers.putIfAbsent(each.target().name(), each));
    return consumers.stream().map(each -> each.fedBy(writers.get(each.source().name()))).toList();
  }

  /** The one table that a consumer reads; null after an error. */
  private static @Nullable Descriptor describe(
      List<StatedConsumer> statements, @Nullable UnionSource union, Problems problems) {
    Descriptor first = statements.get(0).table();
    if (statements.stream().allMatch(each -> each.table().shards() == null)) {
      return union == null ? first : union.describe();
    }
    Column taken = Column.find(first.columns(), ShardedSource.DAY);
    if (union != null) {
      problems.error(
          statements.get(0).spec().at(),
          "daily shards can't share a consumer with other tables",
          "give each table a target of its own with {table} in 'into'");
    } else if (taken != null) {
      problems.error(
          taken.at(),
          "the consumers of shards have a column '" + taken.name() + "' of their own",
          "rename this one, or leave it undeclared");
    }
    return union != null || taken != null ? null : new ShardedSource(first).asOneTable();
  }

  private boolean isSharded() {
    return source.section(ShardedSource.class) != null;
  }

  private static List<Summary> summaries(SummaryTable tables) {
    ConsumerSpec spec = tables.consumer().spec();
    return concat(
        new RollupBinder(tables).bind(spec.rollups()),
        new SessionsBinder(tables).bind(spec.sessions()));
  }

  /** The declared columns, then the event time and the commit time. */
  private List<Column> copyable() {
    EventTime rule = source.eventTime();
    List<Column> columns = new ArrayList<>();
    for (Column column : source.columns()) {
      if (rule == null || !column.isNamed(rule.names().time())) {
        columns.add(column.withDefault(Setting.unstated()));
      }
    }
    if (rule != null) {
      columns.add(
          Column.timestamp(rule.names().time(), rule.at())
              .withDescription("When the event happened."));
    }
    if (!isSharded()) {
      columns.add(
          Column.timestamp(Appends.COMMITTED_AT, spec.at())
              .withDescription(
                  "When the row was committed to the source; NULL if it was backfilled."));
    }
    Column replaced = source.replacedColumn();
    if (rule != null
        && replaced != null
        && source.dedupeReads(replaced.name())
        && Column.find(columns, rule.names().stored()) == null) {
      columns.add(stored(replaced, rule));
    }
    return columns;
  }

  private BoundConsumer generated() {
    if (!spec.select().isEmpty()) {
      problems.error(
          spec.into().at(),
          "'select' needs a declared target, and no descriptor has "
              + spec.into().written().brief(),
          "describe that table, so that its columns have types");
    }
    ChangeLog log = source.changeLog();
    List<BoundConsumer.Copied> whole =
        (log == null ? copyable() : ofCurrentRows(log))
            .stream().map(column -> new BoundConsumer.Copied(column, column)).toList();
    List<BoundConsumer.Copied> copies =
        unnest == null ? whole : UnnestBinder.inPlaceOfArray(unnest, whole);
    List<Column> columns = copies.stream().map(BoundConsumer.Copied::target).toList();
    List<ColumnRef> times =
        new ArrayList<>(source.arrivalClocks().stream().map(Clock::column).toList());
    Collections.reverse(times);
    Column day =
        times.stream()
            .filter(time -> !isSharded() && !time.isNested() && time.kind().isCalendar())
            .map(time -> Column.find(columns, time.root()))
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(Column.find(columns, isSharded() ? ShardedSource.DAY : Appends.COMMITTED_AT));
    if (spec.partitionBy() == ConsumerSpec.PartitionBy.EVENT_TIME && source.eventTime() != null) {
      day = Column.find(columns, source.eventTime().names().time());
    } else if (spec.partitionBy() == ConsumerSpec.PartitionBy.EVENT_TIME) {
      problems.error(
          spec.at(),
          "'partition_by: event_time' needs to know when events happened",
          "add event_time to this descriptor");
    }
    Partition partition =
        new Partition(
            ColumnRef.to(requireNonNull(day)),
            Partition.Granularity.DAY,
            null,
            null,
            // A live row must not expire by the dataset's default.
            log == null ? Setting.unstated() : Setting.cleared(),
            Setting.unstated(),
            spec.at());
    String origin = source.table().label();
    String description =
        (unnest != null
                ? "A row for each element of " + unnest.holder() + " in " + origin + ", kept up"
                : log == null
                    ? "Rows of " + origin + ", each delivered once"
                    : "The current row of each key of " + origin + ", kept up")
            + " by the consumer "
            + spec.name()
            + ".";
    Table target =
        new Table(
            spec.into(),
            true,
            columns,
            partition,
            log == null ? Setting.unstated() : clustering(log.key()),
            TableOptions.described(description)
                .withKmsKey(Setting.of(source.table().options().kmsKeyName().value())));
    return new BoundConsumer(
        source, members, spec, target, true, unnest, List.copyOf(copies), null, List.of(), null);
  }

  /** A column is NULL while only the changes that leave it out have come. */
  private List<Column> ofCurrentRows(ChangeLog log) {
    return copyable().stream()
        .filter(column -> !log.isMetadata(column) || source.isReplaced(column.name()))
        .map(
            column ->
                Dependencies.partialsBehind(source, Set.of(column.name())).isEmpty()
                    ? column
                    : column.nullable())
        .toList();
  }

  /** Those of the key's columns that BigQuery can cluster by. */
  static Setting<List<String>> clustering(List<ColumnRef> key) {
    List<String> names =
        key.stream()
            .filter(part -> !part.isNested() && part.kind().canCluster())
            .map(ColumnRef::root)
            .limit(StorageReader.MAX_CLUSTER_COLUMNS)
            .toList();
    return Setting.of(names.isEmpty() ? null : names);
  }

  private BoundConsumer declared(Descriptor target) {
    Map<String, Column> available = Column.index(copyable());
    Stream.concat(
            diagnostics().stream(),
            Stream.ofNullable(unnest).flatMap(each -> each.columns().stream()))
        .forEach(column -> available.putIfAbsent(Text.lower(column.name()), column));
    Map<String, Column> columns = Column.index(target.table().columns());
    Map<String, ConsumerSpec.Selection> selected = new HashMap<>();
    spec.select()
        .forEach(
            (name, selection) -> {
              if (!columns.containsKey(Text.lower(name))) {
                problems.error(
                    selection.at(),
                    target.brief() + " has no column '" + name + "'",
                    Suggestions.hint(name, columns.keySet()));
              } else if (selected.put(Text.lower(name), selection) != null) {
                problems.error(selection.at(), "'" + name + "' is selected twice", "keep one");
              }
            });
    IngestionTime stamp = target.ingestionTime();
    List<BoundConsumer.Assignment> assignments = new ArrayList<>();
    columns.forEach(
        (name, column) -> {
          ConsumerSpec.Selection selection = selected.get(name);
          UserSql sql = selection == null ? null : selection.sql();
          boolean stampsItself =
              stamp != null
                  && stamp.setBy() == IngestionTime.SetBy.DEFAULT
                  && column.isNamed(stamp.column().root());
          Column from = available.get(sql == null ? name : bareColumn(sql));
          if (sql != null && (from == null || !fits(from, column))) {
            assignments.add(new BoundConsumer.Computed(column, sql));
          } else if (from != null && (sql != null || (selection == null && !stampsItself))) {
            if (!fits(from, column)) {
              problems.error(
                  column.at(),
                  "'%s' can't take the %s of that name from %s"
                      .formatted(column.name(), from.typeName(), source.brief()),
                  "give it the same type and fields, or convert it in the 'select' of "
                      + spec.name());
            }
            assignments.add(new BoundConsumer.Copied(column, from));
          }
        });
    BoundConsumer bound =
        new BoundConsumer(
            source,
            members,
            spec,
            target.table(),
            false,
            unnest,
            List.copyOf(assignments),
            null,
            List.of(),
            null);
    if (spec.partitionBy() == ConsumerSpec.PartitionBy.EVENT_TIME
        && !bound.isPartitionedByEventTime()) {
      problems.error(
          spec.at(),
          "'partition_by' is for a generated target, and " + target.brief() + " has a descriptor",
          "partition it by the event time there");
    }
    return bound;
  }

  /**
   * The columns that the views add, which a declared target may take as well. APPENDS has no
   * partition.
   */
  private List<Column> diagnostics() {
    return source.addedColumns().stream()
        .filter(
            column -> !column.name().equals(requireNonNull(source.eventTime()).names().partition()))
        .toList();
  }

  /** The lower-case name, if the expression is only a column. */
  private static String bareColumn(UserSql sql) {
    List<Token> tokens = Lexer.tokens(sql.text());
    Token last = tokens.get(tokens.size() - 1);
    boolean bare =
        tokens.size() == 1
            || (tokens.size() == 3 && tokens.get(0).is("t") && tokens.get(1).is("."));
    return bare && last.isName() ? Text.lower(last.value()) : "";
  }

  private static boolean fits(Column from, Column to) {
    boolean sameType = from.type().withoutParameters().equals(to.type().withoutParameters());
    if (from.isRepeated() != to.isRepeated()
        || !(sameType || (!to.isRepeated() && from.kind().widensTo(to.kind())))) {
      return false;
    }
    Map<String, Column> fields = Column.index(from.fields());
    return to.fields().stream()
        .allMatch(
            field -> {
              Column same = fields.get(Text.lower(field.name()));
              return same != null && same.kind() == field.kind() && fits(same, field);
            });
  }

  /** Copies are told apart by the stored column, so it must reach the target under another name. */
  private static Column stored(Column replaced, EventTime rule) {
    return new Column(
        rule.names().stored(),
        replaced.type(),
        Column.Mode.NULLABLE,
        replaced.fields(),
        Setting.of("The source's own " + replaced.name() + ", by which copies are compared."),
        Setting.unstated(),
        replaced.collation(),
        replaced.rounding(),
        null,
        replaced.at());
  }
}
