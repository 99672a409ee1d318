package dev.tidemark.internal.load.bind;

import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Expose;
import dev.tidemark.internal.model.Health;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Partitioning;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.Shape;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TableName;
import dev.tidemark.internal.model.TableOptions;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.problem.Problems;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes one table of the members that share a consumer, so that the consumer treats them as it
 * treats any source.
 */
record UnionSource(List<StatedConsumer> statements, Problems problems) {
  /** A value that has no record of its own, for {@link Shape}. */
  private record Rule(@Nullable Object value) {}

  private Descriptor first() {
    return statements.get(0).table();
  }

  private ConsumerSpec spec() {
    return statements.get(0).spec();
  }

  List<Descriptor> members() {
    return statements.stream().map(StatedConsumer::table).toList();
  }

  /** Null after an error. */
  @Nullable Descriptor describe() {
    TableName name = first().union();
    if (name == null) {
      problems.error(
          spec().at(),
          "'of_union' needs a union, and " + first().brief() + " is in none",
          "add 'union' to this descriptor, or remove 'of_union'");
      return null;
    }
    Column label =
        Column.described(
            Union.SOURCE_TABLE, TypeKind.STRING, name.at(), "The table that the row comes from.");
    List<Column> columns =
        statements.stream().allMatch(this::agreesWithFirst)
            ? new UnionColumns(members(), problems).merged()
            : null;
    if (columns == null) {
      return null;
    }
    Map<Class<?>, Record> sections = new HashMap<>(first().sections());
    if (first().changeLog() != null) {
      sections.put(ChangeLog.class, first().changeLog().withinEach(ColumnRef.to(label)));
    }
    members().stream()
        .map(Descriptor::health)
        .filter(Objects::nonNull)
        .findFirst()
        .ifPresent(health -> sections.put(Health.class, health));
    Dedupe dedupe = first().dedupe();
    Table table =
        new Table(
            name,
            false,
            prepend(label, columns),
            sharedPartition(),
            Setting.unstated(),
            TableOptions.described("")
                .withKmsKey(
                    Setting.of(
                        members().stream()
                            .map(each -> each.table().options().kmsKeyName().value())
                            .filter(Objects::nonNull)
                            .findFirst()
                            .orElse(null))));
    return new Descriptor(
        table,
        name.actual(),
        new Expose(
            false, members().stream().flatMap(each -> each.hidden().stream()).distinct().toList()),
        Setting.of(members().stream().anyMatch(Descriptor::isAuthorised)),
        first().computed(),
        first().ingestionTime(),
        first().eventTime(),
        first().lateData(),
        dedupe == null ? null : dedupe.withinEach(ColumnRef.to(label)),
        first().appends(),
        first().changes(),
        List.of(spec()),
        null,
        Map.copyOf(sections),
        first().accepted());
  }

  /** Each member's own table says whether it requires a filter. */
  private @Nullable Partition sharedPartition() {
    Partition own = first().table().partition();
    return own == null || !members().stream().allMatch(each -> isPartitionedLikeFirst(each.table()))
        ? null
        : new Partition(
            own.column(),
            own.granularity(),
            own.range(),
            own.shards(),
            own.expireAfter(),
            Setting.unstated(),
            own.at());
  }

  private boolean isPartitionedLikeFirst(Table table) {
    return Partitioning.of(table.partition()).equals(Partitioning.of(first().table().partition()));
  }

  private boolean agreesWithFirst(StatedConsumer stated) {
    Map<String, Function<StatedConsumer, @Nullable Object>> rules = new LinkedHashMap<>();
    rules.put(
        "the consumer's keys",
        each -> List.of(each.spec(), each.spec().tablesWritten().map(TableName::actual).toList()));
    rules.put("'computed'", each -> each.table().computed());
    rules.put("'ingestion_time'", each -> each.table().ingestionTime());
    rules.put("'event_time'", each -> each.table().eventTime());
    rules.put("'erase'", each -> each.table().erasures());
    rules.put("'dedupe'", each -> each.table().dedupe());
    rules.put("'change_log'", each -> each.table().changeLog());
    rules.put(
        "which rows expire",
        each ->
            Stream.ofNullable(each.table().table().expiry())
                .map(age -> List.of(age, isPartitionedLikeFirst(each.table().table())))
                .toList());
    String differing =
        rules.entrySet().stream()
            .filter(
                rule ->
                    !Shape.of(new Rule(rule.getValue().apply(stated)))
                        .equals(Shape.of(new Rule(rule.getValue().apply(statements.get(0))))))
            .map(Map.Entry::getKey)
            .findFirst()
            .orElse(null);
    if (differing != null) {
      problems.error(
          stated.spec().at(),
          "the consumer %s applies one rule to all of its members, but %s and %s at %s differ in %s"
              .formatted(
                  spec().name(), stated.table().brief(), first().brief(), first().at(), differing),
          "make them agree, down to the type and mode of each column that they name; or give each"
              + " table a target of its own with {table} in 'into'");
    }
    return differing == null;
  }
}
