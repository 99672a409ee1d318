package dev.tidemark.internal.warehouse.plan;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.rest.Resource;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One change to BigQuery. Each kind says how a plan shows it, and {@link Cases} how it is done. */
public sealed interface Operation {
  /** One method for each kind. */
  interface Cases {
    void statement(Statement operation);

    void patch(Patch operation);

    void describe(Describe operation);

    void access(Access operation);

    void transfer(Transfer operation);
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

  /**
   * SQL, run as a job.
   *
   * @param isToldByChanges true if its step's changes say all that it does
   */
  record Statement(String sql, boolean isToldByChanges) implements Operation {
    public Statement(String sql) {
      this(sql, false);
    }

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
      return Json.object("type", "statement").with("sql", sql);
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
      return Json.object("type", "patch")
          .with("etag", inspected.text("etag"))
          .with("body", changes.json());
    }
  }

  /**
   * Sets column descriptions on a view, whatever columns it turns out to have.
   *
   * @param descriptions by dotted path; empty text clears one
   */
  record Describe(Map<String, String> descriptions) implements Operation {
    @Override
    public void match(Cases cases) {
      cases.describe(this);
    }

    @Override
    public String text() {
      return "PATCH the descriptions of its columns\n" + Json.pretty(descriptions);
    }

    @Override
    public Map<String, @Nullable Object> json() {
      return Json.object("type", "describe_columns").with("descriptions", descriptions);
    }
  }

  /** Adds entries to a dataset's access list, or removes them. Every other entry stays. */
  record Access(boolean grants, List<Resource> entries) implements Operation {
    @Override
    public void match(Cases cases) {
      cases.access(this);
    }

    @Override
    public String text() {
      return "PATCH the access list, "
          + (grants ? "adding" : "removing")
          + "\n"
          + entries.stream().map(entry -> Json.compact(entry.json())).collect(joining("\n"));
    }

    @Override
    public Map<String, @Nullable Object> json() {
      return Json.object("type", grants ? "grant" : "revoke")
          .with("entries", entries.stream().map(Resource::json).toList());
    }
  }

  /**
   * Creates a scheduled query, or changes some of its fields.
   *
   * @param name the API's own name for it; null for a new one
   * @param serviceAccount null if that stays
   */
  record Transfer(
      @Nullable String name, Resource config, List<String> fields, @Nullable String serviceAccount)
      implements Operation {
    @Override
    public void match(Cases cases) {
      cases.transfer(this);
    }

    @Override
    public String text() {
      Resource shown = config.without("params");
      return (name == null
              ? "POST a scheduled query"
              : "PATCH " + name + " in " + String.join(", ", fields))
          + (serviceAccount == null ? "" : ", to run as " + serviceAccount)
          + "\n"
          + Json.pretty(shown.json())
          + (name == null || fields.contains("params")
              ? "\n" + String.valueOf(config.child("params").text("query")).strip()
              : "");
    }

    @Override
    public String language() {
      return "text";
    }

    @Override
    public Map<String, @Nullable Object> json() {
      return Json.object("type", "schedule")
          .with("name", name)
          .with("body", config.json())
          .with("fields", fields)
          .with("service_account", serviceAccount);
    }
  }
}
