package dev.tidemark.internal.warehouse.planner.diff;

import static dev.tidemark.internal.value.Sequences.concat;

import dev.tidemark.internal.delivery.plan.Bookkeeping;
import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Partitioning;
import dev.tidemark.internal.model.RoundingRule;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TableOptions;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.rest.RestFields;
import dev.tidemark.internal.rest.TableResource;
import dev.tidemark.internal.syntax.ColumnSql;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Durations;
import dev.tidemark.internal.warehouse.plan.AlterTable;
import dev.tidemark.internal.warehouse.plan.Change;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Outlook;
import dev.tidemark.internal.warehouse.plan.Refusal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares a managed table with the live one. It makes at most one patch and five statements. */
final class TableDiff {
  private final Table wanted;
  private final Resource live;
  private final TableResource stored;
  private final Findings findings;

  TableDiff(Table wanted, Resource live, Findings findings) {
    this.wanted = wanted;
    this.live = live;
    this.stored = new TableResource(live);
    this.findings = findings;
  }

  /** Returns the columns that the table will have. */
  List<Column> compare(boolean changeHistory, Migration migration) {
    List<Resource> fields = live.child("schema").list("fields");
    SchemaDiff schema =
        new SchemaDiff(
            wanted.columns(),
            fields,
            fixedColumns(),
            unrenamable(),
            Bookkeeping.isFilledByACall(wanted),
            findings);
    if (!schema.incompatible.isEmpty()) {
      findings.refusals.add(
          migration.refusal(
              Refusal.Reason.INCOMPATIBLE_COLUMN,
              "BigQuery can't make this change in place: %s."
                  .formatted(String.join("; ", schema.incompatible)),
              live));
    }
    Partitioning current = stored.partitioning();
    Partitioning declared = Partitioning.of(wanted.partition());
    Column partitioned =
        wanted.partition() == null ? null : wanted.column(wanted.partition().columnName());
    boolean isRenamed =
        partitioned != null
            && current instanceof Partitioning.ByTime time
            && time.column().equalsIgnoreCase(partitioned.was());
    if (!current.equals(declared) && !isRenamed) {
      findings.refusals.add(
          migration.refusal(
              Refusal.Reason.OTHER_PARTITIONING,
              "It is " + current.describe() + ", and can't become " + declared.describe() + ".",
              live));
    }

    // The patch runs before any statement, which would change the etag. So if it clusters by a new
    // column, the patch itself must add that column.
    boolean patchAddsColumns = clustersByOneOf(schema.added);
    PatchBuilder patch = new PatchBuilder(live, findings);
    if (!schema.patched.equals(fields) || patchAddsColumns) {
      List<Resource> extra =
          patchAddsColumns ? schema.added.stream().map(RestFields::field).toList() : List.of();
      patch.set("schema", live.child("schema").with("fields", concat(schema.patched, extra)));
    }
    options(patch);
    partitionOptions(patch);
    clustering(patch);
    patch.finish();

    if (!schema.renamed.isEmpty()) {
      findings.statement(
          AlterTable.withActions(
              wanted.name(),
              schema.renamed.entrySet().stream()
                  .map(
                      each ->
                          "RENAME COLUMN "
                              + Identifiers.quote(each.getKey())
                              + " TO "
                              + Identifiers.quote(each.getValue()))
                  .toList()));
    }
    if (!patchAddsColumns) {
      alter(
          schema.added,
          column -> "ADD COLUMN IF NOT EXISTS " + Text.indent(ColumnSql.definition(column), 2));
    }
    alter(
        schema.widened,
        column ->
            "ALTER COLUMN %s SET DATA TYPE %s"
                .formatted(Identifiers.quote(column.name()), ColumnSql.dataType(column)));
    alter(
        schema.defaults,
        column ->
            "ALTER COLUMN "
                + Identifiers.quote(column.name())
                + defaultAction(column.defaultValue().value()));
    Setting<Boolean> history = wanted.options().changeHistory();
    if (history.stated()
        && patch.differs(
            "enable_change_history", Setting.of(history.orElse(false)), changeHistory)) {
      findings.statement(
          AlterTable.setOption(
              wanted.name(), "enable_change_history", changeHistory ? "FALSE" : "TRUE"));
    }
    return schema.result;
  }

  private static String defaultAction(@Nullable UserSql value) {
    return value == null ? " DROP DEFAULT" : " SET DEFAULT " + value.text();
  }

  private boolean clustersByOneOf(List<Column> columns) {
    return wanted.clusterBy().orElse(List.of()).stream()
        .anyMatch(name -> Column.find(columns, name) != null);
  }

  private Set<String> fixedColumns() {
    Stream<String> partition =
        Stream.of(live.child("timePartitioning"), live.child("rangePartitioning"))
            .map(each -> each.text("field"))
            .filter(Objects::nonNull);
    return Stream.concat(
            partition, live.child("tableConstraints").child("primaryKey").texts("columns").stream())
        .map(Text::lower)
        .collect(Collectors.toSet());
  }

  private Set<String> unrenamable() {
    Stream<String> foreign =
        live.child("tableConstraints").list("foreignKeys").stream()
            .flatMap(key -> key.list("columnReferences").stream())
            .map(each -> String.valueOf(each.text("referencingColumn")));
    return Stream.of(
            fixedColumns().stream(),
            stored.clustering().stream(),
            wanted.clusterBy().orElse(List.of()).stream(),
            foreign)
        .flatMap(each -> each)
        .map(Text::lower)
        .collect(Collectors.toSet());
  }

  private void alter(List<Column> columns, Function<Column, String> action) {
    if (!columns.isEmpty()) {
      findings.statement(
          AlterTable.withActions(wanted.name(), columns.stream().map(action).toList()));
    }
  }

  private void options(PatchBuilder patch) {
    TableOptions options = wanted.options();
    patch.text("description", "description", options.description());
    patch.text("friendly_name", "friendlyName", options.friendlyName());
    patch.labels(options.labels());
    RoundingRule rounding = options.rounding().value();
    patch.text(
        "default_rounding_mode",
        "defaultRoundingMode",
        new Setting<>(options.rounding().stated(), rounding == null ? null : rounding.name()));

    String key = stored.kmsKey();
    String version = live.child("encryptionConfiguration").text("kmsKeyName");
    if (options.kmsKeyName().differsFrom(version)
        && patch.differs("kms_key_name", options.kmsKeyName(), key)) {
      if (key == null || options.kmsKeyName().value() == null) {
        findings.refuseUnlike(
            "A table can change its KMS key in place, but can't gain or lose one.",
            "Copy the table onto itself with bq cp, with or without --destination_kms_key.");
      }
      patch.set(
          "encryptionConfiguration",
          Resource.EMPTY.with("kmsKeyName", options.kmsKeyName().value()));
    }

    Instant current = stored.expiresAt();
    Instant expiry = options.expiresAt().value();
    if (patch.differs("expiration_timestamp", options.expiresAt(), current)) {
      patch.set("expirationTime", expiry == null ? null : Long.toString(expiry.toEpochMilli()));
      if (expiry != null && (current == null || expiry.isBefore(current))) {
        findings
            .expect(Outlook.Effect.EXPIRES)
            .require(
                PlanOptions.Permit.EXPIRY, "BigQuery would delete this table at " + expiry + ".");
      }
    }
  }

  private void partitionOptions(PatchBuilder patch) {
    Partition partition = wanted.partition();
    if (partition == null) {
      return;
    }
    if (patch.differs("require_filter", partition.requireFilter(), stored.requiresFilter())) {
      patch.set("requirePartitionFilter", partition.requiresFilter());
    }
    Resource partitioning = live.child("timePartitioning");
    Duration current = stored.partitionExpiry();
    Duration expiry = partition.expireAfter().value();
    if (patch.differs("expire_after", partition.expireAfter(), current)) {
      patch.set(
          "timePartitioning",
          partitioning
              .without("requirePartitionFilter")
              .with("expirationMs", expiry == null ? null : Long.toString(expiry.toMillis())));
      if (expiry != null && (current == null || expiry.compareTo(current) < 0)) {
        findings
            .expect(Outlook.Effect.EXPIRES)
            .require(
                PlanOptions.Permit.EXPIRY,
                "BigQuery would at once delete the partitions that are older than %s."
                    .formatted(Durations.brief(expiry)));
      }
    }
  }

  private void clustering(PatchBuilder patch) {
    List<String> current = stored.clustering();
    List<String> declared = wanted.clusterBy().orElse(List.of());
    if (wanted.clusterBy().stated() && !current.toString().equalsIgnoreCase(declared.toString())) {
      findings.change(
          Change.Type.CLUSTERING,
          "",
          current.isEmpty() ? null : String.join(", ", current),
          declared.isEmpty() ? null : String.join(", ", declared));
      patch.set("clustering", declared.isEmpty() ? null : Map.of("fields", declared));
    }
  }
}
