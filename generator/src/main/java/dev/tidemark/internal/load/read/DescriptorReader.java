package dev.tidemark.internal.load.read;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.keys.Accepted;
import dev.tidemark.internal.keys.DescriptorKeys;
import dev.tidemark.internal.keys.Fields;
import dev.tidemark.internal.keys.RecordBinding;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Erasure;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.Expose;
import dev.tidemark.internal.model.IngestionTime;
import dev.tidemark.internal.model.LateData;
import dev.tidemark.internal.model.Lookback;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Risk;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TableName;
import dev.tidemark.internal.model.TableOptions;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.rules.ColumnRules;
import dev.tidemark.internal.rules.NameRules;
import dev.tidemark.internal.value.Values;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one descriptor, with everything that it inherits already merged in. */
record DescriptorReader(Fields fields, Naming naming, Problems problems) {

  /** Fills in the {table} and {dataset} of a name pattern. */
  static String expand(String pattern, ObjectName table) {
    String name =
        pattern.replace("{table}", table.baseName()).replace("{dataset}", table.dataset());
    if (name.contains("{")) {
      throw new BadValue(
          "'" + pattern + "' has an unknown placeholder", "use {table} and {dataset}");
    }
    return name;
  }

  /** One descriptor for each table named; {@code schemaRead} is false if columns_from failed. */
  List<Descriptor> read(boolean schemaRead) {
    List<Node> listed =
        fields.list("columns").stream().filter(column -> !isRemoved(column)).toList();
    Problems columnProblems = new Problems();
    List<Column> declared = ColumnReader.read(listed, columnProblems);
    problems.addAll(columnProblems);
    Schema schema =
        new Schema(
            declared,
            schemaRead && !listed.isEmpty() && declared.size() == listed.size(),
            problems);
    if (listed.isEmpty() && schemaRead) {
      fields.error(
          "columns",
          "this descriptor has no columns",
          "list them under 'columns', or name a schema file with 'columns_from'");
    }

    Set<Risk> accepted = Accepted.read(fields, Set.of());
    StorageReader storage = new StorageReader(fields, schema, problems);
    IngestionTime ingestionTime = storage.ingestionTime();
    Partition partition = storage.partition();
    Setting<List<String>> clusterBy = storage.clusterBy();
    TableOptions options = storage.options();
    List<Column> columns = schema.columns();
    ColumnRules.check(columns, fields.at("table"), problems);

    List<ComputedColumn> computed =
        ComputedReader.read(
            fields.list("computed").stream().filter(column -> !isRemoved(column)).toList(),
            schema,
            new UserSqlReader(naming, accepted, problems));
    ColumnRules.checkFormerNames(schema.columns(), problems);
    EventReader events = new EventReader(fields, schema, problems);
    EventTime eventTime = events.eventTime(partition);
    events.checkHiddenColumn(eventTime, accepted);
    LateData late = events.lateData();
    // With its time rule or partition unreadable, late_data would only repeat their errors.
    LateData lateData =
        eventTime == null || (partition == null && fields.has("partition")) ? null : late;
    Dedupe dedupe = events.dedupe(eventTime);
    Expose expose = expose(schema);
    Setting<Boolean> authorize = SettingReader.of(fields, "authorize", Values::flag);
    Fields history = fields.section("appends");
    Appends appends =
        history == null
            ? null
            : new Appends(
                partition != null && partition.shards() != null && !history.has("lookback")
                    ? null
                    : lookback(history),
                history.at());
    Fields inPlace = fields.section("changes");
    Lookback changes = lookback(inPlace);
    Fields consuming = inPlace != null && inPlace.has("consumers") ? inPlace : history;
    if (history != null
        && history.has("consumers")
        && inPlace != null
        && (inPlace.has("consumers") || inPlace.has("key"))) {
      history.error(
          "consumers",
          "APPENDS would miss the updates and deletes of this table",
          "move these consumers under 'changes'");
    }
    Map<Class<?>, Record> sections =
        new HashMap<>(RecordBinding.nestedIn(fields, DescriptorKeys.DESCRIPTOR));
    List<Erasure> erasures =
        fields.sections("erase", DescriptorKeys.ERASE).stream()
            .flatMap(each -> erasures(each, schema, accepted).stream())
            .toList();
    if (!erasures.isEmpty()) {
      sections.put(Erasure.All.class, new Erasure.All(erasures));
    }
    Stream.ofNullable(
            new ChangeLogReader(fields, schema, new UserSqlReader(naming, accepted, problems))
                .read(eventTime, inPlace))
        .forEach(each -> sections.put(ChangeLog.class, each));
    boolean managed = fields.flag("managed");

    if (fields.list("table").isEmpty()) {
      fields.error("table", "a descriptor needs 'table'", "write table: dataset.name");
    }
    ObjectName unionName = fields.parse("union", naming::table);
    TableName union =
        unionName == null
            ? null
            : new TableName(unionName, naming.owned(unionName), fields.at("union"));
    // The consumers of a log that can't be read would only add errors with the same cause.
    boolean isBroken =
        !sections.containsKey(ChangeLog.class)
            && (fields.has("change_log") || (inPlace != null && inPlace.has("consumers")));
    List<Descriptor> descriptors = new ArrayList<>();
    for (Node.Scalar name : fields.scalars("table")) {
      ObjectName parsed = fields.parse(name, naming::tableOrShards);
      ObjectName written = parsed != null ? parsed : new ObjectName("project", "dataset", "table");
      List<ConsumerSpec> consumers =
          consuming == null || isBroken
              ? List.of()
              : ConsumerReader.read(consuming, written, naming, accepted);
      TableName id =
          new TableName(
              written, managed ? naming.owned(written) : naming.foreign(written), name.at());
      Table table = new Table(id, managed, columns, partition, clusterBy, options);
      Descriptor descriptor =
          new Descriptor(
              table,
              stem(written),
              expose,
              authorize,
              computed,
              ingestionTime,
              eventTime,
              lateData,
              dedupe,
              appends,
              changes,
              consumers,
              union,
              Map.copyOf(sections),
              accepted);
      warnOfUnusedDedupe(descriptor);
      if (parsed != null) {
        descriptors.add(descriptor);
      }
    }
    return descriptors;
  }

  /** {@code type: none} takes an inherited column away. */
  private static boolean isRemoved(Node column) {
    Node type = column.get("type");
    return type != null && type.isNone();
  }

  private ObjectName stem(ObjectName written) {
    String project = requireNonNullElse(naming.defaultProject(), written.project());
    DatasetName dataset =
        fields.parse("views_in", text -> Naming.dataset(expand(text, written), project));
    String name = fields.value("name_as", text -> NameRules.table(expand(text, written)));
    return naming
        .owned(requireNonNullElse(dataset, written.datasetName()))
        .object(requireNonNullElse(name, written.baseName()));
  }

  private Expose expose(Schema schema) {
    Fields section = fields.section("expose");
    if (section == null) {
      return Expose.ALL;
    }
    boolean only = section.has("only");
    if (only && section.has("except")) {
      section.error("except", "'expose' takes 'only' or 'except', not both", "keep one");
    }
    String key = only ? "only" : "except";
    return new Expose(
        only,
        section.scalars(key).stream()
            .map(name -> schema.topLevel(name, "expose." + key))
            .filter(Objects::nonNull)
            .map(Column::name)
            .distinct()
            .toList());
  }

  private List<Erasure> erasures(Fields section, Schema schema, Set<Risk> accepted) {
    String hint = "write erase: {key: user_id, listed_in: raw.erased_users}";
    Node.Scalar name = section.required("key", hint);
    Node.Scalar list = section.required("listed_in", hint);
    ColumnRef key = name == null ? null : schema.single(name, "erase.key", "");
    if (key == null || list == null) {
      return List.of();
    }
    UserSqlReader reader = new UserSqlReader(naming, accepted, problems);
    return requireNonNullElse(
        section.parse(list, table -> reader.erasures(key, table, list.at())), List.of());
  }

  private void warnOfUnusedDedupe(Descriptor descriptor) {
    Dedupe dedupe = descriptor.dedupe();
    boolean ownKey =
        dedupe != null
            && !fields.has("preset")
            && dedupe.at().source().equals(descriptor.at().source());
    if (ownKey
        && !fields.has("late_data")
        && descriptor.consumers().isEmpty()
        && descriptor.changeLog() == null) {
      problems.warning(
          fields.at("dedupe"),
          "'dedupe' has no effect here",
          "it applies to the objects of 'late_data' and to consumers");
    }
  }

  private static @Nullable Lookback lookback(@Nullable Fields section) {
    Duration length = section == null ? null : section.duration("lookback");
    return section == null || length == null ? null : new Lookback(length, section.at("lookback"));
  }
}
