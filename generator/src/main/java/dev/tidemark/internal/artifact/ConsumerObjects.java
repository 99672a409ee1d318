package dev.tidemark.internal.artifact;

import dev.tidemark.internal.model.Bookkeeping;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Replay;
import dev.tidemark.internal.model.Table;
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
import java.util.stream.Stream;

/** A consumer's procedure, the tables that it writes, and its catch-up and replay scripts. */
final class ConsumerObjects implements Feature {
  @Override
  public List<Draft> drafts(Subject subject) {
    List<Draft> drafts = new ArrayList<>();
    for (BoundConsumer consumer : subject.consumers()) {
      drafts.add(watermark(consumer));
      drafts.add(procedure(consumer, subject.project()));
      consumer.generatedTables().forEach(table -> drafts.add(Storage.table(table)));
      Stream.ofNullable(Replay.of(consumer))
          .forEach(replay -> drafts.add(replay(replay, subject.project())));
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
    consumer.rollups().forEach(rollup -> RollupValues.story(consumer, rollup).forEach(draft::note));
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
        .with(
            "next_commit",
            spec.maxWindow() != null && spec.maxWindow().toDays() == 0 ? rows.nextCommit() : null)
        .with("drop_copies", write.dropCopies())
        .with("search_days", write.searchDays())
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

  private static Draft replay(Replay replay, Project project) {
    BoundConsumer consumer = replay.consumer();
    Descriptor source = consumer.source();
    Draft draft = Draft.script(source, consumer.spec().name() + "_replay", "replay");
    boolean expires =
        source.table().partition() != null && source.table().partition().range() == null;
    WriteQueries write = new WriteQueries(consumer, WriteQueries.Origin.REPLAY);
    return writing(draft, consumer, project, write)
        .with("delete_superseded", write.deleteSuperseded())
        .note(
            "It replaces the rows of "
                + consumer.target().name().brief()
                + " whose "
                + replay.time().target().name()
                + " is in [@replay_start, @replay_end)")
        .note(
            "with what the descriptor makes of the source as it was at the watermark, which stays.")
        .note("The rows that it writes have no commit time, as in a backfill.")
        .with("time_travel", Literals.interval(project.timeTravel(source.name())))
        .with("expiry_margin", expires ? Literals.interval(replay.margin()) : null)
        .with("batch", BatchQuery.ofRange(replay));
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
    facts.put(
        "source_options",
        Identifiers.backticks(source.name().datasetName() + ".INFORMATION_SCHEMA.TABLE_OPTIONS"));
    Table log = Bookkeeping.runLog(consumer);
    String changed = write.origin() == WriteQueries.Origin.CATCH_UP ? null : write.changedTimes();
    return draft
        .after("_consumer.ftl")
        .with("log", log == null ? null : Identifiers.quote(log.name()))
        .with("changed_times", changed)
        .with("rollups", RollupValues.of(consumer, write.origin(), changed != null))
        .with("facts", facts)
        .with("watermark", Identifiers.quote(consumer.watermark()))
        .with("lag", Literals.interval(consumer.spec().lag()))
        .onDemand("snapshot", () -> BatchQuery.ofSnapshot(consumer))
        .with("delete", write.delete())
        .with("insert", write.insert());
  }
}
