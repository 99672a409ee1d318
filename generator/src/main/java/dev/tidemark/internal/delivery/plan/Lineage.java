package dev.tidemark.internal.delivery.plan;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.model.Unnest;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.syntax.Measures;
import dev.tidemark.internal.syntax.Reads;
import dev.tidemark.internal.text.Text;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which of the user's expressions each of a consumer's results depends on. */
public final class Lineage {
  static final String PARTITION = "the target's partition";

  /**
   * What depends on some expressions.
   *
   * @param decision what they take part in that decides which rows there are, or where; null if
   *     they only give values
   */
  public record Reach(
      List<ComputedColumn> computed,
      List<BoundConsumer.Assignment> assignments,
      @Nullable String decision) {}

  private final BoundConsumer consumer;
  private final List<ComputedColumn> computedInUse;

  Lineage(BoundConsumer consumer) {
    this.consumer = consumer;
    Set<String> names = copied();
    source().referencedColumns().forEach(column -> names.add(column.root()));
    this.computedInUse = computedBehind(names, consumer.expressions());
  }

  private Set<String> copied() {
    Set<String> names = new HashSet<>();
    consumer.assignments().stream()
        .filter(BoundConsumer.Copied.class::isInstance)
        .forEach(each -> names.add(((BoundConsumer.Copied) each).from().name()));
    return names;
  }

  /** The computed columns that any of its results depends on. */
  List<ComputedColumn> computedInUse() {
    return computedInUse;
  }

  /** The source's declared columns that the consumer needs. */
  List<Column> columnsRead() {
    Descriptor source = source();
    Set<String> names = copied();
    if (!consumer.members().isEmpty()) {
      names.add(Union.SOURCE_TABLE);
    }
    source.columnsInUse().forEach(column -> names.add(column.name()));
    RewritePlan rewrites = RewritePlan.of(consumer);
    if (rewrites.looks() && rewrites.part() != null) {
      names.add(rewrites.part().root());
    }
    List<UserSql> expressions = consumer.expressions();
    // Any column can break a tie.
    boolean hashed =
        source.changeLog() != null
            || (source.dedupe() != null && source.dedupe().tieBreak() == Dedupe.TieBreak.ROW);
    return source.table().columns().stream()
        .filter(
            column ->
                hashed
                    || names.contains(column.name())
                    || expressions.stream().anyMatch(sql -> sql.mayRead(column.name())))
        .toList();
  }

  /** The kinds of SQL whose result can't be worked out a second time, by what they depend on. */
  Map<String, Predicate<UserSql>> doubts() {
    Map<String, Predicate<UserSql>> doubts = new LinkedHashMap<>();
    doubts.put(
        "a frozen lookup",
        sql -> consumer.spec().lookups() == ConsumerSpec.Lookups.FROZEN && looksUp(sql));
    doubts.put("committed_at", sql -> sql.mentions(Appends.COMMITTED_AT));
    doubts.put("the clock or chance", sql -> Measures.firstUnrepeatable(sql.text()) != null);
    return doubts;
  }

  /** What the clock or chance takes part in that decides which rows there are; null if nothing. */
  public @Nullable String decidedByChance() {
    String decision = of(sql -> Measures.firstUnrepeatable(sql.text()) != null).decision();
    return PARTITION.equals(decision) ? null : decision;
  }

  /** True if the SQL, or a computed column behind it, can give another result for the same row. */
  public boolean canVary(UserSql sql) {
    return Stream.concat(
            Stream.of(sql),
            computedBehind(Set.of(), List.of(sql)).stream().map(ComputedColumn::sql))
        .anyMatch(
            each ->
                looksUp(each) || doubts().values().stream().anyMatch(doubt -> doubt.test(each)));
  }

  /** The computed columns among these, and those that they or the expressions read. */
  public List<ComputedColumn> computedBehind(Set<String> columns, List<UserSql> expressions) {
    List<UserSql> readers = new ArrayList<>(expressions);
    Deque<ComputedColumn> found = new ArrayDeque<>();
    for (int i = source().computed().size() - 1; i >= 0; i--) {
      ComputedColumn each = source().computed().get(i);
      String name = each.column().name();
      if (columns.contains(name) || readers.stream().anyMatch(sql -> sql.mayRead(name))) {
        found.push(each);
        readers.add(each.sql());
      }
    }
    return List.copyOf(found);
  }

  /** Its expressions that read another table. */
  public List<UserSql> lookups() {
    return Stream.concat(
            computedInUse().stream().map(ComputedColumn::sql), consumer.expressions().stream())
        .filter(this::looksUp)
        .toList();
  }

  public boolean looksUp(UserSql sql) {
    return !sql.lookups().isEmpty() || !Reads.tables(sql, source().columns()).isEmpty();
  }

  public Reach of(Predicate<UserSql> origin) {
    Set<String> names = new HashSet<>();
    Predicate<UserSql> depends =
        sql ->
            origin.test(sql)
                || (!names.isEmpty()
                    && (sql.readsWholeRow()
                        || !Collections.disjoint(Reads.namesInRow(sql), names)));
    List<ComputedColumn> computed = new ArrayList<>();
    for (ComputedColumn each : computedInUse()) {
      if (depends.test(each.sql())) {
        computed.add(each);
        names.add(Text.lower(each.column().name()));
      }
    }
    Stream.ofNullable(consumer.unnest())
        .filter(each -> depends.test(each.array()))
        .forEach(each -> names.add(Text.lower(each.item().name())));
    List<BoundConsumer.Assignment> assignments =
        consumer.assignments().stream()
            .filter(
                each ->
                    each instanceof BoundConsumer.Computed own
                        ? depends.test(own.sql())
                        : names.contains(Text.lower(((BoundConsumer.Copied) each).from().name())))
            .toList();
    return new Reach(
        computed,
        assignments,
        decision(depends, column -> names.contains(Text.lower(column.root())), assignments));
  }

  private @Nullable String decision(
      Predicate<UserSql> expression,
      Predicate<ColumnRef> column,
      List<BoundConsumer.Assignment> assignments) {
    Dedupe dedupe = source().dedupe();
    Partition partition = consumer.target().partition();
    Map<String, Boolean> decisions = new LinkedHashMap<>();
    decisions.put("the event time", source().clocks().stream().map(Clock::column).anyMatch(column));
    decisions.put("'erase'", source().erasureKeys().stream().anyMatch(column));
    consumer.spec().checks().stream()
        .filter(check -> !check.keepsRow())
        .forEach(check -> decisions.put("the check " + check.name(), expression.test(check.sql())));
    decisions.put(
        "'dedupe'",
        dedupe != null
            && Stream.concat(
                    dedupe.key().stream(), dedupe.orderBy().stream().map(Dedupe.SortKey::column))
                .anyMatch(column));
    decisions.put("'where'", Stream.ofNullable(consumer.spec().where()).anyMatch(expression));
    decisions.put(
        "'unnest'", Stream.ofNullable(consumer.unnest()).map(Unnest::array).anyMatch(expression));
    decisions.put(
        PARTITION,
        partition != null
            && assignments.stream()
                .anyMatch(each -> each.target().isNamed(partition.columnName())));
    return decisions.entrySet().stream()
        .filter(Map.Entry::getValue)
        .map(Map.Entry::getKey)
        .findFirst()
        .orElse(null);
  }

  private Descriptor source() {
    return consumer.source();
  }
}
