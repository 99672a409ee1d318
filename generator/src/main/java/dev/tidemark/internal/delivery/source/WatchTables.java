package dev.tidemark.internal.delivery.source;

import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.State;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.Watches;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds out which of the other tables that reach a consumer's rows have changed, without reading a
 * row. All are then read as they were at one moment, which the watermark's row keeps for the audit.
 */
public record WatchTables(Context context) implements Operator {
  private static Variable known(Watches.Watch watch) {
    return Variables.text("known_" + watch.noun());
  }

  private static Variable version(Watches.Watch watch) {
    return Variables.text(watch.noun());
  }

  private Variable changed(Watches.Watch watch) {
    return watch.equals(context.plan().watches().list()) ? Variables.ERASING : Variables.FOLLOWING;
  }

  @Override
  public void declare(State state) {
    for (Watches.Watch watch : context.plan().watches().all()) {
      state.reads.put(
          known(watch),
          Choices.only(State.keptUp(watch.watermarkColumn()), Sql.name(watch.versionColumn())));
      state.writes.put(Watches.LOOKED_UP_AT, Variables.LOOKED_UP);
      state.writes.put(watch.versionColumn(), version(watch));
      state.writes.put(watch.watermarkColumn(), Variables.END);
      state.next.put(changed(watch), Condition.FALSE);
    }
  }

  @Override
  public Statement start() {
    List<Statement> statements = new ArrayList<>();
    for (Watches.Watch watch : context.plan().watches().all()) {
      statements.add(
          version(watch)
              .set(
                  Texts.joined(
                      prepend(
                          Sql.string(watch.rule()),
                          watch.tables().stream().map(WatchTables::versionOf).toList()))));
      statements.add(changed(watch).set(version(watch).eq(known(watch)).isNotTrue()));
    }
    return statements.isEmpty()
        ? Statement.NOTHING
        : Statement.section(
            "See whether the other tables have changed, by their last write and their count of"
                + " rows.",
            Statement.comment(
                "They are read as of this moment. A write since then gives the version NULL, so"
                    + " that the next call looks again."),
            Variables.LOOKED_UP.set(Times.wholeMillis(Times.now())),
            Statement.of(statements));
  }

  private static Expr versionOf(ObjectName table) {
    Expr written = Aggregates.max(Sql.name("last_modified_time"));
    Expr rows = Aggregates.rowsOf(From.asOf(table, Row.T, Variables.LOOKED_UP));
    return Select.of(
            Choices.only(
                written.lt(Variables.LOOKED_UP).isNotFalse(),
                Jsons.json(Structs.tuple(List.of(written, rows)))))
        .from(From.informationSchema(table, "PARTITIONS"))
        .where(Sql.name("table_name").eq(Sql.string(table.name())))
        .value();
  }
}
