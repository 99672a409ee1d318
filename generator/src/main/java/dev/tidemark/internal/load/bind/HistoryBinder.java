package dev.tidemark.internal.load.bind;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.load.read.Schema;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.History;
import dev.tidemark.internal.model.HistorySpec;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.rules.RollupColumnRules;
import dev.tidemark.internal.syntax.ColumnSql;
import dev.tidemark.internal.syntax.Reads;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins a history to its consumer's target and to its own table. */
record HistoryBinder(
    BoundConsumer consumer, Map<ObjectName, Descriptor> declared, Problems problems) {
  /** Null if the consumer has none. */
  @Nullable History bind() {
    HistorySpec spec = consumer.spec().history();
    ChangeLog log = consumer.source().changeLog();
    if (spec == null) {
      return null;
    }
    if (log == null) {
      problems.error(
          spec.at(),
          "a history needs to know how rows change",
          "add change_log to this descriptor; or, if the table is updated in place, move the"
              + " consumer under 'changes'");
      return null;
    }
    Table generated = generated(spec, log);
    Descriptor own = declared.get(spec.into().written());
    if (own != null) {
      checkDeclared(generated, own.table());
    }
    return new History(
        own == null ? generated : own.table(),
        own == null,
        spec.track().isEmpty() ? trackedByDefault(log) : tracked(spec));
  }

  private Table generated(HistorySpec spec, ChangeLog log) {
    List<Column> columns = new ArrayList<>();
    for (BoundConsumer.Assignment each : consumer.assignments()) {
      Column column = each.target();
      if (column.isNamed(History.VALID_FROM) || column.isNamed(History.VALID_TO)) {
        problems.error(
            column.at(),
            "the column '" + column.name() + "' clashes with one that the history adds",
            "describe the target, and give it another name there with 'select'");
      }
      columns.add(column.withDefault(Setting.unstated()));
    }
    TypeKind kind =
        log.isInPlace() || log.changedAt() != null || consumer.source().eventTime() != null
            ? TypeKind.TIMESTAMP
            : log.orderBy().get(0).column().kind();
    Column from =
        Column.described(History.VALID_FROM, kind, spec.at(), "Where this version starts.");
    columns.add(from);
    columns.add(
        Column.described(
            History.VALID_TO,
            kind,
            spec.at(),
            "Where it ends, which is not included; NULL while it is the current one."));
    return new Table(
        spec.into(),
        true,
        columns,
        kind.isCalendar() ? Partition.lasting(from, Partition.Granularity.DAY, spec.at()) : null,
        ConsumerBinder.clustering(
            log.key().stream().map(consumer::inTarget).filter(Objects::nonNull).toList()),
        consumer.optionsFor(
            "Every version of the rows of %s, kept up by the consumer %s."
                .formatted(consumer.spec().into().written().brief(), consumer.spec().name())));
  }

  private void checkDeclared(Table needed, Table own) {
    for (Column column : needed.columns()) {
      Column found = own.column(column.name());
      if (found == null
          || !ColumnSql.dataType(found).equalsIgnoreCase(ColumnSql.dataType(column))
          || (found.mode() == Column.Mode.REQUIRED && column.isNamed(History.VALID_TO))) {
        problems.error(
            found == null ? own.at() : found.at(),
            "as the history of %s, this table needs the column '%s' as %s %s"
                .formatted(consumer.address(), column.name(), column.mode(), column.type()),
            "declare it so, or remove this descriptor to have the table generated");
      }
    }
    RollupColumnRules.checkMoves(needed, own, "history", problems);
  }

  private List<Column> tracked(HistorySpec spec) {
    Schema schema = new Schema(consumer.writtenColumns(), true, problems);
    return spec.track().stream()
        .map(name -> schema.topLevel(new Node.Scalar(name.path(), true, name.at()), "track"))
        .filter(Objects::nonNull)
        .distinct()
        .toList();
  }

  /**
   * A column that differs in every change would make a version of each, and the key never differs.
   */
  private List<Column> trackedByDefault(ChangeLog log) {
    Descriptor source = consumer.source();
    Set<String> restless =
        Stream.of(
                Stream.of(Appends.COMMITTED_AT),
                log.key().stream().filter(part -> !part.isNested()).map(ColumnRef::root),
                log.metadata().stream(),
                source.addedColumns().stream().map(Column::name),
                Stream.of(
                        log.orderBy().stream().map(Dedupe.SortKey::column),
                        Stream.concat(
                                source.arrivalClocks().stream(), Stream.ofNullable(log.changedAt()))
                            .filter(clock -> clock.jsonPath() == null)
                            .map(Clock::column))
                    .flatMap(each -> each)
                    .filter(column -> !column.isNested())
                    .map(ColumnRef::root),
                Stream.ofNullable(log.deletedWhen()).flatMap(sql -> Reads.namesInRow(sql).stream()))
            .flatMap(each -> each)
            .map(Text::lower)
            .collect(Collectors.toSet());
    return consumer.assignments().stream()
        .filter(
            each -> {
              List<String> read =
                  each instanceof BoundConsumer.Computed computed
                      ? inputs(computed.sql())
                      : List.of(Text.lower(((BoundConsumer.Copied) each).from().name()));
              return read.isEmpty() || !restless.containsAll(read);
            })
        .map(BoundConsumer.Assignment::target)
        .toList();
  }

  private List<String> inputs(UserSql sql) {
    Descriptor source = consumer.source();
    return Reads.namesInRow(sql).stream()
        .filter(
            name ->
                name.equals(Appends.COMMITTED_AT)
                    || Column.find(source.columns(), name) != null
                    || Column.find(source.addedColumns(), name) != null)
        .toList();
  }
}
