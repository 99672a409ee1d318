package dev.tidemark.internal.load.read;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.keys.Accepted;
import dev.tidemark.internal.keys.ConsumerKeys;
import dev.tidemark.internal.keys.Fields;
import dev.tidemark.internal.model.AuditSchedule;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.HistorySpec;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Risk;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.model.TableName;
import dev.tidemark.internal.model.UnnestSpec;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.rules.NameRules;
import dev.tidemark.internal.syntax.RowExpression;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Values;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the consumers that a section lists. One with an error is left out. */
final class ConsumerReader {

  private static final long MAX_AUDITED_DAYS = 36_500;

  private ConsumerReader() {}

  static List<ConsumerSpec> read(
      Fields section, ObjectName written, Naming naming, Set<Risk> accepted) {
    return section.sections("consumers", ConsumerKeys.CONSUMER).stream()
        .map(fields -> spec(fields, written, naming, Accepted.read(fields, accepted)))
        .filter(Objects::nonNull)
        .toList();
  }

  private static @Nullable ConsumerSpec spec(
      Fields fields, ObjectName source, Naming naming, Set<Risk> accepted) {
    String hint = "write {name: hourly, into: mart.events}";
    String name = fields.parse(fields.required("name", hint), NameRules::routine);
    TableName into = naming.into(fields, hint, source);
    Duration lag = requireNonNullElse(fields.duration("lag"), Duration.ZERO);
    Duration maxWindow = fields.duration("max_window");
    ConsumerSpec.Start start = fields.keyword("start", ConsumerSpec.Start.class);
    UserSqlReader sql = new UserSqlReader(naming, accepted, fields.problems());
    UserSql where = sql.read(fields.scalar("where"), RowExpression::require);
    Map<String, ConsumerSpec.Selection> select = new LinkedHashMap<>();
    fields
        .entries("select")
        .forEach(
            (column, entry) -> {
              if (entry.value() instanceof Node.Scalar expression) {
                select.put(
                    column,
                    new ConsumerSpec.Selection(
                        expression.isNone() ? null : sql.read(expression, RowExpression::require),
                        entry.keyAt()));
              } else {
                fields
                    .problems()
                    .error(
                        entry.value().at(),
                        "'" + column + "' takes one SQL expression",
                        "quote it");
              }
            });
    if (name == null || into == null) {
      return null;
    }
    return new ConsumerSpec(
        name,
        into,
        fields.flag("of_union"),
        lag,
        maxWindow,
        start,
        fields.keyword("partition_by", ConsumerSpec.PartitionBy.class),
        where,
        unnest(fields.section("unnest")),
        Collections.unmodifiableMap(select),
        checks(fields, sql),
        fields.statedKeyword("lookups", ConsumerSpec.Lookups.class),
        fields.statedKeyword("rewrites", ConsumerSpec.Rewrites.class),
        fields.statedKeyword("old_rows", ConsumerSpec.OldRows.class),
        audit(fields.section("audit")),
        history(fields.section("history"), source, naming),
        SessionsReader.read(fields, source, sql),
        RollupReader.read(fields, source, sql),
        fields.flag("log"),
        fields.duration("schedule"),
        accepted,
        naming.environment() == null ? null : naming.environment().name(),
        fields.at("name"));
  }

  private static List<RowCheck> checks(Fields consumer, UserSqlReader expressions) {
    String hint = "write {name: has_total, sql: total >= 0}";
    Map<String, RowCheck> checks = new LinkedHashMap<>();
    for (Fields fields : consumer.sections("checks", ConsumerKeys.CHECK)) {
      String name = fields.parse(fields.required("name", hint), NameRules::check);
      UserSql sql = expressions.read(fields.required("sql", hint), RowExpression::require);
      RowCheck.Otherwise otherwise = fields.keyword("else", RowCheck.Otherwise.class);
      if (name != null
          && sql != null
          && checks.putIfAbsent(
                  Text.lower(name), new RowCheck(name, sql, otherwise, fields.at("name")))
              != null) {
        fields.error(
            "name", "there is already a check '" + name + "'", "give each check a name of its own");
      }
    }
    return List.copyOf(checks.values());
  }

  private static @Nullable UnnestSpec unnest(@Nullable Fields fields) {
    Node.Scalar column =
        fields == null
            ? null
            : fields.required("column", "write unnest: {column: items, as: item}");
    return fields == null || column == null
        ? null
        : new UnnestSpec(
            column.text(),
            fields.parse("path", JsonPaths::relative),
            requireNonNull(fields.valueOrDefault("as", NameRules::column)),
            column.at());
  }

  private static @Nullable HistorySpec history(
      @Nullable Fields fields, ObjectName source, Naming naming) {
    TableName into =
        fields == null
            ? null
            : naming.into(fields, "write history: {into: mart.orders_history}", source);
    return fields == null || into == null
        ? null
        : new HistorySpec(into, RollupReader.groups(fields, "track"), fields.at());
  }

  private static @Nullable AuditSchedule audit(@Nullable Fields fields) {
    Duration every = fields == null ? null : fields.duration("schedule");
    return fields == null || every == null
        ? null
        : new AuditSchedule(
            every,
            requireNonNull(fields.valueOrDefault("days", ConsumerReader::days)),
            fields.at());
  }

  private static long days(String text) {
    long days = Values.integer(text);
    if (days < 1 || days > MAX_AUDITED_DAYS) {
      throw new BadValue(
          "an audit can't cover " + text + " days",
          "choose a number from 1 to " + Text.number(MAX_AUDITED_DAYS));
    }
    return days;
  }
}
