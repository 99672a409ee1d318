package dev.tidemark.internal.load.read;

import dev.tidemark.internal.keys.ConsumerKeys;
import dev.tidemark.internal.keys.Fields;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.RollupSpec;
import dev.tidemark.internal.model.SessionsSpec;
import dev.tidemark.internal.model.TableName;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads a consumer's tables of sessions. One with an error is left out. */
final class SessionsReader {
  /** A call lists the days within a gap of its rows in a variable. */
  private static final Duration LONGEST_GAP = Duration.ofDays(366);

  private SessionsReader() {}

  static List<SessionsSpec> read(Fields consumer, ObjectName source, UserSqlReader sql) {
    return consumer.sections("sessions", ConsumerKeys.SESSIONS).stream()
        .map(fields -> sessions(fields, source, sql))
        .filter(Objects::nonNull)
        .toList();
  }

  private static @Nullable SessionsSpec sessions(
      Fields fields, ObjectName source, UserSqlReader sql) {
    TableName into = sql.naming().into(fields, "write into: mart.sessions", source);
    List<RollupSpec.Group> by = RollupReader.groups(fields, "by");
    if (by.isEmpty()) {
      fields.error("by", "sessions need to know whose each row is", "write by: user_id");
    }
    Duration gap = fields.duration("gap");
    if (gap == null || gap.compareTo(LONGEST_GAP) > 0) {
      fields.error(
          "gap",
          "sessions need a gap of at most " + Durations.brief(LONGEST_GAP),
          "write gap: 30m; for one row for each user, use a rollup with every: none");
    }
    List<ComputedColumn> measures = RollupReader.measures(fields, sql);
    List<RollupSpec> rollups = RollupReader.read(fields, source, sql);
    return into == null || by.isEmpty() || gap == null
        ? null
        : new SessionsSpec(into, by, gap, measures, rollups, fields.at("into"));
  }
}
