package dev.tidemark.internal.load;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.keys.Fields;
import dev.tidemark.internal.keys.Section;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Health;
import dev.tidemark.internal.model.Lookback;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.TableName;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.rules.NameRules;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.syntax.Lexer;
import dev.tidemark.internal.syntax.Token;
import dev.tidemark.internal.value.Durations;
import dev.tidemark.internal.value.Values;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the keys about a table's commit history: appends, consumers, changes and health. */
final class HistoryReader {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Duration DAY = Duration.ofDays(1);

  private HistoryReader() {}

  static @Nullable Appends appends(Fields descriptor, ObjectName written, Naming naming) {
    Fields section = descriptor.section("appends", Section.APPENDS);
    if (section == null) {
      return null;
    }
    List<ConsumerSpec> consumers = new ArrayList<>();
    for (Node node : section.list("consumers")) {
      Fields fields = Fields.of(node, Section.CONSUMER, section.problems());
      ConsumerSpec spec = fields == null ? null : spec(fields, written, naming);
      if (spec != null) {
        consumers.add(spec);
      }
    }
    return new Appends(lookback(section), List.copyOf(consumers), section.at());
  }

  private static @Nullable ConsumerSpec spec(Fields fields, ObjectName source, Naming naming) {
    String hint = "write {name: hourly, into: mart.events}";
    String name = fields.parse(fields.required("name", hint), NameRules::routine);
    ObjectName into =
        fields.parse(
            fields.required("into", hint),
            text -> naming.table(DescriptorReader.expand(text, source)));
    Duration lag =
        requireNonNullElse(
            fields.unlessOff("lag", Durations::parse, Duration.ofMinutes(1)), Duration.ZERO);
    Duration maxWindow = fields.unlessOff("max_window", Durations::parsePositive, DAY);
    ConsumerSpec.Start start = fields.keyword("start", ConsumerSpec.Start.BACKFILL);
    UserSql where = sql(fields, fields.scalar("where"));
    Map<String, ConsumerSpec.Selection> select = new LinkedHashMap<>();
    fields
        .entries("select")
        .forEach(
            (column, entry) -> {
              if (entry.value() instanceof Node.Scalar expression) {
                select.put(
                    column,
                    new ConsumerSpec.Selection(
                        expression.isNone() ? null : sql(fields, expression), entry.keyAt()));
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
        new TableName(into, naming.owned(into), fields.at("into")),
        lag,
        maxWindow,
        start,
        where,
        Collections.unmodifiableMap(select),
        fields.at("name"));
  }

  private static @Nullable UserSql sql(Fields fields, Node.@Nullable Scalar scalar) {
    return scalar == null
        ? null
        : fields.parse(
            scalar, text -> new UserSql(onOneRow(Expressions.contained(text)), scalar.at()));
  }

  /** Inside a subquery, over an array for example, a window is fine. */
  private static String onOneRow(String sql) {
    List<Token> tokens = Lexer.tokens(sql);
    boolean window =
        IntStream.range(1, tokens.size())
            .anyMatch(i -> tokens.get(i).is("OVER") && tokens.get(i - 1).is(")"));
    if (window && tokens.stream().noneMatch(token -> token.is("SELECT"))) {
      throw new BadValue(
          "a window function here would depend on where the batches fall",
          "compute it in a view on the target");
    }
    return sql;
  }

  static @Nullable Lookback changes(Fields descriptor) {
    Fields section = descriptor.section("changes", Section.CHANGES);
    return section == null ? null : lookback(section);
  }

  private static @Nullable Lookback lookback(Fields section) {
    Duration length = section.unlessOff("lookback", Durations::parsePositive, HOUR);
    return length == null ? null : new Lookback(length, section.at("lookback"));
  }

  static @Nullable Health health(Fields descriptor) {
    Fields section = descriptor.section("health", Section.HEALTH);
    if (section == null) {
      return null;
    }
    return new Health(
        section.unlessOff("quiet_for", Durations::parsePositive, DAY),
        section.unlessOff("max_beyond_buffer", Values::share, new BigDecimal("0.001")),
        section.unlessOff("watermark_margin", Durations::parse, DAY),
        section.at());
  }
}
