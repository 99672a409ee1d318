package dev.tidemark.internal.warehouse.planner.consumer;

import static dev.tidemark.internal.value.Sequences.concat;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Ownership;
import dev.tidemark.internal.delivery.plan.Bookkeeping;
import dev.tidemark.internal.delivery.plan.ConsumerMark;
import dev.tidemark.internal.delivery.plan.ErasurePlan;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TableName;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.AlterTable;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Plan;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The tables that an erasing consumer once wrote. No erasure reaches them any more. */
public record FormerTables(Build build, Live live) {
  private static final String WATERMARK = "_watermark";

  public void check(Function<Name, Findings> about) {
    build.plans().all().stream()
        .filter(plan -> plan.consumer().source().erases())
        .forEach(
            plan ->
                plan.revisions()
                    .forEach(table -> checkFormerColumns(plan.consumer(), table, about)));
    Set<ObjectName> keptUp =
        build.plans().all().stream()
            .flatMap(plan -> concat(plan.consumer().results(), plan.bookkeeping()).stream())
            .map(Table::name)
            .collect(Collectors.toSet());
    for (Descriptor source :
        build.project().descriptors().stream().filter(Descriptor::erases).toList()) {
      live.tables().keySet().stream()
          .filter(name -> name.name().endsWith(WATERMARK))
          .flatMap(watermark -> writtenFrom(source, watermark))
          .filter(name -> !keptUp.contains(name) && mayReveal(source, name))
          .sorted(Comparator.comparing(ObjectName::brief))
          .forEach(
              name ->
                  about
                      .apply(name)
                      .warn(
                          Plan.Topic.DRIFT,
                          "No consumer writes it any more, so a key that %s lists stays in it. To end that, run: DROP TABLE %s;"
                              .formatted(source.erasureLists(), Identifiers.quote(name))));
    }
  }

  /**
   * A digest of each group stays beside its columns, so a group by the key takes the table with it.
   */
  private void checkFormerColumns(
      BoundConsumer consumer, Table revisions, Function<Name, Findings> about) {
    List<String> keys =
        consumer.source().erasureKeys().stream()
            .flatMap(
                key -> Stream.concat(Stream.of(key), Stream.ofNullable(consumer.inTarget(key))))
            .map(key -> key.column().name())
            .toList();
    String table = Identifiers.quote(revisions.name());
    for (Column column : live.columnsOf(revisions.name())) {
      boolean isKey = keys.stream().anyMatch(column::isNamed);
      boolean isFormer =
          revisions.columns().stream()
              .noneMatch(
                  each ->
                      each.isNamed(column.name()) || column.name().equalsIgnoreCase(each.was()));
      if (isFormer && (isKey || ErasurePlan.TEXTS.contains(column.kind()))) {
        about
            .apply(revisions.name())
            .warn(
                Plan.Topic.DRIFT,
                "Its rollup no longer has the column %s, so a key that %s lists can stay in it. To end that, run: %s"
                    .formatted(
                        column.name(),
                        consumer.source().erasureLists(),
                        isKey
                            ? "DROP TABLE " + table + ";"
                            : AlterTable.withAction(
                                revisions.name(),
                                "DROP COLUMN " + Identifiers.quote(column.name()))));
      }
    }
  }

  /** The tables of the consumer with this watermark, if that read the source. */
  private Stream<ObjectName> writtenFrom(Descriptor source, ObjectName watermark) {
    ConsumerMark mark = ConsumerMark.read(live.table(watermark).text("description"));
    TableName union = source.union();
    boolean isOfUnion = mark != null && union != null && mark.reads(union);
    if (mark == null || !(isOfUnion || mark.reads(source.table().id()))) {
      return Stream.empty();
    }
    String stem = watermark.name().substring(0, watermark.name().length() - WATERMARK.length());
    ObjectName procedure =
        (isOfUnion ? requireNonNull(union).actual() : source.stem()).datasetName().object(stem);
    String label = Ownership.writerLabel(procedure);
    return live.tables().keySet().stream()
        .filter(
            name -> {
              Resource labels = live.table(name).child("labels");
              return label.equals(labels.text(Ownership.WRITER_LABEL))
                  || name.equals(watermark.datasetName().object(stem + "_rejected"))
                  || (labels.text(Bookkeeping.WORKING_LABEL) != null
                      && name.datasetName().equals(watermark.datasetName())
                      && name.name().startsWith(stem + "_"));
            });
  }

  /** Totals by time alone name no one. */
  private boolean mayReveal(Descriptor source, ObjectName table) {
    return !"0".equals(live.table(table).text("numRows"))
        && live.columnsOf(table).stream()
            .anyMatch(
                column ->
                    ErasurePlan.TEXTS.contains(column.kind())
                        || column.isRepeated()
                        || source.erasureKeys().stream()
                            .anyMatch(key -> column.isNamed(key.column().name())));
  }
}
