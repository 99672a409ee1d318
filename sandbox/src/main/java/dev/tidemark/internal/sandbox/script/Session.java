package dev.tidemark.internal.sandbox.script;

import dev.tidemark.internal.sandbox.billing.Charge;
import dev.tidemark.internal.sandbox.billing.Weights;
import dev.tidemark.internal.sandbox.storage.StoredTable;
import dev.tidemark.internal.sandbox.storage.Transaction;
import dev.tidemark.internal.sandbox.zeta.Rows;
import dev.tidemark.internal.sandbox.zeta.Scope;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.sandbox.zeta.Tree;
import dev.tidemark.internal.sandbox.zeta.Zeta;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The state of one running script: variables, temporary tables and the open transaction. */
final class Session {
  /** What is done with a statement. */
  enum Mode {
    RUN,
    /** Names and types are checked, and every query has no rows. */
    ANALYSE,
    /** Creates one of the project's objects, whose SQL has been analysed already. */
    INSTALL
  }

  final Database database;
  final Mode mode;
  final Map<String, Instant> parameters;
  final Map<String, StoredTable> temporaries = new HashMap<>();
  Variables variables = new Variables();
  @Nullable Long rowCount;
  long billed;
  int callDepth;
  @Nullable SqlError handledError;
  private @Nullable Transaction transaction;
  private Map<String, StoredTable> temporariesBefore = Map.of();

  Session(Database database, Mode mode, Map<String, Instant> parameters) {
    this.database = database;
    this.mode = mode;
    this.parameters = parameters;
  }

  /** CURRENT_TIMESTAMP(), which stands still during a transaction. */
  Instant now() {
    return transaction == null ? database.now() : transaction.began;
  }

  @Nullable StoredTable table(String name) {
    StoredTable temporary = temporaries.get(withoutQualifier(name));
    return temporary != null ? temporary : database.table(name);
  }

  static String withoutQualifier(String name) {
    return name.replaceFirst("^_SESSION\\.", "");
  }

  /** Must come before any DML. */
  void checkWritable(StoredTable table) {
    if (mode == Mode.RUN && table.equals(temporariesBefore.get(table.name))) {
      refuseInTransaction(
          "DML on an earlier temporary table, which BigQuery does not document there,");
    }
  }

  StoredTable existingTable(String name) {
    if (name.endsWith("*")) {
      throw new SqlError("A wildcard table can only be queried as it is now: " + name);
    }
    StoredTable table = table(name);
    if (table == null) {
      throw new SqlError("Not found: Table " + name);
    }
    return table;
  }

  List<StoredTable.Row> rows(StoredTable table) {
    return table.unexpired(
        transaction == null ? table.rowsAfter(commit -> true) : transaction.rows(table), now());
  }

  /** Evaluates a bound query; when analysing, finds only its columns. */
  Rows query(String sql, Binder binder) {
    Scope scope = binder.scope;
    if (mode == Mode.ANALYSE) {
      return Rows.emptyResultOf(analyse(sql, scope).get());
    }
    if (scope.requiresAFilter()) {
      analyse(sql, scope);
    }
    database.meter(sql, scope);
    Rows rows = Zeta.query(sql, scope);
    bill(sql, binder, null);
    return rows;
  }

  /** Comes after a statement has been evaluated, since one that fails is free. */
  void bill(String sql, Binder binder, Charge.@Nullable Rewrite rewrite) {
    if (!binder.uses.isEmpty()) {
      Charge charge = new Charge(sql, binder.scope, List.copyOf(binder.uses.values()), rewrite);
      billed += charge.billed(Weights.NONE);
      database.bill(charge);
    }
  }

  /** Analyses a bound statement that reads its tables, and so needs their partition filters. */
  Supplier<Tree> analyse(String sql, Scope scope) {
    Supplier<Tree> resolved = Zeta.analyse(sql, scope);
    if (scope.requiresAFilter()) {
      new PartitionFilters(scope).check(resolved.get());
    }
    return resolved;
  }

  /** Must come before an update or delete. */
  void claim(StoredTable table) {
    if (transaction == null && table.holder != null) {
      // BigQuery would queue it first, which one thread can't.
      throw new SqlError(
          "Could not serialize access to table " + table.name + " due to concurrent update");
    }
    if (transaction != null && !transaction.claim(table)) {
      abandon();
      throw new SqlError(
          "Transaction is aborted due to concurrent update against table " + table.name);
    }
  }

  void write(StoredTable table, StoredTable.Write write) {
    if (transaction == null) {
      table.commit(write, database.now(), mode == Mode.INSTALL ? 0 : database.next(), false);
    } else {
      transaction.add(table, write);
    }
  }

  void refuseInTransaction(String what) {
    if (transaction != null) {
      throw new SqlError(what + " is not supported in a multi-statement transaction");
    }
  }

  void begin() {
    refuseInTransaction("BEGIN TRANSACTION");
    transaction = new Transaction(database.now(), database.next());
    temporariesBefore = Map.copyOf(temporaries);
  }

  /** Ends the transaction by COMMIT or ROLLBACK. */
  void end(boolean commit) {
    if (transaction == null) {
      throw new SqlError("There is no active transaction to " + (commit ? "commit" : "roll back"));
    }
    if (commit) {
      transaction.commit(database.now(), database.next());
    } else {
      temporaries.clear();
      temporaries.putAll(temporariesBefore);
    }
    abandon();
  }

  /** Drops the open transaction, if there is one. */
  void abandon() {
    if (transaction != null) {
      transaction.release();
    }
    transaction = null;
  }
}
