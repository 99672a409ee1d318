package dev.tidemark.internal.keys;

import dev.tidemark.internal.model.Risk;
import dev.tidemark.internal.value.Values;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The key that silences warnings, which a descriptor and a consumer both take. */
public final class Accepted {
  static final Key KEY =
      Key.of(
          "accept",
          new Key.ListOf(new Key.Keyword(Risk.class)),
          "Silences [warnings](warnings.md) about things that you mean, by their names.");

  private Accepted() {}

  /** What this part of the file accepts, together with what the part around it does. */
  public static Set<Risk> read(Fields fields, Set<Risk> inherited) {
    Stream<Risk> own =
        fields.scalars(KEY.name()).stream()
            .flatMap(
                name ->
                    Stream.ofNullable(
                        fields.parse(name, text -> Values.keyword(text, Risk.class, KEY.name()))));
    return Stream.concat(inherited.stream(), own).collect(Collectors.toUnmodifiableSet());
  }
}
