package dev.tidemark.internal.warehouse.planner.diff;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.artifact.Ownership;
import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.query.Projection;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.rest.TableResource;
import dev.tidemark.internal.syntax.ColumnSql;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.syntax.Literals;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.plan.Change;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Operation;
import dev.tidemark.internal.warehouse.plan.Outlook;
import dev.tidemark.internal.warehouse.plan.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares a view or routine with the live one. Layout and comments are no difference. */
public final class DefinitionDiff {
  private final Artifact artifact;
  private final Definition wanted;
  private final Project project;
  private final Findings findings;

  DefinitionDiff(Artifact artifact, Project project, Findings findings) {
    this.project = project;
    this.artifact = artifact;
    this.wanted = Definition.of(artifact);
    this.findings = findings;
    checkMark();
  }

  /** Without its mark, the next plan would take the object for someone else's. */
  private void checkMark() {
    String mark =
        artifact.kind().home() == Kind.Home.ROUTINES
            ? Ownership.ownerOfRoutine(wanted.description())
            : wanted.labels().get(Ownership.LABEL);
    if (!project.name().equals(mark)) {
      findings.refuseUnlike(
          "Its template leaves out the options that mark it as this project's.",
          "Write the 'options' variable in its OPTIONS list.");
    }
  }

  void compareView(Resource live, boolean columnsChanged) {
    if (!"VIEW".equals(live.text("type"))) {
      refuseOtherKind(live.text("type"));
      return;
    }
    Resource labels = live.child("labels");
    compare(
        labels.text(Ownership.LABEL), live.child("view").text("query"), live.text("description"));
    wanted
        .labels()
        .forEach(
            (key, value) -> {
              if (!key.equals(Ownership.LABEL) && !value.equals(labels.text(key))) {
                findings.change(Change.Type.LABEL, key, labels.text(key), value);
              }
            });
    if (columnsChanged) {
      findings.change(Change.Type.VIEW_COLUMNS, "", null, null);
    }
    if (!findings.changes.isEmpty()) {
      replace(keeping(labels));
      warnOfLosses(live);
    }
  }

  void compareRoutine(Resource live, String type, BooleanSupplier authorised) {
    if (!type.equals(live.text("routineType"))) {
      refuseOtherKind(live.text("routineType"));
      return;
    }
    compare(
        Ownership.ownerOfRoutine(live.text("description")),
        live.text("definitionBody"),
        live.text("description"));
    if (!findings.changes.isEmpty()) {
      replace(DeployedDefinition.addTo(artifact.sql(), wanted.body(), definition()));
      if (authorised.getAsBoolean()) {
        findings
            .expect(Outlook.Effect.REVOKED)
            .warn(
                "It is an authorised routine, and replacing it ends that. Authorise it again"
                    + " afterwards, or write authorize: true.");
      }
    }
  }

  /** The definition of a consumer, if this is the procedure that does its work; and else empty. */
  private String definition() {
    return artifact instanceof Artifact.Procedure procedure && procedure.isCommit()
        ? DeployedDefinition.of(procedure.plan())
        : "";
  }

  /** A consumer's definition stands in for the SQL of its new procedure. */
  void createRoutine() {
    String definition = definition();
    if (!definition.isEmpty()) {
      findings.change(Change.Type.DEFINITION, "", null, definition);
    }
    findings.operations.add(
        new Operation.Statement(
            DeployedDefinition.addTo(artifact.sql(), wanted.body(), definition),
            !definition.isEmpty() && !wanted.hasMore()));
  }

  private void compare(
      @Nullable String owner, @Nullable String body, @Nullable String description) {
    if (project.name().equals(owner)) {
      Namesakes.check(project, artifact, wanted.body(), body, findings);
    } else {
      findings.change(Change.Type.ADOPT, "", owner, project.name());
      findings.require(
          PlanOptions.Permit.ADOPT,
          "It exists, and "
              + (owner == null
                  ? "Tidemark did not create it"
                  : "belongs to the Tidemark project '" + owner + "'")
              + ". Applying would replace it.");
    }
    boolean differs = !Expressions.equivalent(wanted.body(), requireNonNullElse(body, ""));
    boolean isDescribedOtherwise =
        wanted.description() != null && !wanted.description().equals(description);
    if (differs && artifact instanceof Artifact.Procedure) {
      compareProcedure(requireNonNullElse(body, ""), isDescribedOtherwise);
    } else if (differs) {
      findings.change(Change.Type.DEFINITION, "", body, wanted.body());
    }
    if (isDescribedOtherwise) {
      findings.change(Change.Type.OPTION, "description", description, wanted.description());
    }
  }

  /**
   * A reviewer is shown how the consumer's definition changes. Its machinery is shown only if
   * neither that nor a new mark explains the change, as after an edit by hand. A procedure that was
   * created from its file has no definition to compare with.
   */
  private void compareProcedure(String body, boolean hasNewMark) {
    String before = DeployedDefinition.in(body);
    String after = definition();
    if (!before.isEmpty() && !before.equals(after)) {
      findings.change(Change.Type.DEFINITION, "", before, after);
    } else {
      findings.change(
          Change.Type.DEFINITION,
          "SQL",
          hasNewMark ? null : DeployedDefinition.without(body),
          hasNewMark ? null : wanted.body());
    }
  }

  /** A template may add options or statements, which no difference shows. */
  private void replace(String sql) {
    findings.operations.add(new Operation.Statement(sql, !wanted.hasMore()));
  }

  private void warnOfLosses(Resource view) {
    List<String> lost =
        new ArrayList<>(
            Stream.of("friendlyName", "expirationTime", "resourceTags")
                .filter(view.json()::containsKey)
                .toList());
    if (view.child("view").json().containsKey("privacyPolicy")) {
      lost.add("privacyPolicy");
    }

    if (!lost.isEmpty() && artifact.file().override() == null) {
      findings.warn(
          "Replacing it drops what was set on it elsewhere: "
              + String.join(", ", lost)
              + ". Set that again afterwards, or put it in a template override.");
    }
  }

  /** Replacing a view drops the labels that the statement lacks, so others' are written into it. */
  private String keeping(Resource labels) {
    Map<String, String> others = new TreeMap<>();
    labels.json().forEach((key, value) -> others.put(key, String.valueOf(value)));
    others.keySet().removeAll(wanted.labels().keySet());
    if (others.isEmpty() || wanted.labelsEnd() < 0) {
      return artifact.sql();
    }
    String list = Literals.labels(others);
    return new StringBuilder(artifact.sql())
        .insert(wanted.labelsEnd(), ", " + list.substring(1, list.length() - 1))
        .toString();
  }

  private void refuseOtherKind(@Nullable String type) {
    findings.refuse(
        Refusal.Reason.OTHER_KIND,
        "A %s should have this name, but an object of the type %s has it."
            .formatted(artifact.kind().label(), type),
        "Rename or drop that object by hand, or choose other names with name_as or views_in.");
  }

  /** True if the view's frozen schema is not what its table's columns would give now. */
  static boolean hasOtherColumns(Descriptor descriptor, List<Column> tableColumns, Resource view) {
    EventTime.Names names = requireNonNull(descriptor.eventTime()).names();
    List<Column> stored = new ArrayList<>(new TableResource(view).columns());
    stored.removeIf(
        column ->
            column.isNamed(names.time())
                || descriptor.computed().stream()
                    .anyMatch(each -> each.column().isNamed(column.name()))
                || names.diagnostics().stream().anyMatch(column::isNamed));
    return !shapes(stored).equals(shapes(Projection.ofViews(descriptor, tableColumns)));
  }

  public static Set<String> shapes(List<Column> columns) {
    return columns.stream()
        .map(column -> Text.lower(column.name() + " " + ColumnSql.valueType(column)))
        .collect(Collectors.toSet());
  }

  boolean setsExpiry() {
    return wanted.otherOptions().contains("expiration_timestamp");
  }
}
