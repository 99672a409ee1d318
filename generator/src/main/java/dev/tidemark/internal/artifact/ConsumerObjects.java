package dev.tidemark.internal.artifact;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.query.BatchQuery;
import dev.tidemark.internal.query.SourceRows;
import dev.tidemark.internal.query.WriteQueries;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Literals;
import dev.tidemark.internal.value.Durations;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A consumer's procedure, watermark table, target and catch-up script. */
final class ConsumerObjects implements Feature {
  @Override
  public List<Draft> drafts(Subject subject) {
    List<Draft> drafts = new ArrayList<>();
    for (BoundConsumer consumer : subject.consumers()) {
      drafts.add(watermark(consumer));
      drafts.add(procedure(consumer, subject.project()));
      if (consumer.targetIsGenerated()) {
        drafts.add(Storage.table(consumer.target()));
      }
      if (consumer.source().dedupe() != null) {
        drafts.add(catchUp(consumer, subject.project()));
      }
    }
    return drafts;
  }

  private static Draft watermark(BoundConsumer consumer) {
    String description = ConsumerMark.ofWatermark(consumer);
    return new Draft(
            consumer.watermark(),
            "watermark",
            consumer.spec().at(),
            file -> new Artifact.Watermark(consumer, file))
        .note("The table is created with its one row, since two racing INSERTs would not conflict.")
        .with("options", List.of("description = " + Literals.string(description)));
  }

  private static Draft procedure(BoundConsumer consumer, Project project) {
    Descriptor source = consumer.source();
    ConsumerSpec spec = consumer.spec();
    String summary =
        "Delivers each row committed to "
            + source.table().id().written().brief()
            + " into "
            + spec.into().written().brief()
            + ", once.";
    Draft draft =
        new Draft(
                consumer.procedure(),
                "consumer",
                source.at(),
                file -> new Artifact.Procedure(consumer, file))
            .on(source);
    List<String> story = RowStory.of(consumer);
    draft.note(summary + (story.isEmpty() ? " The row is copied as it is." : " On its way:"));
    story.forEach(draft::note);
    WriteQueries write = new WriteQueries(consumer, WriteQueries.Origin.WINDOW);
    SourceRows rows = new SourceRows(consumer);
    return writing(draft, consumer, project, write)
        .note("Call it on any schedule. A call that fails, or that races another, can be repeated.")
        .with("options", Ownership.ofRoutine(project, ConsumerMark.of(consumer).ofProcedure()))
        .with("backfill", spec.start() == ConsumerSpec.Start.BACKFILL)
        .with("max_window", spec.maxWindow() == null ? null : Literals.interval(spec.maxWindow()))
        .with("time_travel", Literals.interval(project.timeTravel(source.name())))
        .onDemand("source_snapshot", rows::snapshot)
        .with("source_appended", rows.appended())
        .with(
            "batch", BatchQuery.changesNothing(consumer) ? null : BatchQuery.ofStagedRows(consumer))
        .onDemand("appended", () -> BatchQuery.ofWindow(consumer))
        .with("search_range", write.searchRange())
        .with("earlier_rows", write.earlierRows());
  }

  private static Draft catchUp(BoundConsumer consumer, Project project) {
    WriteQueries write = new WriteQueries(consumer, WriteQueries.Origin.CATCH_UP);
    Draft draft = Draft.script(consumer.source(), consumer.spec().name() + "_catch_up", "catch_up");
    return writing(draft, consumer, project, write)
        .note(
            "Run it once when the consumer "
                + consumer.spec().name()
                + " says that it can't go on from its watermark.")
        .note(
            "It reads the whole source, delivers the keys that the target lacks, and moves the"
                + " watermark.")
        .note("A row without a key can't be matched, so it is left out; the result counts those.")
        .with("keyless_rows", write.keylessRows());
  }

  /** Adds the variables of every script that writes to the consumer's target. */
  static Draft writing(Draft draft, BoundConsumer consumer, Project project, WriteQueries write) {
    Descriptor source = consumer.source();
    Map<String, Object> facts = new HashMap<>();
    facts.put("address", consumer.address());
    facts.put("target", consumer.target().name().toString());
    facts.put("watermark", consumer.watermark().toString());
    facts.put("backfill", consumer.spec().start() == ConsumerSpec.Start.BACKFILL);
    facts.put(
        "catch_up",
        source.dedupe() == null
            ? ""
            : source.stem().name() + "_" + consumer.spec().name() + "_catch_up.sql");
    facts.put("time_travel", Durations.words(project.timeTravel(source.name())));
    facts.put("source_name", source.name().name());
    facts.put(
        "source_tables",
        Identifiers.backticks(source.name().datasetName() + ".INFORMATION_SCHEMA.TABLES"));
    return draft
        .after("_consumer.ftl")
        .with("facts", facts)
        .with("watermark", Identifiers.quote(consumer.watermark()))
        .with("lag", Literals.interval(consumer.spec().lag()))
        .onDemand("snapshot", () -> BatchQuery.ofSnapshot(consumer))
        .with("delete", write.delete())
        .with("insert", write.insert());
  }
}
