package dev.tidemark.internal.warehouse.planner.diff;

import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.warehouse.plan.Change;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Operation;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the metadata that differs into one patch. What the descriptor leaves out is not touched.
 */
final class PatchBuilder {
  private final Resource live;
  private final Findings findings;
  private Resource patch = Resource.EMPTY;

  PatchBuilder(Resource live, Findings findings) {
    this.live = live;
    this.findings = findings;
  }

  void set(String key, @Nullable Object value) {
    patch = patch.with(key, value);
  }

  /** If the option differs, records the change and returns true. */
  <T> boolean differs(String option, Setting<T> wanted, @Nullable T current) {
    boolean differs = wanted.differsFrom(current);
    if (differs) {
      findings.change(Change.Type.OPTION, option, current, wanted.value());
    }
    return differs;
  }

  void text(String option, String key, Setting<String> wanted) {
    String current = live.text(key);
    if (differs(option, wanted, current == null || current.isEmpty() ? null : current)) {
      set(key, wanted.value());
    }
  }

  void labels(Map<String, Setting<String>> wanted) {
    Resource changed = Resource.EMPTY;
    for (Map.Entry<String, Setting<String>> label : wanted.entrySet()) {
      String current = live.child("labels").text(label.getKey());
      if (label.getValue().differsFrom(current)) {
        findings.change(Change.Type.LABEL, label.getKey(), current, label.getValue().value());
        changed = changed.with(label.getKey(), label.getValue().value());
      }
    }
    if (!changed.isEmpty()) {
      set("labels", changed);
    }
  }

  void finish() {
    if (!patch.isEmpty()) {
      findings.operations.add(new Operation.Patch(live, patch));
    }
  }
}
