package dev.tidemark.internal.testserver;

import dev.tidemark.internal.sandbox.zeta.Tree;
import java.time.OffsetDateTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a statement's OPTIONS, PARTITION BY and CLUSTER BY do to a resource. */
final class Options {
  /** Kept in the stored table, but never sent: BigQuery shows it in TABLE_OPTIONS only. */
  static final String CHANGE_HISTORY = "enable_change_history";

  private Options() {}

  static Map<String, Tree> of(Tree statement) {
    Map<String, Tree> options = new LinkedHashMap<>();
    statement
        .children("options_list", "options_entries")
        .forEach(entry -> options.put(entry.child("name").name(), entry.child("value")));
    return options;
  }

  static void apply(Tree statement, Doc resource) {
    of(statement)
        .forEach(
            (name, value) -> {
              String text = value.is("StringLiteral") ? value.string("string_value") : "";
              if (name.contains("partition")
                  && !resource.containsKey("timePartitioning")
                  && !resource.containsKey("rangePartitioning")) {
                throw ApiError.invalid("The option " + name + " needs a partitioned table");
              }
              switch (name) {
                case "description", "location" -> resource.put(name, text);
                case "friendly_name" -> resource.put("friendlyName", text);
                case "default_rounding_mode" -> resource.put("defaultRoundingMode", text);
                case "kms_key_name" ->
                    resource.put("encryptionConfiguration", Doc.of("kmsKeyName", text));
                case "max_time_travel_hours" -> resource.put("maxTimeTravelHours", value.text());
                case "require_partition_filter" ->
                    resource.put("requirePartitionFilter", Boolean.valueOf(value.text()));
                case CHANGE_HISTORY -> resource.put(name, Boolean.valueOf(value.text()));
                case "partition_expiration_days" ->
                    resource
                        .child("timePartitioning")
                        .set(
                            "expirationMs",
                            value.is("NullLiteral")
                                ? null
                                : Long.toString(
                                    (long) (Double.parseDouble(value.text()) * 86_400_000)));
                case "expiration_timestamp" ->
                    resource.set(
                        "expirationTime",
                        value.is("NullLiteral")
                            ? null
                            : Long.toString(
                                OffsetDateTime.parse(
                                        value
                                            .child("string_literal")
                                            .string("string_value")
                                            .replace(' ', 'T'))
                                    .toInstant()
                                    .toEpochMilli()));
                case "labels" -> {
                  Doc labels = new Doc();
                  value.children("elements").stream()
                      .map(pair -> pair.children("field_expressions"))
                      .forEach(
                          pair ->
                              labels.put(
                                  pair.get(0).string("string_value"),
                                  pair.get(1).string("string_value")));
                  resource.put("labels", labels);
                }
                default -> throw ApiError.invalid("Unknown option: " + name);
              }
            });
  }

  static void layOut(Tree statement, Doc table) {
    for (Tree expression : statement.children("partition_by", "partitioning_expressions")) {
      List<Tree> arguments = expression.children("arguments");
      String column = (arguments.isEmpty() ? expression : arguments.get(0)).name();
      Doc field = table.child("schema").field(column);
      String form =
          (arguments.isEmpty() ? "" : expression.child("function").name())
              + "("
              + (field == null ? column : field.text("type"))
              + ")";
      String unit = arguments.size() == 2 ? arguments.get(1).text() : "DAY";
      if (form.equals("RANGE_BUCKET(INTEGER)")) {
        List<Tree> range = arguments.get(1).children("arguments");
        table.put(
            "rangePartitioning",
            Doc.of("field", column)
                .with(
                    "range",
                    Doc.of("start", range.get(0).text())
                        .with("end", range.get(1).text())
                        .with("interval", range.get(2).text())));
      } else if (form.matches(
              "\\((_PARTITIONDATE|DATE)\\)|(DATE|TIMESTAMP_TRUNC)\\((_PARTITIONTIME|TIMESTAMP)\\)|(DATE|DATETIME_TRUNC)\\(DATETIME\\)")
          || (form.equals("DATE_TRUNC(DATE)") && unit.matches("MONTH|YEAR"))) {
        table.put("timePartitioning", Doc.of("type", unit, "field", field == null ? null : column));
      } else {
        throw ApiError.invalid(
            "PARTITION BY expression must be one of the supported forms, not " + expression.text());
      }
    }
    List<String> clustering =
        statement.children("cluster_by", "clustering_expressions").stream()
            .map(Tree::name)
            .toList();
    table.set("clustering", clustering.isEmpty() ? null : Doc.of("fields", clustering));
    checkClustering(table);
  }

  static void checkClustering(Doc table) {
    List<?> names = table.child("clustering").list("fields");
    for (Object name : names) {
      Doc field = table.child("schema").field(name.toString());
      if (field == null
          || names.size() > 4
          || field.text("type").matches("FLOAT|BYTES|TIME|JSON|RECORD")) {
        throw ApiError.invalid("The field specified for clustering is invalid: " + name);
      }
    }
  }
}
