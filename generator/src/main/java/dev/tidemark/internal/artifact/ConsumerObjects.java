package dev.tidemark.internal.artifact;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.query.BatchQueries;
import dev.tidemark.internal.query.WriteQueries;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Literals;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** A consumer's procedure, watermark table, target and catch-up script. */
final class ConsumerObjects {
  private final BoundConsumer consumer;
  private final Descriptor source;
  private final ConsumerSpec spec;
  private final Project project;
  private final BatchQueries batch;

  private ConsumerObjects(BoundConsumer consumer, Project project) {
    this.consumer = consumer;
    this.source = consumer.source();
    this.spec = consumer.spec();
    this.project = project;
    this.batch = new BatchQueries(consumer);
  }

  static List<Draft> of(BoundConsumer consumer, Project project) {
    ConsumerObjects objects = new ConsumerObjects(consumer, project);
    List<Draft> drafts = new ArrayList<>(List.of(objects.watermark(), objects.procedure()));
    if (consumer.targetIsGenerated()) {
      drafts.add(Storage.table(consumer.target()));
    }
    if (consumer.source().dedupe() != null) {
      drafts.add(objects.catchUp());
    }
    return drafts;
  }

  private Draft watermark() {
    String description =
        "Rows committed before the watermark have been delivered by "
            + consumer.address()
            + Ownership.targetOfWatermark(consumer);
    return new Draft(Artifact.Kind.WATERMARK, consumer.watermark(), Template.WATERMARK, spec.at())
        .after(source.name())
        .after(consumer.target().name())
        .note("Created with its one row, since two racing INSERTs would not conflict.")
        .with("options", List.of("description = " + Literals.string(description)));
  }

  private Draft procedure() {
    String summary =
        "Delivers each row committed to "
            + source.table().id().written().brief()
            + " into "
            + spec.into().written().brief()
            + ", once.";
    WriteQueries write = new WriteQueries(consumer, false);
    Duration timeTravel = project.timeTravel(source.name());
    return writing(Artifact.Kind.PROCEDURE, spec.name(), Template.CONSUMER, write)
        .owned(project, summary)
        .note(summary)
        .note("Call it on any schedule. A call that fails, or that races another, can be repeated.")
        .with("backfill", spec.start() == ConsumerSpec.Start.BACKFILL)
        .with("max_window", spec.maxWindow() == null ? null : Literals.interval(spec.maxWindow()))
        .with("time_travel", Literals.interval(timeTravel))
        .with("appended", batch.appended())
        .with("search_range", write.searchRange())
        .with("earlier_rows", write.earlierRows())
        .with(
            "expired_message",
            message(
                "its watermark is older than the "
                    + Durations.words(timeTravel)
                    + " of time travel.",
                recovery()))
        .with(
            "recreated_message",
            message("its source was recreated after the watermark.", recovery()))
        .with(
            "occupied_message",
            message(
                "this is its first call, but its target already has rows.",
                "If it was renamed, copy the old watermark into " + consumer.watermark() + ".",
                "Otherwise empty " + consumer.target().name() + " first."));
  }

  private Draft catchUp() {
    WriteQueries write = new WriteQueries(consumer, true);
    return writing(Artifact.Kind.SCRIPT, spec.name() + "_catch_up", Template.CATCH_UP, write)
        .note(
            "Run this once when the consumer "
                + spec.name()
                + " says that it can't go on from its watermark.")
        .note(
            "It reads the whole source, delivers the keys that the target lacks, and moves the"
                + " watermark.")
        .note("A row without a key can't be matched, so it is left out; the result counts those.")
        .with("keyless_rows", write.keylessRows());
  }

  private Draft writing(Artifact.Kind kind, String suffix, Template template, WriteQueries write) {
    String tables =
        Identifiers.backticks(source.name().datasetName() + ".INFORMATION_SCHEMA.TABLES");
    return Draft.derived(kind, source, suffix, template)
        .after(consumer.watermark())
        .after(consumer.target().name())
        .with("watermark", Identifiers.quote(consumer.watermark()))
        .with("lag", Literals.interval(spec.lag()))
        .with(
            "source_created",
            "SELECT creation_time\nFROM "
                + tables
                + "\nWHERE table_name = "
                + Literals.string(source.name().name()))
        .with("snapshot", batch.snapshot())
        .with("delete", write.delete())
        .with("insert", write.insert())
        .with(
            "raced_message",
            message("another call moved the watermark first.", "No row was written twice."));
  }

  private String[] recovery() {
    List<String> steps = new ArrayList<>();
    if (source.dedupe() != null) {
      steps.add(
          (spec.start() == ConsumerSpec.Start.NOW
                  ? "To deliver every key of the source, those from before its start too, run "
                  : "To catch up by key, run ")
              + source.stem().name()
              + "_"
              + spec.name()
              + "_catch_up.sql.");
    }
    steps.add(
        spec.start() == ConsumerSpec.Start.BACKFILL
            ? "To rebuild, empty " + consumer.target().name() + " and run:"
            : "To give up the missed rows and start again from now, run:");
    steps.add(
        "UPDATE "
            + Identifiers.quote(consumer.watermark())
            + " SET watermark = NULL, created_at = CURRENT_TIMESTAMP() WHERE TRUE");
    return steps.toArray(String[]::new);
  }

  /** An error message as a SQL expression, with a line for each sentence. */
  private String message(String cause, String... advice) {
    return Stream.concat(
            Stream.of(consumer.address() + " stopped: " + cause),
            Arrays.stream(advice).map(sentence -> " " + sentence))
        .map(Literals::string)
        .collect(joining("\n|| "));
  }
}
