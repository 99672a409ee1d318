package dev.tidemark.internal.model;

import static dev.tidemark.internal.value.Sequences.concat;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.problem.Location;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table of sessions, joined to its consumer's target. */
public record Sessions(
    SessionsSpec spec, Table table, boolean tableIsGenerated, Basis basis, List<ColumnRef> by)
    implements Summary {
  public static final String ID = "session_id";
  public static final String STARTED_AT = "started_at";
  public static final String ENDED_AT = "ended_at";

  public List<String> groupNames() {
    return by.stream().map(each -> each.column().name()).toList();
  }

  @Override
  public List<String> keyNames() {
    return concat(groupNames(), List.of(ID, STARTED_AT, ENDED_AT));
  }

  @Override
  public List<ComputedColumn> measures() {
    return spec.measures();
  }

  @Override
  public Column time() {
    return requireNonNull(basis.time());
  }

  @Override
  public @Nullable UserSql where() {
    return null;
  }

  @Override
  public String noun() {
    return "table of sessions";
  }

  @Override
  public Location at() {
    return spec.at();
  }

  /** Its own table, as its rollups see it. */
  public Basis asBasis() {
    List<Column> written =
        table.columns().stream()
            .filter(column -> columnNames().stream().anyMatch(column::isNamed))
            .toList();
    Partition partition = table.partition();
    return new Basis(
        table,
        table.column(STARTED_AT),
        basis.zone(),
        partition != null && partition.columnName().equalsIgnoreCase(STARTED_AT),
        written,
        written.stream().filter(column -> !column.collates() && !column.rounds()).toList());
  }
}
