package dev.tidemark.internal.warehouse.planner.consumer;

import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.AlterTable;
import dev.tidemark.internal.warehouse.plan.Expected;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Refusal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a collation that no descriptor declares. A consumer would silently take ids that differ
 * in letter case for copies, and BigQuery can't take a collation off a column again.
 */
public record Collations(Live live, Expected expected, Function<Name, Findings> about) {
  private static final String CLEAR = "SET DEFAULT COLLATE ''";
  private static final String RISK =
      ", so a consumer would take values that differ in letter case for equal.";

  /**
   * Checks the tables and columns that the plan creates, whether or not their consumers are
   * selected.
   */
  public void checkNew(List<ConsumerPlan> plans) {
    Map<ObjectName, List<Column>> tables = new LinkedHashMap<>();
    for (ConsumerPlan plan : plans) {
      tablesOf(plan).forEach(table -> tables.put(table.name(), table.columns()));
      tables.put(plan.consumer().watermark(), plan.watermarkColumns());
    }
    tables.keySet().removeIf(name -> expected.reconciled(name) == null);
    Map<DatasetName, Set<String>> heirs = new LinkedHashMap<>();
    tables.forEach(
        (name, columns) -> {
          boolean exists = live.tables().containsKey(name);
          List<String> added =
              hasDefault(exists ? live.table(name) : live.dataset(name))
                  ? undeclared(columns, live.columnsOf(name), "", stored -> stored == null).toList()
                  : List.of();
          if (!added.isEmpty() && exists) {
            refuseDefault(name, added, "", AlterTable.withAction(name, CLEAR));
          } else if (!added.isEmpty()) {
            heirs.computeIfAbsent(name.datasetName(), unused -> new TreeSet<>()).add(name.name());
          }
        });
    heirs.forEach(
        (dataset, names) ->
            refuseDefault(
                dataset,
                List.copyOf(names),
                " Or put those tables in another dataset.",
                "ALTER SCHEMA " + Identifiers.quote(dataset) + " " + CLEAR + ";"));
  }

  private void refuseDefault(Name holder, List<String> heirs, String otherWay, String statement) {
    about
        .apply(holder)
        .refuse(
            Refusal.Reason.UNLIKE_DESCRIPTOR,
            "Its default collation would pass to text in "
                + Text.some(heirs)
                + " that declares none"
                + RISK,
            "Clear the default as below, which changes no column that exists."
                + otherWay
                + " A column that should ignore case can declare its 'collation'.",
            statement);
  }

  /** Checks the columns that exist. */
  public void checkLive(ConsumerPlan plan) {
    ComparedColumns compared = new ComparedColumns(plan);
    for (Table table : tablesOf(plan)) {
      List<String> collated =
          undeclared(
                  table.columns(),
                  live.columnsOf(table.name()),
                  "",
                  stored -> stored != null && isSet(stored.collation()))
              .filter(path -> compared.has(table, path))
              .toList();
      if (!collated.isEmpty()) {
        about
            .apply(table.name())
            .refuseUnlike(
                "It has a collation on "
                    + Text.some(collated)
                    + " that no descriptor declares"
                    + RISK,
                "If they are meant to be equal, write collation: \"und:ci\" where the column, or"
                    + " the one that it is made from, is declared. Otherwise copy the rows into a"
                    + " table without the collation, and give that this name.");
      }
    }
  }

  /** The described tables that it reads, and those that it writes. */
  private List<Table> tablesOf(ConsumerPlan plan) {
    BoundConsumer consumer = plan.consumer();
    Stream<Table> others =
        Stream.concat(
                consumer.source().tablesRead().stream(),
                consumer.spec().userSql().flatMap(sql -> sql.lookups().stream()))
            .flatMap(name -> Stream.ofNullable(expected.table(name)));
    return Stream.of(
            consumer.sources().stream().map(Descriptor::table),
            others,
            consumer.results().stream(),
            plan.bookkeeping().stream())
        .flatMap(each -> each)
        .toList();
  }

  /**
   * The paths of the STRING columns without a collation whose live counterparts, or null, pass a
   * test.
   */
  private static Stream<String> undeclared(
      List<Column> declared, List<Column> stored, String parent, Predicate<@Nullable Column> test) {
    return declared.stream()
        .flatMap(
            column -> {
              Column found = column.counterpartIn(stored);
              String path = parent + column.name();
              return column.kind() == TypeKind.STRING
                      && column.collation() == null
                      && test.test(found)
                  ? Stream.of(path)
                  : undeclared(
                      column.fields(),
                      found == null ? List.of() : found.fields(),
                      path + ".",
                      test);
            });
  }

  private static boolean hasDefault(Resource holder) {
    return isSet(holder.text("defaultCollation"));
  }

  private static boolean isSet(@Nullable String collation) {
    return collation != null && !collation.isEmpty();
  }
}
