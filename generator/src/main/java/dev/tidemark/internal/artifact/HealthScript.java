package dev.tidemark.internal.artifact;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Health;
import dev.tidemark.internal.query.HealthQueries;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Literals;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Durations;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A script for a scheduled query, which raises an error that lists what is wrong. */
final class HealthScript implements Feature {
  /** How long a new consumer may wait for its first call. */
  private static final Duration FIRST_CALL = Duration.ofDays(2);

  @Override
  public List<Draft> drafts(Subject subject) {
    Descriptor descriptor = subject.descriptor();
    Health health = descriptor.health();
    if (health == null) {
      return List.of();
    }
    Map<String, Object> facts = new HashMap<>(Map.of("table", descriptor.name().toString()));
    if (health.quietFor() != null) {
      facts.put(
          "quiet",
          Map.of(
              "rows",
              HealthQueries.freshRows(descriptor, health.quietFor()),
              "length",
              Durations.words(health.quietFor())));
    }
    Duration buffer = descriptor.effectiveBuffer();
    if (health.maxBeyondBuffer() != null && buffer != null) {
      facts.put(
          "late",
          share(HealthQueries.shareBeyondBuffer(descriptor, buffer), health.maxBeyondBuffer()));
      facts.put("buffer", Durations.words(buffer));
    }
    String unreadable = HealthQueries.shareUnreadable(descriptor);
    if (health.maxUnreadable() != null && unreadable != null) {
      facts.put("unreadable", share(unreadable, health.maxUnreadable()));
    }
    String timeless = HealthQueries.shareWithoutOwnTime(descriptor);
    if (health.maxUnreadable() != null && timeless != null) {
      facts.put(
          "timeless",
          Map.of(
              "query",
              timeless,
              "times",
              requireNonNull(descriptor.eventTime()).ownTimes().stream()
                  .map(Clock::toString)
                  .collect(joining(" or "))));
    }
    Duration margin = health.watermarkMargin();
    if (margin != null) {
      facts.put("margin", Durations.words(margin));
      facts.put(
          "oldest",
          Literals.interval(subject.project().timeTravel(descriptor.name()).minus(margin)));
    }
    Duration maxLag = health.maxLag();
    if (maxLag != null) {
      facts.put(
          "lag", Map.of("interval", Literals.interval(maxLag), "words", Durations.words(maxLag)));
    }
    facts.put(
        "first_call",
        Map.of("interval", Literals.interval(FIRST_CALL), "words", Durations.words(FIRST_CALL)));
    facts.put("consumers", subject.consumers().stream().map(HealthScript::consumer).toList());
    return List.of(
        Draft.script(descriptor, "health")
            .note(
                "It raises an error that says what is wrong with the table, or else does nothing.")
            .after("_health.ftl")
            .with("facts", facts));
  }

  private static Map<String, Object> share(String query, BigDecimal allowed) {
    return Map.of(
        "query", query, "limit", allowed.toPlainString(), "percent", Text.percent(allowed));
  }

  private static Map<String, Object> consumer(BoundConsumer consumer) {
    return Map.of(
        "name",
        consumer.spec().name(),
        "watermark",
        Identifiers.quote(consumer.watermark()),
        "backfill",
        consumer.spec().start() == ConsumerSpec.Start.BACKFILL);
  }
}
