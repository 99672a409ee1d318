package dev.tidemark.internal.delivery.rows;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.TargetChecks;
import dev.tidemark.internal.delivery.plan.Validation;
import dev.tidemark.internal.delivery.source.Redelivery;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Applies the user's logic to the staged rows. It counts their outcomes for the run log, and stops
 * where a check says so.
 *
 * @param story what the target's kind does with a row, for the header
 * @param batch stages the batch from the rows that have passed
 */
public record StageBatch(Context context, String story, Statement batch) implements Operator {
  /** The name of a followed column with a value that does not fit. */
  public static final Variable UNFIT = Variables.text("unfit");

  private static final Variable MISFIT = Variables.text("misfit");
  private static final Variable UNSTORED = Variables.text("unstored");
  private static final Variable STOPPER = Variables.text("stopper");
  private static final int LONGEST_EXAMPLE = 1000;

  @Override
  public Statement stage() {
    return context.plan().stagesBatchAtOnce()
        ? Statement.NOTHING
        : Statement.section(
            "Apply the descriptor to each row.",
            story(context, story),
            Statement.when(Variables.BUSY.holds(), statements()));
  }

  public Statement statements() {
    return context.plan().stagesBatchAtOnce()
        ? Statement.NOTHING
        : Statement.of(
            context.plan().validation().isNeeded()
                ? Statement.of(
                    stage(context, RowFlags.TABLE, RowSteps.unvalidated(context, null).validated()),
                    tally())
                : Statement.NOTHING,
            batch);
  }

  /** Stages rows on which the user's SQL may fail. */
  public static Statement stage(Context context, String table, Select rows) {
    return Context.explained(
        !context.consumer().expressions().isEmpty() || !context.source().computed().isEmpty(),
        new Statement.Stage(table, rows));
  }

  /**
   * False for a staged row that a call has recalled from an earlier commit, and for one that leaves
   * its table.
   */
  static Condition isNew(Context context) {
    return context.source().isUpdatedInPlace()
        ? Delta.COMES
        : new Redelivery(context).isNew(Sql::name).onlyIf(!context.recalls().isAbsent());
  }

  private Statement tally() {
    Validation validation = context.plan().validation();
    RowFlags flags = RowFlags.of(context);
    Condition isNew = Condition.all(isNew(context), flags.isUnerased());
    Map<Variable, Expr> figures = new LinkedHashMap<>();
    if (context.erases()) {
      figures.put(Variables.FILTERED, context.tally().read().minus(Aggregates.countRows()));
    }
    if (validation.rejected() != null) {
      figures.put(Variables.REJECTED, Aggregates.countIf(Condition.all(isNew, flags.isHeldBack())));
    }
    if (validation.has(RowCheck.Otherwise.KEEP)) {
      figures.put(
          Variables.FLAGGED,
          Aggregates.countIf(Condition.all(isNew, flags.fails(RowCheck.Otherwise.KEEP))));
    }
    for (Variable first : List.of(MISFIT, UNFIT)) {
      List<ComputedColumn> misfits =
          first.equals(UNFIT) ? validation.followed() : validation.unfollowed();
      if (!misfits.isEmpty()) {
        figures.put(
            first,
            Choices.ifNull(
                Aggregates.min(Choices.only(isNew, firstFailed(flags.named(List.of(), misfits)))),
                first));
      }
    }
    List<RowCheck> unstorable = unstorable();
    if (!unstorable.isEmpty()) {
      figures.put(
          UNSTORED,
          Choices.ifNull(
              Aggregates.min(Choices.only(isNew, firstFailed(flags.named(unstorable, List.of())))),
              UNSTORED));
    }
    RowSteps rows = RowSteps.passed(context, null);
    boolean stops = validation.has(RowCheck.Otherwise.STOP);
    if (stops) {
      figures.put(
          STOPPER,
          Aggregates.min(
              Choices.only(
                  Condition.all(isNew, flags.fails(RowCheck.Otherwise.STOP)),
                  Texts.joined(
                      firstFailed(
                          flags.named(validation.checks(RowCheck.Otherwise.STOP), List.of())),
                      ": ",
                      Texts.firstCharacters(
                          Jsons.json(new RejectedRows(context).sourceRow(rows)),
                          LONGEST_EXAMPLE)))));
    }
    return Statement.of(
        figures.isEmpty()
            ? Statement.NOTHING
            : Statement.setFrom(figures, rows.row.of(RowFlags.TABLE)),
        Statement.raiseIf(
                STOPPER.isNotNull(),
                context.stopped("a row fails the check "),
                STOPPER,
                ". To go on, give that check else: set_aside, and apply. No row will be"
                    + " skipped.")
            .onlyIf(stops));
  }

  private List<RowCheck> unstorable() {
    return context.plan().validation().checks(RowCheck.Otherwise.SET_ASIDE).stream()
        .filter(check -> TargetChecks.isReported(context.consumer(), check))
        .toList();
  }

  private static Expr firstFailed(Map<String, String> flags) {
    return Choices.firstOf(
        flags.entrySet().stream()
            .map(each -> Choices.only(Sql.flag(each.getKey()), Sql.string(each.getValue())))
            .toList());
  }

  /**
   * No one has said what to do with a value that does not fit, so a call must not pass over it in
   * silence.
   */
  @Override
  public Statement finish() {
    Validation validation = context.plan().validation();
    String address = context.consumer().address();
    return Statement.when(
        Mode.CALL.holds(),
        Statement.raiseIf(
                MISFIT.isNotNull(),
                address
                    + " delivered its good rows, but set others aside in "
                    + context.plan().rejectedName().brief()
                    + ":",
                " a value does not fit the type of the computed column ",
                MISFIT,
                ". Mend that column and replay. Or, to set such rows aside without this"
                    + " error, add a check that they fail.")
            .onlyIf(!validation.unfollowed().isEmpty()),
        Statement.raiseIf(
                UNSTORED.isNotNull(),
                address
                    + " delivered its good rows, but set others aside in "
                    + context.plan().rejectedName().brief()
                    + " under ",
                UNSTORED,
                ": the target can't store their value, which is NULL or too large. Mend that column"
                    + " and replay. Or, to set such rows aside without this error, add a check that"
                    + " they fail.")
            .onlyIf(!unstorable().isEmpty()),
        Statement.raiseIf(
                UNFIT.isNotNull(),
                address
                    + " delivered its rows, but a value does not fit the type of the"
                    + " computed column ",
                UNFIT,
                ", and so is NULL. Once you have mended the table that it looks up, the"
                    + " next call corrects it.")
            .onlyIf(!validation.followed().isEmpty()));
  }

  /** What becomes of a row, in sentences for the header. */
  public static List<String> story(Context context, String ofKind) {
    BoundConsumer consumer = context.consumer();
    Descriptor source = context.source();
    Validation validation = context.plan().validation();
    List<String> story = new ArrayList<>();
    tell(
        story,
        "It gains the computed ",
        source.computed().stream().map(ComputedColumn::column),
        ".");
    if (source.eventTime() != null) {
      story.add(
          "It gains the event time "
              + source.eventTime().names().time()
              + ", as in "
              + source.stem().withSuffix("corrected").name()
              + ".");
    }
    source
        .erasures()
        .forEach(
            each ->
                story.add(
                    (source.changeLog() == null ? "It is left out if " : "It is erased if ")
                        + each.list().brief()
                        + " lists its "
                        + each.key()
                        + "."));
    for (RowCheck.Otherwise otherwise : RowCheck.Otherwise.values()) {
      if (validation.has(otherwise)) {
        story.add(
            "If it fails "
                + Text.some(
                    validation.checks(otherwise).stream().map(RowCheck::name).toList(), " or ")
                + switch (otherwise) {
                  case SET_ASIDE -> ", it is set aside.";
                  case KEEP -> ", it is counted and goes on.";
                  case STOP -> ", the script stops.";
                });
      }
    }
    story.add(
        validation.unfollowed().isEmpty()
            ? ""
            : "It is set aside if a computed value does not fit its type.");
    story.add(ofKind);
    story.add(
        consumer.spec().where() == null
            ? ""
            : "It is left out unless it passes the consumer's 'where'.");
    if (consumer.unnest() != null) {
      story.add(
          "It becomes a row for each element of "
              + consumer.unnest().array().text()
              + ", and none if there is no element.");
    }
    tell(
        story,
        "It gets the ",
        consumer.assignments().stream()
            .filter(BoundConsumer.Computed.class::isInstance)
            .map(BoundConsumer.Assignment::target),
        " from 'select'.");
    story.removeIf(String::isEmpty);
    return story;
  }

  private static void tell(
      List<String> story, String before, Stream<Column> columns, String after) {
    List<String> names = columns.map(Column::name).toList();
    if (!names.isEmpty()) {
      story.add(before + (names.size() == 1 ? "column " : "columns ") + Text.some(names) + after);
    }
  }
}
