package dev.tidemark.internal.importer;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.load.read.ColumnReader;
import dev.tidemark.internal.load.read.Presets;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Preset;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.rules.TrackedEvents;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Segment and RudderStack add a table for each new kind of event. This describes such a table as
 * the user has described the others, so that it gets into their union and to their consumers.
 */
public final class Siblings {
  /** What becomes of a table. */
  public sealed interface Place {}

  /** It is among its siblings now, in the drafts. */
  public record Joined(String note) implements Place {}

  /** It needs a descriptor of its own. The reason is empty unless there is a union to be in. */
  public record Apart(String reason) implements Place {}

  /** It belongs in a union, and only the user can put it there. */
  public record Undecided(Location at, String reason, String hint) implements Place {}

  /** What a table's rows are. A union that has only some of these was meant to. */
  private enum Content {
    ALL_EVENTS,
    ONE_EVENT,
    VIEWS,
    IDENTITIES,
    PROFILES;

    static Content of(String table) {
      if (table.equals("users") || table.equals("accounts")) {
        return PROFILES;
      }
      if (table.equals("pages") || table.equals("screens")) {
        return VIEWS;
      }
      return table.equals(TrackedEvents.TRACKS)
          ? ALL_EVENTS
          : TrackedEvents.OTHER_CALLS.contains(table) ? IDENTITIES : ONE_EVENT;
    }
  }

  private final Drafts drafts;
  private final Candidate candidate;
  private final List<Column> columns;
  private final ResourceKeys resource;
  private final Content content;

  public Siblings(Drafts drafts, Candidate candidate) {
    this.drafts = drafts;
    this.candidate = candidate;
    this.columns = ColumnReader.read(candidate.schema().columns(), new Problems());
    this.resource = new ResourceKeys(candidate.schema().root());
    this.content = Content.of(candidate.table());
  }

  /** The descriptors in the files that are about to be overwritten are no one's siblings. */
  public Place place(String project, Set<String> overwritten) {
    Preset preset = Vendors.recognise(columns);
    if ((preset != Preset.SEGMENT && preset != Preset.RUDDERSTACK)
        || content == Content.PROFILES
        || candidate.table().endsWith("*")) {
      return new Apart("");
    }
    DatasetName dataset =
        new DatasetName(requireNonNullElse(candidate.project(), project), candidate.dataset());
    List<Descriptor> siblings =
        drafts.project().descriptors().stream()
            .filter(each -> each.name().datasetName().equals(dataset))
            .filter(each -> !each.table().managed() && TrackedEvents.hasMessages(each))
            .filter(each -> !overwritten.contains(each.table().at().source().name()))
            .toList();
    List<Family> alike =
        Family.of(
            siblings.stream().filter(each -> Content.of(each.name().name()) == content).toList());
    List<Family> united = alike.stream().filter(each -> each.union() != null).toList();
    if (!united.isEmpty()) {
      return inUnion(united, preset);
    }
    List<Descriptor> members = siblings.stream().filter(each -> each.union() != null).toList();
    List<Family> lists =
        (alike.isEmpty() ? Family.of(siblings) : alike)
            .stream()
                .filter(each -> each.union() == null && each.names() instanceof Node.Sequence)
                .toList();
    Joined joined = lists.size() == 1 ? listedIn(lists.get(0)) : null;
    // A union in the project's defaults takes every table, whatever an import decides.
    boolean staysOut =
        Family.of(members).stream().anyMatch(each -> each.document().get("union") != null);
    return joined != null ? joined : new Apart(staysOut ? whyOutside(members) : "");
  }

  private String whyOutside(List<Descriptor> members) {
    Descriptor member =
        members.stream().filter(TrackedEvents::hasAll).findFirst().orElse(members.get(0));
    return "It stays out of the union %s, which %s."
        .formatted(
            requireNonNull(member.union()).written().brief(),
            content == Content.ONE_EVENT && TrackedEvents.hasAll(member)
                ? "has its events already in " + member.brief()
                : content == Content.ALL_EVENTS && members.stream().anyMatch(TrackedEvents::hasSome)
                    ? "has the tables of its single events"
                    : "has no table of this kind of call");
  }

  private Place inUnion(List<Family> families, Preset preset) {
    Family first = families.get(0);
    List<String> unions = families.stream().map(Family::union).distinct().toList();
    if (unions.size() > 1) {
      return new Undecided(
          first.names().at(),
          "its siblings are in several unions: " + String.join(", ", unions),
          "add it to 'table' in the descriptor that it belongs to");
    }
    List<Family> usual =
        Collections.max(
            families.stream()
                .collect(
                    Collectors.groupingBy(
                        each -> YamlEdits.valueOf(each.treatment()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values(),
            Comparator.comparingInt(Siblings::size));
    if (2 * size(usual) <= size(families)) {
      return new Undecided(
          first.names().at(),
          "its siblings in the union %s are described in different ways".formatted(first.union()),
          "add it to 'table' in the descriptor that it belongs to");
    }
    // Where each table has a file of its own, the new one gets one too.
    for (Family family : usual) {
      Joined joined =
          families.size() == 1 || family.names() instanceof Node.Sequence ? listedIn(family) : null;
      if (joined != null) {
        return joined;
      }
    }
    return beside(usual, preset);
  }

  private static int size(List<Family> families) {
    return families.stream().mapToInt(each -> each.tables().size()).sum();
  }

  /** Null unless the descriptor holds for this table as it stands, and its file can be edited. */
  private @Nullable Joined listedIn(Family family) {
    String before = family.describes(columns, resource) ? drafts.editable(family.file()) : null;
    String after =
        before == null ? null : YamlEdits.appended(before, family.names(), nameBeside(family));
    return after == null || drafts.offer(family.file(), after, candidate) != null
        ? null
        : new Joined(
            "Added %s to %s%s."
                .formatted(
                    candidate.brief(),
                    family.file(),
                    family.union() == null ? "" : ", and so to the union " + family.union()));
  }

  /**
   * Gives it a file with its siblings' keys. It declares no column that they don't, since that
   * would reach the consumers' targets unasked.
   */
  private Place beside(List<Family> usual, Preset recognised) {
    Family family = usual.get(0);
    List<Column> declared =
        usual.stream()
            .flatMap(each -> each.model().table().columns().stream())
            .filter(column -> Family.isAmong(column, columns))
            .toList();
    List<Column> shared =
        columns.stream()
            .map(column -> Column.find(declared, column.name()))
            .filter(Objects::nonNull)
            .toList();
    Map<String, @Nullable Object> own =
        Json.object("columns", PresetFit.columns(Presets.descriptor(recognised), shared));
    if (!family.isPartitionedLike(resource)) {
      own.put("partition", requireNonNullElse(resource.partition(), YamlWriter.Keyword.NONE));
    }
    String text =
        YamlWriter.document(Json.object("table", nameBeside(family)))
            + YamlEdits.copied(family.treatment().without(own.keySet()))
            + YamlWriter.document(own);
    String fault =
        drafts.has(candidate.path())
            ? candidate.path() + " exists already"
            : drafts.offer(candidate.path(), text, candidate);
    return fault == null
        ? new Joined(
            "Wrote %s with the keys of %s, so it is in the union %s."
                .formatted(candidate.path(), family.file(), family.union()))
        : new Undecided(
            family.names().at(),
            "it can't join the union %s like its siblings, because %s"
                .formatted(family.union(), fault),
            "describe it by hand, with or without 'union'");
  }

  private String nameBeside(Family family) {
    String sibling = family.model().name().project();
    return (sibling.equals(drafts.project().defaultProject()) ? "" : sibling + ".")
        + candidate.brief();
  }
}
