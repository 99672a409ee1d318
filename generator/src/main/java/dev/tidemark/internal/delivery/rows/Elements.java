package dev.tidemark.internal.delivery.rows;

import dev.tidemark.internal.model.Unnest;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;

/**
 * The steps that turn a row into one for each element of its array. They end the user's logic, so a
 * kind of target only sees more rows.
 */
record Elements(Unnest unnest, Steps steps, Row row) {
  /** Only the delivered ones of the chosen winners give elements. */
  void add(Condition chosen, Condition winner, Condition isDelivered) {
    Expr all = row.all();
    if (!chosen.isAbsent() || !winner.isAbsent()) {
      steps.add("chosen", Select.of(all).from(steps.input(row)).where(chosen).qualify(winner));
    }
    Expr array = Choices.only(isDelivered, Sql.value(unnest.array()));
    From elements = From.numbered(array, unnest.item().name(), unnest.offset().name());
    steps.add(
        "elements",
        Select.of(
                isDelivered.isAbsent()
                    ? all
                    : all.noted(
                        "A row that is not delivered stays as one row without an element, since its"
                            + " key still counts."),
                Sql.name(unnest.item().name()),
                Sql.name(unnest.offset().name()))
            .from(
                isDelivered.isAbsent()
                    ? steps.input(row).crossJoin(elements)
                    : steps.input(row).leftJoin(elements)));
  }
}
