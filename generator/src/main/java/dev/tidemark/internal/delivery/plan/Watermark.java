package dev.tidemark.internal.delivery.plan;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnType;
import dev.tidemark.internal.model.Columns;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.problem.Location;
import java.util.List;

/**
 * The columns of a consumer's watermark table. Users have them stored, so their names are fixed.
 */
public final class Watermark {
  public static final String COLUMN = "watermark";
  public static final String CREATED_AT = "created_at";

  /**
   * A table that is renamed keeps its creation time, so only a stored one shows that an older table
   * took the source's name.
   */
  public static final String SOURCE_CREATED_AT = "source_created_at";

  /** The watermark at which a call has stopped for good. A replay may then move it. */
  public static final String OVERWRITTEN_AT = "overwritten_at";

  /** A replay leaves the watermark as it is, and so needs a trace of its own. */
  public static final String REPLAYED_AT = "replayed_at";

  public static final String HELD_UNTIL = "held_until";
  public static final String UNLISTED_KEYS = "unlisted_keys";
  public static final String MEMBERS = "members";
  public static final String HAS_MISSED = "has_missed_a_change";
  public static final String CHECKSUM = "rollups_seal";

  private Watermark() {}

  static List<Column> columns(BoundConsumer consumer, TargetPlan target, Watches watches) {
    Location at = consumer.spec().at();
    Columns columns =
        new Columns(at)
            .time(SOURCE_CREATED_AT, "When the source that the watermark belongs to was created.")
            .time(
                OVERWRITTEN_AT, "The watermark at which a call last found the source overwritten.")
            .time(REPLAYED_AT, "When the last replay was written.")
            .time(HELD_UNTIL, "Calls stop until then, for a script that reads the whole source.");
    columns.addAll(ofDifferences(consumer));
    columns.addAll(ofMembers(consumer));
    columns.addAll(RewritePlan.of(consumer).watermarkColumns());
    columns.addAll(target.watermarkColumns());
    columns.addAll(watches.watermarkColumns(at));
    if (!consumer.summaries().isEmpty()) {
      columns.text(
          CHECKSUM, "The definitions and sizes of the rollups, as the last call left them.");
    }
    return columns.list();
  }

  /** What the consumer knows of the differences between its tables and their definitions. */
  public static List<Column> ofDifferences(BoundConsumer consumer) {
    Columns columns =
        new Columns(consumer.spec().at())
            .repeated(
                KnownDifference.COLUMN,
                TypeKind.STRING,
                "Why the consumer's tables are known to differ from their definitions.")
            .repeated(
                DefinitionFacts.STORED,
                TypeKind.STRING,
                "The parts of the definition that all delivered rows agree with.")
            .text(
                DefinitionFacts.COMPARED,
                "A hash of the definition that was last compared with those.")
            .time(
                DefinitionFacts.CHANGED_AT,
                "Rows from before this watermark may have another definition; NULL if none do.");
    if (consumer.source().erases()) {
      columns.repeated(
          UNLISTED_KEYS,
          TypeKind.BYTES,
          "A hash of each key that has left the list while the source has its rows.");
    }
    return columns.list();
  }

  /** None unless it is a union's consumer. */
  public static List<Column> ofMembers(BoundConsumer consumer) {
    Location at = consumer.spec().at();
    List<Column> fields =
        List.of(
            Column.of(Union.SOURCE_TABLE, TypeKind.STRING, at),
            Column.timestamp(CREATED_AT, at),
            Column.timestamp(COLUMN, at),
            Column.of(HAS_MISSED, TypeKind.BOOL, at));
    return consumer.members().isEmpty()
        ? List.of()
        : List.of(
            Column.of(MEMBERS, ColumnType.of(TypeKind.STRUCT), Column.Mode.REPEATED, fields, at)
                .withDescription(
                    "Each table that has been delivered from, with when it was created and how far"
                        + " it is delivered."));
  }
}
