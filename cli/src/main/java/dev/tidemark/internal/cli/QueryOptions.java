package dev.tidemark.internal.cli;

import dev.tidemark.internal.engine.ReportFormat;
import dev.tidemark.internal.task.ProfileRequest;
import picocli.CommandLine.Option;

/** The options of a command that reports what its queries find. */
final class QueryOptions {
  @Option(
      names = "--max-bytes",
      paramLabel = "SIZE",
      description = "The most that one query may bill (default: ${DEFAULT-VALUE}).")
  String maxBytes = ProfileRequest.DEFAULT_MAX_BYTES;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      completionCandidates = Formats.OfProfile.class,
      description = "text or json (default: text).")
  ReportFormat format = ReportFormat.TEXT;
}
