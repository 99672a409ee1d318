package dev.tidemark.internal.warehouse.client;

import static java.util.Objects.requireNonNullElse;

import com.google.api.services.bigquery.Bigquery;
import com.google.cloud.bigquery.BigQuery;
import com.google.cloud.bigquery.BigQueryError;
import com.google.cloud.bigquery.InsertAllRequest;
import com.google.cloud.bigquery.InsertAllResponse;
import com.google.cloud.bigquery.Job;
import com.google.cloud.bigquery.JobId;
import com.google.cloud.bigquery.JobInfo;
import com.google.cloud.bigquery.JobStatistics;
import com.google.cloud.bigquery.JobStatus;
import com.google.cloud.bigquery.QueryJobConfiguration;
import com.google.cloud.bigquery.QueryParameterValue;
import com.google.cloud.bigquery.TableId;
import dev.tidemark.internal.engine.Query;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.output.Console;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Runs statements as jobs. An id is new for each run and each job, so no run meets an old job; and
 * it is kept across transport retries, so a lost reply never starts a statement twice.
 */
public final class Jobs {
  private static final Duration FIRST_POLL = Duration.ofMillis(200);
  private static final Duration LONGEST_POLL = Duration.ofSeconds(5);
  private static final Duration REPORT_EVERY = Duration.ofSeconds(30);

  private final BigQuery bigQuery;
  private final Bigquery rest;
  private final Retries retries;
  private final Duration timeout;
  private final Console console;
  private final String run = "tidemark_" + UUID.randomUUID() + "_";
  private final AtomicInteger count = new AtomicInteger();

  Jobs(BigQuery bigQuery, Bigquery rest, Retries retries, Duration timeout, Console console) {
    this.bigQuery = bigQuery;
    this.rest = rest;
    this.retries = retries;
    this.timeout = timeout;
    this.console = console;
  }

  /** The statement must be safe to repeat after it has failed. */
  public void execute(String sql, String location) {
    complete(QueryJobConfiguration.of(sql), location);
  }

  public long dryRun(String sql, String location) {
    JobInfo job =
        JobInfo.of(newId(location), QueryJobConfiguration.newBuilder(sql).setDryRun(true).build());
    JobStatistics.QueryStatistics statistics =
        retries.send(() -> bigQuery.create(job)).getStatistics();
    return statistics == null ? 0 : requireNonNullElse(statistics.getTotalBytesProcessed(), 0L);
  }

  public long bytesRead(String sql, String location) {
    JobId id =
        complete(QueryJobConfiguration.newBuilder(sql).setUseQueryCache(false).build(), location);
    JobStatistics.QueryStatistics statistics =
        retries.send(() -> bigQuery.getJob(id)).getStatistics();
    Long bytes = statistics == null ? null : statistics.getTotalBytesProcessed();
    if (bytes == null) {
      throw ServiceError.of("BigQuery did not say how many bytes job " + id.getJob() + " read.");
    }
    return bytes;
  }

  /** The row's id lets BigQuery drop it if a retry sends it twice. */
  public void stream(ObjectName table, Map<String, String> row) {
    InsertAllRequest request =
        InsertAllRequest.newBuilder(TableId.of(table.project(), table.dataset(), table.name()))
            .addRow(run + count.incrementAndGet(), row)
            .build();
    InsertAllResponse response = retries.send(() -> bigQuery.insertAll(request));
    if (response.hasErrors()) {
      throw ServiceError.of(
          "The row could not be streamed: " + response.getInsertErrors().values());
    }
  }

  public List<List<String>> rows(Query job, String location) {
    QueryJobConfiguration.Builder query =
        QueryJobConfiguration.newBuilder(job.sql()).setMaximumBytesBilled(job.maxBytesBilled());
    job.parameters()
        .forEach(
            (name, time) ->
                query.addNamedParameter(
                    name,
                    QueryParameterValue.timestamp(
                        time.getEpochSecond() * 1_000_000 + time.getNano() / 1000)));
    JobId id = complete(query.build(), location);
    return new Metadata(rest, retries)
            .list(
                "rows",
                () ->
                    rest.jobs().getQueryResults(id.getProject(), id.getJob()).setLocation(location))
            .stream()
            .map(row -> row.list("f").stream().map(cell -> String.valueOf(cell.text("v"))).toList())
            .toList();
  }

  private JobId complete(QueryJobConfiguration query, String location) {
    for (int attempt = 1; ; attempt++) {
      JobId id = newId(location);
      ServiceError failure = submit(JobInfo.of(id, query));
      failure = failure != null ? failure : await(id);
      if (failure == null) {
        return id;
      }
      if (!(failure.needsNewJob() || failure.isTransient()) || attempt == Retries.ATTEMPTS) {
        throw failure;
      }
      retries.backOff(attempt);
    }
  }

  /** The client doesn't pass its own location on to a new job, so every id carries it. */
  private JobId newId(String location) {
    return JobId.newBuilder()
        .setProject(bigQuery.getOptions().getProjectId())
        .setJob(run + count.incrementAndGet())
        .setLocation(location)
        .build();
  }

  /** Null once the job exists; an error if the service says that it never will. */
  private @Nullable ServiceError submit(JobInfo job) {
    AtomicBoolean sentBefore = new AtomicBoolean();
    try {
      // A retry first asks whether the job exists, because the client's own handling of a duplicate
      // id breaks if a request fails.
      retries.send(
          () ->
              (sentBefore.getAndSet(true) && bigQuery.getJob(job.getJobId()) != null)
                  || bigQuery.create(job) != null);
    } catch (ServiceError error) {
      if (error.needsNewJob()) {
        return error;
      }
      if (!error.isDuplicate()) {
        throw error;
      }
    }
    return null;
  }

  /**
   * The error of the finished job, if any. Throws if its fate is unknown, so it is not run again.
   */
  private @Nullable ServiceError await(JobId id) {
    Ticker ticker = retries.ticker();
    Duration started = ticker.elapsed();
    Duration nextReport = REPORT_EVERY;
    for (Duration pause = FIRST_POLL;
        ;
        pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_POLL))) {
      Optional<Job> job = retries.send(() -> Optional.ofNullable(bigQuery.getJob(id)));
      JobStatus status =
          job.orElseThrow(
                  () ->
                      new ServiceError(
                          "notFound",
                          404,
                          "Not found: Job " + id.getJob() + " in " + id.getLocation(),
                          null))
              .getStatus();
      if (status != null && JobStatus.State.DONE.equals(status.getState())) {
        BigQueryError error = status.getError();
        return error == null ? null : ServiceError.of(error);
      }
      Duration waited = ticker.elapsed().minus(started);
      if (waited.compareTo(timeout) >= 0) {
        retries.send(() -> bigQuery.cancel(id));
        throw new ServiceError(
            "timeout",
            0,
            "Job %s did not end within %s, and was asked to stop. Run again with a longer timeout."
                .formatted(id.getJob(), Durations.brief(timeout)),
            null);
      }
      if (waited.compareTo(nextReport) >= 0) {
        console.progress(
            "Still waiting for job " + id.getJob() + " after " + Durations.brief(waited) + ".");
        nextReport = waited.plus(REPORT_EVERY);
      }
      ticker.sleep(pause);
    }
  }
}
