package dev.tidemark.internal.rules;

import dev.tidemark.internal.model.Descriptor;
import java.util.List;

/**
 * Segment and RudderStack write each tracked event to {@code tracks}, and to a table of its own.
 */
public final class TrackedEvents {
  public static final String TRACKS = "tracks";

  /** The tables of such a dataset that hold calls of other kinds. */
  public static final List<String> OTHER_CALLS =
      List.of("pages", "screens", "identifies", "users", "groups", "accounts", "aliases");

  private TrackedEvents() {}

  public static boolean hasAll(Descriptor table) {
    return hasMessages(table) && table.name().name().equals(TRACKS);
  }

  /** True for the table of one event. */
  public static boolean hasSome(Descriptor table) {
    return hasMessages(table) && !hasAll(table) && !OTHER_CALLS.contains(table.name().name());
  }

  public static boolean hasMessages(Descriptor table) {
    return table.table().column("id") != null && table.table().column("received_at") != null;
  }
}
