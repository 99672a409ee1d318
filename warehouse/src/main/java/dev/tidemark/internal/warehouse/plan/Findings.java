package dev.tidemark.internal.warehouse.plan;

import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Collects what a comparison finds for one object. */
public final class Findings {
  public final Name object;
  public final List<Change> changes = new ArrayList<>();
  public final List<Operation> operations = new ArrayList<>();
  public final List<Refusal> refusals = new ArrayList<>();
  public final List<Plan.Warning> warnings = new ArrayList<>();
  public final List<Map.Entry<Outlook.Effect, String>> effects = new ArrayList<>();
  private final PlanOptions options;

  public Findings(Name object, PlanOptions options) {
    this.object = object;
    this.options = options;
  }

  public void change(Change.Type type, String subject, @Nullable Object from, @Nullable Object to) {
    changes.add(new Change(type, subject, shown(from), shown(to)));
  }

  private static @Nullable String shown(@Nullable Object value) {
    return value instanceof Duration duration
        ? Durations.brief(duration)
        : value == null ? null : value.toString();
  }

  public void statement(String sql) {
    operations.add(new Operation.Statement(sql));
  }

  public void refuse(Refusal.Reason reason, String message, String remedy) {
    refuse(reason, message, remedy, "");
  }

  /** Refuses because the live object is not what the descriptors take it for. */
  public void refuseUnlike(String message, String remedy) {
    refuse(Refusal.Reason.UNLIKE_DESCRIPTOR, message, remedy);
  }

  /** The migration is SQL for the user to run by hand. */
  public void refuse(Refusal.Reason reason, String message, String remedy, String migration) {
    refusals.add(new Refusal(object, reason, message, remedy, migration));
  }

  /** Refuses unless the user has allowed this kind of change. */
  public void require(PlanOptions.Permit permit, String risk) {
    require(permit, risk, "If that is what you want, allow it with ");
  }

  /** The flag ends the remedy. */
  public void require(PlanOptions.Permit permit, String risk, String remedy) {
    if (!options.allows(permit)) {
      Refusal.Reason reason =
          switch (permit) {
            case ADOPT -> Refusal.Reason.NEEDS_ADOPT;
            case WIDEN -> Refusal.Reason.NEEDS_ALLOW_WIDEN;
            case EXPIRY -> Refusal.Reason.NEEDS_ALLOW_EXPIRY;
            case PRUNE -> Refusal.Reason.NEEDS_PRUNE;
          };
      refuse(reason, risk, remedy + flagFor(permit) + ".");
    }
  }

  public String flagFor(PlanOptions.Permit permit) {
    return options.flagFor(permit);
  }

  /** Has the plan's opening say that this happens to the named thing. */
  public Findings expect(Outlook.Effect effect, String name) {
    effects.add(Map.entry(effect, name));
    return this;
  }

  /** The same for this object. */
  public Findings expect(Outlook.Effect effect) {
    return expect(
        effect,
        object instanceof ObjectName table ? table.brief() : object.datasetName().dataset());
  }

  public void warn(Plan.Topic topic, String message) {
    warnings.add(new Plan.Warning(object, message, topic));
  }

  public void warn(String message) {
    warnings.add(new Plan.Warning(object, message));
  }
}
