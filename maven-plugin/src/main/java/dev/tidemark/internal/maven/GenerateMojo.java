package dev.tidemark.internal.maven;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.output.Generate;
import dev.tidemark.internal.output.Workspace;
import javax.inject.Inject;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.sonatype.plexus.build.incremental.BuildContext;

/**
 * Writes the project's SQL. Don't bind it ahead of check on the same folder, or check can't fail.
 *
 * @since 0.1.0
 */
@Mojo(name = "generate", defaultPhase = LifecyclePhase.GENERATE_SOURCES, threadSafe = true)
public final class GenerateMojo extends TidemarkMojo {
  private final BuildContext ide;

  /**
   * Skips this goal.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.generate.skip", defaultValue = "false")
  boolean skipGenerate;

  @Inject
  public GenerateMojo(BuildContext ide) {
    this.ide = ide;
  }

  @Override
  boolean isSkipped() {
    return skipGenerate;
  }

  @Override
  void run(Workspace workspace, FrontEnd console) {
    if (ide.isIncremental() && !ide.hasDelta(directory)) {
      return;
    }
    ide.refresh(Generate.run(workspace, console).toFile());
  }
}
