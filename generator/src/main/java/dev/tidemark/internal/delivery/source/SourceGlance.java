package dev.tidemark.internal.delivery.source;

import static dev.tidemark.internal.value.Sequences.append;
import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.PartitionSet;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Variable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Tells from counts and partition metadata whether a {@link SourceComparison} is called for. */
record SourceGlance(Context context) {
  /** The rows by which the source falls short of what it had and gained. */
  static final Variable LOST = Variables.count("shortfall");

  /** How many partitions may have been updated. */
  static final Variable SUSPECTED = Variables.count("suspected");

  /** The noun of the partitions that were written. */
  static final String WRITTEN = "write";

  private static final Row METADATA = new Row("tidemark_metadata");
  private static final Condition IS_SUSPECT = Sql.flag("is_suspect");

  private SourceParts parts() {
    return new SourceParts(context);
  }

  private SourceRows source() {
    return SourceRows.of(context);
  }

  PartitionSet suspects() {
    PartitionSet written = parts().named(WRITTEN);
    return new PartitionSet(written.first(), written.last(), parts().named("suspect").list());
  }

  /**
   * Reads no row of the source, and goes on to the body only if the counts or the metadata call for
   * that.
   *
   * @param doubted true if even a partition that has gained rows may have been updated
   */
  Statement before(Condition doubted, Statement body) {
    SourceParts parts = parts();
    SourceTables tables = source().tables();
    Function<Descriptor, Condition> all =
        table -> PartitionSql.ifRequired(table.table(), source().row());
    Expr time = Sql.name("last_modified_time");
    Expr id = Sql.name("partition_id");
    Variable written =
        new Variable(
            "tidemark_written_to",
            "ARRAY<STRUCT<"
                + (isUnion() ? Union.SOURCE_TABLE + " STRING, " : "")
                + "partition_id STRING>>");
    Expr buffer = Sql.string("__UNPARTITIONED__");
    Condition isStreamed = id.eq(buffer).onlyIf(parts.exist());
    // A write within the lag counts too, since it hides the time of an earlier one in the window.
    Condition isSuspect =
        Condition.any(
            doubted,
            Condition.all(gainedNone(id), id.isDistinctFrom(buffer).onlyIf(parts.exist())));
    Map<Variable, Expr> figures =
        new LinkedHashMap<>(Map.of(SUSPECTED, Aggregates.countIf(IS_SUSPECT)));
    figures.putAll(parts.spanning(WRITTEN));
    if (parts.exist()) {
      figures.remove(parts.named(WRITTEN).list());
      figures.put(
          suspects().list(), Aggregates.distinctValues(Choices.only(IS_SUSPECT, SourceParts.PART)));
    }
    Condition isShort = LOST.ne(Sql.ZERO);
    return Statement.of(
        Statement.comment(
            "The source should have the rows that it had, and those that it has gained."),
        LOST.set(tables.after(List.of(), all).count().minus(SourceOffsets.of(context).gained())),
        LOST.set(tables.before(List.of(), all).count().minus(LOST)),
        written.set(
            Select.asStruct(List.of(Sql.STAR))
                .from(
                    tables
                        .describedIn(
                            "PARTITIONS",
                            List.of(id),
                            Condition.any(time.ge(SourceOffsets.of(context).since()), isStreamed))
                        .rows())
                .array()),
        Statement.comment(
            "New rows explain one written partition. One that has gained no row may have been"
                + " updated."),
        Statement.when(
            Condition.any(
                isShort,
                doubted,
                Lists.length(written)
                    .gt(Choices.least(SourceOffsets.of(context).gained(), Sql.ONE))),
            Statement.setFrom(
                figures,
                Select.of(
                        append(
                            onlyIf(parts.exist(), parts.ofId(id).as(SourceParts.PART)),
                            isSuspect.as(IS_SUSPECT)))
                    .from(From.unnest(written, METADATA.alias()))
                    .rows()),
            Statement.when(Condition.any(isShort, SUSPECTED.isPositive()), body)));
  }

  /** For a row of the metadata. Streamed rows wait there in a partition of their own. */
  private Condition gainedNone(Expr id) {
    SourceParts parts = parts();
    Row row = source().row();
    if (!isUnion() && !parts.exist()) {
      return Variables.READ.isZero();
    }
    List<Expr> described =
        concat(
            onlyIf(isUnion(), METADATA.column(Union.SOURCE_TABLE)),
            onlyIf(parts.exist(), METADATA.column(id.sql())));
    List<Expr> staged =
        concat(
            onlyIf(isUnion(), row.column(Union.SOURCE_TABLE)),
            onlyIf(parts.exist(), parts.idOf(row::column)));
    return Texts.joined(described)
        .isIn(window(Condition.NONE).select(List.of(Texts.joined(staged))))
        .isNotTrue();
  }

  /** The staged rows that the window has brought. */
  SourceTables.Reading window(Condition chosen) {
    Row row = source().row();
    Condition isOfWindow =
        row.column(Appends.COMMITTED_AT)
            .isNotNull()
            .onlyIf(!context.recalls().isAbsent() || isUnion());
    return new SourceTables.Reading(
        row.of(context.staged()), Condition.all(chosen, isOfWindow), row::column);
  }

  boolean isUnion() {
    return !context.consumer().members().isEmpty();
  }
}
