package dev.tidemark.internal.rules;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.syntax.Dependencies;
import dev.tidemark.internal.syntax.Reads;
import dev.tidemark.internal.text.Text;
import java.util.List;
import java.util.Set;

/**
 * Checks that each change says for itself, and for good, which row it is of and where it belongs.
 */
record ChangeLogRules(Descriptor descriptor, ChangeLog log, Problems problems) {
  void check() {
    if (descriptor.dedupe() != null) {
      problems.error(
          descriptor.dedupe().at(),
          "the rows of this table change, so the order of the changes says which one counts, and"
              + " not 'dedupe'",
          "remove it, or write dedupe: none if it is inherited");
    }
    if (descriptor.lateData() != null && !log.isInPlace()) {
      problems.error(
          descriptor.lateData().at(),
          "a range of a change log would show states that later changes have replaced",
          "write late_data: none, and query " + descriptor.stem().withSuffix("current").name());
    }
    if (descriptor.shards() != null) {
      problems.error(log.at(), "a change log can't be sharded", "load the changes into one table");
    }
    log.key().forEach(this::checkKey);
    log.columns()
        .forEach(column -> checkIsSettled("'" + column + "'", Set.of(column.root()), column.at()));
    descriptor
        .erasureKeys()
        .forEach(key -> checkIsGiven("the key to erase by", Set.of(key.root()), key.at()));
    log.kinds().forEach(sql -> checkIsGiven("this condition", Reads.namesInRow(sql), sql.at()));
    log.userSql().forEach(this::checkCondition);
    descriptor.computed().stream()
        .filter(
            each ->
                !log.isMetadata(each.column()) && !descriptor.expose().shows(each.column().name()))
        .forEach(this::checkIsHidden);
  }

  private void checkKey(ColumnRef part) {
    if (descriptor.isReplaced(part.root())) {
      problems.error(
          part.at(),
          "the event time takes the name of '" + part + "', which is part of the key",
          "give the event time another name with event_time: {as: happened_at}");
    } else if (log.metadata().contains(part.root())) {
      problems.error(
          part.at(),
          "'" + part.root() + "' is metadata, so the targets would lack the key",
          "name a column of the row itself, which may be a computed one");
    }
  }

  /** A preset unpacks an envelope, so the user may not know that the value stands there too. */
  private void checkIsHidden(ComputedColumn hidden) {
    String name = hidden.column().name();
    List<String> envelopes =
        descriptor.table().columns().stream()
            .filter(
                column ->
                    log.isMetadata(column)
                        && descriptor.expose().shows(column.name())
                        && column.fields().stream()
                            .anyMatch(field -> hidden.sql().mentions(field.name())))
            .map(Column::name)
            .toList();
    if (!envelopes.isEmpty()) {
      problems.error(
          hidden.column().at(),
          "'expose' hides '%s', but shows the same value in %s"
              .formatted(name, String.join(" and ", envelopes)),
          "hide " + (envelopes.size() == 1 ? "that" : "those") + " too");
    }
  }

  private void checkCondition(UserSql sql) {
    Column replaced = descriptor.replacedColumn();
    if (replaced != null && Reads.namesInRow(sql).contains(Text.lower(replaced.name()))) {
      problems.error(
          sql.at(),
          "'" + replaced.name() + "' could mean the stored column here, or the event time",
          "give the event time another name with event_time: {as: happened_at}");
    }
    if (Dependencies.varies(descriptor, sql)
        || sql.mentions(Appends.COMMITTED_AT)
        || (sql.readsWholeRow() && descriptor.table().column("t") == null)) {
      problems.error(
          sql.at(),
          "what a change means must follow from its own columns",
          "name those columns, and read no other table, no clock and no committed_at");
    } else {
      checkIsSteady("this condition", Reads.namesInRow(sql), sql.at());
    }
  }

  private void checkIsSettled(String what, Set<String> columns, Location at) {
    checkIsGiven(what, columns, at);
    checkIsSteady(what, columns, at);
  }

  private void checkIsGiven(String what, Set<String> columns, Location at) {
    Dependencies.partialsBehind(descriptor, columns).stream()
        .limit(1)
        .map(each -> each.column().name())
        .forEach(
            name ->
                problems.error(
                    at,
                    "every change must give %s, but unchanged_when says that one can leave out '%s'"
                        .formatted(what, name),
                    "if no change does, write unchanged_when: {" + name + ": none}"));
  }

  private void checkIsSteady(String what, Set<String> columns, Location at) {
    UserSql varying = Dependencies.varyingBehind(descriptor, columns);
    if (varying != null) {
      problems.error(
          at,
          "%s could differ each time that a change is read, through the SQL at %s"
              .formatted(what, varying.at()),
          "work it out from the change's own columns");
    }
  }
}
