package dev.tidemark.internal.sandbox.zeta;

import static java.util.Objects.requireNonNull;

import com.google.zetasql.ZetaSQLType.TypeProto;
import com.google.zetasql.ZetaSQLValue.ValueProto;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A table as its CREATE statement defines it. */
public record TableSchema(List<Definition> columns, @Nullable Partitioning partitioning) {
  public static final String ROW_ID = "_tidemark_row";
  public static final String PARTITION_DATE = "_PARTITIONDATE";

  /** A column, with ZetaSQL's annotations for NOT NULL and type parameters. */
  public record Definition(
      String name, TypeProto type, @Nullable Tree annotations, @Nullable String defaultSql) {
    public static Definition of(Tree resolved) {
      Tree value = resolved.find("default_value");
      return new Definition(
          resolved.string("name"),
          requireNonNull(resolved.value("type", TypeProto.parser())),
          resolved.find("annotations"),
          value == null ? null : value.string("sql"));
    }

    /** The columns of a list such as that of a CREATE TABLE. */
    public static List<Definition> parse(String columns) {
      return Zeta.analyse("CREATE TABLE t (" + columns + ")", new Scope())
          .get()
          .children("column_definition_list")
          .stream()
          .map(Definition::of)
          .toList();
    }
  }

  public record Partitioning(
      String column,
      Partition.Granularity granularity,
      Partition.@Nullable Range range,
      @Nullable Duration expiry,
      boolean requiresFilter) {
    public boolean isByIngestionTime() {
      return column.equals(Partition.PSEUDO_COLUMN);
    }

    /** The same with the options that a statement sets. */
    public Partitioning with(Tree statement) {
      Map<String, String> options = new HashMap<>();
      statement
          .children("options_list", "options_entries")
          .forEach(
              option ->
                  options.put(
                      Text.lower(option.child("name").name()), option.child("value").text()));
      String days = options.get("partition_expiration_days");
      return new Partitioning(
          column,
          granularity,
          range,
          days == null
              ? expiry
              : days.matches("\\d+(\\.\\d+)?")
                  ? Duration.ofSeconds(Math.round(Double.parseDouble(days) * 86_400))
                  : null,
          Boolean.parseBoolean(
              options.getOrDefault("require_partition_filter", String.valueOf(requiresFilter))));
    }

    /** The start of a time's partition. Those that BigQuery puts together give null. */
    public @Nullable Instant partitionOf(ValueProto value) {
      Instant time = value.hasInt64Value() ? null : Types.instant(value);
      int year = time == null ? 0 : time.atOffset(ZoneOffset.UTC).getYear();
      return time == null || year < 1960 || year > 2159 ? null : granularity.truncate(time);
    }

    /** Equal for the values of one partition, be they times or whole numbers. */
    public Optional<Object> idOf(ValueProto value) {
      if (range == null) {
        return Optional.ofNullable(partitionOf(value));
      }
      long number = value.getInt64Value();
      return value.hasInt64Value() && number >= range.start() && number < range.end()
          ? Optional.of((number - range.start()) / range.interval())
          : Optional.empty();
    }

    public boolean isExpired(ValueProto value, Instant now) {
      Instant time = expiry == null ? null : Types.instant(value);
      // A partition expires that long after it ends.
      return time != null && time.isBefore(granularity.truncate(now.minus(expiry)));
    }
  }

  public static TableSchema of(Tree parsed, Tree resolved) {
    List<Definition> columns =
        resolved.children("column_definition_list").stream().map(Definition::of).toList();
    List<Tree> expressions = parsed.children("partition_by", "partitioning_expressions");
    return new TableSchema(
        columns, expressions.isEmpty() ? null : partitioning(expressions.get(0), parsed));
  }

  /** That of a table which a query's result has made. */
  public static TableSchema of(Rows result) {
    return new TableSchema(
        result.headings().stream()
            .map(each -> new Definition(each.name(), each.type(), null, null))
            .toList(),
        null);
  }

  private static Partitioning partitioning(Tree expression, Tree statement) {
    List<Tree> arguments = expression.children("arguments");
    String column = (arguments.isEmpty() ? expression : arguments.get(0)).name();
    String unit =
        arguments.size() == 2 && arguments.get(1).is("PathExpression")
            ? arguments.get(1).name()
            : "DAY";
    return new Partitioning(
            Text.upper(column).startsWith("_PARTITION") ? Partition.PSEUDO_COLUMN : column,
            Arrays.stream(Partition.Granularity.values())
                .filter(each -> each.name().equalsIgnoreCase(unit))
                .findFirst()
                .orElseThrow(() -> new SqlError("BigQuery can't partition by " + unit)),
            rangeOf(expression),
            null,
            false)
        .with(statement);
  }

  private static Partition.@Nullable Range rangeOf(Tree expression) {
    List<Long> bounds =
        expression.children("arguments").stream()
            .filter(argument -> argument.is("FunctionCall"))
            .flatMap(array -> array.children("arguments").stream())
            .map(number -> Long.parseLong(number.text()))
            .toList();
    return bounds.size() < 2
        ? null
        : new Partition.Range(bounds.get(0), bounds.get(1), bounds.size() > 2 ? bounds.get(2) : 1);
  }

  boolean requiresFilter() {
    return partitioning != null && partitioning.requiresFilter();
  }

  public boolean isByIngestionTime() {
    return partitioning != null && partitioning.isByIngestionTime();
  }

  public List<Rows.Heading> headings() {
    return columns.stream().map(column -> new Rows.Heading(column.name(), column.type())).toList();
  }

  /** The row's id comes last. */
  public List<Rows.Heading> headingsWithPseudoColumns() {
    List<Rows.Heading> headings = new ArrayList<>(headings());
    if (partitioning != null && partitioning.isByIngestionTime()) {
      headings.add(new Rows.Heading(Partition.PSEUDO_COLUMN, Types.TIMESTAMP));
      if (partitioning.granularity() == Partition.Granularity.DAY) {
        headings.add(new Rows.Heading(PARTITION_DATE, Types.DATE));
      }
    }
    headings.add(new Rows.Heading(ROW_ID, Types.INT64));
    return headings;
  }
}
