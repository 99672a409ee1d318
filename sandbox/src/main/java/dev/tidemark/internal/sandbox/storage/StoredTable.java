package dev.tidemark.internal.sandbox.storage;

import static dev.tidemark.internal.value.Sequences.concat;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.zetasql.ZetaSQLValue.ValueProto;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.sandbox.zeta.Rows;
import dev.tidemark.internal.sandbox.zeta.TableSchema;
import dev.tidemark.internal.sandbox.zeta.Types;
import dev.tidemark.internal.text.Text;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A table with every version that it has had, and the log of its appended rows. */
public final class StoredTable {
  /** A row by lower-case column name, so that a column added later reads as NULL. */
  public record Row(long id, Map<String, ValueProto> values) {
    public ValueProto cell(String column) {
      if (column.equals(TableSchema.ROW_ID)) {
        return Types.of(id);
      }
      if (column.equals(TableSchema.PARTITION_DATE)) {
        Instant time = Types.instant(cell(Partition.PSEUDO_COLUMN));
        return time == null
            ? Types.NULL
            : ValueProto.newBuilder()
                .setDateValue((int) LocalDate.ofInstant(time, ZoneOffset.UTC).toEpochDay())
                .build();
      }
      return values.getOrDefault(Text.lower(column), Types.NULL);
    }

    Row renamed(String from, String to) {
      Map<String, ValueProto> moved = new HashMap<>(values);
      moved.put(Text.lower(to), requireNonNullElse(moved.remove(Text.lower(from)), Types.NULL));
      return new Row(id, moved);
    }

    public List<ValueProto> cells(List<Rows.Heading> headings) {
      return headings.stream().map(this::cell).toList();
    }

    private ValueProto cell(Rows.Heading heading) {
      return Widening.to(heading.type(), cell(heading.name()));
    }
  }

  /** What one statement does. An updated row is removed and put back; only appends are logged. */
  public record Write(Set<Long> removed, List<Row> updated, List<Row> appended) {
    public static Write append(List<Row> rows) {
      return new Write(Set.of(), List.of(), rows);
    }

    List<Row> applyTo(List<Row> rows) {
      return concat(
          rows.stream().filter(row -> !removed.contains(row.id())).toList(), updated, appended);
    }
  }

  /** The sequence number orders commits that share an instant. */
  public record Commit(
      Instant time, long sequence, Write write, List<Row> rowsAfter, boolean inTransaction) {}

  private record Rename(Instant time, String from, String to) {}

  public final String name;
  public final Instant createdAt;
  private final List<Commit> commits = new ArrayList<>();
  private final NavigableMap<Instant, TableSchema> schemas = new TreeMap<>();
  public TableSchema schema;
  private final List<Rename> renames = new ArrayList<>();

  /** What CREATE OR REPLACE put this in place of, which time travel still reaches. */
  public @Nullable StoredTable replaced;

  /** The open transaction that has updated or deleted here, if any. */
  public @Nullable Transaction holder;

  public StoredTable(String name, TableSchema schema, Instant createdAt) {
    this.name = name;
    this.schema = schema;
    this.createdAt = createdAt;
    schemas.put(createdAt, schema);
  }

  public void alter(TableSchema changed, Instant time) {
    schema = changed;
    schemas.put(time, changed);
  }

  /** Its whole past gets the new name, which is how APPENDS and CHANGES show it. */
  public void renameColumn(String from, String to, Instant time) {
    UnaryOperator<List<Row>> moved =
        rows -> rows.stream().map(row -> row.renamed(from, to)).toList();
    commits.replaceAll(
        commit ->
            new Commit(
                commit.time(),
                commit.sequence(),
                new Write(
                    commit.write().removed(),
                    moved.apply(commit.write().updated()),
                    moved.apply(commit.write().appended())),
                moved.apply(commit.rowsAfter()),
                commit.inTransaction()));
    renames.add(0, new Rename(time, from, to));
    alter(
        new TableSchema(
            schema.columns().stream()
                .map(
                    column ->
                        column.name().equalsIgnoreCase(from)
                            ? new TableSchema.Definition(
                                to, column.type(), column.annotations(), column.defaultSql())
                            : column)
                .toList(),
            schema.partitioning()),
        time);
  }

  /** Its rows at a moment, under the names of that moment. */
  public List<Row> rowsAt(Instant time) {
    List<Row> rows = unexpired(rowsAfter(commit -> !commit.time().isAfter(time)), time);
    for (Rename rename : renames) {
      rows =
          rename.time().isAfter(time)
              ? rows.stream().map(row -> row.renamed(rename.to(), rename.from())).toList()
              : rows;
    }
    return rows;
  }

  /** Time travel gives the columns of its own moment. */
  public TableSchema schemaAt(Instant time) {
    return requireNonNull(schemas.floorEntry(time)).getValue();
  }

  public StoredTable renamed(String newName) {
    StoredTable table = new StoredTable(newName, schema, createdAt);
    table.schemas.putAll(schemas);
    table.commits.addAll(commits);
    table.renames.addAll(renames);
    return table;
  }

  public void commit(Write write, Instant time, long sequence, boolean inTransaction) {
    commits.add(
        new Commit(time, sequence, write, write.applyTo(rowsAfter(commit -> true)), inTransaction));
  }

  /** The rows after the last commit that passes the test. */
  public List<Row> rowsAfter(Predicate<Commit> visible) {
    for (int i = commits.size() - 1; i >= 0; i--) {
      if (visible.test(commits.get(i))) {
        return commits.get(i).rowsAfter();
      }
    }
    return List.of();
  }

  public List<Row> unexpired(List<Row> rows, Instant time) {
    TableSchema.Partitioning partitioning = schema.partitioning();
    return partitioning == null
        ? rows
        : rows.stream()
            .filter(row -> !partitioning.isExpired(row.cell(partitioning.column()), time))
            .toList();
  }

  public List<Commit> commits() {
    return Collections.unmodifiableList(commits);
  }

  /** These rows as the engine takes them, with the pseudo-columns. */
  public static Rows content(TableSchema schema, List<Row> rows) {
    List<Rows.Heading> headings = schema.headingsWithPseudoColumns();
    return new Rows(headings, rows.stream().map(row -> row.cells(headings)).toList());
  }
}
