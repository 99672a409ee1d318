package dev.tidemark.internal.warehouse.planner.diff;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.rest.TableResource;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.plan.Change;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Operation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The descriptions of a view's columns. They are patched on after the view is made, because a
 * column list in its statement would break it as soon as its table gained a column.
 */
public final class ViewDescriptions {
  private ViewDescriptions() {}

  /**
   * {@code live} is the view as it is now; a replacement clears its descriptions, so others' are
   * set again too.
   */
  static void compare(List<Column> declared, Resource live, boolean replaced, Findings findings) {
    Map<String, String> current = new LinkedHashMap<>();
    collect(new TableResource(live).columns(), "", true, current);
    Map<String, String> wanted = new LinkedHashMap<>();
    collect(declared, "", false, wanted);
    if (replaced) {
      current.forEach(wanted::putIfAbsent);
      wanted.values().removeIf(String::isEmpty);
    } else {
      wanted
          .entrySet()
          .removeIf(
              each -> current.getOrDefault(each.getKey(), each.getValue()).equals(each.getValue()));
      wanted.forEach(
          (path, text) ->
              findings.change(
                  Change.Type.COLUMN_DESCRIPTION,
                  path,
                  "".equals(current.get(path)) ? null : current.get(path),
                  text.isEmpty() ? null : text));
    }
    if (!wanted.isEmpty()) {
      findings.operations.add(new Operation.Describe(wanted));
    }
  }

  private static void collect(
      List<Column> columns, String parent, boolean all, Map<String, String> descriptions) {
    for (Column column : columns) {
      String path = parent + Text.lower(column.name());
      if (all || column.description().stated()) {
        descriptions.put(path, column.description().orElse(""));
      }
      collect(column.fields(), path + ".", all, descriptions);
    }
  }

  /** The schema with these descriptions on those of its fields that they are for. */
  public static Resource applied(Map<String, String> descriptions, Resource schema) {
    return applied(descriptions, schema, "");
  }

  private static Resource applied(
      Map<String, String> descriptions, Resource parent, String prefix) {
    return parent.list("fields").isEmpty()
        ? parent
        : parent.with(
            "fields",
            parent.list("fields").stream()
                .map(
                    field -> {
                      String path = prefix + Text.lower(String.valueOf(field.text("name")));
                      String text = descriptions.get(path);
                      return applied(
                          descriptions,
                          text == null
                              ? field
                              : text.isEmpty()
                                  ? field.without("description")
                                  : field.with("description", text),
                          path + ".");
                    })
                .toList());
  }
}
