package dev.tidemark.internal.maven;

import dev.tidemark.internal.output.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Which modules of a build have a Tidemark project. */
record Modules(MavenSession session, String pluginKey) {

  /**
   * A goal also reaches parents and modules that have nothing to do with BigQuery. But where no
   * module has a project, its folder is misnamed, and skipping would pass a build that did nothing.
   */
  boolean maySkip(MavenProject module, Path folder) {
    if (Files.exists(folder) || !folder.normalize().equals(defaultFolder(module))) {
      return false;
    }
    boolean modulesAreLeftOut =
        !session.getRequest().isRecursive() && !module.getModules().isEmpty();
    return modulesAreLeftOut
        || session.getAllProjects().stream()
            .anyMatch(other -> !other.equals(module) && hasProject(other));
  }

  /** A module that names a folder of its own fails by itself if that is missing. */
  private boolean hasProject(MavenProject module) {
    Plugin plugin = module.getPlugin(pluginKey);
    return Files.exists(defaultFolder(module))
        || module.getProperties().containsKey("tidemark.directory")
        || (plugin != null && namesFolder(plugin));
  }

  private static Path defaultFolder(MavenProject module) {
    return module.getBasedir().toPath().resolve(Workspace.MAVEN_FOLDER).normalize();
  }

  private static boolean namesFolder(Plugin plugin) {
    return Stream.concat(
            Stream.of(plugin.getConfiguration()),
            plugin.getExecutions().stream().map(PluginExecution::getConfiguration))
        .anyMatch(each -> each instanceof Xpp3Dom xml && xml.getChild("directory") != null);
  }
}
