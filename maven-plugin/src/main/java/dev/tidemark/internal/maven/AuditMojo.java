package dev.tidemark.internal.maven;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.task.ProfileRequest;
import dev.tidemark.internal.task.RunAudit;
import java.io.File;
import javax.inject.Inject;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.settings.crypto.SettingsDecrypter;
import org.eclipse.aether.RepositorySystem;
import org.jspecify.annotations.Nullable;

/**
 * Compares each table of a consumer with its definition, and fails the build if one differs.
 *
 * @since 0.3.0
 */
@SuppressWarnings("NullAway.Init") // Maven sets the parameters.
@Mojo(name = "audit", threadSafe = true)
public final class AuditMojo extends ServiceMojo {
  /**
   * The consumer: dataset.table:name, or the bare name if it is unique.
   *
   * @since 0.3.0
   */
  @Parameter(property = "tidemark.consumer")
  @Nullable String consumer;

  /**
   * The start of the range. Without it, the range starts at the first row.
   *
   * @since 0.3.0
   */
  @Parameter(property = "tidemark.from")
  @Nullable String from;

  /**
   * The time that the range ends before. Without it, the range has no end.
   *
   * @since 0.3.0
   */
  @Parameter(property = "tidemark.to")
  @Nullable String to;

  /**
   * The most that the audit's query may bill.
   *
   * @since 0.3.0
   */
  @Parameter(property = "tidemark.maxBytes", defaultValue = ProfileRequest.DEFAULT_MAX_BYTES)
  String maxBytes;

  /**
   * text or json.
   *
   * @since 0.3.0
   */
  @Parameter(property = "tidemark.format", defaultValue = "text")
  String format;

  /**
   * Writes the result there in that format, and logs it as text.
   *
   * @since 0.3.0
   */
  @Parameter(property = "tidemark.auditFile")
  @Nullable File auditFile;

  /**
   * Shows what would make the tables agree.
   *
   * @since 0.3.0
   */
  @Parameter(property = "tidemark.repair", defaultValue = "false")
  boolean repair;

  /**
   * With repair, writes it.
   *
   * @since 0.3.0
   */
  @Parameter(property = "tidemark.yes", defaultValue = "false")
  boolean yes;

  /**
   * With repair, also removes the rows that the source has lost.
   *
   * @since 0.3.0
   */
  @Parameter(property = "tidemark.allowFewer", defaultValue = "false")
  boolean allowFewer;

  /**
   * Skips this goal.
   *
   * @since 0.3.0
   */
  @Parameter(property = "tidemark.audit.skip", defaultValue = "false")
  boolean skipAudit;

  @Inject
  public AuditMojo(RepositorySystem repositories, SettingsDecrypter decrypter) {
    super(repositories, decrypter);
  }

  @Override
  boolean isSkipped() {
    return skipAudit;
  }

  @Override
  void run(Workspace workspace, FrontEnd console) {
    if (consumer == null) {
      throw Failure.cannotRun("Say what to audit, with -Dtidemark.consumer=NAME.");
    }
    RunAudit.run(
        workspace,
        service(),
        new RunAudit.Request(
            consumer,
            from,
            to,
            maxBytes,
            format(format),
            auditFile == null ? null : auditFile.toPath(),
            new RunAudit.Repair(repair, yes, allowFewer)),
        console);
  }
}
