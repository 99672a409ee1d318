package dev.tidemark.internal.testserver;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.sandbox.storage.StoredTable;
import dev.tidemark.internal.syntax.Literals;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers the REST calls that Tidemark makes. */
final class Api {
  private final State state;
  private final JobApi jobs;
  final TransferApi transfers;
  int pageSize = 1000;
  boolean honoursMasks = true;

  Api(State state, JobApi jobs) {
    this.state = state;
    this.jobs = jobs;
    this.transfers = new TransferApi(state);
  }

  Doc answer(Request request, boolean failJob) {
    String name = request.name();
    String location = request.query().get("location");
    return switch (request.route()) {
      case "GET datasets/?" -> new AccessLists(state).shown(state.dataset(name), request);
      case "GET locations/?/transferConfigs" ->
          page(transfers.list(request), "transferConfigs", "nextPageToken", request);
      case "GET locations/?/transferConfigs/?/runs" ->
          page(transfers.runs(request), "transferRuns", "nextPageToken", request);
      case "GET locations/?/transferConfigs/?" -> transfers.get(request);
      case "POST locations/?/transferConfigs" -> transfers.create(request);
      case "PATCH locations/?/transferConfigs/?" -> transfers.patch(request);
      case "DELETE locations/?/transferConfigs/?" -> transfers.delete(request);
      case "GET datasets/?/tables/?" -> counted(name, visible(state.table(name)));
      case "GET datasets/?/routines/?" -> State.existing(state.routines, "Routine", name);
      case "GET datasets/?/tables" ->
          page(list("table", state.tables, name, null), "tables", "nextPageToken", request);
      case "GET datasets/?/routines" ->
          page(
              list(
                  "routine",
                  state.routines,
                  name,
                  honoursMasks ? request.query().get("readMask") : null),
              "routines",
              "nextPageToken",
              request);
      case "PATCH datasets/?" -> {
        new AccessLists(state).store(name, patched(state.dataset(name), request), request);
        yield state.dataset(name);
      }
      case "PATCH datasets/?/tables/?" -> patchTable(name, request);
      case "POST datasets/?/tables/?/insertAll" -> stream(name, Doc.parse(request.body()));
      case "POST jobs" -> jobs.insert(Doc.parse(request.body()), failJob);
      case "GET jobs/?" -> jobs.get(request.path().get(2), location);
      case "POST jobs/?/cancel" -> jobs.cancel(request.path().get(2), location);
      case "GET queries/?" ->
          page(jobs.results(request.path().get(2), location), "rows", "pageToken", request);
      default ->
          throw new ApiError(501, "notImplemented", "The test server has no " + request.route());
    };
  }

  private Doc counted(String name, Doc table) {
    StoredTable stored = "TABLE".equals(table.text("type")) ? state.rows.table(name) : null;
    if (stored != null) {
      table.put("numRows", Integer.toString(stored.rowsAfter(commit -> true).size()));
    }
    return table;
  }

  /** For rows whose values are all text. */
  private Doc stream(String table, Doc request) {
    for (Doc row : request.list("rows")) {
      Doc values = row.child("json");
      state.rows.run(
          "INSERT `"
              + table
              + "` ("
              + String.join(", ", values.keySet())
              + ") VALUES ("
              + values.keySet().stream()
                  .map(column -> Literals.string(values.text(column)))
                  .collect(joining(", "))
              + ")");
    }
    return Doc.of("kind", "bigquery#tableDataInsertAllResponse");
  }

  private static Doc visible(Doc table) {
    Doc shown = new Doc();
    shown.putAll(table);
    shown.remove(Options.CHANGE_HISTORY);
    return shown;
  }

  /** A list shows no schema, description or body, unless a mask asks for other fields. */
  private Doc list(
      String kind, SortedMap<String, Doc> objects, String dataset, @Nullable String mask) {
    state.dataset(dataset);
    List<Doc> entries = new ArrayList<>();
    for (Doc object : objects.subMap(dataset + ".", dataset + "/").values()) {
      Doc entry = new Doc();
      Stream.concat(
              Stream.of(kind + "Reference"),
              Stream.of(
                  requireNonNullElse(mask, "kind,id,type,routineType,creationTime,labels")
                      .split(",", -1)))
          .forEach(key -> entry.set(key, object.get(key)));
      entries.add(entry);
    }
    return Doc.of("kind", "bigquery#" + kind + "List")
        .with("etag", "list")
        .with(kind + "s", entries)
        .with("totalItems", entries.size());
  }

  private Doc page(Doc reply, String key, String tokenKey, Request request) {
    List<Doc> all = reply.list(key);
    int from = Integer.parseInt(request.query().getOrDefault("pageToken", "0"));
    int to = Math.min(all.size(), from + pageSize);
    reply.set(key, all.isEmpty() ? null : all.subList(from, to));
    reply.set(tokenKey, to < all.size() ? Integer.toString(to) : null);
    return reply;
  }

  private Doc patchTable(String name, Request request) {
    Doc before = state.table(name);
    Doc after = patched(before, request);
    Schemas.checkPatch(before.child("schema"), after.child("schema"));
    if (Stream.of("type", "field")
        .anyMatch(
            key ->
                !before
                    .child("timePartitioning")
                    .text(key)
                    .equals(after.child("timePartitioning").text(key)))) {
      throw ApiError.invalid("Cannot change partitioning spec for a table");
    }
    state.alter(name, after);
    return visible(after);
  }

  private static Doc patched(Doc resource, Request request) {
    if (!request
        .headers()
        .getOrDefault("if-match", resource.text("etag"))
        .equals(resource.text("etag"))) {
      throw new ApiError(412, "conditionNotMet", "Precondition check failed.");
    }
    Doc copy = resource.copy();
    copy.merge(Doc.parse(request.body()));
    return copy;
  }
}
