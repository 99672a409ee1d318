package dev.tidemark.internal.rules;

import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Cron;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Health;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;

/** Checks a descriptor's schedules, and what it authorises. */
record OperationRules(Descriptor descriptor, Project project, Problems problems) {
  void check() {
    Health health = descriptor.health();
    if (health != null && health.schedule() != null) {
      checkInterval(health.schedule(), health.at());
    }
    if (health != null && health.maxLag().value() != null && descriptor.consumers().isEmpty()) {
      problems.warning(
          health.at(), "'max_lag' has no effect here", "it applies to the consumers of this table");
    }
    descriptor.consumers().forEach(this::checkConsumer);
    if (descriptor.isAuthorised()
        && (descriptor.eventTime() != null || descriptor.hasCurrentView())
        && descriptor.stem().datasetName().equals(descriptor.name().datasetName())) {
      problems.error(
          descriptor.at(),
          "'authorize' needs the views in another dataset than the table, since a dataset can't"
              + " authorise its own views",
          "name that dataset with views_in");
    }
  }

  private void checkConsumer(ConsumerSpec consumer) {
    if (consumer.audit() != null) {
      checkInterval(consumer.audit().every(), consumer.audit().at());
    }
    Duration every = consumer.schedule();
    Duration timeTravel = project.timeTravel(descriptor.name());
    Health health = descriptor.health();
    Duration maxLag = health == null ? null : health.maxLag().value();
    if (every == null || !checkInterval(every, consumer.at())) {
      return;
    }
    if (every.multipliedBy(2).plus(consumer.lag()).compareTo(timeTravel) >= 0) {
      problems.error(
          consumer.at(),
          "with a schedule of "
              + Durations.brief(every)
              + ", one failed run would take the watermark past the "
              + Durations.words(timeTravel)
              + " of time travel",
          "schedule it more often");
    } else if (health != null
        && maxLag != null
        && maxLag.compareTo(every.plus(consumer.lag())) <= 0) {
      problems.error(
          health.at(),
          "the consumer %s runs every %s, so it would pass a max_lag of %s before each run"
              .formatted(consumer.name(), Durations.brief(every), Durations.brief(maxLag)),
          "write max_lag: %s, or more"
              .formatted(Durations.brief(every.multipliedBy(2).plus(consumer.lag()))));
    }
  }

  private boolean checkInterval(Duration every, Location at) {
    if (every.compareTo(Cron.SHORTEST) < 0 || every.toSecondsPart() != 0) {
      problems.error(
          at,
          "BigQuery can't run a query every " + Durations.brief(every),
          "choose a whole number of minutes, from 5m");
      return false;
    }
    if (!project.scheduling().stated()) {
      problems.error(
          at,
          "a schedule needs a service account to run as",
          "write schedules: {service_account: NAME@PROJECT.iam.gserviceaccount.com} in"
              + " tidemark.yaml");
    }
    return true;
  }
}
