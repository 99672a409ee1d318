package dev.tidemark.internal.warehouse.client;

import com.google.api.client.http.HttpTransport;
import com.google.api.client.http.apache.v2.ApacheHttpTransport;
import dev.tidemark.internal.engine.Connection;
import dev.tidemark.internal.text.Glob;
import dev.tidemark.internal.text.Text;
import java.util.Arrays;
import org.apache.http.HttpHost;
import org.apache.http.HttpRequest;
import org.apache.http.auth.AuthScope;
import org.apache.http.auth.UsernamePasswordCredentials;
import org.apache.http.impl.client.BasicCredentialsProvider;
import org.apache.http.impl.client.HttpClientBuilder;
import org.apache.http.impl.conn.DefaultRoutePlanner;
import org.apache.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** One HTTP transport for API and token requests. A proxy is set here, never for the whole JVM. */
final class Transports {
  private Transports() {}

  static HttpTransport of(Connection connection) {
    HttpClientBuilder client =
        ApacheHttpTransport.newDefaultHttpClientBuilder()
            .setMaxConnPerRoute(connection.concurrency());
    Connection.Proxy proxy = connection.proxy();
    // As elsewhere in Maven, a proxy given to the JVM wins.
    if (proxy != null && System.getProperty("https.proxyHost") == null) {
      client.setRoutePlanner(
          new DefaultRoutePlanner(null) {
            @Override
            protected @Nullable HttpHost determineProxy(
                HttpHost target, HttpRequest request, HttpContext context) {
              return bypasses(proxy, target.getHostName())
                  ? null
                  : new HttpHost(proxy.host(), proxy.port());
            }
          });
      if (proxy.user() != null) {
        BasicCredentialsProvider credentials = new BasicCredentialsProvider();
        credentials.setCredentials(
            new AuthScope(proxy.host(), proxy.port()),
            new UsernamePasswordCredentials(proxy.user(), proxy.password()));
        client.setDefaultCredentialsProvider(credentials);
      }
    }
    return new ApacheHttpTransport(client.build());
  }

  private static boolean bypasses(Connection.Proxy proxy, String host) {
    return Arrays.stream(proxy.bypass().split("[|,]", -1))
        .anyMatch(pattern -> Glob.matches(Text.lower(pattern.strip()), Text.lower(host)));
  }
}
