package dev.tidemark.internal.warehouse.plan;

import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.rest.Resource;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One change to BigQuery. Each kind says how a plan shows it, and {@link Cases} how it is done. */
public sealed interface Operation {
  /** One method for each kind. */
  interface Cases {
    void statement(Statement operation);

    void patch(Patch operation);
  }

  void match(Cases cases);

  /** The language of the text, for a Markdown code block. */
  default String language() {
    return "json";
  }

  /** Exactly what is sent, for people. */
  String text();

  /** The same for the JSON plan. */
  Map<String, @Nullable Object> json();

  /** SQL, run as a job. */
  record Statement(String sql) implements Operation {
    @Override
    public void match(Cases cases) {
      cases.statement(this);
    }

    @Override
    public String language() {
      return "sql";
    }

    @Override
    public String text() {
      return sql.strip();
    }

    @Override
    public Map<String, @Nullable Object> json() {
      return Json.object("type", "statement", "sql", sql);
    }
  }

  /** A REST patch, guarded by the etag of the resource as it was inspected. */
  record Patch(Resource inspected, Resource changes) implements Operation {
    @Override
    public void match(Cases cases) {
      cases.patch(this);
    }

    @Override
    public String text() {
      return "PATCH If-Match: " + inspected.text("etag") + "\n" + Json.pretty(changes.json());
    }

    @Override
    public Map<String, @Nullable Object> json() {
      return Json.object("type", "patch", "etag", inspected.text("etag"), "body", changes.json());
    }
  }
}
