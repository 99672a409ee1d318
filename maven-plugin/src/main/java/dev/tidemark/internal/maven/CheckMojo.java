package dev.tidemark.internal.maven;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.output.Check;
import dev.tidemark.internal.output.Workspace;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;

/**
 * Fails the build if the committed SQL is stale, missing or left over. Writes nothing.
 *
 * @since 0.1.0
 */
@Mojo(name = "check", defaultPhase = LifecyclePhase.VERIFY, threadSafe = true)
public final class CheckMojo extends TidemarkMojo {
  /**
   * Skips this goal.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.check.skip", defaultValue = "false")
  boolean skipCheck;

  @Override
  boolean isSkipped() {
    return skipCheck;
  }

  @Override
  void run(Workspace workspace, FrontEnd console) {
    Check.run(workspace, console);
  }
}
