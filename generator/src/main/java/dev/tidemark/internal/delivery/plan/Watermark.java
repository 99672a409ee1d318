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

  public static final String SOURCE_CHECKED_AT = "source_checked_at";

  /** The watermark at which a call has stopped for good. A replay may then move it. */
  public static final String OVERWRITTEN_AT = "overwritten_at";

  /** A replay leaves the watermark as it is, and so needs a trace of its own. */
  public static final String REPLAYED_AT = "replayed_at";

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
                SOURCE_CHECKED_AT,
                "Rows that the source lost before this time have been looked into.")
            .time(
                OVERWRITTEN_AT, "The watermark at which a call last found the source overwritten.")
            .time(REPLAYED_AT, "When the last replay was written.");
    columns.addAll(ofMembers(consumer));
    columns.addAll(target.watermarkColumns());
    columns.addAll(watches.watermarkColumns(at));
    if (!consumer.summaries().isEmpty()) {
      columns.text(
          CHECKSUM, "The definitions and sizes of the rollups, as the last call left them.");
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
