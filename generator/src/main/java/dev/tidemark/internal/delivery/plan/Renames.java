package dev.tidemark.internal.delivery.plan;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Column;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a consumer has stored under its columns' earlier names. It is brought up to the new ones, so
 * that a rename alone rebuilds nothing.
 *
 * @param deployed the mark of its procedure; null if that is gone
 */
public record Renames(ConsumerPlan plan, @Nullable ConsumerMark deployed) {
  /** A {@code was} may stay in a descriptor long after it was applied. */
  public boolean isPending(Column column) {
    return column.was() != null
        && (deployed == null
            || !deployed
                .fingerprints()
                .containsKey(ConsumerMark.RENAMED + ConsumerMark.idOfRename(column)));
  }

  /** The plan with the fingerprints that are stored; null if no rename is pending. */
  public @Nullable ConsumerPlan former() {
    boolean anyIsPending =
        plan.mark().fingerprints().keySet().stream()
            .anyMatch(
                topic ->
                    topic.startsWith(ConsumerMark.RENAMED)
                        && (deployed == null || !deployed.fingerprints().containsKey(topic)));
    return anyIsPending ? plan.before(this::isPending) : null;
  }

  /** The deployed mark, as it would be if the columns had always had their new names. */
  public @Nullable ConsumerMark followed() {
    ConsumerPlan former = deployed == null ? null : former();
    if (deployed == null || former == null) {
      return deployed;
    }
    Map<String, String> hashes = new TreeMap<>(deployed.fingerprints());
    hashes.replaceAll(
        (topic, hash) ->
            hash.equals(former.mark().fingerprints().get(topic))
                ? requireNonNull(plan.mark().fingerprints().get(topic))
                : hash);
    return new ConsumerMark(deployed.version(), deployed.source(), deployed.target(), hashes);
  }
}
