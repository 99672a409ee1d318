package dev.tidemark.internal.sandbox.script;

import static dev.tidemark.internal.value.Sequences.append;

import com.google.zetasql.ZetaSQLValue.ValueProto;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.sandbox.storage.StoredTable;
import dev.tidemark.internal.sandbox.zeta.Rows;
import dev.tidemark.internal.sandbox.zeta.Scope;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.sandbox.zeta.TableSchema;
import dev.tidemark.internal.sandbox.zeta.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A wildcard table: the rows of every table that it matches, with {@code _TABLE_SUFFIX}. */
final class Wildcards {
  private Wildcards() {}

  /** Adds the table to the scope under its own name. */
  static void bind(String name, Session session, Scope scope) {
    String full = session.database.qualify(name);
    String prefix = full.substring(0, full.length() - 1);
    List<StoredTable> matches = session.database.tablesStartingWith(prefix);
    // The newest match gives the schema. Before there is any, the descriptor does.
    TableSchema schema =
        matches.stream()
            .reduce((one, other) -> other.createdAt.isBefore(one.createdAt) ? one : other)
            .or(() -> Optional.ofNullable(session.database.patternOf(prefix)))
            .orElseThrow(() -> new SqlError(full + " does not match any table"))
            .schema;
    List<Rows.Heading> columns = schema.headingsWithPseudoColumns();
    List<List<ValueProto>> rows = new ArrayList<>();
    for (StoredTable table : matches) {
      requireSameTypes(table, schema);
      ValueProto suffix = Types.of(table.name.substring(prefix.length()));
      session.rows(table).forEach(row -> rows.add(append(row.cells(columns), suffix)));
    }
    scope.add(
        full,
        schema,
        new Rows(append(columns, new Rows.Heading(Partition.SUFFIX, Types.STRING)), rows));
  }

  private static void requireSameTypes(StoredTable table, TableSchema schema) {
    for (Rows.Heading own : table.schema.headings()) {
      if (schema.headings().stream()
          .anyMatch(
              each ->
                  each.name().equalsIgnoreCase(own.name()) && !each.type().equals(own.type()))) {
        throw new SqlError(
            "Cannot read field %s of %s: the wildcard's newest table gives it another type"
                .formatted(own.name(), table.name));
      }
    }
  }
}
