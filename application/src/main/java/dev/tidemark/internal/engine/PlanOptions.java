package dev.tidemark.internal.engine;

import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which objects a plan covers, and which risky changes the user has allowed.
 *
 * @param spelling how this user would type a flag that is missing
 */
public record PlanOptions(List<String> only, Set<Permit> permits, Function<Flag, String> spelling) {
  /** A change that is refused unless the user asks for it. */
  public enum Permit {
    ADOPT(Flag.ADOPT),
    WIDEN(Flag.ALLOW_WIDEN),
    EXPIRY(Flag.ALLOW_EXPIRY),
    PRUNE(Flag.PRUNE);

    private final Flag flag;

    Permit(Flag flag) {
      this.flag = flag;
    }
  }

  /** Allows nothing yet. */
  public static PlanOptions covering(List<String> only, FrontEnd frontEnd) {
    return new PlanOptions(List.copyOf(only), Set.of(), frontEnd::spell);
  }

  public PlanOptions with(Permit permit, boolean given) {
    return given
        ? new PlanOptions(
            only,
            Stream.concat(permits.stream(), Stream.of(permit))
                .collect(Collectors.toUnmodifiableSet()),
            spelling)
        : this;
  }

  public boolean allows(Permit permit) {
    return permits.contains(permit);
  }

  public String flagFor(Permit permit) {
    return spelling.apply(permit.flag);
  }
}
