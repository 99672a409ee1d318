package dev.tidemark.internal.load.bind;

import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A consumer as one table's descriptor states it. Those of one union's members with the same name
 * and target are one.
 */
record StatedConsumer(Descriptor table, ConsumerSpec spec) {
  /** Each list is one consumer. */
  static Collection<List<StatedConsumer>> grouped(List<Descriptor> descriptors) {
    Map<Object, List<StatedConsumer>> groups = new LinkedHashMap<>();
    for (Descriptor table : descriptors) {
      TableName union = table.union();
      Set<String> names = new HashSet<>();
      for (ConsumerSpec spec : table.consumers()) {
        Object key =
            union == null || !names.add(spec.name())
                ? groups.size()
                : List.of(union.actual(), spec.name(), spec.into().actual());
        groups
            .computeIfAbsent(key, unused -> new ArrayList<>())
            .add(new StatedConsumer(table, spec));
      }
    }
    return groups.values();
  }
}
