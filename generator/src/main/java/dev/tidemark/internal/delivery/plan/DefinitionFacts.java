package dev.tidemark.internal.delivery.plan;

import static dev.tidemark.internal.value.Sequences.concat;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The parts of a definition that decide the delivered rows. A consumer stores those that all of its
 * rows agree with, and so can tell which changes matter. Their spelling is therefore fixed.
 *
 * @param rules {@code =hash} for which rows there are, and {@code column=hash} for each value that
 *     is worked out. One that is not stored is a difference.
 * @param columns by table, the stored columns and fields that are copied as they are. One that is
 *     not stored is a difference if an old row has a value for it.
 * @param given what holds for the old rows too once a call has run. A limit on the rows starts with
 *     {@code !}, and one that is stored but lifted is a difference.
 */
public record DefinitionFacts(
    List<String> rules, Map<String, List<String>> columns, List<String> given) {
  public static final String STORED = "definition_facts";
  public static final String COMPARED = "definition_compared";
  public static final String CHANGED_AT = "definition_changed_at";

  /** Starts the limit on the search for copies. Its seconds follow, so that they sort as text. */
  public static final String WITHIN = "!within ";

  /** Stands for a definition of which nothing is known but that it was another. */
  public static final String UNKNOWN = "!unknown";

  static DefinitionFacts of(
      Fingerprints hashes, Lineage lineage, Watches watches, TargetPlan target) {
    BoundConsumer consumer = hashes.consumer();
    Descriptor source = consumer.source();
    boolean isLog = source.changeLog() != null;
    List<String> rules = new ArrayList<>(List.of("=" + ofRows(hashes, lineage)));
    List<String> given = new ArrayList<>();
    List<Column> copied =
        new ArrayList<>(source.isUpdatedInPlace() ? source.table().columns() : List.of());
    // A change log's consumer works its values out again by itself, and so does one that follows a
    // lookup.
    for (BoundConsumer.Assignment each :
        isLog ? List.<BoundConsumer.Assignment>of() : Replay.repeatable(consumer)) {
      if (each.copies(each.name())
          && source.table().column(each.name()) != null
          && !source.isReplaced(each.name())) {
        copied.add(each.target());
      } else {
        (watches.lookups() != null && watches.lookups().reach().assignments().contains(each)
                ? given
                : rules)
            .add(Text.lower(hashes.name(each.target())) + "=" + ofValue(hashes, lineage, each));
      }
    }
    source
        .erasures()
        .forEach(each -> given.add("!erase " + hashes.ofErasure(List.of(each), List.of())));
    if (!consumer.backfills()) {
      given.add("!start");
    }
    if (RewritePlan.of(consumer).keepsLostRows()) {
      given.add("!kept");
    }
    if (target.within() != null) {
      given.add(WITHIN + "%012d".formatted(target.within().toSeconds()));
    }
    Map<String, List<String>> columns = new LinkedHashMap<>();
    for (Descriptor table : consumer.sources()) {
      columns.put(
          consumer.members().isEmpty() ? "" : Union.labelOf(table),
          copied.stream()
              .flatMap(
                  column ->
                      consumer.members().isEmpty()
                          ? Stream.of(column)
                          : Stream.ofNullable(Union.partOf(table, column)))
              .flatMap(hashes::leaves)
              .map(Text::lower)
              .toList());
    }
    return new DefinitionFacts(rules, columns, given);
  }

  private static String ofRows(Fingerprints hashes, Lineage lineage) {
    BoundConsumer consumer = hashes.consumer();
    Descriptor source = consumer.source();
    List<UserSql> deciding =
        new ArrayList<>(source.changeLog() == null ? consumer.filters() : List.of());
    consumer.spec().checks().stream()
        .filter(check -> check.otherwise() == RowCheck.Otherwise.SET_ASIDE)
        .forEach(check -> deciding.add(check.sql()));
    Set<String> roots = new HashSet<>();
    List<String> facts = new ArrayList<>(hashes.checks());
    Dedupe dedupe = source.dedupe();
    if (dedupe != null && source.changeLog() == null) {
      facts.addAll(hashes.copyRule(source));
      dedupe.key().forEach(part -> roots.add(part.root()));
      source.copyOrder().forEach(each -> roots.add(each.column().root()));
      facts.add(
          source.copyOrder().stream()
              .map(each -> hashes.path(each.column()))
              .collect(joining(" ")));
      Stream.ofNullable(source.eventTime()).forEach(rule -> roots.add(rule.names().time()));
      if (dedupe.tieBreak() == Dedupe.TieBreak.ROW) {
        source.table().columns().stream().flatMap(hashes::leaves).forEach(facts::add);
      }
    }
    source.erasureKeys().stream()
        .filter(key -> source.table().column(key.root()) == null)
        .forEach(key -> roots.add(key.root()));
    return Fingerprints.hash(concat(facts, meaning(hashes, lineage, roots, deciding)));
  }

  private static String ofValue(
      Fingerprints hashes, Lineage lineage, BoundConsumer.Assignment assignment) {
    if (assignment instanceof BoundConsumer.Computed computed) {
      return Fingerprints.hash(meaning(hashes, lineage, Set.of(), List.of(computed.sql())));
    }
    Column from = ((BoundConsumer.Copied) assignment).from();
    return Fingerprints.hash(
        concat(
            List.of(hashes.name(from)),
            assignment.target().fields().stream().flatMap(field -> field.leaves("")).toList(),
            meaning(hashes, lineage, Set.of(from.name()), List.of())));
  }

  /**
   * The SQL behind some columns and expressions, with as much of the time rule as they depend on.
   */
  private static List<String> meaning(
      Fingerprints hashes, Lineage lineage, Set<String> columns, List<UserSql> expressions) {
    Descriptor source = hashes.consumer().source();
    List<UserSql> all =
        concat(
            expressions,
            lineage.computedBehind(columns, expressions).stream()
                .map(ComputedColumn::sql)
                .toList());
    Predicate<String> isRead =
        name -> columns.contains(name) || all.stream().anyMatch(sql -> sql.mayRead(name));
    List<String> facts = new ArrayList<>(all.stream().map(hashes::text).toList());
    EventTime rule = source.eventTime();
    if (rule != null && source.addedColumns().stream().map(Column::name).anyMatch(isRead)) {
      facts.addAll(
          hashes.timeRule(source, Stream.ofNullable(rule.names().date()).anyMatch(isRead)));
      Set<String> clocks =
          source.clocks().stream().map(clock -> clock.column().root()).collect(Collectors.toSet());
      lineage.computedBehind(clocks, List.of()).forEach(each -> facts.add(hashes.text(each.sql())));
    }
    return facts;
  }

  /** Each fact as it is stored. */
  public List<String> all() {
    return concat(
        rules,
        columns.entrySet().stream()
            .flatMap(
                each ->
                    each.getValue().stream()
                        .map(
                            column ->
                                each.getKey().isEmpty() ? column : each.getKey() + " " + column))
            .toList(),
        given);
  }

  /** Those that say where a column or field of the target comes from. */
  public List<String> about(ColumnRef column) {
    String path = Text.lower(String.join(".", column.path()));
    return all().stream()
        .filter(
            fact ->
                fact.equals(path)
                    || fact.endsWith(" " + path)
                    || fact.startsWith(Text.lower(column.root()) + "="))
        .toList();
  }

  public String hash() {
    return Fingerprints.hash(all());
  }
}
