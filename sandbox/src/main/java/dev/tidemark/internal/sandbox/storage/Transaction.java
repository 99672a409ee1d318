package dev.tidemark.internal.sandbox.storage;

import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Snapshot isolation with BigQuery's conflicts: per table, and for updates and deletes only. */
public final class Transaction {
  public final Instant began;
  private final long snapshot;
  private final Map<StoredTable, List<StoredTable.Write>> writes = new LinkedHashMap<>();

  public Transaction(Instant began, long snapshot) {
    this.began = began;
    this.snapshot = snapshot;
  }

  public List<StoredTable.Row> rows(StoredTable table) {
    List<StoredTable.Row> rows = table.rowsAfter(commit -> commit.sequence() <= snapshot);
    for (StoredTable.Write write : writes.getOrDefault(table, List.of())) {
      rows = write.applyTo(rows);
    }
    return rows;
  }

  /** Claims the table for updates and deletes; false if another transaction got there first. */
  public boolean claim(StoredTable table) {
    boolean changedSince =
        table.commits().stream()
            .anyMatch(
                commit -> commit.sequence() > snapshot && !commit.write().removed().isEmpty());
    if (changedSince || (table.holder != null && table.holder != this)) {
      return false;
    }
    table.holder = this;
    writes.putIfAbsent(table, new ArrayList<>());
    return true;
  }

  public void add(StoredTable table, StoredTable.Write write) {
    writes.computeIfAbsent(table, unused -> new ArrayList<>()).add(write);
  }

  public void commit(Instant time, long sequence) {
    writes.forEach(
        (table, pending) -> pending.forEach(write -> table.commit(write, time, sequence, true)));
    release();
  }

  public void release() {
    writes.keySet().stream()
        .filter(table -> table.holder == this)
        .forEach(table -> table.holder = null);
  }
}
