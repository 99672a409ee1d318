package dev.tidemark.internal.maven;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.engine.PlanOptions;
import java.util.ArrayList;
import java.util.List;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.settings.crypto.SettingsDecrypter;
import org.eclipse.aether.RepositorySystem;

/** What plan and apply share: which changes they cover and allow. */
abstract class ChangeMojo extends ServiceMojo {
  /**
   * Narrows the plan to views, tables, procedures, datasets, or patterns such as raw.events_*.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.only")
  List<String> only = new ArrayList<>();

  /**
   * Replaces views and routines that this project did not create.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.adopt", defaultValue = "false")
  boolean adopt;

  /**
   * Widens column types, which can't be undone.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.allowWiden", defaultValue = "false")
  boolean allowWiden;

  /**
   * Adds or shortens an expiry, or shortens time travel, which deletes data.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.allowExpiry", defaultValue = "false")
  boolean allowExpiry;

  /**
   * Drops this project's views and routines that are no longer described.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.prune", defaultValue = "false")
  boolean prune;

  ChangeMojo(RepositorySystem repositories, SettingsDecrypter decrypter) {
    super(repositories, decrypter);
  }

  PlanOptions options(FrontEnd console) {
    return PlanOptions.covering(only, console)
        .with(PlanOptions.Permit.ADOPT, adopt)
        .with(PlanOptions.Permit.WIDEN, allowWiden)
        .with(PlanOptions.Permit.EXPIRY, allowExpiry)
        .with(PlanOptions.Permit.PRUNE, prune);
  }
}
