package dev.tidemark.internal.engine;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Which objects a plan covers, and which risky changes the user has allowed. */
public record PlanOptions(List<String> only, Set<Permit> permits) {
  /** A change that is refused unless the user asks for it. */
  public enum Permit {
    ADOPT("--adopt or -Dtidemark.adopt"),
    WIDEN("--allow-widen or -Dtidemark.allowWiden"),
    EXPIRY("--allow-expiry or -Dtidemark.allowExpiry"),
    PRUNE("--prune or -Dtidemark.prune");

    private final String flag;

    Permit(String flag) {
      this.flag = flag;
    }

    public String flag() {
      return flag;
    }
  }

  public static PlanOptions of(
      List<String> only, boolean adopt, boolean widen, boolean expiry, boolean prune) {
    Map<Permit, Boolean> asked =
        Map.of(
            Permit.ADOPT, adopt, Permit.WIDEN, widen, Permit.EXPIRY, expiry, Permit.PRUNE, prune);
    return new PlanOptions(
        List.copyOf(only),
        asked.entrySet().stream()
            .filter(Map.Entry::getValue)
            .map(Map.Entry::getKey)
            .collect(Collectors.toUnmodifiableSet()));
  }

  public boolean allows(Permit permit) {
    return permits.contains(permit);
  }
}
