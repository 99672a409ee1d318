package dev.tidemark.internal.delivery.check;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Basis;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Risk;
import dev.tidemark.internal.model.Sessions;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.Problems;

/** Checks that a table of sessions can stay equal to its definition. */
record SessionsRules(BoundConsumer consumer, Sessions sessions, Problems problems) {
  void check() {
    sessions.by().forEach(this::checkGroup);
    Table target = consumer.target();
    sessions
        .userSql()
        .filter(sql -> sql.readsWholeRow() && target.column("t") == null)
        .forEach(
            sql ->
                problems.error(
                    sql.at(),
                    "the whole row of a session holds Tidemark's own columns too",
                    "name the columns that this SQL reads, as in ARRAY_AGG(path ORDER BY "
                        + sessions.time().name()
                        + " LIMIT 1)[OFFSET(0)]"));
    Table expiring = target.expiry() != null ? target : sessions.table();
    if (expiring.expiry() != null) {
      problems.error(
          sessions.at(),
          "a late row can change a session of any age, and that can't be worked out again once rows"
              + " have expired from "
              + expiring.brief(),
          "remove its expire_after; the source may still expire");
    } else if (!sessions.basis().isPartitionedByTime()) {
      warnOfFullScan(sessions.basis());
    } else if (!sessions.asBasis().isPartitionedByTime() && sessions.asBasis().time() != null) {
      warnOfFullScan(sessions.asBasis());
    }
  }

  private void warnOfFullScan(Basis basis) {
    Risk.ROLLUP_FULL_SCAN.warn(
        consumer.spec().accepted(),
        problems,
        sessions.at(),
        "every call reads the whole of " + basis.table().brief() + " to work its sessions out",
        RollupRules.partitionHint(consumer, basis));
  }

  /** A session's id is made from the text of these values, so equal ones must be spelt alike. */
  private void checkGroup(ColumnRef group) {
    Column root = requireNonNull(sessions.basis().table().column(group.root()));
    String obstacle =
        !sessions.basis().written().contains(root)
            ? "the consumer does not write it"
            : group.kind() == TypeKind.FLOAT64 || group.kind() == TypeKind.INTERVAL
                ? "equal " + group.kind() + " values can be spelt differently"
                : group.column().collates()
                    ? "its collation makes different spellings equal"
                    : group.column().rounds() && !sessions.basis().settled().contains(root)
                        ? "the target rounds it"
                        : null;
    if (obstacle != null) {
      problems.error(
          group.at(),
          "'" + group + "' can't say whose a session is, because " + obstacle,
          "work out plain text or a whole number under 'computed', and name that");
    }
  }
}
