package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Variable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What a script makes of the flags of its screened rows: counts for the run log, and errors. */
record Verdicts(BoundConsumer consumer, Screening screening) {
  private static final int LONGEST_EXAMPLE = 1000;

  /** The name of a followed column with a value that does not fit. */
  static final Variable UNFIT = Variable.of("tidemark_unfit", TypeKind.STRING);

  private static final Variable MISFIT = Variable.of("tidemark_misfit", TypeKind.STRING);
  private static final Variable STOPPER = Variable.of("tidemark_stopper", TypeKind.STRING);

  /**
   * Counts the outcomes in {@link Screening#TABLE}, and stops at a row that fails a check which
   * says so.
   *
   * @param isNew false for a row that an earlier commit has screened already
   */
  Statement tally(Condition isNew, boolean isCall) {
    Map<Variable, Expr> figures = new LinkedHashMap<>();
    if (consumer.source().erasure() != null) {
      figures.put(
          Variables.FILTERED,
          Variables.READ.value().plus(Variables.REREAD.value()).minus(Aggregates.countRows()));
    }
    if (screening.setsAside()) {
      figures.put(
          Variables.REJECTED, Aggregates.countIf(Condition.all(isNew, screening.isHeldBack())));
    }
    if (screening.keepsFailures()) {
      figures.put(
          Variables.FLAGGED,
          Aggregates.countIf(
              Condition.all(isNew, Screening.anyOf(screening.flagsOf(RowCheck.Otherwise.KEEP)))));
    }
    for (Variable first : isCall ? List.of(MISFIT, UNFIT) : List.<Variable>of()) {
      List<String> flags = screening.flagsOfMisfits(first.equals(UNFIT)).toList();
      if (!flags.isEmpty()) {
        figures.put(
            first,
            Choices.ifNull(
                Aggregates.min(Choices.only(isNew, firstFailed(flags.stream()))), first.value()));
      }
    }
    RowSteps rows = new RowSteps(consumer, null);
    List<String> stoppers = screening.flagsOf(RowCheck.Otherwise.STOP).toList();
    if (!stoppers.isEmpty()) {
      figures.put(
          STOPPER,
          Aggregates.min(
              Choices.only(
                  Condition.all(isNew, Screening.anyOf(stoppers.stream())),
                  Texts.joined(
                      List.of(
                          firstFailed(stoppers.stream()),
                          Sql.string(": "),
                          Texts.firstCharacters(
                              Jsons.json(new Rejected(consumer).sourceRow(rows)),
                              LONGEST_EXAMPLE))))));
    }
    return Statement.of(
        figures.isEmpty()
            ? Statement.NOTHING
            : Statement.setFrom(figures, rows.row.of(Screening.TABLE)),
        stoppers.isEmpty()
            ? Statement.NOTHING
            : Statement.when(
                STOPPER.value().isNotNull(),
                Statement.raise(
                    Sql.string(new Watermark(consumer).stopped("a row fails the check ")),
                    STOPPER.value(),
                    Sql.string(
                        ". To go on, give that check else: set_aside, and apply. No row will be"
                            + " skipped."))));
  }

  private Expr firstFailed(Stream<String> flags) {
    return Choices.firstOf(
        flags
            .map(
                flag ->
                    Choices.only(
                        Sql.flag(flag), Sql.string(requireNonNull(screening.names().get(flag)))))
            .toList());
  }

  /**
   * Ends a call. No one has said what to do with a value that does not fit, so it must not pass in
   * silence.
   */
  Statement reportMisfits() {
    return Statement.of(
        reportSetAside(),
        screening.flagsOfMisfits(true).findAny().isEmpty()
            ? Statement.NOTHING
            : Statement.when(
                UNFIT.value().isNotNull(),
                Statement.raise(
                    Sql.string(
                        consumer.address()
                            + " delivered its rows, but a value does not fit the type of the"
                            + " computed column "),
                    UNFIT.value(),
                    Sql.string(
                        ", and so is NULL. Once you have mended the table that it looks up, the"
                            + " next call corrects it."))));
  }

  private Statement reportSetAside() {
    return screening.flagsOfMisfits(false).findAny().isEmpty()
        ? Statement.NOTHING
        : Statement.when(
            MISFIT.value().isNotNull(),
            Statement.raise(
                Sql.string(
                    consumer.address()
                        + " delivered its good rows, but set others aside in "
                        + new Rejected(consumer).name().brief()
                        + ":"),
                Sql.string(" a value does not fit the type of the computed column "),
                MISFIT.value(),
                Sql.string(
                    ". Mend that column and replay. Or, to set such rows aside without this"
                        + " error, add a check that they fail.")));
  }

  Verdicts(BoundConsumer consumer) {
    this(consumer, Screening.of(consumer));
  }
}
