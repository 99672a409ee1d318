package dev.tidemark.internal.warehouse.planner.consumer;

import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.DerivedColumn;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Unnest;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.rest.TableResource;
import dev.tidemark.internal.syntax.Reads;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.Findings;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table that a query writes gets none of its source's protection, so a plan says what is lost.
 */
record Protection(ConsumerPlan plan, ObjectName origin, Live live) {
  private BoundConsumer consumer() {
    return plan.consumer();
  }

  void check(Function<Name, Findings> about) {
    consumer()
        .summaries()
        .forEach(summary -> checkSummary(summary, about.apply(summary.table().name())));
    plan.derivedColumns().forEach(each -> checkDerived(each, about));
    Findings findings = about.apply(consumer().target().name());
    Resource source = live.tables().get(origin);
    if (source == null) {
      return;
    }
    Resource target = live.tables().get(consumer().target().name());
    checkKey(source, target, findings);
    for (Resource field : source.child("schema").list("fields")) {
      tagged(field, "").forEach(path -> checkTag(path, target, findings));
    }
  }

  private void checkKey(Resource source, @Nullable Resource target, Findings findings) {
    Resource dataset = live.dataset(consumer().target().name());
    Setting<String> wanted = consumer().target().options().kmsKeyName();
    boolean hasKey =
        target != null
            ? new TableResource(target).kmsKey() != null
            : wanted.value() != null || !dataset.child("defaultEncryptionConfiguration").isEmpty();
    String key = new TableResource(source).kmsKey();
    if (key != null && !hasKey && !wanted.equals(Setting.cleared())) {
      findings.warn(
          "Its source is encrypted with "
              + key
              + ", and it is not. "
              + (target == null
                  ? "Before it is created, give that as options.kms_key_name in the "
                      + (consumer().targetIsGenerated() ? "source's" : "target's")
                      + " descriptor."
                  : "Copy it onto itself with bq cp --destination_kms_key."));
    }
  }

  private void checkTag(String path, @Nullable Resource target, Findings findings) {
    String root = path.split("\\.", -1)[0];
    Set<String> carriers = carriersOf(root);
    List<String> protectedPaths =
        target == null
            ? List.of()
            : target.child("schema").list("fields").stream()
                .flatMap(field -> tagged(field, ""))
                .map(Text::lower)
                .toList();
    for (BoundConsumer.Assignment assignment : consumer().assignments()) {
      String whole = copyOf(path, root, carriers, assignment);
      String copy = whole != null ? whole : copyOfElement(path, root, carriers, assignment);
      if (copy != null && !protectedPaths.contains(Text.lower(copy))) {
        findings.warn(
            String.format(
                "Its column %s gets values from %s.%s, which has a policy tag, but has none itself."
                    + " Tag it before the consumer is called, or leave it out of the target.",
                copy, origin.brief(), path));
      }
    }
  }

  /** The same through the element of an array. */
  private @Nullable String copyOfElement(
      String path, String root, Set<String> carriers, BoundConsumer.Assignment assignment) {
    Unnest unnest = consumer().unnest();
    if (unnest == null || !carriers.contains(Text.lower(unnest.holder().root()))) {
      return null;
    }
    String item = unnest.item().name();
    String holder = unnest.holder().toString();
    if (!unnest.holder().root().equalsIgnoreCase(root)) {
      return Reads.column(assignment, unnest.item()) ? assignment.target().name() : null;
    }
    return Text.lower(path + ".").startsWith(Text.lower(holder + "."))
        ? copyOf(item + path.substring(holder.length()), item, Set.of(Text.lower(item)), assignment)
        : null;
  }

  /** A column of the source and the computed columns that are made from it, in lower case. */
  private Set<String> carriersOf(String root) {
    Set<String> carriers = new HashSet<>(Set.of(Text.lower(root)));
    consumer().source().computed().stream()
        .filter(each -> carriers.stream().anyMatch(each.sql()::mayRead))
        .forEach(each -> carriers.add(Text.lower(each.column().name())));
    return carriers;
  }

  private void checkDerived(DerivedColumn derived, Function<Name, Findings> about) {
    if (taggedIn(derived.table()).stream().anyMatch(derived.column()::equalsIgnoreCase)) {
      return;
    }
    ObjectName from =
        derived.origin().equals(consumer().source().name()) ? origin : derived.origin();
    for (String path : taggedIn(from)) {
      String root = path.split("\\.", -1)[0];
      boolean computedFromIt =
          from.equals(origin)
              && !derived.path().equalsIgnoreCase(root)
              && carriersOf(root).contains(Text.lower(derived.path()));
      if (computedFromIt || derived.path().equalsIgnoreCase(path)) {
        about
            .apply(derived.table())
            .warn(
                String.format(
                    "Its column %s gets values from %s.%s, which has a policy tag, but has none"
                        + " itself. Tag it before the consumer is called.",
                    derived.column(), from.brief(), path));
      }
    }
  }

  /** The place in the target that takes the tagged value, if this assignment does. */
  private static @Nullable String copyOf(
      String path, String root, Set<String> carriers, BoundConsumer.Assignment assignment) {
    Column target = assignment.target();
    if (assignment instanceof BoundConsumer.Computed computed) {
      String leaf = path.substring(path.lastIndexOf('.') + 1);
      boolean otherField =
          !leaf.equals(root)
              && !computed.sql().mayRead(leaf)
              && target.fields().isEmpty()
              && !Pattern.compile("(?i)\\b" + Pattern.quote(root) + "\\b(?!\\.)")
                  .matcher(computed.sql().text())
                  .find();
      return carriers.stream()
              .anyMatch(
                  name ->
                      computed.sql().mayRead(name) && !(otherField && name.equalsIgnoreCase(root)))
          ? target.name()
          : null;
    }
    Column from = ((BoundConsumer.Copied) assignment).from();
    if (!from.isNamed(root)) {
      return carriers.contains(Text.lower(from.name())) ? target.name() : null;
    }
    Column field = target;
    for (String name : path.substring(root.length()).split("\\.", -1)) {
      field = field == null || name.isEmpty() ? field : Column.find(field.fields(), name);
    }
    return field == null ? null : target.name() + path.substring(root.length());
  }

  private static Stream<String> tagged(Resource field, String parent) {
    String path = parent + field.text("name");
    boolean hasPolicy =
        !field.child("policyTags").texts("names").isEmpty()
            || !field.list("dataPolicies").isEmpty();
    return hasPolicy
        ? Stream.of(path)
        : field.list("fields").stream().flatMap(child -> tagged(child, path + "."));
  }

  private void checkSummary(Summary summary, Findings findings) {
    ObjectName basis = summary.basis().table().name();
    List<String> own = taggedIn(summary.table().name());
    for (String path : taggedIn(basis)) {
      String leaf = path.substring(path.lastIndexOf('.') + 1);
      Stream.concat(
              summary.by().stream()
                  .filter(group -> group.toString().equalsIgnoreCase(path))
                  .map(ColumnRef::column),
              summary.measures().stream()
                  .filter(measure -> measure.sql().mayRead(leaf))
                  .map(ComputedColumn::column))
          .filter(column -> own.stream().noneMatch(column::isNamed))
          .forEach(
              column ->
                  findings.warn(
                      String.format(
                          "Its column %s is worked out from %s.%s, which has a policy tag, but has"
                              + " none itself.",
                          column.name(), basis.brief(), path)));
    }
  }

  private List<String> taggedIn(ObjectName table) {
    return live.table(table).child("schema").list("fields").stream()
        .flatMap(field -> tagged(field, ""))
        .toList();
  }
}
