package dev.tidemark.internal.load.read;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.keys.EventKeys;
import dev.tidemark.internal.keys.Fields;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.LateData;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Preset;
import dev.tidemark.internal.model.Risk;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.rules.NameRules;
import dev.tidemark.internal.value.Values;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the keys about a table's events: their time, their lateness and their duplicates. */
record EventReader(Fields descriptor, Schema schema, Problems problems) {

  @Nullable EventTime eventTime(@Nullable Partition partition) {
    Fields section = descriptor.section("event_time");
    if (section == null) {
      return null;
    }
    for (String key : List.of("received", "as")) {
      if (section.isOff(key)) {
        section.error(
            key,
            "'" + key + "' can't be switched off",
            key.equals("as")
                ? "name the column that holds the event time"
                : "name the column that says when the server got the row");
      }
    }
    Clock original = clock(section, "original");
    Clock sent = clock(section, "sent");
    Clock received = clock(section, "received");
    List<Clock> prefer =
        section.list("prefer").stream()
            .map(
                node ->
                    new ClockReader("event_time", schema, problems).read(node, "prefer", null, ""))
            .filter(Objects::nonNull)
            .toList();
    EventTime.WithoutSent withoutSent =
        section.keyword("without_sent", EventTime.WithoutSent.class);
    Duration ignoreSkewUnder =
        requireNonNullElse(section.duration("ignore_skew_under"), Duration.ZERO);
    Duration maxFuture = section.duration("max_future");
    Zone zone = section.parse("time_zone", Zone::parse);
    Fields names = section.sectionOrDefaults("names");
    BiFunction<String, Boolean, @Nullable String> name =
        (key, applies) ->
            applies && !section.isOff("names") ? names.value(key, NameRules::column) : null;
    EventTime.Names added =
        new EventTime.Names(
            requireNonNull(section.valueOrDefault("as", NameRules::column)),
            name.apply("source", true),
            name.apply("skew", !section.isOff("sent")),
            name.apply("date", zone != null),
            partition != null && partition.shards() != null
                ? name.apply("shard", true)
                : name.apply("partition", partition != null && partition.isByIngestionTime()));
    if (received == null) {
      return null;
    }
    EventTime rule =
        new EventTime(
            original,
            sent,
            received,
            prefer,
            withoutSent,
            ignoreSkewUnder,
            maxFuture,
            section.duration("max_past"),
            section.flag("cap_preferred"),
            zone,
            added,
            section.at());
    warnOfSurprises(section, rule);
    return rule;
  }

  private @Nullable Clock clock(Fields section, String key) {
    if (section.isOff(key)) {
      return null;
    }
    Node.Scalar usual =
        new Node.Scalar(
            requireNonNull(EventKeys.EVENT_TIME.key(key).fallback()), true, section.at());
    // Switching a clock off makes the error go away, so the hint says when that is right.
    String advice =
        "declare it, or name another with "
            + key
            + ": <column>"
            + switch (key) {
              case "original" -> "; write original: none only if rows don't say when they happened";
              case "sent" -> "; write sent: none if rows have no such time";
              default -> "";
            };
    return new ClockReader("event_time", schema, problems)
        .read(requireNonNullElse(section.node(key), usual), key, usual, advice);
  }

  /** Each of these reads as valid, and then gives times that the user hardly expects. */
  private void warnOfSurprises(Fields section, EventTime rule) {
    if (rule.maxFuture() != null
        && !rule.prefer().isEmpty()
        && section.raw("cap_preferred") == null) {
      problems.warning(
          section.at("max_future"),
          "max_future does not apply to %s, which is preferred whenever it is not NULL"
              .formatted(rule.prefer().get(0)),
          "write cap_preferred: true; or, if it is meant, cap_preferred: false");
    }
    if (rule.capPreferred() && rule.maxFuture() == null) {
      section.error(
          "cap_preferred", "cap_preferred has no cap to apply", "give max_future, such as 1h");
    }
    Stream.of("original", "sent", "received", "prefer")
        .flatMap(key -> section.list(key).stream())
        .filter(Node.Scalar.class::isInstance)
        .forEach(
            node ->
                rule.inputs().stream()
                    .filter(
                        clock ->
                            clock.column().kind() == TypeKind.DATETIME
                                && clock.column().at().equals(node.at())
                                && !rule.zone().equals(Zone.UTC))
                    .forEach(
                        clock ->
                            problems.warning(
                                node.at(),
                                "the DATETIME '"
                                    + clock
                                    + "' is read as UTC; time_zone only gives the event's date",
                                "write {column: %s, zone: %s}; or, if it is meant, zone: UTC"
                                    .formatted(clock, rule.zone()))));
  }

  @Nullable LateData lateData() {
    Fields section = descriptor.section("late_data");
    if (section == null) {
      return null;
    }
    if (!descriptor.has("event_time")) {
      descriptor.error(
          "late_data",
          "'late_data' needs to know when events happened",
          "add event_time: {}, or write late_data: none");
    }
    Duration buffer = section.duration("buffer");
    Duration early =
        section.has("early") || section.isOff("early") ? section.duration("early") : buffer;
    return new LateData(
        buffer,
        requireNonNullElse(early, Duration.ZERO),
        section.duration("recent"),
        section.flag("lateness"),
        section.value("completeness", Values::share),
        section.at());
  }

  @Nullable Dedupe dedupe(@Nullable EventTime eventTime) {
    Fields section = descriptor.section("dedupe");
    if (section == null) {
      return null;
    }
    if (section.list("key").isEmpty()) {
      section.error("key", "'dedupe' needs a key", "write dedupe: {key: [id]}");
    }
    List<ColumnRef> key =
        columns(section, "key", kind -> kind.canOrder() && kind != TypeKind.FLOAT64, "grouped");
    List<Dedupe.SortKey> order =
        section.raw("order_by") == null && eventTime != null
            ? List.of(new Dedupe.SortKey(eventTime.received().column(), eventTime.received()))
            : columns(section, "order_by", TypeKind::canOrder, "ordered").stream()
                .map(
                    column ->
                        Dedupe.SortKey.of(
                            column, eventTime == null ? List.of() : eventTime.inputs()))
                .toList();
    return new Dedupe(
        key,
        0,
        section.keyword("nulls", Dedupe.Nulls.class),
        section.keyword("keep", Dedupe.Keep.class),
        order,
        section.duration("within"),
        section.keyword("tie_break", Dedupe.TieBreak.class),
        section.at());
  }

  private List<ColumnRef> columns(
      Fields section, String key, Predicate<TypeKind> allowed, String use) {
    List<ColumnRef> columns = new ArrayList<>();
    for (Node.Scalar name : section.scalars(key)) {
      ColumnRef column = schema.single(name, "dedupe." + key, "");
      if (column != null && !allowed.test(column.kind())) {
        problems.error(
            name.at(),
            "'" + column + "' is " + column.kind() + ", which can't be " + use,
            column.kind() == TypeKind.STRUCT
                ? "name its fields, such as " + column + ".id"
                : "work a STRING or a number out of it under 'computed', and name that");
      } else if (column != null) {
        columns.add(column);
      }
    }
    return List.copyOf(columns);
  }

  /**
   * A column that the rule reads, or a TIMESTAMP that {@code as} names, is meant to be replaced.
   */
  void checkHiddenColumn(@Nullable EventTime rule, Set<Risk> accepted) {
    Column hidden = rule == null ? null : schema.find(rule.names().time());
    if (rule == null
        || hidden == null
        || rule.inputs().stream().anyMatch(clock -> clock.reads(ColumnRef.to(hidden)))) {
      return;
    }
    if (hidden.kind() != TypeKind.TIMESTAMP || !isNamedOnPurpose()) {
      Risk.HIDDEN_COLUMN.refuse(
          accepted,
          problems,
          hidden.at(),
          "the event time takes the name '%s', so this column is missing from the views and targets"
              .formatted(hidden.name()),
          "give the event time another name with event_time: {as: happened_at}");
    }
  }

  /** The preset of a change log can't know which names the database's own columns have. */
  private boolean isNamedOnPurpose() {
    Fields section = descriptor.sectionOrDefaults("event_time");
    Preset preset = descriptor.statedKeyword("preset", Preset.class);
    return section.has("as")
        && !(preset != null
            && preset.isChangeLog()
            && section.at("as").equals(descriptor.at("preset")));
  }
}
