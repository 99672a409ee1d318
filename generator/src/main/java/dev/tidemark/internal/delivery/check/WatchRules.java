package dev.tidemark.internal.delivery.check;

import dev.tidemark.internal.delivery.plan.ErasurePlan;
import dev.tidemark.internal.delivery.plan.Lineage;
import dev.tidemark.internal.delivery.plan.LookupPlan;
import dev.tidemark.internal.delivery.plan.Plans;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Erasure;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Risk;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Measures;
import dev.tidemark.internal.syntax.Reads;
import dev.tidemark.internal.text.Text;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Checks that each consumer can keep up with the other tables that its rows depend on, or says that
 * it need not.
 */
public record WatchRules(BoundConsumer consumer, Plans plans, Project project, Problems problems) {
  private static final String OR_FREEZE = "; or write lookups: frozen, and replay after a change";

  public static void check(Project project, Plans plans, Problems problems) {
    for (BoundConsumer consumer : project.consumers()) {
      WatchRules rules = new WatchRules(consumer, plans, project, problems);
      rules.checkLookups();

      consumer.source().erasures().stream()
          .filter(each -> !each.isInherited())
          .forEach(each -> rules.checkErasure(new ErasurePlan(consumer), each));

      if (consumer.source().erases()) {
        consumer.rollups().stream().filter(rules::outlivesRows).forEach(rules::checkOutlivingText);
      }
      consumer.rollups().stream()
          .filter(each -> each.spec().revisions())
          .forEach(rules::checkRevisedLookups);
      Stream.ofNullable(consumer.upstream()).forEach(rules::checkChain);
    }
  }

  private boolean outlivesRows(Rollup rollup) {
    return consumer.outlivesTarget() || rollup.spec().revisions();
  }

  private void checkLookups() {
    Lineage lineage = plans.of(consumer).lineage();
    List<UserSql> lookups = lineage.lookups();
    ConsumerSpec spec = consumer.spec();
    if (spec.lookups() == null && !lookups.isEmpty()) {
      problems.error(
          spec.at(),
          "the SQL at %s reads another table, and %s does not say what a change there means"
              .formatted(lookups.get(0).at(), consumer.address()),
          "write lookups: follow to correct the delivered rows, or lookups: frozen to leave them as"
              + " they were delivered");
    } else if (spec.lookups() != ConsumerSpec.Lookups.FOLLOW) {
      Stream.concat(lookups.stream(), spec.summarySql().filter(sql -> !sql.lookups().isEmpty()))
          .forEach(this::checkFrozen);
    } else {
      spec.summarySql()
          .filter(sql -> !sql.lookups().isEmpty())
          .forEach(
              sql ->
                  problems.error(
                      sql.at(),
                      "a lookup in a rollup or a session can't be followed",
                      "look the value up in a computed column or in 'select'"));
      lookups.forEach(this::checkTables);
      String decision = lineage.of(lineage::looksUp).decision();
      if (decision != null) {
        problems.error(
            spec.at(),
            "a lookup decides %s, and %s can follow only the values of rows that it has delivered"
                .formatted(decision, consumer.address()),
            "deliver the value as a column, and filter on it in a rollup's 'where' or in a query"
                + OR_FREEZE);
      } else {
        Stream.ofNullable(plans.of(consumer).watches().lookups()).forEach(this::checkInputs);
      }
    }
  }

  private void checkTables(UserSql sql) {
    Set<String> named =
        sql.lookups().stream().map(ObjectName::toString).collect(Collectors.toSet());
    Reads.tables(sql, consumer.source().columns()).stream()
        .filter(path -> !named.contains(path) || !sql.text().contains(Identifiers.backticks(path)))
        .findFirst()
        .ifPresentOrElse(
            path ->
                problems.error(
                    sql.at(),
                    "only a table that ref() names can be followed",
                    "describe " + path + ", and write ref('" + path + "')"),
            () -> sql.lookups().forEach(name -> checkTable(name, sql)));
    if (sql.readsWholeRow() && consumer.source().table().column("t") == null) {
      problems.error(
          sql.at(),
          "a lookup that reads the whole row can't be followed",
          "name the columns that it reads" + OR_FREEZE);
    }
  }

  private void checkTable(ObjectName name, UserSql sql) {
    Table table =
        project.tables().stream().filter(each -> each.name().equals(name)).findFirst().orElse(null);
    String obstacle =
        table == null
            ? "has no descriptor"
            : name.isWildcard()
                ? "is sharded"
                : table.requiresFilter()
                    ? "requires a partition filter"
                    : consumer.reads(name)
                        ? "is the consumer's own source"
                        : consumer.results().contains(table) ? "is written by this consumer" : null;
    if (obstacle != null) {
      problems.error(
          sql.at(),
          name.brief() + " can't be followed, because it " + obstacle,
          "look the value up in another plain table that is described"
              + (consumer.reads(name) ? "" : OR_FREEZE));
    }
  }

  private void checkInputs(LookupPlan following) {
    Map<String, Column> carriers = new HashMap<>();
    for (LookupPlan.Input input : following.inputs()) {
      String name = input.column().name();
      Column carrier = input.carrier();
      if (carrier == null || !carrier.equals(carriers.computeIfAbsent(name, unused -> carrier))) {
        problems.error(
            input.reader().at(),
            "to follow this lookup, %s needs '%s' unchanged in %s"
                .formatted(consumer.address(), name, consumer.target().brief()),
            (consumer.source().isReplaced(name)
                    ? "give the event time another name with 'as'"
                    : "declare that column in the target with the source's type")
                + OR_FREEZE);
      }
    }
  }

  private void checkErasure(ErasurePlan erasing, Erasure rule) {
    ColumnRef key = rule.key();
    if (!LogRules.checkCarried(consumer, key, "erase a key's rows", problems)) {
      return;
    }
    if (consumer.results().stream().anyMatch(table -> table.name().equals(rule.list()))) {
      problems.error(
          consumer.spec().at(),
          consumer.address() + " writes the list that it erases by",
          "list the keys in another table");
    }
    consumer.rollups().stream()
        .filter(this::outlivesRows)
        .filter(rollup -> erasing.groupsHolding(rollup, key).isEmpty())
        .forEach(rollup -> checkOutlivingRollup(rollup, erasing, key));
  }

  /** Revisions keep a looked-up value after the rollup has followed its erasure. */
  private void checkRevisedLookups(Rollup rollup) {
    Lineage lineage = plans.of(consumer).lineage();
    List<Column> read = rollup.reads(rollup.measures());
    boolean readsLookup =
        !rollup.basis().table().equals(consumer.target())
            || lineage.of(lineage::looksUp).assignments().stream()
                .anyMatch(each -> read.contains(each.target()));
    if (rollup.table().columns().stream()
        .anyMatch(column -> ErasurePlan.TEXTS.contains(column.kind()))) {
      refuseKeeping(
          rollup.at(),
          erasingByLookup(
              (readsLookup ? consumer.target().name() : consumer.source().name()), new HashSet<>()),
          "a lookup in the revisions of " + rollup.table().brief(),
          "remove 'revisions', or keep looked-up text out of this rollup");
    }
  }

  /** A value that is looked up and then left alone would outlast the erasure of its row. */
  private void checkFrozen(UserSql sql) {
    refuseKeeping(
        sql.at(),
        sql.lookups().stream().flatMap(name -> erasing(name, new HashSet<>())),
        "this lookup",
        "write lookups: follow");
  }

  private void refuseKeeping(Location at, Stream<Erasure> erasures, String origin, String fix) {
    erasures
        .limit(1)
        .forEach(
            each ->
                Risk.ERASED_LOOKUP.refuse(
                    consumer.spec().accepted(),
                    problems,
                    at,
                    "%s would keep a value from %s after %s has erased its row"
                        .formatted(consumer.address(), origin, each.list().brief()),
                    fix));
  }

  /** The erasures that can take a value out of a table, its own included. */
  private Stream<Erasure> erasing(ObjectName table, Set<ObjectName> seen) {
    return !seen.add(table)
        ? Stream.empty()
        : Stream.concat(
            project.descriptors().stream()
                .filter(each -> each.name().equals(table))
                .flatMap(each -> each.erasures().stream()),
            writers(table)
                .flatMap(
                    writer ->
                        Stream.concat(
                            writer.sources().stream().map(Descriptor::name), lookedUp(writer)))
                .flatMap(name -> erasing(name, seen)));
  }

  /** Those of them that reach it by a lookup, and so by no key of its own. */
  private Stream<Erasure> erasingByLookup(ObjectName table, Set<ObjectName> seen) {
    return !seen.add(table)
        ? Stream.empty()
        : writers(table)
            .flatMap(
                writer ->
                    Stream.concat(
                        lookedUp(writer).flatMap(name -> erasing(name, new HashSet<>())),
                        erasingByLookup(writer.source().name(), seen)));
  }

  private Stream<BoundConsumer> writers(ObjectName table) {
    return project.consumers().stream()
        .filter(each -> each.results().stream().anyMatch(result -> result.name().equals(table)));
  }

  private Stream<ObjectName> lookedUp(BoundConsumer writer) {
    return plans.of(writer).lineage().lookups().stream().flatMap(sql -> sql.lookups().stream());
  }

  /** Only a group by the key itself can be found again once its rows are gone. */
  private void checkOutlivingRollup(Rollup rollup, ErasurePlan erasing, ColumnRef inSource) {
    ColumnRef key = consumer.inTarget(inSource);
    String message =
        "this could keep an erased key "
            + (consumer.outlivesTarget()
                ? "once its rows have expired from " + consumer.target().brief()
                : "in the revisions of " + rollup.table().brief());
    List<String> revealing = erasing.revealingIn(rollup, inSource, plans.of(consumer).lineage());
    rollup.by().stream()
        .filter(
            group ->
                !group.isNested() && revealing.stream().anyMatch(group.root()::equalsIgnoreCase))
        .forEach(group -> problems.error(group.at(), message, "group by '" + key + "' too"));
    for (ComputedColumn measure : rollup.spec().measures()) {
      revealing.stream()
          .filter(name -> measure.sql().mayRead(name) && !Measures.onlyCounts(measure.sql().text()))
          .limit(1)
          .forEach(
              name ->
                  problems.error(
                      measure.sql().at(),
                      message,
                      "only count '" + name + "', or group by '" + key + "'"));
    }
  }

  /** Any text may be the user's own, and no erasure finds it once its row is gone. */
  private void checkOutlivingText(Rollup rollup) {
    ErasurePlan erasing = new ErasurePlan(consumer);
    List<ColumnRef> keys = consumer.source().erasureKeys();
    if (keys.stream().anyMatch(key -> !erasing.groupsHolding(rollup, key).isEmpty())) {
      return;
    }
    // What is made from the key itself has an error of its own, which can't be accepted.
    List<String> ofKeys =
        keys.stream()
            .flatMap(key -> erasing.revealingIn(rollup, key, plans.of(consumer).lineage()).stream())
            .toList();
    Stream.concat(
            rollup.by().stream()
                .filter(group -> group.isNested() || !ofKeys.contains(group.root()))
                .map(ColumnRef::column),
            rollup.measures().stream()
                .filter(each -> ofKeys.stream().noneMatch(each.sql()::mayRead))
                .filter(each -> !Text.upper(each.sql().text()).strip().startsWith("HLL_COUNT."))
                .map(ComputedColumn::column))
        .filter(column -> ErasurePlan.TEXTS.contains(column.kind()))
        .limit(1)
        .forEach(
            column ->
                refuseText(
                    rollup, column, "if that can name a user, group by '" + keys.get(0) + "' too"));
  }

  private void refuseText(Rollup rollup, Column column, String fix) {
    String keeps =
        "%s would keep an erased user's '%s' ".formatted(rollup.table().brief(), column.name());
    Set<Risk> accepted = consumer.spec().accepted();
    if (consumer.outlivesTarget()) {
      Risk.EXPIRED_GROUPS.refuse(
          accepted,
          problems,
          rollup.at(),
          keeps + "once their rows have expired from " + consumer.target().brief(),
          fix);
    } else {
      Risk.REVISED_TEXT.refuse(accepted, problems, rollup.at(), keeps + "in its revisions", fix);
    }
  }

  /** Following is not enough, since it misses the rows whose partitions have expired in between. */
  private void checkChain(BoundConsumer upstream) {
    if (!plans.of(consumer).rewrites().looks()) {
      refuseKeeping(
          consumer.spec().at(),
          erasingByLookup(consumer.source().name(), new HashSet<>()),
          "a lookup further up",
          "write rewrites: follow");
    }
    for (Erasure above : upstream.source().erasures()) {
      ColumnRef key = upstream.inTarget(above.key());
      if (key != null
          && !above.isInherited()
          && consumer.source().erasures().stream()
              .noneMatch(own -> own.list().equals(above.list()) && own.key().isSameAs(key))) {
        problems.error(
            consumer.spec().at(),
            upstream.address() + " erases rows of this table, and this consumer would keep them",
            "give this table erase: {key: " + key + ", listed_in: " + above.list().brief() + "}");
      }
    }
  }
}
