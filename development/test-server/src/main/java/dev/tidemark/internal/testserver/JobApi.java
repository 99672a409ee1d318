package dev.tidemark.internal.testserver;

import dev.tidemark.internal.sandbox.billing.Weights;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.value.Values;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The jobs and queries endpoints. A job's work is done when it is inserted, and shown later. */
final class JobApi {
  static final long BYTES_PER_QUERY = 5L << 30;

  private record Job(
      Doc resource, List<List<String>> rows, @Nullable ApiError error, AtomicInteger polls) {}

  private final State state;
  private final Map<String, Job> jobs = new HashMap<>();
  final List<String> started = new ArrayList<>();
  final List<String> cancelled = new ArrayList<>();
  int pollsUntilDone = 1;
  UnaryOperator<String> rewriting = UnaryOperator.identity();

  JobApi(State state) {
    this.state = state;
  }

  Doc insert(Doc request, boolean fail) {
    Doc reference = request.child("jobReference");
    Doc query = request.child("configuration").child("query");
    String id = reference.text("jobId");
    if (!id.matches("[\\w-]{1,1024}")
        || !reference.containsKey("location")
        || !query.text("useLegacySql").equals("false")) {
      throw ApiError.invalid("The test server needs a job id, a location and GoogleSQL");
    }
    if (jobs.containsKey(id)) {
      throw new ApiError(409, "duplicate", "Already Exists: Job " + id);
    }
    String bytes = Long.toString(BYTES_PER_QUERY);
    query.putAll(
        Doc.of("destinationTable", Doc.of("projectId", "p", "datasetId", "_results", "tableId", id))
            .with("writeDisposition", "WRITE_TRUNCATE")
            .with("priority", "INTERACTIVE"));
    request.child("configuration").put("jobType", "QUERY");
    Doc statistics =
        Doc.of("creationTime", Long.toString(System.currentTimeMillis()))
            .with("startTime", "1")
            .with("endTime", "2")
            .with("totalBytesProcessed", bytes)
            .with(
                "query",
                Doc.of("totalBytesProcessed", bytes)
                    .with("totalBytesBilled", bytes)
                    .with("cacheHit", false)
                    .with("statementType", "SELECT"));
    request.putAll(
        Doc.of("kind", "bigquery#job")
            .with("etag", id)
            .with("id", id)
            .with("selfLink", "/" + id)
            .with("user_email", "")
            .with("principal_subject", "")
            .with("jobCreationReason", Doc.of("code", "REQUESTED"))
            .with("statistics", statistics)
            .with("status", Doc.of("state", "RUNNING")));
    if (request.child("configuration").text("dryRun").equals("true")) {
      return dryRun(request, query.text("query"));
    }
    try {
      if (fail) {
        throw new ApiError(400, "jobBackendError", "The job failed for a reason of its own");
      }
      if (query.containsKey("maximumBytesBilled")
          && Long.parseLong(query.text("maximumBytesBilled")) < BYTES_PER_QUERY) {
        throw new ApiError(
            400, "bytesBilledLimitExceeded", "Query exceeded limit for bytes billed");
      }
      Supplier<List<List<String>>> run =
          () ->
              new Queries(state, reference.text("location"))
                  .run(rewriting.apply(query.text("query")), parameters(query));
      List<List<String>> rows =
          query.text("useQueryCache").equals("false") ? metered(run, statistics) : run.get();

      started.add(query.text("query"));
      jobs.put(id, new Job(request, rows, null, new AtomicInteger()));
    } catch (ApiError error) {
      jobs.put(id, new Job(request, List.of(), error, new AtomicInteger()));
    }
    return request;
  }

  /**
   * A job that declines the cache does so to learn what it reads, which the byte model then says.
   */
  private List<List<String>> metered(Supplier<List<List<String>>> run, Doc statistics) {
    AtomicLong bytes = new AtomicLong();
    state.rows.billWith(charge -> bytes.addAndGet(charge.processed(Weights.NONE)));
    try {
      return run.get();
    } finally {
      state.rows.billWith(charge -> {});
      statistics.child("query").put("totalBytesProcessed", bytes.toString());
    }
  }

  private Doc dryRun(Doc request, String sql) {
    try {
      new Queries(state, request.child("jobReference").text("location")).check(sql);
    } catch (SqlError error) {
      throw new ApiError(400, "invalidQuery", error.getMessage());
    }
    request.child("jobReference").remove("jobId");
    request.put("status", Doc.of("state", "DONE"));
    return request;
  }

  Doc get(String id, @Nullable String location) {
    Job job = find(id, location);
    if (job.polls().incrementAndGet() > pollsUntilDone) {
      ApiError error = job.error();
      job.resource()
          .put(
              "status",
              Doc.of("state", "DONE")
                  .with("errorResult", error == null ? null : error.entry())
                  .with("errors", error == null ? null : List.of(error.entry())));
    }
    return job.resource();
  }

  Doc cancel(String id, @Nullable String location) {
    cancelled.add(id);
    return Doc.of("kind", "bigquery#jobCancelResponse", "job", find(id, location).resource());
  }

  /** The reply without its page of rows, and all the rows. */
  Doc results(String id, @Nullable String location) {
    Job job = find(id, location);
    List<Doc> rows =
        job.rows().stream()
            .map(row -> Doc.of("f", row.stream().map(value -> Doc.of("v", value)).toList()))
            .toList();
    return Doc.of("kind", "bigquery#getQueryResultsResponse")
        .with("etag", id)
        .with(
            "schema",
            Doc.of("fields", List.of(Doc.of("name", "f0_", "type", "STRING", "mode", "NULLABLE"))))
        .with("jobReference", job.resource().child("jobReference"))
        .with("totalRows", Integer.toString(rows.size()))
        .with("rows", rows)
        .with("totalBytesProcessed", "0")
        .with("jobComplete", true)
        .with("cacheHit", false);
  }

  private Job find(String id, @Nullable String location) {
    Job job = jobs.get(id);
    if (job == null || !job.resource().child("jobReference").text("location").equals(location)) {
      throw ApiError.notFound("Job " + id);
    }
    return job;
  }

  private static Map<String, Instant> parameters(Doc query) {
    return query.list("queryParameters").stream()
        .collect(
            Collectors.toMap(
                each -> each.text("name"),
                each -> Values.instant(each.child("parameterValue").text("value"))));
  }
}
