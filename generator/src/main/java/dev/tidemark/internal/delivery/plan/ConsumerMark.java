package dev.tidemark.internal.delivery.plan;

import static dev.tidemark.internal.value.Sequences.concat;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Erasure;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TableName;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a deployed watermark or procedure says about itself in its description, as {@code
 * [name=value]} fields.
 *
 * @param version 1 for the marks of releases 0.1 and 0.2, which named their tables in a sentence
 * @param fingerprints hashes of what decides the rows, by topic; none in a watermark or from 0.1
 */
public record ConsumerMark(
    int version, String source, String target, Map<String, String> fingerprints) {
  public static final int VERSION = 2;

  /** The topic of a hash of everything that decides which rows are delivered, and their values. */
  public static final String ROWS = "rows";

  /**
   * The topic of a hash of the part of that which can alter a delivered row, if the procedure
   * notices such a change itself.
   */
  public static final String RULES = "rules";

  /** Starts the topic of a hash of each key and list that it erases by. */
  private static final String ERASE = "erase";

  /** The topic of a hash of its checks and followed tables, if it has any. */
  public static final String WATCH = "watch";

  /** The topic of a hash of all that a change log's consumer works its keys out by. */
  public static final String CHANGES = "changes";

  /** The topic that a consumer with {@code start: now} has. */
  public static final String START = "start";

  /** The topic that a consumer with {@code rewrites: keep} has. */
  public static final String KEPT = "kept";

  /** The topic of the seconds within which it looks for copies, if it has such a limit. */
  public static final String WITHIN = "within";

  /** Starts the topic of each rename that the procedure was deployed with. */
  static final String RENAMED = "was ";

  /** Starts the topic of each member of a union's consumer. */
  private static final String MEMBER = "from ";

  /** Follows a rollup's topic for a hash of where its periods begin and end. */
  public static final String PERIODS = " periods";

  private static final Pattern FIELD = Pattern.compile("\\[([^\\[\\]=]+)=([^\\[\\]]+)]");
  private static final String NAME = "([\\w.:-]+\\.[^.]+)";
  private static final List<Pattern> SENTENCES =
      List.of(
          Pattern.compile("have been delivered by " + NAME + ":\\w+ into " + NAME + "\\."),
          Pattern.compile(
              "Delivers each row committed to " + NAME + " into " + NAME + ", once\\."));

  static ConsumerMark of(
      Fingerprints hashes,
      DefinitionFacts facts,
      List<Column> read,
      Watches watches,
      TargetPlan target,
      List<ViewPlan> views) {
    BoundConsumer consumer = hashes.consumer();
    Map<String, String> fingerprints = new TreeMap<>(Map.of(ROWS, hashes.ofRows()));
    fingerprints.put(RULES, Fingerprints.hash(facts.rules().stream().sorted().toList()));
    List<Erasure> erasures = consumer.source().erasures();
    for (int i = 0; i < erasures.size(); i++) {
      fingerprints.put(
          ERASE + (i == 0 ? "" : " " + (i + 1)),
          hashes.ofErasure(List.of(erasures.get(i)), List.of()));
    }
    if (!consumer.backfills()) {
      fingerprints.put(START, Fingerprints.hash(List.of("now")));
    }
    if (RewritePlan.of(consumer).keepsLostRows()) {
      fingerprints.put(KEPT, Fingerprints.hash(List.of("keep")));
    }
    if (target.within() != null) {
      fingerprints.put(WITHIN, "%012x".formatted(target.within().toSeconds()));
    }
    boolean follows = watches.lookups() != null;
    if (follows || !consumer.spec().checks().isEmpty()) {
      fingerprints.put(WATCH, hashes.ofWatch(consumer.spec().checks(), follows));
    }
    if (target instanceof ChangeLogPlan changes) {
      fingerprints.put(CHANGES, changes.fingerprint());
    }
    if (consumer.history() != null) {
      fingerprints.put(consumer.history().table().brief(), hashes.ofHistory(consumer.history()));
    }
    consumer
        .members()
        .forEach(
            each -> fingerprints.put(MEMBER + Union.labelOf(each), hashes.ofMember(each, read)));
    List<Table> written = new ArrayList<>(consumer.results());
    written.addAll(target.tables());
    for (ViewPlan view : ViewPlan.all(views)) {
      fingerprints.put(topicOf(view.summary()), view.kept().get(0).fingerprint());
      if (view.summary() instanceof Rollup rollup) {
        fingerprints.put(topicOf(rollup) + PERIODS, Fingerprints.ofPeriods(rollup));
      }
      if (view instanceof RollupPlan rollup && rollup.revisions() != null) {
        fingerprints.put(rollup.revisions().brief(), Fingerprints.hash(List.of("revisions")));
      }
      view.watched().stream().skip(1).forEach(each -> written.add(each.table()));
    }
    Stream.of(
            consumer.source().columns().stream(),
            consumer.summaries().stream()
                .flatMap(summary -> summary.measures().stream())
                .map(ComputedColumn::column),
            written.stream().flatMap(table -> table.columns().stream()))
        .flatMap(each -> each)
        .filter(column -> column.was() != null)
        .map(ConsumerMark::idOfRename)
        .forEach(id -> fingerprints.put(RENAMED + id, id));
    return of(consumer, fingerprints);
  }

  static String idOfRename(Column column) {
    return Fingerprints.hash(
        List.of(Text.lower(requireNonNull(column.was())), Text.lower(column.name())));
  }

  /**
   * What the consumer's procedures and scripts must agree in. The views are no part of it, since a
   * commit rebuilds one that has changed.
   */
  public String stamp() {
    return Fingerprints.hash(
        concat(
            List.of(source, target),
            fingerprints.entrySet().stream()
                .filter(each -> !isTable(each.getKey()) && !each.getKey().endsWith(PERIODS))
                .map(each -> each.getKey() + "=" + each.getValue())
                .toList()));
  }

  private static ConsumerMark of(BoundConsumer consumer, Map<String, String> fingerprints) {
    return new ConsumerMark(
        VERSION,
        consumer.source().name().toString(),
        consumer.target().name().toString(),
        fingerprints);
  }

  public static String topicOf(Summary summary) {
    return summary.table().brief();
  }

  /** True for the topic of a summary, of revisions or of a history. */
  public static boolean isTable(String topic) {
    return topic.contains(".") && !topic.endsWith(PERIODS) && !topic.startsWith(MEMBER);
  }

  /** A hash of each key and list that it erases by. */
  public List<String> erasures() {
    return fingerprints.entrySet().stream()
        .filter(each -> each.getKey().matches(ERASE + "( \\d+)?"))
        .map(Map.Entry::getValue)
        .toList();
  }

  /** The hash of each member of a union's consumer, by its value of {@code source_table}. */
  public Map<String, String> members() {
    Map<String, String> members = new TreeMap<>();
    fingerprints.forEach(
        (topic, hash) -> {
          if (topic.startsWith(MEMBER)) {
            members.put(topic.substring(MEMBER.length()), hash);
          }
        });
    return members;
  }

  /** Null if the description is not one of ours. */
  public static @Nullable ConsumerMark read(@Nullable String description) {
    String text = requireNonNullElse(description, "");
    Map<String, String> fields = new TreeMap<>();
    FIELD.matcher(text).results().forEach(each -> fields.put(each.group(1), each.group(2)));
    String version = fields.remove("tidemark_mark");
    String source = fields.remove("source");
    String target = fields.remove("target");
    fields.values().removeIf(value -> !value.matches("\\p{XDigit}{12}"));
    if (version != null && version.matches("\\d{1,9}") && source != null && target != null) {
      return new ConsumerMark(Integer.parseInt(version), source, target, fields);
    }
    return SENTENCES.stream()
        .map(pattern -> pattern.matcher(text))
        .filter(Matcher::find)
        .map(found -> new ConsumerMark(1, found.group(1), found.group(2), fields))
        .findFirst()
        .orElse(null);
  }

  public static String ofWatermark(BoundConsumer consumer) {
    return "The consumer %s has delivered the rows that were committed before the watermark.%s"
        .formatted(consumer.spec().name(), of(consumer, Map.of()).fields());
  }

  public String ofProcedure(CallCost cost) {
    return "Delivers each committed row once." + fields() + cost.grows();
  }

  private String fields() {
    return " [tidemark_mark="
        + version
        + "] [source="
        + source
        + "] [target="
        + target
        + "]"
        + fingerprints.entrySet().stream()
            .map(each -> " [" + each.getKey() + "=" + each.getValue() + "]")
            .collect(joining());
  }

  /** Release 0.1 wrote each name as the descriptors have it, and without its project. */
  public boolean isFromFirstRelease() {
    return source.indexOf('.') == source.lastIndexOf('.');
  }

  public boolean reads(TableName table) {
    return names(source, table);
  }

  public boolean writes(TableName table) {
    return names(target, table);
  }

  /** True for a procedure's target or rollup. A topic has no project, so the target's stands in. */
  public boolean keepsUp(Table table) {
    return writes(table.id())
        || (fingerprints.containsKey(table.brief())
            && target.startsWith(table.name().project() + "."));
  }

  public boolean describes(BoundConsumer consumer) {
    return reads(consumer.source().table().id()) && writes(consumer.target().id());
  }

  private boolean names(String text, TableName table) {
    return text.equals(isFromFirstRelease() ? table.written().brief() : table.actual().toString());
  }
}
