package dev.tidemark.internal.warehouse.client;

import com.google.api.client.http.HttpRequestInitializer;
import com.google.api.client.http.HttpTransport;
import com.google.api.client.json.gson.GsonFactory;
import com.google.api.services.bigquery.Bigquery;
import com.google.auth.Credentials;
import com.google.cloud.ServiceOptions;
import com.google.cloud.bigquery.BigQueryOptions;
import com.google.cloud.http.HttpTransportOptions;
import dev.tidemark.internal.engine.Connection;
import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.problem.Failure;
import java.io.IOException;

/**
 * Google's client, set up once. Jobs go through its high-level API. Metadata goes through the REST
 * layer beneath, because the high-level types drop fields they don't know and can't send an etag.
 */
public record Client(Metadata metadata, Jobs jobs, Transfers transfers, HttpTransport transport) {
  private static final int CONNECT_MILLIS = 20_000;
  private static final int READ_MILLIS = 60_000;

  public static Client open(
      Connection connection,
      String project,
      CredentialSource source,
      Ticker ticker,
      FrontEnd console) {
    HttpTransport transport = Transports.of(connection);
    Credentials credentials =
        CredentialChoice.choose(connection, source, () -> transport, console::spell);
    int readMillis = (int) Math.min(READ_MILLIS, connection.timeout().toMillis());
    HttpTransportOptions http =
        HttpTransportOptions.newBuilder()
            .setHttpTransportFactory(() -> transport)
            .setConnectTimeout(CONNECT_MILLIS)
            .setReadTimeout(readMillis)
            .build();
    // With a project id and credentials both given, the client never asks a metadata server.
    BigQueryOptions.Builder builder =
        BigQueryOptions.newBuilder()
            .setProjectId(project)
            .setCredentials(credentials)
            .setTransportOptions(http)
            .setRetrySettings(ServiceOptions.getNoRetrySettings());
    if (connection.endpoint() != null) {
      builder.setHost(connection.endpoint());
    }
    BigQueryOptions options = builder.build();
    HttpRequestInitializer initializer = http.getHttpRequestInitializer(options);
    Bigquery rest =
        new Bigquery.Builder(transport, GsonFactory.getDefaultInstance(), initializer)
            .setRootUrl(options.getResolvedApiaryHost("bigquery"))
            .setApplicationName("tidemark")
            .build();
    Retries retries = new Retries(ticker);
    return new Client(
        new Metadata(rest, retries),
        new Jobs(options.getService(), rest, retries, connection.timeout(), console),
        new Transfers(
            transport.createRequestFactory(initializer), connection.endpoint(), project, retries),
        transport);
  }

  public void close() {
    try {
      transport.shutdown();
    } catch (IOException e) {
      throw Failure.io("close the connection", e);
    }
  }
}
