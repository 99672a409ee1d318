package dev.tidemark.internal.rules;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Text;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Checks that a union's members fit together, and within BigQuery's limits. */
final class UnionRules {
  /** Each member is two resources, its view and its table, and the union is one more. */
  private static final int MAX_MEMBERS = 499;

  private final Union union;
  private final Problems problems;
  private final Map<String, Map.Entry<Descriptor, Column>> firstDeclared = new HashMap<>();

  private UnionRules(Union union, Problems problems) {
    this.union = union;
    this.problems = problems;
  }

  static void check(Union union, Problems problems) {
    UnionRules rules = new UnionRules(union, problems);
    for (Descriptor member : union.members()) {
      if (rules.offersTheSame(member)) {
        Union.columnsOf(member).forEach(column -> rules.checkType(member, column, ""));
      }
    }
    rules.checkTracks();
    rules.checkLimits();
  }

  /** A member that lacked one of the union's objects would be missing from it without a word. */
  private boolean offersTheSame(Descriptor member) {
    Location at = requireNonNull(member.union()).at();
    Descriptor first = union.members().get(0);
    EventTime rule = member.eventTime();
    String others = first.brief() + " at " + first.at();
    if (rule == null) {
      problems.error(
          at, "a member of a union needs to know when its events happened", "add event_time");
    } else if (first.eventTime() != null && !first.isReplaced(rule.names().time())) {
      String name = first.eventTime().names().time();
      problems.error(
          at,
          "the event time is '" + rule.names().time() + "' here, but '" + name + "' in " + others,
          "write event_time: {as: " + name + "}");
    } else if (first.eventTime() != null
        && !Objects.equals(first.eventTime().timeZone(), rule.timeZone())) {
      problems.error(
          at,
          "this table has %s, but %s has %s, so one instant would have different dates in the union"
              .formatted(zoneOf(rule), others, zoneOf(first.eventTime())),
          "give every member the same event_time.time_zone");
    } else if ((member.lateData() == null) != (first.lateData() == null)
        || hasRecent(member) != hasRecent(first)) {
      problems.error(
          at,
          "this table and " + others + " differ in whether they have late_data and its recent view",
          "give them to every member of the union, or to none");
    } else if (Column.find(Union.columnsOf(member), Union.SOURCE_TABLE) != null) {
      problems.error(
          at,
          "the union adds the column " + Union.SOURCE_TABLE + ", which this table has already",
          "hide it with expose: {except: [" + Union.SOURCE_TABLE + "]}");
    } else {
      return true;
    }
    return false;
  }

  private static String zoneOf(EventTime rule) {
    return rule.timeZone() == null ? "no time zone" : "the time zone " + rule.zone();
  }

  private void checkTracks() {
    for (Descriptor tracks : union.members()) {
      if (TrackedEvents.hasAll(tracks)) {
        union.members().stream()
            .filter(
                each ->
                    each.name().datasetName().equals(tracks.name().datasetName())
                        && TrackedEvents.hasSome(each))
            .findFirst()
            .ifPresent(
                event ->
                    problems.error(
                        requireNonNull(tracks.union()).at(),
                        "each event of %s is in %s too, so the union would count it twice"
                            .formatted(event.brief(), tracks.brief()),
                        "describe "
                            + tracks.brief()
                            + " on its own, without 'union'; or leave the tables of single events"
                            + " out instead"));
      }
    }
  }

  private static boolean hasRecent(Descriptor member) {
    return member.lateData() != null && member.lateData().recent() != null;
  }

  private void checkType(Descriptor member, Column column, String parent) {
    String path = parent + column.name();
    Map.Entry<Descriptor, Column> first =
        firstDeclared.computeIfAbsent(Text.lower(path), unused -> Map.entry(member, column));
    Column other = first.getValue();
    if (other.isRepeated() != column.isRepeated()
        || !other.type().withoutParameters().equals(column.type().withoutParameters())) {
      problems.error(
          column.at(),
          "in the union %s, '%s' is %s in %s"
                  .formatted(
                      union.name().written().brief(), path, column.typeName(), member.brief())
              + " but %s in %s at %s"
                  .formatted(other.typeName(), first.getKey().brief(), other.at()),
          "hide one with 'expose', and offer it under another name with 'computed' if you need it");
    } else {
      column.fields().forEach(field -> checkType(member, field, path + "."));
    }
  }

  private void checkLimits() {
    int columns = 1 + union.columns().size();
    if (union.members().size() > MAX_MEMBERS) {
      problems.error(
          union.name().at(),
          "this union has "
              + Text.number(union.members().size())
              + " members, and BigQuery's limit of 1,000 resources referenced in a query allows "
              + MAX_MEMBERS,
          "split it into several unions");
    } else if (columns > AddedColumnRules.MAX_FUNCTION_COLUMNS
        && union.members().get(0).lateData() != null) {
      problems.error(
          union.name().at(),
          "this union has "
              + Text.number(columns)
              + " columns, and BigQuery's limit on the columns that a table function returns is"
              + " 1,024",
          "narrow its members with expose: {only: [...]}");
    }
  }
}
