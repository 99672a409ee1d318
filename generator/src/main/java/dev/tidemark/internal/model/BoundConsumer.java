package dev.tidemark.internal.model;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A consumer joined to its target: which value goes into which column. */
public record BoundConsumer(
    Descriptor source,
    ConsumerSpec spec,
    Table target,
    boolean targetIsGenerated,
    List<Assignment> assignments) {

  /** Where a target column's value comes from. */
  public sealed interface Assignment {
    Column target();
  }

  /** A column of the source, or one that Tidemark adds, copied as it is. */
  public record Copied(Column target, Column from) implements Assignment {}

  /** The user's expression. */
  public record Computed(Column target, UserSql sql) implements Assignment {}

  public ObjectName procedure() {
    return source.stem().routine(spec.name());
  }

  public ObjectName watermark() {
    return target
        .name()
        .datasetName()
        .object(source.stem().name() + "_" + spec.name() + "_watermark");
  }

  /** How the user names this consumer in full, in every environment. */
  public String address() {
    return source.table().id().written().brief() + ":" + spec.name();
  }

  /** The target column that holds an unchanged copy of the named one, if any does. */
  public @Nullable Column carrierOf(String name) {
    for (Assignment assignment : assignments) {
      if (assignment instanceof Copied copied && copied.from().isNamed(name)) {
        return copied.target();
      }
    }
    return null;
  }

  /** The same value's place in the target, if the target carries it. */
  public @Nullable ColumnRef inTarget(ColumnRef column) {
    Column found = carrierOf(column.root());
    List<String> path = new ArrayList<>();
    for (int i = 1; found != null; i++) {
      path.add(found.name());
      if (i == column.path().size()) {
        return new ColumnRef(path, found, column.at());
      }
      found = Column.find(found.fields(), column.path().get(i));
    }
    return null;
  }

  public boolean writes(String targetColumn) {
    return assignments.stream().anyMatch(assignment -> assignment.target().isNamed(targetColumn));
  }
}
