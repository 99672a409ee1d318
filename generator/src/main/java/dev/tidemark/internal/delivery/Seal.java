package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Variable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Text in the watermark's row that stands for all of the {@link RollupState} as the last call left
 * it. Counting rows is free, so a call that finds the same text need not read that table.
 */
record Seal(Delivery delivery) {
  static final String COLUMN = "rollups_seal";
  static final Variable STORED = Variable.of("tidemark_seal", TypeKind.STRING);
  static final Variable INTACT = Variable.of("tidemark_intact", TypeKind.BOOL);

  static List<Column> watermarkColumns(BoundConsumer consumer) {
    return consumer.summaries().isEmpty()
        ? List.of()
        : List.of(
            Column.described(
                COLUMN,
                TypeKind.STRING,
                consumer.spec().at(),
                "The definitions and sizes of the rollups, as the last call left them."));
  }

  /** Sets each variable to its test of the state, all of which are false under an intact seal. */
  static Statement unlessIntact(Scope scope, Map<Variable, Expr> tests) {
    List<Variable> variables = List.copyOf(tests.keySet());
    Statement test = Statement.setAll(variables, List.copyOf(tests.values()));
    return scope instanceof Scope.Window
        ? new Statement.Choice(
            INTACT.isTrue(),
            Statement.setAll(variables, Collections.nCopies(variables.size(), Condition.FALSE)),
            test)
        : test;
  }

  private boolean exists() {
    return !delivery.upkeeps.isEmpty();
  }

  Statement check() {
    return !exists()
        ? Statement.NOTHING
        : INTACT.set(STORED.value().isSame(at(Variables.WATERMARK)));
  }

  Condition isBroken() {
    return exists() ? INTACT.isTrue().not() : Condition.NONE;
  }

  /** Comes once the state is recorded. */
  Statement renew() {
    return exists() ? STORED.set(at(Variables.END)) : Statement.NOTHING;
  }

  Map<String, Expr> claimed() {
    return exists() ? Map.of(COLUMN, STORED.value()) : Map.of();
  }

  private Expr at(Variable watermark) {
    Fingerprints hashes = new Fingerprints(delivery.consumer);
    List<String> definitions = new ArrayList<>();
    List<Expr> counts =
        new ArrayList<>(
            List.of(
                RollupState.rowCount(requireNonNull(new RollupState(delivery.consumer).table()))));
    for (Upkeep plan : delivery.upkeeps) {
      for (Table kept : plan.tables()) {
        definitions.addAll(List.of(kept.name().toString(), plan.fingerprint(kept, hashes)));
        counts.add(RollupState.rowCount(kept));
      }
    }
    return Jsons.jsonOf(
        Stream.concat(
                Stream.of(
                    Sql.string(Fingerprints.hash(definitions)),
                    watermark.value().as("watermark"),
                    Variables.REPLAYED.value(),
                    Variables.HELD.value()),
                counts.stream())
            .toList());
  }
}
