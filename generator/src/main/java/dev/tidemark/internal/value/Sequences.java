package dev.tidemark.internal.value;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts lists end to end, which Java's own library can do only through streams. */
public final class Sequences {
  private Sequences() {}

  @SafeVarargs
  public static <T> List<T> concat(Collection<? extends T>... parts) {
    List<T> all = new ArrayList<>();
    for (Collection<? extends T> part : parts) {
      all.addAll(part);
    }
    return Collections.unmodifiableList(all);
  }

  public static <T> List<T> prepend(T first, Collection<? extends T> rest) {
    return concat(List.of(first), rest);
  }

  public static <T> List<T> append(Collection<? extends T> start, T last) {
    return concat(start, List.of(last));
  }

  /** The value alone, or nothing for null. */
  public static <T> List<T> optional(@Nullable T value) {
    return value == null ? List.of() : List.of(value);
  }

  /** The items if the fact holds, and else none. */
  @SafeVarargs
  @SuppressWarnings("varargs") // The array is only copied.
  public static <T> List<T> onlyIf(boolean fact, T... items) {
    return fact ? List.of(items) : List.of();
  }
}
