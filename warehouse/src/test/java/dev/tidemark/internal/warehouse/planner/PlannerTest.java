package dev.tidemark.internal.warehouse.planner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.engine.Flag;
import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.output.Transcript;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.Operation;
import dev.tidemark.internal.warehouse.plan.Plan;
import dev.tidemark.internal.warehouse.plan.Refusal;
import dev.tidemark.internal.warehouse.plan.Step;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The planner is a pure function, so these tests need neither a server nor the SQL engine. */
class PlannerTest {
  private static final String TABLE =
      """
      table: raw.t
      columns: [{name: id, type: STRING}, {name: received_at, type: TIMESTAMP}]
      partition: {by: received_at}
      """;
  private static final String VIEW = TABLE + "event_time: {original: none, sent: none}\n";
  private static final String CONSUMER =
      TABLE + "appends: {consumers: {name: copy, into: raw.u}}\n";
  private static final String FIELDS =
      "{name: id, type: STRING}, {name: received_at, type: TIMESTAMP}";

  @TempDir Path folder;
  private final Map<DatasetName, Resource> datasets = new HashMap<>();
  private final Map<ObjectName, Resource> tables = new HashMap<>();
  private final Map<ObjectName, Resource> routines = new HashMap<>();

  private static Resource resource(String yaml) {
    return Resource.of(Documents.parse(new Source("live.yaml", yaml), new Problems()).get(0));
  }

  private static ObjectName name(String last) {
    return new ObjectName("acme-prod", "raw", last);
  }

  private void liveTable(String fields, String partitioning) {
    datasets.put(name("t").datasetName(), resource("{location: EU}"));
    tables.put(
        name("t"),
        resource(
            "{type: TABLE, etag: e, schema: {fields: ["
                + fields
                + "]}, timePartitioning: "
                + partitioning
                + "}"));
  }

  private Plan plan(String descriptors, PlanOptions.Permit... permits) {
    StagedFiles.write(
        folder.resolve("tidemark.yaml"),
        "{name: ours, project: acme-prod, location: EU, datasets: [raw]}");
    StagedFiles.write(folder.resolve("tables/t.yaml"), descriptors);
    Problems problems = new Problems();
    Build build = Build.of(folder, null, problems);
    new Transcript().report(problems);
    return Planner.plan(
        build,
        new Live(datasets, tables, routines, Map.of(), Set.of(), Map.of(), Map.of(), false),
        new PlanOptions(List.of(), Set.of(permits), Flag::name));
  }

  @Test
  void eachObjectIsCreatedAfterWhatItNeeds() {
    List<Name> done = new ArrayList<>();
    Plan plan = plan(CONSUMER + "event_time: {original: none, sent: none}\nlate_data: {}");
    for (Step step : plan.steps()) {
      assertThat(step.action()).isEqualTo(Step.Action.CREATE);
      done.add(step.name());
      assertThat(done).containsAll(step.after());
    }
    assertThat(done)
        .contains(name("u"), name("t_between"), name("t_copy"), name("t_copy_watermark"));
    assertThat(plan.refusals()).isEmpty();
  }

  @Test
  void aliasesLetterCaseAndOrderAreNoDifference() {
    liveTable(
        "{name: Received_At, type: TIMESTAMP, mode: NULLABLE}, {name: ID, type: STRING}",
        "{type: DAY, field: Received_At}");
    assertThat(plan(TABLE).hasDrift()).isFalse();
  }

  @Test
  void aNewColumnIsAddedAndGetsItsDefaultAfterwards() {
    liveTable(FIELDS, "{type: DAY, field: received_at}");
    assertThat(plan(TABLE + "ingestion_time: stamped").steps())
        .singleElement()
        .satisfies(
            step ->
                assertThat(step.operations())
                    .extracting(Operation::text)
                    .satisfiesExactly(
                        first ->
                            assertThat(first)
                                .endsWith("ADD COLUMN IF NOT EXISTS stamped TIMESTAMP;"),
                        second ->
                            assertThat(second)
                                .endsWith(
                                    "ALTER COLUMN stamped SET DEFAULT CURRENT_TIMESTAMP();")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "id, type: STRING | {type: MONTH, field: received_at} | OTHER_PARTITIONING",
        "id, type: STRING | {type: DAY} | OTHER_PARTITIONING",
        "id, type: STRING | null | OTHER_PARTITIONING",
        "id, type: INTEGER | {type: DAY, field: received_at} | INCOMPATIBLE_COLUMN",
        "id, type: STRING, maxLength: 3 | {type: DAY, field: received_at} | NEEDS_ALLOW_WIDEN"
      })
  void whatCannotChangeInPlaceIsRefused(String id, String partitioning, Refusal.Reason reason) {
    liveTable(FIELDS.replace("id, type: STRING", id), partitioning);
    assertThat(plan(TABLE).refusals()).extracting(Refusal::reason).containsExactly(reason);
  }

  @Test
  void aMigrationNamesTheZoneOfEveryConversion() {
    liveTable(
        "{name: id, type: TIMESTAMP}, {name: received_at, type: DATE}",
        "{type: DAY, field: received_at}");
    assertThat(plan(TABLE).refusals().get(0).migration())
        .contains("STRING(t.id, 'UTC')", "TIMESTAMP(t.received_at, 'UTC')");
  }

  @Test
  void someoneElsesViewNeedsAdoptingAndTheFrontEndSpellsTheFlag() {
    liveTable(FIELDS, "{type: DAY, field: received_at}");
    tables.put(name("t_corrected"), resource("{type: VIEW, view: {query: SELECT 1}}"));
    assertThat(plan(VIEW).refusals())
        .singleElement()
        .satisfies(refusal -> assertThat(refusal.remedy()).endsWith("with ADOPT."));
    assertThat(plan(VIEW, PlanOptions.Permit.ADOPT).steps())
        .extracting(Step::title)
        .containsExactly("replace view acme-prod.raw.t_corrected");
  }

  @Test
  void onlyOurOwnLeftoversArePruned() {
    liveTable(FIELDS, "{type: DAY, field: received_at}");
    tables.put(name("old"), resource("{type: VIEW, labels: {tidemark: ours}}"));
    tables.put(name("theirs"), resource("{type: VIEW, labels: {tidemark: other}}"));
    tables.put(name("rows"), resource("{type: TABLE, labels: {tidemark: ours}}"));
    assertThat(plan(TABLE).orphans()).containsExactly(name("old"));
    assertThat(plan(TABLE, PlanOptions.Permit.PRUNE).steps())
        .extracting(Step::title)
        .containsExactly("drop view acme-prod.raw.old");
  }

  @Test
  void anOldWatermarkIsNotPairedWithANewTarget() {
    liveTable(FIELDS, "{type: DAY, field: received_at}");
    tables.put(
        name("t_copy_watermark"),
        resource(
            "{type: TABLE, schema: {fields: [{name: watermark, type: TIMESTAMP}, {name: created_at,"
                + " type: TIMESTAMP}]}}"));
    assertThat(plan(CONSUMER).refusals())
        .extracting(Refusal::object)
        .containsExactly(name("t_copy_watermark"));
  }
}
