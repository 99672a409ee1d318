package dev.tidemark.internal.artifact;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.KnownDifference;
import dev.tidemark.internal.delivery.plan.RunLog;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Health;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.query.HealthQueries;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Literals;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Durations;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A script for a scheduled query, which raises an error that lists what is wrong. */
final class HealthScript implements Feature {
  /** How long a new consumer may wait for its first call. */
  private static final Duration FIRST_CALL = Duration.ofDays(2);

  @Override
  public List<Draft> drafts(Subject subject) {
    Descriptor table = subject.descriptor();
    return table.health() == null
        ? List.of()
        : List.of(
            withChecks(
                Draft.script(table, "health"), table, subject.consumers(), subject.project()));
  }

  static ObjectName nameFor(Descriptor table) {
    return table.stem().withSuffix("health");
  }

  /** The same SQL as a schedule runs it, without the note that nothing deploys it. */
  static Draft scheduled(Descriptor table, List<ConsumerPlan> consumers, Project project) {
    return withChecks(Draft.scheduledScript(table, "health", "health"), table, consumers, project);
  }

  private static Draft withChecks(
      Draft draft, Descriptor table, List<ConsumerPlan> consumers, Project project) {
    List<Map<String, String>> checks = new ArrayList<>(ofRows(table));
    consumers.forEach(consumer -> checks.addAll(ofConsumer(consumer, project)));
    return draft
        .note("It raises an error that says what is wrong with the table, or else does nothing.")
        .with("heading", Literals.string(table.name() + " is unhealthy."))
        .with("scan", scan(table))
        .with("checks", checks);
  }

  private static List<Map<String, String>> ofRows(Descriptor table) {
    Health health = requireNonNull(table.health());
    List<Map<String, String>> checks = new ArrayList<>();
    if (health.quietFor() != null) {
      checks.add(
          check(
              "NOT EXISTS " + subquery(HealthQueries.freshRows(table, health.quietFor())),
              "No row has arrived for " + Durations.words(health.quietFor()) + "."));
    }
    List<HealthQueries.Share> shares = sharesOf(table);
    for (HealthQueries.Share share : shares) {
      String measure =
          shares.size() == 1
              ? subquery(HealthQueries.shares(table, shares))
              : "tidemark_shares." + share.field();
      checks.add(
          switch (share) {
            case BEYOND_BUFFER ->
                share(
                    measure,
                    requireNonNull(health.maxBeyondBuffer()),
                    "arrived beyond the buffer of "
                        + Durations.words(requireNonNull(table.effectiveBuffer())));
            case UNREADABLE ->
                share(
                    measure,
                    requireNonNull(health.maxUnreadable()),
                    "have a time that is unreadable, or before 1971");
            case TIMELESS ->
                check(
                    measure + " = 1",
                    "No row of the last day has "
                        + requireNonNull(table.eventTime()).ownTimes().stream()
                            .map(Clock::toString)
                            .collect(joining(" or "))
                        + ", so all count as on time. Check that path.");
          });
    }
    return checks;
  }

  private static List<HealthQueries.Share> sharesOf(Descriptor table) {
    Health health = requireNonNull(table.health());
    return Stream.of(HealthQueries.Share.values())
        .filter(
            share ->
                share.concerns(table)
                    && (share == HealthQueries.Share.BEYOND_BUFFER
                            ? health.maxBeyondBuffer()
                            : health.maxUnreadable())
                        != null)
        .toList();
  }

  /** The statements that measure several shares at once; nothing for fewer. */
  private static String scan(Descriptor table) {
    List<HealthQueries.Share> shares = sharesOf(table);
    return shares.size() < 2
        ? ""
        : shares.stream()
                .map(share -> share.field() + " FLOAT64")
                .collect(joining(", ", "DECLARE tidemark_shares STRUCT<", ">;"))
            + "\n\nSET tidemark_shares = "
            + subquery(HealthQueries.shares(table, shares))
            + ";";
  }

  private static List<Map<String, String>> ofConsumer(ConsumerPlan plan, Project project) {
    BoundConsumer consumer = plan.consumer();
    Health health = requireNonNull(consumer.source().health());
    String watermark = Identifiers.quote(consumer.watermark());
    String subject = "The consumer " + consumer.spec().name();
    String position = "IFNULL(watermark, created_at)";
    List<Map<String, String>> checks = new ArrayList<>();
    checks.add(
        check(
            "NOT EXISTS (SELECT 1 FROM "
                + watermark
                + "\n  WHERE watermark IS NOT NULL OR created_at >= "
                + ago(FIRST_CALL)
                + ")",
            "%s has not run since it was deployed, over %s ago. Schedule it."
                .formatted(subject, Durations.words(FIRST_CALL))));
    for (KnownDifference cause : KnownDifference.of(plan)) {
      checks.add(
          check(
              "EXISTS (SELECT 1 FROM "
                  + watermark
                  + " WHERE "
                  + Literals.string(cause.word())
                  + " IN UNNEST("
                  + KnownDifference.COLUMN
                  + "))",
              cause.message(consumer)));
    }
    Duration maxLag = health.maxLagOf(consumer.spec());
    if (maxLag != null) {
      checks.add(
          check(
              isOlder(position, watermark, maxLag),
              subject + " is more than " + Durations.words(maxLag) + " behind."));
    }
    Table log = plan.runLog();

    Table rejected = plan.rejected();
    if (log != null && rejected != null && health.maxRejected() != null) {
      checks.add(
          share(
              subquery(
                  "SELECT SAFE_DIVIDE(SUM("
                      + RunLog.REJECTED
                      + "), SUM(rows_read))\nFROM "
                      + Identifiers.quote(log.name())
                      + "\nWHERE kind IN ('backfill', 'append') AND delivered_at >= "
                      + ago(Duration.ofDays(1))),
              health.maxRejected(),
              "were set aside in " + rejected.brief()));
    }
    if (log != null && consumer.outlivesTarget()) {
      // Twice the check's own interval, so that no row falls between two runs.
      Duration since =
          Collections.max(
              List.of(
                  Duration.ofDays(1),
                  requireNonNullElse(health.schedule(), Duration.ZERO).multipliedBy(2)));
      checks.add(
          check(
              "EXISTS (SELECT 1 FROM "
                  + Identifiers.quote(log.name())
                  + "\n  WHERE "
                  + RunLog.UNCOUNTED
                  + " > 0 AND delivered_at >= "
                  + ago(since)
                  + ")",
              String.format(
                  "%s got rows that a rollup can't count, because their period has expired from %s."
                      + " See %s in %s, and raise that table's expire_after.",
                  subject, consumer.target().brief(), RunLog.UNCOUNTED, log.brief())));
    }
    Duration margin = health.watermarkMargin();
    if (margin != null && consumer.shards() == null) {
      checks.add(
          check(
              isOlder(
                  consumer.backfills() ? "watermark" : position,
                  watermark,
                  project.timeTravel(consumer).minus(margin)),
              "%s has less than %s of time travel left. Run it now."
                  .formatted(subject, Durations.words(margin))));
    }
    return checks;
  }

  private static String isOlder(String time, String table, Duration age) {
    return "(SELECT " + time + " FROM " + table + ")\n  < " + ago(age);
  }

  private static String ago(Duration length) {
    return "TIMESTAMP_SUB(tidemark_now, " + Literals.interval(length) + ")";
  }

  private static String subquery(String query) {
    return "(" + Text.indent("\n" + query, 2) + "\n)";
  }

  private static Map<String, String> check(String condition, String message) {
    return Map.of("measure", "", "condition", condition, "message", Literals.string(message));
  }

  private static Map<String, String> share(String measure, BigDecimal allowed, String what) {
    return Map.of(
        "measure",
        measure,
        "condition",
        "tidemark_measure > " + allowed.toPlainString(),
        "message",
        "FORMAT('%.3f%%', 100 * tidemark_measure) || "
            + Literals.string(
                " of the rows of the last day "
                    + what
                    + "; "
                    + Text.percent(allowed)
                    + " is allowed."));
  }
}
