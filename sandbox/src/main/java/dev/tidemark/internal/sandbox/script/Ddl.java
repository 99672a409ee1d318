package dev.tidemark.internal.sandbox.script;

import static dev.tidemark.internal.value.Sequences.append;

import dev.tidemark.internal.sandbox.storage.StoredTable;
import dev.tidemark.internal.sandbox.zeta.NotModelled;
import dev.tidemark.internal.sandbox.zeta.Rows;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.sandbox.zeta.TableSchema;
import dev.tidemark.internal.sandbox.zeta.Tree;
import dev.tidemark.internal.sandbox.zeta.Zeta;
import java.util.List;
import java.util.function.Predicate;

/** Creates, alters and drops objects. */
final class Ddl {
  private final Session session;
  private final Database database;

  Ddl(Session session) {
    this.session = session;
    this.database = session.database;
  }

  void createTable(Tree statement) {
    String name = statement.child("name").name();
    boolean temporary = statement.string("scope").equals("TEMPORARY");
    if (!temporary) {
      session.refuseInTransaction("DDL on a permanent table");
    } else if (statement.flag("is_or_replace") && session.mode == Session.Mode.RUN) {
      session.refuseInTransaction(
          "CREATE OR REPLACE TEMP TABLE, which BigQuery does not document there,");
    }
    Tree query = statement.find("query");
    Binder binder = new Binder(session);
    // Only the query is bound: a column's default must keep its CURRENT_TIMESTAMP().
    String select = query == null ? "" : binder.bind(query);
    String sql =
        query == null
            ? statement.text()
            : statement.slice(statement.start(), query.start()) + select;
    // Most statements of a call only stage rows, and their result says all that an analysis would.
    Rows staged =
        session.mode == Session.Mode.RUN && onlyStages(statement)
            ? session.query(select, binder)
            : null;
    TableSchema schema =
        staged != null && staged.hasDistinctNames()
            ? TableSchema.of(staged)
            : TableSchema.of(statement, session.analyse(sql, binder.scope).get());
    if (query != null && schema.isByIngestionTime()) {
      throw new SqlError("Ingestion-time partitioning can't be combined with AS SELECT");
    }
    boolean exists =
        session.mode == Session.Mode.RUN
            && (temporary ? session.temporaries.containsKey(name) : database.table(name) != null);
    if (exists && statement.flag("is_if_not_exists")) {
      return;
    }
    if (exists && !statement.flag("is_or_replace")) {
      throw new SqlError("Already Exists: Table " + name);
    }
    StoredTable table =
        new StoredTable(temporary ? name : database.qualify(name), schema, database.now());
    if (query != null && session.mode != Session.Mode.ANALYSE) {
      Rows rows = staged != null ? staged : session.query(select, binder);
      new Dml(session).append(table, new Rows(schema.headings(), rows.values()), column -> true);
    }
    if (temporary) {
      session.temporaries.put(name, table);
    } else {
      table.replaced = exists ? database.table(name) : null;
      database.put(table);
    }
  }

  private static boolean onlyStages(Tree statement) {
    return statement.string("scope").equals("TEMPORARY")
        && !statement.flag("is_if_not_exists")
        && statement.find("query") != null
        && statement.allChildren().size() == 2;
  }

  /** A view or table function can be created without a partition filter: its readers supply one. */
  void createViewOrFunction(Tree statement) {
    session.refuseInTransaction("DDL on a permanent object");
    if (session.mode != Session.Mode.INSTALL) {
      Binder binder = new Binder(session);
      String sql = binder.bind(statement);
      Zeta.analyse(sql, binder.scope);
    }
    Tree named =
        statement.is("CreateViewStatement") ? statement : statement.child("function_declaration");
    database.put(named.child("name").name(), statement);
  }

  void createProcedure(Tree statement) {
    session.refuseInTransaction("DDL on a permanent object");

    database.put(statement.child("name").name(), statement);
  }

  /**
   * Only ADD, DROP and RENAME COLUMN, the options of partitions, and RENAME TO, which is how a
   * vendor's table changes or is swapped.
   */
  void alterTable(Tree statement) {
    session.refuseInTransaction("DDL on a permanent table");
    StoredTable table = session.existingTable(statement.child("path").name());
    List<Tree> actions = statement.children("action_list", "actions");
    if (actions.stream().map(action -> action.is("RenameColumnAction")).distinct().count() > 1) {
      throw new SqlError("RENAME COLUMN can't share a statement with another action");
    }
    for (Tree action : actions) {
      if (action.is("RenameColumnAction")) {
        renameColumn(
            table, action.child("column_name").name(), action.child("new_column_name").name());
        continue;
      }
      if (action.is("DropColumnAction")) {
        dropColumn(table, action.child("column_name").name());
        continue;
      }
      if (action.is("RenameToClause")) {
        rename(table, action.child("new_name").name());
        continue;
      }
      TableSchema.Partitioning partitioning = table.schema.partitioning();
      if (action.is("SetOptionsAction") && partitioning != null) {
        table.alter(
            new TableSchema(table.schema.columns(), partitioning.with(action)), database.now());
        continue;
      }
      if (!action.is("AddColumnAction")) {
        throw new NotModelled("ALTER TABLE with a " + action.label());
      }
      TableSchema.Definition column =
          TableSchema.Definition.parse(action.child("column_definition").text()).get(0);
      boolean exists =
          table.schema.columns().stream()
              .anyMatch(each -> each.name().equalsIgnoreCase(column.name()));
      if ((exists && !action.flag("is_if_not_exists"))
          || column.defaultSql() != null
          || (column.annotations() != null && column.annotations().flag("not_null"))) {
        throw new SqlError(
            "Cannot add %s: a new column needs a new name, no default and no NOT NULL"
                .formatted(column.name()));
      }
      if (!exists) {
        table.alter(
            new TableSchema(append(table.schema.columns(), column), table.schema.partitioning()),
            database.now());
      }
    }
  }

  /** Its values move to a name that no SQL can have, where time travel still finds them. */
  private void dropColumn(StoredTable table, String name) {
    String hidden = "dropped." + database.next();
    renameColumn(table, name, hidden);
    table.alter(
        new TableSchema(
            table.schema.columns().stream()
                .filter(column -> !column.name().equals(hidden))
                .toList(),
            table.schema.partitioning()),
        database.now());
  }

  private void renameColumn(StoredTable table, String from, String to) {
    Predicate<String> exists =
        name ->
            table.schema.columns().stream().anyMatch(each -> each.name().equalsIgnoreCase(name));
    TableSchema.Partitioning partitioning = table.schema.partitioning();
    if (!exists.test(from)
        || exists.test(to)
        || (partitioning != null && partitioning.column().equalsIgnoreCase(from))) {
      throw new SqlError(
          "Cannot rename or drop "
              + from
              + ": the column must exist and not partition the table, and a new name must be free");
    }
    if (session.mode != Session.Mode.ANALYSE) {
      table.renameColumn(from, to, database.now());
    }
  }

  void drop(Tree statement) {
    String name = statement.child("name").name();
    String bare = Session.withoutQualifier(name);
    if (session.temporaries.remove(bare) != null) {
      return;
    }
    // BigQuery looks for a bare name in the default dataset, and a job has none unless it is given
    // one.
    if (!name.contains(".") && session.mode == Session.Mode.RUN) {
      throw new SqlError(
          "Table \""
              + name
              + "\" must be qualified with a dataset. For a temporary table that may not exist,"
              + " write _SESSION."
              + name);
    }
    if (bare.contains(".")) {
      session.refuseInTransaction("DDL on a permanent object");
    }
    if (!database.drop(name) && !statement.flag("is_if_exists")) {
      throw new SqlError("Not found: " + name);
    }
  }

  /** The table keeps its rows and its creation time. */
  private void rename(StoredTable table, String newName) {
    String name = table.name.substring(0, table.name.lastIndexOf('.') + 1) + newName;
    if (database.table(name) != null) {
      throw new SqlError("Already Exists: Table " + name);
    }
    database.drop(table.name);
    database.put(table.renamed(name));
  }
}
