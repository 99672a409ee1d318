package dev.tidemark.internal.benchmark;

import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.testserver.TestServer;
import dev.tidemark.internal.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/** Times whole processes, each started cold, and prints the medians. */
public final class Benchmark {
  private static final int RUNS = Integer.getInteger("runs", 5);
  private static final int COLUMNS = 30;
  private static final String TIDEMARK =
      Path.of("target/launcher/bin/tidemark").toAbsolutePath().toString();

  /** The start script of another version, which the parts peer, test and plan then time as well. */
  private static final @Nullable String BASELINE = System.getenv("TIDEMARK_BASELINE");

  private final Path work;

  private Benchmark(Path work) {
    this.work = work;
  }

  public static void main(String[] arguments) throws IOException {
    Benchmark benchmark = new Benchmark(Files.createTempDirectory("tidemark-benchmark"));
    try {
      for (String part :
          arguments.length == 0
              ? List.of("peer", "scale", "test", "plan", "maven", "cost", "rewrites")
              : List.of(arguments)) {
        switch (part) {
          case "peer" -> benchmark.peer(Workloads.Variety.values());
          case "peer:alike" -> benchmark.peer(Workloads.Variety.ALIKE);
          case "peer:different" -> benchmark.peer(Workloads.Variety.DIFFERENT);
          case "peer:block" -> benchmark.peer(Workloads.Variety.BLOCK);
          case "peer:consumers" -> benchmark.peer(Workloads.Variety.CONSUMERS);
          case "scale" -> benchmark.scale();
          case "test" -> benchmark.test();
          case "plan" -> benchmark.plan();
          case "maven" -> benchmark.maven();
          case "rewrites" ->
              RewriteCost.report(benchmark.work.resolve("rewrites"), System.out::println);
          case "cost" -> Cost.report(benchmark.work.resolve("cost"), System.out::println);
          default -> throw new IllegalArgumentException("No such part: " + part);
        }
      }
    } finally {
      benchmark.time(benchmark.work, "rm", "-rf", benchmark.work.toString());
    }
  }

  private void peer(Workloads.Variety... varieties) {
    Path dataform =
        Workloads.dataform(work.resolve("dataform"), 1, COLUMNS, Workloads.Variety.ALIKE);
    time(dataform, "npm", "install");
    for (Workloads.Variety variety : varieties) {
      for (int tables :
          variety == Workloads.Variety.DIFFERENT ? List.of(10, 1000) : List.of(1000)) {
        Path project = project(tables, COLUMNS, variety);
        Workloads.dataform(dataform, tables, COLUMNS, variety);
        time(project, TIDEMARK, "generate");
        List<DoubleSupplier> commands =
            new ArrayList<>(
                List.of(
                    () -> time(dataform, "node_modules/.bin/dataform", "compile", "--json"),
                    () -> generate(TIDEMARK, project, 1),
                    () -> time(project, TIDEMARK, "check")));
        if (BASELINE != null) {
          commands.add(() -> generate(BASELINE, project, 1));
        }
        double[] seconds = mediansInTurn(RUNS, commands);
        print(
            "%,d tables, %s: dataform compile %.2f s, generate %.2f s (%.1f times), check %.2f s",
            tables,
            Text.lower(variety.name()),
            seconds[0],
            seconds[1],
            seconds[0] / seconds[1],
            seconds[2]);
        if (BASELINE != null) {
          print("  baseline: generate %.2f s", seconds[3]);
        }
      }
    }
  }

  /** The commands take turns, so that a machine that slows down for a while slows them all. */
  private static double[] mediansInTurn(int runs, List<DoubleSupplier> commands) {
    double[][] seconds = new double[commands.size()][runs];
    for (int run = 0; run < runs; run++) {
      for (int i = 0; i < commands.size(); i++) {
        seconds[i][run] = commands.get(i).getAsDouble();
      }
    }
    return Arrays.stream(seconds)
        .mapToDouble(each -> Arrays.stream(each).sorted().toArray()[runs / 2])
        .toArray();
  }

  private void scale() {
    double thousand = generate(project(1000, COLUMNS, Workloads.Variety.DIFFERENT), 3);
    double tenThousand = generate(project(10_000, COLUMNS, Workloads.Variety.DIFFERENT), 3);
    print(
        "1,000 tables %.2f s, 10,000 tables %.2f s (%.1f times)",
        thousand, tenThousand, tenThousand / thousand);
    double hundred = generate(project(100, COLUMNS, Workloads.Variety.CONSUMERS), 3);
    double consumed = generate(project(1000, COLUMNS, Workloads.Variety.CONSUMERS), 3);
    print(
        "100 consumers %.2f s, 1,000 consumers %.2f s (%.1f times)",
        hundred, consumed, consumed / hundred);
    double few = generate(Workloads.consumer(work.resolve("few"), 150, 150), RUNS);
    double many = generate(Workloads.consumer(work.resolve("many"), 1500, 1500), RUNS);
    print(
        "150 measures and checks %.2f s, 1,500 of each %.2f s (%.1f times)", few, many, many / few);
    double narrow = generate(project(1, 1000), RUNS);
    double wide = generate(project(1, 9999), RUNS);
    print("1,000 columns %.2f s, 10,000 columns %.2f s (%.1f times)", narrow, wide, wide / narrow);
  }

  private void test() {
    for (Workloads.Variety variety :
        List.of(Workloads.Variety.ALIKE, Workloads.Variety.DIFFERENT)) {
      Path project = project(1000, COLUMNS, variety);
      print(
          "test, 1,000 tables, %s: %.1f s",
          Text.lower(variety.name()), time(project, TIDEMARK, "test"));
      if (BASELINE != null) {
        print("  baseline: %.1f s", time(project, BASELINE, "test"));
      }
    }
  }

  private void plan() throws IOException {
    plan("empty plan, 1,000 tables", TIDEMARK);
    if (BASELINE != null) {
      plan("  baseline", BASELINE);
    }
  }

  private void plan(String label, String tidemark) throws IOException {
    Path project = project(1000, COLUMNS);
    // The server's clock runs fast, so that its rate limits don't slow the setting up.
    try (TestServer server = new TestServer(() -> Duration.ofMillis(System.nanoTime()))) {
      time(project, tidemark, "generate");
      time(project, tidemark, "apply", "--no-credentials", "--endpoint", server.endpoint());
      server.takeRequests();
      server.latency(Duration.ofMillis(100));
      double seconds =
          time(
              project,
              tidemark,
              "plan",
              "--fail-on-drift",
              "--no-credentials",
              "--endpoint",
              server.endpoint());
      int requests = server.takeRequests().size();
      print(
          "%s: %.1f s for %,d requests, which take %.0f s in series (%.1f" + " times)",
          label, seconds, requests, requests * 0.1, requests * 0.1 / seconds);
      print(
          "  with --concurrency 32: %.1f s",
          time(
              project,
              tidemark,
              "plan",
              "--fail-on-drift",
              "--concurrency",
              "32",
              "--no-credentials",
              "--endpoint",
              server.endpoint()));
    }
  }

  private void maven() {
    Path project = project(10, COLUMNS);
    time(project, TIDEMARK, "generate");
    StagedFiles.write(project.resolve("empty.xml"), Workloads.pom(null));
    StagedFiles.write(
        project.resolve("pom.xml"),
        Workloads.pom(Benchmark.class.getPackage().getImplementationVersion()));
    double empty = median(RUNS, () -> time(project, "mvn", "-o", "-f", "empty.xml", "verify"));
    double checked = median(RUNS, () -> time(project, "mvn", "-o", "verify"));
    print(
        "mvn verify: empty %.2f s, with check on 10 tables %.2f s (+%.2f s)",
        empty, checked, checked - empty);
  }

  private Path project(int tables, int columns) {
    return project(tables, columns, Workloads.Variety.ALIKE);
  }

  private Path project(int tables, int columns, Workloads.Variety variety) {
    return Workloads.tidemark(
        work.resolve(tables + "x" + columns + variety), tables, columns, variety);
  }

  /** Each run writes into a folder that doesn't exist yet. */
  private double generate(Path project, int runs) {
    return generate(TIDEMARK, project, runs);
  }

  private double generate(String tidemark, Path project, int runs) {
    String output = work.resolve("out").toString();
    return median(
        runs,
        () -> {
          double seconds = time(project, tidemark, "generate", "--output", output);
          time(work, "rm", "-rf", output);
          return seconds;
        });
  }

  private static double median(int runs, DoubleSupplier run) {
    return mediansInTurn(runs, List.of(run))[0];
  }

  private double time(Path folder, String... command) {
    ProcessBuilder process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectOutput(work.resolve("output").toFile())
            .redirectError(work.resolve("errors").toFile());
    process.environment().put("TIDEMARK_OPTS", "-Xmx512m");
    try {
      long start = System.nanoTime();
      if (process.start().waitFor() != 0) {
        throw new IllegalStateException(
            String.join(" ", command)
                + " failed:\n"
                + Text.abbreviate(
                    Files.readString(work.resolve("errors"))
                        + Files.readString(work.resolve("output")),
                    2000));
      }
      return (double) (System.nanoTime() - start) / 1e9;
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static void print(String format, Object... values) {
    System.out.println(String.format(Locale.ROOT, format, values));
  }
}
