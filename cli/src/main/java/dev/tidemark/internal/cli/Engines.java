package dev.tidemark.internal.cli;

import dev.tidemark.internal.engine.EngineLaunch;
import dev.tidemark.internal.engine.Platform;
import dev.tidemark.internal.engine.SandboxEngine;
import dev.tidemark.internal.engine.WarehouseEngine;
import dev.tidemark.internal.files.FileNames;
import dev.tidemark.internal.problem.Failure;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;

/** Loads the heavy modules from their own folders under {@code lib}, when a command needs one. */
final class Engines {
  private Engines() {}

  static SandboxEngine sandbox(String howToSkip) {
    EngineLaunch launch = Platform.current().require(howToSkip);
    SandboxEngine engine = load(SandboxEngine.class, "sandbox");
    engine.start(launch);
    return engine;
  }

  static WarehouseEngine warehouse() {
    return load(WarehouseEngine.class, "warehouse");
  }

  private static <T> T load(Class<T> service, String module) {
    Path folder = Path.of(System.getProperty("tidemark.home", ""), "lib", module);
    List<URL> jars = new ArrayList<>();
    for (Path jar : FileNames.list(folder, Set.of(), ".jar").values()) {
      try {
        jars.add(jar.toUri().toURL());
      } catch (MalformedURLException e) {
        throw Failure.io("load " + jar, e);
      }
    }
    return ServiceLoader.load(
            service, new URLClassLoader(jars.toArray(URL[]::new), service.getClassLoader()))
        .findFirst()
        .orElseThrow(
            () ->
                Failure.cannotRun(
                    "This installation lacks " + folder + ". Unpack the whole archive again."));
  }
}
