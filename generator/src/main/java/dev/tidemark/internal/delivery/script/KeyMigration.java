package dev.tidemark.internal.delivery.script;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;
import static dev.tidemark.internal.value.Sequences.optional;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.definition.Copies;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.KeyPlan;
import dev.tidemark.internal.delivery.plan.KeyStore;
import dev.tidemark.internal.delivery.plan.KeyValue;
import dev.tidemark.internal.delivery.sink.KeySearch;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Script;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.syntax.Identifiers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Puts digests in place of the keys in a table that release 0.3 has filled. Filling it again would
 * forget the keys that only it knows. They stay loose, and the next call packs them.
 *
 * @param stored the columns that the table has now, which show how far an earlier attempt came
 */
public record KeyMigration(ConsumerPlan plan, KeyPlan keys, List<Column> stored) {
  /** Columns of the release that today's table may lack. */
  private static final List<String> FORMER = List.of("tidemark_hash", KeyStore.PLACE);

  private static final String RETIRED = "tidemark_retired_";

  /**
   * The statements, if any are due.
   *
   * @param former the plan that the stored fingerprint is of
   */
  public List<String> statements(ConsumerPlan former) {
    List<KeyValue> digests =
        keys.stored().stream().filter(each -> each.origin() instanceof KeyValue.Digest).toList();
    List<KeyValue> parts =
        digests.stream()
            .flatMap(each -> ((KeyValue.Digest) each.origin()).parts().stream())
            .distinct()
            .toList();
    List<KeyValue> retiring =
        parts.stream().filter(each -> keys.table().column(each.column().name()) == null).toList();
    Map<KeyValue, String> names = new HashMap<>();
    List<String> renames = new ArrayList<>();
    for (KeyValue part : retiring) {
      String name = RETIRED + (names.size() + 1);
      Column old = part.column().counterpartIn(stored);
      if (old == null && Column.find(stored, name) == null) {
        return List.of();
      }
      names.put(part, name);
      optional(old)
          .forEach(
              column ->
                  renames.add("RENAME COLUMN " + Identifiers.quote(column.name()) + " TO " + name));
    }
    if (stored.isEmpty()
        || (retiring.isEmpty() && Column.find(stored, keys.digest().column().name()) != null)) {
      return List.of();
    }
    Function<KeyValue, Expr> plain =
        part -> Sql.name(names.getOrDefault(part, part.column().name()));
    Copies copies = new Copies(Context.of(plan, null), keys);
    Map<String, Expr> values = new LinkedHashMap<>();
    digests.forEach(each -> values.put(each.column().name(), copies.digest(each, plain)));
    values.putAll(new KeySearch(copies).filing(time -> Sql.name(keys.holding(time)), plain));
    Statement fill =
        Statement.of(
            Dml.update(From.table(keys.table().name()), values),
            Dml.update(
                From.table(plan.consumer().watermark()),
                Map.of(KeyPlan.DEFINITION, Sql.string(keys.fingerprint())),
                Sql.name(KeyPlan.DEFINITION)
                    .eq(Sql.string(((KeyPlan) former.target()).plainFingerprint()))));
    // The old procedure fails once a column has another name, and so can add no key meanwhile.
    return concat(
        alter(renames),
        List.of(Script.of(new Statement.Transaction(fill, Condition.NONE), null).sql()),
        alter(
            concat(
                    retiring.stream().map(names::get).toList(),
                    FORMER.stream()
                        .filter(
                            name ->
                                Column.find(stored, name) != null
                                    && keys.table().column(name) == null)
                        .toList())
                .stream()
                .map(name -> "DROP COLUMN " + name)
                .toList()));
  }

  private List<String> alter(List<String> actions) {
    return onlyIf(
        !actions.isEmpty(),
        "ALTER TABLE "
            + Identifiers.quote(keys.table().name())
            + " "
            + String.join(", ", actions)
            + ";");
  }
}
