package dev.tidemark.internal.load.bind;

import static dev.tidemark.internal.value.Sequences.optional;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.RollupSpec;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.text.Text;
import java.time.format.TextStyle;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Joins each rollup to the table that it totals, and to its own. */
record RollupBinder(SummaryTable tables) {
  List<Summary> bind(List<RollupSpec> specs) {
    RollupSpec timed =
        specs.stream()
            .filter(spec -> spec.every() != RollupSpec.Every.NONE)
            .findFirst()
            .orElse(null);
    return timed != null && !tables.requireTime(timed.at(), "a rollup needs")
        ? List.of()
        : specs.stream().map(this::bind).toList();
  }

  private Summary bind(RollupSpec spec) {
    List<ColumnRef> by = tables.groups(spec.by());
    Column period = period(spec);
    List<Column> columns = new ArrayList<>(optional(period));
    by.forEach(group -> columns.add(SummaryTable.columnOf(group)));
    spec.measures().forEach(measure -> columns.add(measure.column()));
    Table generated =
        tables.generated(
            spec.into(),
            columns,
            period,
            period == null ? ConsumerBinder.clustering(by) : Setting.unstated(),
            "Totals of "
                + tables.basis().table().label()
                + (period == null
                    ? " for all time"
                    : " for each " + Text.lower(spec.every().name())));
    Table own = tables.described(generated, by, spec.measures(), "rollup");
    return new Rollup(spec, requireNonNullElse(own, generated), own == null, tables.basis(), by);
  }

  private @Nullable Column period(RollupSpec spec) {
    String start =
        switch (spec.every()) {
          case HOUR -> "The start of the hour";
          case DAY -> "The day";
          case WEEK ->
              "The %s that starts the week"
                  .formatted(spec.weekStarts().getDisplayName(TextStyle.FULL, Locale.ENGLISH));
          case MONTH -> "The first day of the month";
          case NONE -> null;
        };
    return start == null
        ? null
        : Column.described(
            Rollup.PERIOD,
            spec.every() == RollupSpec.Every.HOUR ? TypeKind.TIMESTAMP : TypeKind.DATE,
            spec.at(),
            start
                + (tables.basis().table().equals(tables.consumer().target())
                    ? " of the events"
                    : " in which the sessions began")
                + ", in "
                + tables.basis().zone()
                + ".");
  }
}
