package dev.tidemark.internal.artifact;

import static dev.tidemark.internal.value.Sequences.concat;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.Plans;
import dev.tidemark.internal.delivery.script.ConsumerSql;
import dev.tidemark.internal.model.AuditSchedule;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Cron;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Health;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Scheduling;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The scheduled queries of consumers, audits and health checks. Each gets a file, so that it is
 * reviewed.
 */
public final class Schedules {
  private static final String PREFIX = "-- tidemark: ";
  private static final Pattern MARK =
      Pattern.compile("\\s*" + PREFIX + "(\\S+) (\\S+)\\.(\\w+)\\.([^.\\r\\n]+)");

  /**
   * Whose schedule a query says that it is. A scheduled query can have no label, and people rename
   * it.
   */
  public record Mark(String project, ObjectName name) {}

  private Schedules() {}

  /** Null for someone else's query. */
  public static @Nullable Mark markOf(@Nullable String query) {
    Matcher mark = MARK.matcher(requireNonNullElse(query, ""));
    return mark.lookingAt()
        ? new Mark(mark.group(1), new ObjectName(mark.group(2), mark.group(3), mark.group(4)))
        : null;
  }

  /** The name of the schedule that runs this procedure or script. */
  public static ObjectName nameOf(ObjectName run) {
    return run.withSuffix("schedule");
  }

  public static ObjectName ofConsumer(BoundConsumer consumer) {
    return nameOf(consumer.procedure());
  }

  public static ObjectName ofAudit(BoundConsumer consumer) {
    return nameOf(consumer.source().stem().withSuffix(consumer.spec().name() + "_audit"));
  }

  public static ObjectName ofHealth(Descriptor table) {
    return nameOf(HealthScript.nameFor(table));
  }

  /** A scheduled health check holds its script's SQL, which the function renders. */
  static List<Draft> drafts(
      Project project, Plans plans, Function<Draft, Stream<Artifact>> render) {
    if (project.scheduling().value() == null) {
      return List.of();
    }
    List<Draft> drafts = new ArrayList<>();
    for (BoundConsumer consumer : project.consumers()) {
      Duration every = consumer.spec().schedule();
      if (every != null) {
        String call = ConsumerSql.callOf(consumer) + "\n";
        drafts.add(
            draft(
                    project,
                    ofConsumer(consumer),
                    consumer.source().at(),
                    Cron.of(every, consumer.address()),
                    call,
                    List.of(consumer.procedure()))
                .with("statement", call));
      }
    }
    for (BoundConsumer consumer : project.consumers()) {
      AuditSchedule audit = consumer.spec().audit();
      if (audit != null) {
        String sql = new ConsumerSql(plans.of(consumer)).scheduledAudit(audit.days()).sql() + "\n";
        drafts.add(
            draft(
                    project,
                    ofAudit(consumer),
                    consumer.source().at(),
                    Cron.of(audit.every(), consumer.address() + " audit"),
                    sql,
                    List.of(consumer.procedure()))
                .note(
                    "It is the audit, from "
                        + Text.count(audit.days(), "day")
                        + " before today on. It fails if a table differs from its definition.")
                .with("statement", sql)
                .machinery());
      }
    }
    for (Descriptor table : project.descriptors()) {
      Health health = table.health();
      Duration every = health == null ? null : health.schedule();
      if (every != null) {
        List<ConsumerPlan> consumers =
            plans.all().stream()
                .filter(each -> each.consumer().home().name().equals(table.name()))
                .toList();
        List<ObjectName> needs =
            concat(
                table.tablesRead(),
                consumers.stream().map(each -> each.consumer().watermark()).toList());
        render
            .apply(HealthScript.scheduled(table, consumers, project))
            .forEach(
                script ->
                    drafts.add(
                        draft(
                                project,
                                ofHealth(table),
                                table.at(),
                                Cron.of(every, table.table().label()),
                                script.sql(),
                                needs)
                            .note("Its SQL is that of " + script.path() + ".")
                            .with("statement", null)));
      }
    }
    return drafts;
  }

  private static Draft draft(
      Project project,
      ObjectName name,
      Location at,
      Cron cron,
      String sql,
      List<ObjectName> needs) {
    Scheduling settings = requireNonNull(project.scheduling().value());
    // BigQuery may not say whom a schedule runs as, so its own text does.
    String account = "It runs as " + settings.serviceAccount() + ".";
    String query = PREFIX + project.name() + " " + name + "\n-- " + account + "\n" + sql;
    Draft draft =
        new Draft(
                name,
                "builtin/_schedule",
                at,
                file -> new Artifact.Schedule(name, cron, settings, query, needs, file))
            .note("This is a scheduled query, which applying the project creates.")
            .note(
                "Its schedule is '%s', in UTC. A run on the full hour could fire twice."
                    .formatted(cron.text()))
            .note(account);
    return settings.topic() == null
        ? draft
        : draft.note("The end of each run is published to " + settings.topic() + ".");
  }
}
