package dev.tidemark.internal.load.bind;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.model.Basis;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Sessions;
import dev.tidemark.internal.model.SessionsSpec;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.value.Durations;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Joins each table of sessions to its consumer's target, and its rollups to it. */
record SessionsBinder(SummaryTable tables) {
  List<Summary> bind(List<SessionsSpec> specs) {
    return specs.isEmpty() || !tables.requireTime(specs.get(0).at(), "sessions need")
        ? List.of()
        : specs.stream().flatMap(this::withRollups).toList();
  }

  private Stream<Summary> withRollups(SessionsSpec spec) {
    Sessions sessions = bind(spec);
    Basis own = sessions.asBasis();
    // A descriptor that lacks the time has been reported.
    return Stream.concat(
        Stream.of(sessions),
        own.time() == null
            ? Stream.empty()
            : new RollupBinder(
                    new SummaryTable(tables.consumer(), own, tables.declared(), tables.problems()))
                .bind(spec.rollups()).stream());
  }

  private Sessions bind(SessionsSpec spec) {
    List<ColumnRef> by = tables.groups(spec.by());
    Column started =
        Column.described(
            Sessions.STARTED_AT,
            TypeKind.TIMESTAMP,
            spec.at(),
            "The time of the session's first row.");
    List<Column> columns = new ArrayList<>(by.stream().map(SummaryTable::columnOf).toList());
    columns.add(
        Column.described(
            Sessions.ID,
            TypeKind.STRING,
            spec.at(),
            "A hash of whose the session is, and of its start. It changes if a late row moves that"
                + " start."));
    columns.add(started);
    columns.add(
        Column.described(
            Sessions.ENDED_AT, TypeKind.TIMESTAMP, spec.at(), "The time of its last row."));
    spec.measures().forEach(measure -> columns.add(measure.column()));
    Table generated =
        tables.generated(
            spec.into(),
            columns,
            started,
            ConsumerBinder.clustering(by),
            "Sessions of %s with a gap of %s"
                .formatted(tables.basis().table().label(), Durations.words(spec.gap())));
    Table own = tables.described(generated, by, spec.measures(), "table of sessions");
    return new Sessions(spec, requireNonNullElse(own, generated), own == null, tables.basis(), by);
  }
}
