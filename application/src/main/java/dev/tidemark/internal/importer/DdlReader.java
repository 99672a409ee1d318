package dev.tidemark.internal.importer;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.load.ProjectLoader;
import dev.tidemark.internal.load.read.SchemaFile;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.syntax.Token;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Values;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads what follows CREATE TABLE as a table resource. It needs no SQL engine. */
final class DdlReader {
  private static final Map<String, String> TEXT_OPTIONS =
      Map.of(
          "description",
          "description",
          "friendly_name",
          "friendlyName",
          "default_rounding_mode",
          "defaultRoundingMode");

  private final DdlCursor sql;
  private final Location start;
  private final Map<String, Node.Entry> resource = new LinkedHashMap<>();

  DdlReader(DdlCursor sql, Location start) {
    this.sql = sql;
    this.start = start;
  }

  @Nullable Candidate table(Placeholders placeholders, Problems problems) {
    sql.take("IF NOT EXISTS");
    String path = placeholders.fillName(sql.path());
    ObjectName name;
    try {
      name =
          ProjectLoader.tableName(
              path.contains(".") ? path : Candidate.DEFAULT_DATASET + "." + path);
    } catch (BadValue bad) {
      throw placeholders.explain(path, bad);
    }
    if (sql.take("CLONE")) {
      problems.warning(
          start,
          name.brief() + " is left out: the statement of a clone lists no columns",
          "import its live dataset");
      sql.skipStatement();
      return null;
    }
    if (!sql.tokens.peek().is("(")) {
      throw sql.isAtTemplate()
          ? sql.unexpected("'('")
          : sql.fault(
              "this statement does not list the table's columns",
              "BigQuery prints them in the column ddl of INFORMATION_SCHEMA.TABLES");
    }
    DdlColumns columns = new DdlColumns(sql);
    put("schema", start, Nodes.mapping(start, "fields", columns.read()));
    put(
        "tableReference",
        start,
        Nodes.mapping(
            start,
            "projectId",
            name.project(),
            "datasetId",
            name.dataset(),
            "tableId",
            name.name()));
    if (columns.constraint != null) {
      put("tableConstraints", columns.constraint, "keys");
    }
    clauses();
    SchemaFile schema = SchemaFile.of(new Node.Mapping(resource, start), problems);
    return schema == null ? null : Candidate.named(schema, name, !path.contains("."));
  }

  private void clauses() {
    while (!sql.tokens.isAtEnd() && !sql.take(";") && !sql.tokens.peek().is("CREATE")) {
      Location at = sql.here();
      if (sql.take("PARTITION BY")) {
        partitioning(at);
      } else if (sql.take("CLUSTER BY")) {
        List<String> names = new ArrayList<>();
        do {
          names.add(sql.name());
        } while (sql.take(","));
        put("clustering", at, Nodes.mapping(at, "fields", names));
      } else if (sql.take("OPTIONS")) {
        sql.options(this::option);
      } else if (sql.take("DEFAULT COLLATE")) {
        put("defaultCollation", at, sql.string());
      } else if (sql.take("WITH CONNECTION")) {
        put("biglakeConfiguration", at, sql.path());
      } else if (sql.take("AS")) {
        sql.skipStatement();
        return;
      } else {
        throw sql.unexpected("PARTITION BY, CLUSTER BY, OPTIONS or a semicolon");
      }
    }
  }

  private void partitioning(Location at) {
    String first = sql.name();
    boolean call = sql.take("(");
    String column = call ? sql.name() : first;
    String function = call ? Text.upper(first) : "DATE";
    if (function.equals("RANGE_BUCKET")) {
      sql.expect(", GENERATE_ARRAY (");
      String from = sql.number();
      sql.expect(",");
      put(
          "rangePartitioning",
          at,
          Nodes.mapping(
              at,
              "field",
              column,
              "range",
              Nodes.mapping(
                  at,
                  "start",
                  from,
                  "end",
                  sql.number(),
                  "interval",
                  sql.take(",") ? sql.number() : "1")));
      sql.expect(")");
    } else if (function.matches("DATE|(DATE|DATETIME|TIMESTAMP)_TRUNC")) {
      String unit = !function.equals("DATE") && sql.take(",") ? sql.name() : "DAY";
      put(
          "timePartitioning",
          at,
          Nodes.mapping(
              at,
              "type",
              unit,
              "field",
              Text.upper(column).startsWith("_PARTITION") ? null : column));
    } else {
      throw sql.fault(
          "BigQuery can't partition by " + first,
          "it takes DATE, DATE_TRUNC, DATETIME_TRUNC, TIMESTAMP_TRUNC and RANGE_BUCKET");
    }
    if (call) {
      sql.expect(")");
    }
  }

  private void option(String name) {
    Location at = sql.here();
    switch (name) {
      case "labels" -> put("labels", at, labels(at));
      case "kms_key_name" ->
          put("encryptionConfiguration", at, Nodes.mapping(at, "kmsKeyName", sql.string()));
      case "require_partition_filter" -> put("requirePartitionFilter", at, Values.flag(sql.name()));
      case "expiration_timestamp" -> {
        sql.take("TIMESTAMP");
        String time = sql.tokens.peek().kind() == Token.Kind.STRING ? sql.string() : "";
        if (!time.matches("(?i).*:.*(Z|UTC|[-+]\\d\\d(:?\\d\\d)?)")) {
          throw sql.fault(
              "this expiry is not one instant: it depends on when the statement runs, or on a"
                  + " default time zone",
              "write it like TIMESTAMP '2030-01-01 00:00:00 UTC', or remove it");
        }
        put("expirationTime", at, Values.instant(time).toEpochMilli());
      }
      case "partition_expiration_days" -> partitionExpiry(at);
      default ->
          put(
              TEXT_OPTIONS.getOrDefault(name, name),
              at,
              TEXT_OPTIONS.containsKey(name) ? sql.string() : sql.skipValue());
    }
  }

  private void partitionExpiry(Location at) {
    String days = sql.number();
    Node.Entry partitioning = resource.get("timePartitioning");
    if (partitioning == null
        || !(partitioning.value() instanceof Node.Mapping time)
        || !days.matches("\\d{1,6}(\\.\\d*)?")) {
      throw sql.fault(
          "partition_expiration_days needs a number of days, and time partitions before it",
          "add PARTITION BY, or remove the option");
    }
    put(
        "timePartitioning",
        partitioning.keyAt(),
        time.with("expirationMs", Nodes.of(Math.round(Double.parseDouble(days) * 86_400_000), at)));
  }

  private Node labels(Location at) {
    Node.Mapping labels = Node.Mapping.empty(at);
    sql.textUntil(token -> token.is("["));
    sql.expect("[");
    while (!sql.take("]")) {
      sql.take("STRUCT");
      sql.expect("(");
      String key = sql.string();
      sql.expect(",");
      labels = labels.with(key, Nodes.of(sql.string(), at));
      sql.expect(")");
      sql.take(",");
    }
    return labels;
  }

  private void put(String key, Location at, Object value) {
    resource.put(key, new Node.Entry(at, Nodes.of(value, at)));
  }
}
