package dev.tidemark.internal.maven;

import dev.tidemark.internal.engine.EngineLaunch;
import dev.tidemark.internal.engine.Platform;
import dev.tidemark.internal.engine.SandboxEngine;
import dev.tidemark.internal.engine.WarehouseEngine;
import dev.tidemark.internal.problem.Failure;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import org.apache.maven.plugin.descriptor.PluginDescriptor;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.SessionData;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.resolution.ArtifactResult;
import org.eclipse.aether.resolution.DependencyRequest;
import org.eclipse.aether.resolution.DependencyResolutionException;

/**
 * Fetches a heavy module when a goal needs it. Maven resolves dependencies for a whole plugin, so
 * declaring them would make generate and check download them too.
 */
record Engines(RepositorySystem repositories, TidemarkMojo mojo) {
  SandboxEngine sandbox(Platform platform, String howToSkip) {
    EngineLaunch launch = platform.require(howToSkip);
    SandboxEngine engine = load(SandboxEngine.class, "tidemark-sandbox");
    engine.start(launch);
    return engine;
  }

  WarehouseEngine warehouse() {
    return load(WarehouseEngine.class, "tidemark-warehouse");
  }

  private <T> T load(Class<T> service, String artifactId) {
    // One loader serves every module of a build, so that the native library is loaded once.
    SessionData shared = mojo.session.getRepositorySession().getData();
    synchronized (service) {
      if (shared.get(service) == null) {
        shared.set(service, new URLClassLoader(jars(artifactId), service.getClassLoader()));
      }
    }
    return ServiceLoader.load(service, (ClassLoader) shared.get(service)).iterator().next();
  }

  private URL[] jars(String artifactId) {
    PluginDescriptor plugin = mojo.execution.getMojoDescriptor().getPluginDescriptor();
    Dependency module =
        new Dependency(
            new DefaultArtifact(plugin.getGroupId(), artifactId, "jar", plugin.getVersion()),
            "runtime");
    CollectRequest graph =
        new CollectRequest(List.of(module), List.of(), mojo.project.getRemotePluginRepositories());
    try {
      List<URL> jars = new ArrayList<>();
      for (ArtifactResult result :
          repositories
              .resolveDependencies(
                  mojo.session.getRepositorySession(), new DependencyRequest(graph, null))
              .getArtifactResults()) {
        jars.add(result.getArtifact().getFile().toURI().toURL());
      }
      return jars.toArray(URL[]::new);
    } catch (DependencyResolutionException | MalformedURLException e) {
      throw Failure.cannotRun(
          "Could not fetch " + artifactId + ", which this goal needs: " + e.getMessage(), e);
    }
  }
}
