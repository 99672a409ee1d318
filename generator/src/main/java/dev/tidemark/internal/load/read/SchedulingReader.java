package dev.tidemark.internal.load.read;

import dev.tidemark.internal.keys.Fields;
import dev.tidemark.internal.model.Scheduling;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.problem.BadValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the project's {@code schedules}, with the chosen environment's laid over them. */
final class SchedulingReader {
  private static final String KEY = "schedules";

  private SchedulingReader() {}

  /** Every environment is checked, so that a mistake shows before anyone deploys to it. */
  static Setting<Scheduling> read(
      Fields project, Map<String, Fields> environments, @Nullable String chosen) {
    Scheduling base = over(null, project);
    Scheduling result = base;
    boolean declared = project.raw(KEY) != null;
    for (Map.Entry<String, Fields> environment : environments.entrySet()) {
      Scheduling own = over(base, environment.getValue());
      result = environment.getKey().equals(chosen) ? own : result;
      declared |= environment.getValue().raw(KEY) != null;
    }
    return new Setting<>(declared, result);
  }

  private static @Nullable Scheduling over(@Nullable Scheduling base, Fields parent) {
    Fields own = parent.section(KEY);
    if (own == null) {
      return parent.isOff(KEY) ? null : base;
    }
    String account =
        base != null && own.raw("service_account") == null
            ? base.serviceAccount()
            : own.parse(
                own.required(
                    "service_account",
                    "write service_account: tidemark@my-project.iam.gserviceaccount.com"),
                text ->
                    matching(
                        text,
                        "[\\w.+-]+@[\\w.-]+\\.gserviceaccount\\.com",
                        "a service account",
                        "NAME@PROJECT.iam.gserviceaccount.com"));
    String topic =
        base != null && own.raw("notify") == null
            ? base.topic()
            : own.parse(
                "notify",
                text ->
                    matching(
                        text,
                        "projects/[\\w.:-]+/topics/[\\w.~+%-]+",
                        "a Pub/Sub topic",
                        "projects/PROJECT/topics/TOPIC"));
    return account == null ? null : new Scheduling(account, topic);
  }

  private static String matching(String text, String pattern, String what, String form) {
    if (!text.matches(pattern)) {
      throw new BadValue("'" + text + "' is not the name of " + what, "write it as " + form);
    }
    return text;
  }
}
