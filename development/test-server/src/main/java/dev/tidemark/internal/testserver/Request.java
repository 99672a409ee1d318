package dev.tidemark.internal.testserver;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpExchange;
import dev.tidemark.internal.text.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;

/** A request, with its path as the segments after {@code /projects}. */
public record Request(
    String method,
    List<String> path,
    Map<String, String> query,
    Map<String, String> headers,
    String body) {

  static Request read(HttpExchange exchange) throws IOException {
    Map<String, String> headers = new HashMap<>();
    exchange
        .getRequestHeaders()
        .forEach((name, values) -> headers.put(Text.lower(name), values.get(0)));
    Map<String, String> query = new HashMap<>();
    for (String pair : requireNonNullElse(exchange.getRequestURI().getQuery(), "").split("&", -1)) {
      query.put(pair.replaceFirst("=.*", ""), pair.substring(pair.indexOf('=') + 1));
    }
    byte[] bytes = exchange.getRequestBody().readAllBytes();
    if ("gzip".equals(headers.get("content-encoding"))) {
      bytes = new GZIPInputStream(new ByteArrayInputStream(bytes)).readAllBytes();
    }
    List<String> path =
        List.of(
            exchange
                .getRequestURI()
                .getPath()
                .replaceFirst("^/(bigquery/v2|v1)/projects/", "")
                .split("/", -1));
    return new Request(
        headers.getOrDefault("x-http-method-override", exchange.getRequestMethod()),
        path,
        query,
        headers,
        new String(bytes, UTF_8));
  }

  /** The method and the path without its names, such as "GET datasets/?/tables". */
  public String route() {
    return method
        + " "
        + IntStream.range(1, path.size())
            .mapToObj(i -> i % 2 == 1 ? path.get(i) : "?")
            .collect(joining("/"));
  }

  /** The dotted name of the dataset, table or routine in the path. */
  String name() {
    return IntStream.range(0, path.size())
        .filter(i -> i % 2 == 0)
        .mapToObj(path::get)
        .collect(joining("."));
  }

  /** True unless the request, or the job that it starts, only reads. */
  public boolean isWrite() {
    Doc job = route().equals("POST jobs") ? Doc.parse(body).child("configuration") : new Doc();
    return !method.equals("GET")
        && !job.text("dryRun").equals("true")
        && !job.child("query")
            .text("query")
            .matches(
                "(?s)(SELECT|WITH|DECLARE(?!.*\\b(INSERT|UPDATE|DELETE|MERGE|TRUNCATE|CREATE|ALTER|DROP|CALL)\\b))\\b.*");
  }
}
