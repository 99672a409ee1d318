package dev.tidemark.internal.artifact;

import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Project;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that a descriptor can ask for. Every class that this permits is asked for its drafts.
 */
sealed interface Feature
    permits Storage,
        CorrectedView,
        CurrentView,
        LateDataObjects,
        CompletenessView,
        CommitTimeScripts,
        HealthScript,
        ConsumerObjects {
  /** A descriptor with its consumers, in its project. */
  record Subject(
      Descriptor descriptor,
      List<ConsumerPlan> consumers,
      @Nullable BoundConsumer writer,
      Project project) {}

  /** None if the descriptor does not ask for this feature. */
  List<Draft> drafts(Subject subject);

  static List<Feature> all() {
    List<Feature> features = new ArrayList<>();
    for (Class<?> type : Feature.class.getPermittedSubclasses()) {
      try {
        features.add((Feature) type.getDeclaredConstructor().newInstance());
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(type + " needs a constructor without parameters", e);
      }
    }
    return features;
  }
}
