package dev.tidemark.internal.warehouse.planner.access;

import static dev.tidemark.internal.value.Sequences.concat;

import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The entries of a dataset's access list that authorise a view or a routine. */
public final class AccessEntries {
  public static final String PERMISSIONS =
      "Authorising needs bigquery.datasets.get and update on this dataset, and getIamPolicy and"
          + " setIamPolicy where access is fine-grained.";

  private AccessEntries() {}

  static Resource of(Kind kind, ObjectName name) {
    boolean view = kind == Kind.VIEW;
    return Resource.EMPTY.with(
        view ? "view" : "routine",
        Resource.EMPTY
            .with("projectId", name.project())
            .with("datasetId", name.dataset())
            .with(view ? "tableId" : "routineId", name.name()));
  }

  static boolean contains(List<Resource> list, Resource entry) {
    return list.stream().anyMatch(each -> each.includes(entry));
  }

  /** The list after the operation. BigQuery refuses an entry that it has already. */
  public static List<Resource> applied(Operation.Access operation, List<Resource> list) {
    return operation.grants()
        ? concat(
            list, operation.entries().stream().filter(entry -> !contains(list, entry)).toList())
        : list.stream()
            .filter(each -> operation.entries().stream().noneMatch(each::includes))
            .toList();
  }

  /** The view or routine that an entry authorises; null for any other kind of entry. */
  static @Nullable ObjectName objectOf(Resource entry) {
    boolean view = !entry.child("view").isEmpty();
    Resource reference = entry.child(view ? "view" : "routine");
    return reference.isEmpty()
        ? null
        : new ObjectName(
            String.valueOf(reference.text("projectId")),
            String.valueOf(reference.text("datasetId")),
            String.valueOf(reference.text(view ? "tableId" : "routineId")));
  }

  /** True if an inspected dataset has authorised this routine. */
  public static boolean authorisesRoutine(Live live, ObjectName routine) {
    return live.datasets().values().stream()
        .anyMatch(dataset -> contains(dataset.list("access"), of(Kind.TABLE_FUNCTION, routine)));
  }
}
