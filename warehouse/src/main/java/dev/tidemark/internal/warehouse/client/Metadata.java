package dev.tidemark.internal.warehouse.client;

import static java.util.Objects.requireNonNull;

import com.google.api.client.json.GenericJson;
import com.google.api.client.util.Data;
import com.google.api.services.bigquery.Bigquery;
import com.google.api.services.bigquery.BigqueryRequest;
import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.rest.Resource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads and patches resources as plain JSON, so that nothing in them is lost on the way. */
public record Metadata(Bigquery rest, Retries retries) {
  private static final long PAGE_SIZE = 1000;
  private static final int MAX_PATCH_ATTEMPTS = 5;

  /** In an earlier version, a conditional access entry comes back with its role mangled. */
  private static final int WITH_CONDITIONS = 3;

  public @Nullable Resource dataset(DatasetName name) {
    return find(
        () ->
            rest.datasets()
                .get(name.project(), name.dataset())
                .setAccessPolicyVersion(WITH_CONDITIONS));
  }

  public @Nullable Resource table(ObjectName name) {
    return find(() -> rest.tables().get(name.project(), name.dataset(), name.name()));
  }

  public @Nullable Resource routine(ObjectName name) {
    return find(() -> rest.routines().get(name.project(), name.dataset(), name.name()));
  }

  public List<Resource> tables(DatasetName name) {
    return list(
        "tables",
        () -> rest.tables().list(name.project(), name.dataset()).setMaxResults(PAGE_SIZE));
  }

  /**
   * With this mask, the list holds all that a plan compares, so no routine needs a request of its
   * own.
   */
  public List<Resource> routines(DatasetName name) {
    return list(
        "routines",
        () ->
            rest.routines()
                .list(name.project(), name.dataset())
                .setReadMask("routineType,definitionBody,description,lastModifiedTime")
                .setMaxResults(PAGE_SIZE));
  }

  /**
   * Patches a table or dataset only if what the patch replaces is still as it was inspected. A new
   * etag alone says little, since every load into a table changes it.
   */
  public void patch(Name name, Resource inspected, Resource changes) {
    Resource current = inspected;
    for (int attempt = 1; ; attempt++) {
      String etag = requireNonNull(current.text("etag"), "etag");
      try {
        read(() -> patchRequest(name, changes, etag));
        return;
      } catch (ServiceError error) {
        if (!error.isStaleEtag()) {
          throw error;
        }
        current = name instanceof ObjectName table ? table(table) : dataset(name.datasetName());
        if (current != null && current.includes(changes)) {
          // An earlier attempt went through, and its reply was lost.
          return;
        }
        if (current == null
            || !current.agreesWith(inspected, changes.json().keySet())
            || attempt == MAX_PATCH_ATTEMPTS) {
          throw new ServiceError(
              "conditionNotMet",
              412,
              "It was changed by someone else while this ran, so it was left alone. Run apply"
                  + " again.",
              error);
        }
      }
    }
  }

  /**
   * Patches an object by what it is at that moment, and starts over if someone else changes it
   * meanwhile. The function gives the changes for a resource, or nothing once it is as wanted.
   */
  public void update(Name name, UnaryOperator<Resource> changesFor) {
    for (int attempt = 1; ; attempt++) {
      Resource current =
          name instanceof ObjectName table ? table(table) : dataset(name.datasetName());
      if (current == null) {
        throw new ServiceError("notFound", 404, "Not found: " + name, null);
      }
      Resource changes = changesFor.apply(current);
      try {
        if (!changes.isEmpty()) {
          read(() -> patchRequest(name, changes, requireNonNull(current.text("etag"), "etag")));
        }
        return;
      } catch (ServiceError error) {
        if (!error.isStaleEtag() || attempt == MAX_PATCH_ATTEMPTS) {
          throw error;
        }
      }
    }
  }

  private BigqueryRequest<?> patchRequest(Name name, Resource changes, String etag)
      throws IOException {
    String json = Json.compact(changes.json());
    DatasetName dataset = name.datasetName();
    BigqueryRequest<?> request =
        name instanceof ObjectName table
            ? rest.tables()
                .patch(
                    dataset.project(),
                    dataset.dataset(),
                    table.name(),
                    rest.getJsonFactory()
                        .fromString(json, com.google.api.services.bigquery.model.Table.class))
            : rest.datasets()
                .patch(
                    dataset.project(),
                    dataset.dataset(),
                    rest.getJsonFactory()
                        .fromString(json, com.google.api.services.bigquery.model.Dataset.class))
                .setAccessPolicyVersion(WITH_CONDITIONS)
                .setUpdateMode(
                    changes.json().containsKey("access") ? "UPDATE_ACL" : "UPDATE_METADATA");
    request.getRequestHeaders().setIfMatch(etag);
    return request;
  }

  private @Nullable Resource find(Retries.Request<BigqueryRequest<?>> request) {
    try {
      return read(request);
    } catch (ServiceError error) {
      if (error.isNotFound()) {
        return null;
      }
      throw error;
    }
  }

  /** The items of every page. */
  List<Resource> list(String key, Retries.Request<BigqueryRequest<?>> request) {
    List<Resource> items = new ArrayList<>();
    String token = null;
    do {
      String pageToken = token;
      Resource page = read(() -> request.send().set("pageToken", pageToken));
      items.addAll(page.list(key));
      // Query results name their token differently from lists.
      token = page.text(page.json().containsKey("nextPageToken") ? "nextPageToken" : "pageToken");
    } while (token != null && !token.isEmpty());
    return items;
  }

  private Resource read(Retries.Request<BigqueryRequest<?>> request) {
    return retries.send(
        () -> resource(request.send().executeUnparsed().parseAs(GenericJson.class)));
  }

  /** Google's parser stands for a JSON null with an object of its own. */
  static Resource resource(Map<?, ?> parsed) {
    return Resource.of((Map<?, ?>) requireNonNull(withPlainNulls(parsed)));
  }

  private static @Nullable Object withPlainNulls(@Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      Map<Object, @Nullable Object> copy = new LinkedHashMap<>();
      map.forEach((key, item) -> copy.put(key, withPlainNulls(item)));
      return copy;
    }
    if (value instanceof List<?> list) {
      return list.stream().map(Metadata::withPlainNulls).toList();
    }
    return Data.isNull(value) ? null : value;
  }
}
