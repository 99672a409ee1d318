package dev.tidemark.internal.artifact;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Short hashes of what a descriptor means. They don't change with layout, or with Tidemark's SQL.
 */
final class Fingerprints {
  private Fingerprints() {}

  /** Everything that decides which rows a consumer delivers, and with which values. */
  static String ofRows(BoundConsumer consumer) {
    Descriptor source = consumer.source();
    List<Object> facts = new ArrayList<>(List.of(text(consumer.spec().where())));
    source
        .computed()
        .forEach(each -> facts.addAll(List.of(each.column().name(), text(each.sql()))));
    consumer.assignments().stream()
        .sorted(Comparator.comparing(each -> Text.lower(each.target().name())))
        .forEach(
            each ->
                facts.add(
                    each.target().name()
                        + "="
                        + (each instanceof BoundConsumer.Computed computed
                            ? text(computed.sql())
                            : ((BoundConsumer.Copied) each).from().name())));
    EventTime rule = source.eventTime();
    if (rule != null) {
      rule.inputs()
          .forEach(
              clock -> facts.add(Arrays.asList(clock, clock.unit(), clock.zone(), clock.format())));
      facts.add(
          Arrays.asList(
              rule.original(),
              rule.sent(),
              rule.withoutSent(),
              rule.ignoreSkewUnder(),
              rule.maxFuture(),
              rule.capPreferred(),
              rule.timeZone()));
    }
    Dedupe dedupe = source.dedupe();
    if (dedupe != null) {
      facts.add(
          List.of(
              dedupe.key(), dedupe.nulls(), dedupe.keep(), dedupe.orderBy(), dedupe.tieBreak()));
    }
    return hash(facts);
  }

  private static String text(@Nullable UserSql sql) {
    return sql == null ? "" : Expressions.compact(sql.text());
  }

  private static String hash(List<Object> facts) {
    return UUID.nameUUIDFromBytes(facts.toString().getBytes(UTF_8)).toString().substring(24);
  }

  /** Everything that decides a rollup's rows, given those of the target. */
  static String of(BoundConsumer consumer, Rollup rollup) {
    List<Object> facts =
        new ArrayList<>(
            List.of(
                consumer.target().name(),
                rollup.time().name(),
                rollup.spec().every(),
                rollup.zone(),
                rollup.by(),
                text(rollup.spec().where())));
    rollup
        .spec()
        .measures()
        .forEach(
            each ->
                facts.addAll(
                    List.of(each.column().name(), each.column().typeName(), text(each.sql()))));
    return hash(facts);
  }

  static String ofPeriods(Rollup rollup) {
    return hash(List.of(rollup.spec().every(), rollup.zone()));
  }
}
