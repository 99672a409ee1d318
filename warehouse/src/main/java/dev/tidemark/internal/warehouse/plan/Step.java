package dev.tidemark.internal.warehouse.plan;

import static dev.tidemark.internal.value.Sequences.concat;

import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.text.Text;
import java.util.List;

/**
 * Everything that is done to one object, and why.
 *
 * @param onlyCreates true if it makes a new object with Tidemark's own SQL, and touches no other
 */
public record Step(
    Action action,
    Kind kind,
    Name name,
    List<Change> changes,
    List<Operation> operations,
    List<Name> after,
    String location,
    boolean onlyCreates) {

  /** No action drops, replaces or truncates a table. */
  public enum Action {
    CREATE,
    ALTER,
    REPLACE,
    DROP
  }

  public Step {

    if ((action == Action.DROP || action == Action.REPLACE) && !kind.isReplaceable()) {
      throw new IllegalArgumentException(action + " is not for a " + kind.label());
    }
  }

  public Step(
      Action action,
      Kind kind,
      Name name,
      List<Change> changes,
      List<Operation> operations,
      List<Name> after,
      String location) {
    this(action, kind, name, changes, operations, after, location, false);
  }

  /** Such as "create view acme-prod.raw.events_recent". */
  public String title() {
    return Text.lower(action.name()) + " " + kind.label() + " " + name;
  }

  public Step alsoAfter(List<Name> others) {
    return new Step(
        action, kind, name, changes, operations, concat(after, others), location, onlyCreates);
  }
}
