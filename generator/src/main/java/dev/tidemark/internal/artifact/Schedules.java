package dev.tidemark.internal.artifact;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Cron;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Scheduling;
import dev.tidemark.internal.syntax.Identifiers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The scheduled queries of consumers and health checks. Each gets a file, so that it is reviewed.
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

  public static ObjectName ofHealth(Descriptor table) {
    return nameOf(healthScript(table));
  }

  private static ObjectName healthScript(Descriptor table) {
    return table.stem().withSuffix("health");
  }

  static List<Artifact> of(Project project, List<Artifact> rendered) {
    Scheduling settings = project.scheduling().value();
    List<Artifact> schedules = new ArrayList<>();
    for (Artifact artifact : settings == null ? List.<Artifact>of() : rendered) {
      if (artifact instanceof Artifact.Procedure procedure
          && procedure.consumer().spec().schedule() != null) {
        String call = "CALL " + Identifiers.quote(procedure.name()) + "();\n";
        schedules.add(
            schedule(
                project,
                artifact,
                procedure.consumer().address(),
                procedure.consumer().spec().schedule(),
                call,
                "\n" + call,
                List.of(procedure.name())));
      } else if (artifact instanceof Artifact.Script script
          && script.name().equals(healthScript(script.source()))) {
        Descriptor source = script.source();
        Duration every = requireNonNull(source.health()).schedule();
        List<ObjectName> needs =
            Stream.concat(
                    source.tablesRead().stream(),
                    project.consumers().stream()
                        .filter(each -> each.source().name().equals(source.name()))
                        .map(BoundConsumer::watermark))
                .toList();
        Stream.ofNullable(every)
            .forEach(
                length ->
                    schedules.add(
                        schedule(
                            project,
                            artifact,
                            source.table().id().written().brief(),
                            length,
                            script.sql().replace("-- " + Draft.NOT_DEPLOYED + "\n", ""),
                            "-- Its SQL is that of " + script.path() + ".\n",
                            needs)));
      }
    }
    return schedules;
  }

  private static Artifact schedule(
      Project project,
      Artifact of,
      String seed,
      Duration every,
      String sql,
      String shown,
      List<ObjectName> needs) {
    Scheduling settings = requireNonNull(project.scheduling().value());
    ObjectName name = nameOf((ObjectName) of.name());
    Cron cron = Cron.of(every, seed);
    // BigQuery may not say whom a schedule runs as, so its own text does.
    String account = "-- It runs as " + settings.serviceAccount() + ".\n";
    String file =
        SqlFile.headerFor(of.file().at())
            + "--\n"
            + "-- This is a scheduled query, which applying the project creates.\n"
            + "-- Its schedule is '"
            + cron.text()
            + "', in UTC. A run on the full hour could fire twice.\n"
            + account
            + (settings.topic() == null
                ? ""
                : "-- The end of each run is published to " + settings.topic() + ".\n")
            + shown;
    return new Artifact.Schedule(
        name,
        cron,
        settings,
        PREFIX + project.name() + " " + name + "\n" + account + sql,
        needs,
        new SqlFile(SqlFile.pathOf(name.dataset(), name.name()), file, of.file().at(), null));
  }
}
