package dev.tidemark.internal.delivery.plan;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.syntax.ColumnSql;
import dev.tidemark.internal.syntax.Reads;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The target's columns that other tables give, and that are worked out again when one of those has
 * changed.
 *
 * @param computed the computed columns behind them
 * @param inputs the row's columns that those expressions read
 */
public record LookupPlan(
    Lineage.Reach reach,
    List<ComputedColumn> computed,
    List<Input> inputs,
    List<ObjectName> tables) {
  /**
   * A column of the row that a followed expression reads.
   *
   * @param carrier the target's column that holds it unchanged, if any does
   */
  public record Input(Column column, @Nullable Column carrier, UserSql reader) {}

  /** Null unless the consumer follows a lookup. */
  static @Nullable LookupPlan of(BoundConsumer consumer, Lineage lineage) {
    Lineage.Reach reach =
        consumer.spec().lookups() == ConsumerSpec.Lookups.FOLLOW
            ? lineage.of(lineage::looksUp)
            : null;
    if (reach == null || reach.assignments().isEmpty()) {
      return null;
    }
    List<UserSql> selected = new ArrayList<>();
    Set<String> copied = new HashSet<>();
    for (BoundConsumer.Assignment each : reach.assignments()) {
      if (each instanceof BoundConsumer.Computed own) {
        selected.add(own.sql());
      } else {
        copied.add(((BoundConsumer.Copied) each).from().name());
      }
    }
    List<ComputedColumn> computed =
        lineage.computedBehind(copied, selected).stream()
            .filter(reach.computed()::contains)
            .toList();
    return new LookupPlan(
        reach,
        computed,
        inputs(consumer, reach, computed, selected),
        Stream.concat(computed.stream().map(ComputedColumn::sql), selected.stream())
            .flatMap(sql -> sql.lookups().stream())
            .distinct()
            .toList());
  }

  /**
   * A computed column sees the stored column whose name the event time takes, and {@code select}
   * the event time.
   */
  private static List<Input> inputs(
      BoundConsumer consumer,
      Lineage.Reach reach,
      List<ComputedColumn> computed,
      List<UserSql> selected) {
    Descriptor source = consumer.source();
    List<Column> given =
        source.columns().stream()
            .filter(
                column -> reach.computed().stream().noneMatch(each -> each.column().equals(column)))
            .toList();
    List<Column> seen =
        new ArrayList<>(
            given.stream().filter(column -> !source.isReplaced(column.name())).toList());
    seen.addAll(source.addedColumns());
    seen.add(Column.timestamp(Appends.COMMITTED_AT, consumer.spec().at()));
    Stream.ofNullable(consumer.unnest()).forEach(each -> seen.addAll(each.columns()));
    Stream.ofNullable(source.replacedColumn())
        .forEach(
            column ->
                seen.add(
                    Column.of(
                        requireNonNull(source.eventTime()).names().stored(),
                        column.type(),
                        column.mode(),
                        column.fields(),
                        column.at())));
    List<Input> inputs = new ArrayList<>();
    for (ComputedColumn each : computed) {
      read(each.sql(), given)
          .forEach(
              column -> {
                ColumnRef carried = consumer.inTarget(ColumnRef.to(column));
                inputs.add(input(column, carried == null ? null : carried.column(), each.sql()));
              });
    }
    selected.forEach(
        sql ->
            read(sql, seen)
                .forEach(
                    column -> inputs.add(input(column, consumer.carrierOf(column.name()), sql))));
    return inputs;
  }

  private static Stream<Column> read(UserSql sql, List<Column> columns) {
    Set<String> names = Reads.namesInRow(sql);
    return columns.stream().filter(column -> names.contains(Text.lower(column.name())));
  }

  private static Input input(Column column, @Nullable Column carrier, UserSql reader) {
    boolean isUnchanged =
        carrier != null
            && KeyValue.keepsValues(column, carrier)
            && ColumnSql.valueType(carrier).equals(ColumnSql.valueType(column));
    return new Input(column, isUnchanged ? carrier : null, reader);
  }

  public List<Column> columns() {
    return reach.assignments().stream().map(BoundConsumer.Assignment::target).toList();
  }
}
