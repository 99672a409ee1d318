package dev.tidemark.internal.warehouse;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.output.Generate;
import dev.tidemark.internal.task.Import;
import dev.tidemark.internal.task.ImportRequest;
import dev.tidemark.internal.testserver.Recorder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Segment adds a table, and an import puts it among its siblings. */
class VendorTablesTest extends DeploymentTest {
  private static final String COLUMNS = LongPlanTest.COLUMNS;
  private static final String UNION =
      "preset: segment\nmanaged: false\nviews_in: mart\nunion: mart.calls\n";
  private static final String CONSUMER =
      """
      appends:
        # One procedure for them all.
        consumers:
          - {name: facts, into: mart.facts, of_union: true}
      """;

  private Path file;

  @BeforeEach
  void createTheVendorsDataset() {
    file = folder.resolve("tables/t.yaml");
    server.sql("CREATE SCHEMA `acme-prod.web` OPTIONS (location = 'EU')");
  }

  private void create(String columns, String... tables) {
    for (String table : tables) {
      server.sql(
          "CREATE TABLE `acme-prod.web.%s` (%s) PARTITION BY _PARTITIONDATE"
              .formatted(table, columns));
    }
  }

  private String imported() {
    Recorder console = new Recorder();
    Import.run(
        new ImportRequest(List.of(), "web", null, null, List.of(), folder, false),
        deployment::service,
        console);
    return console.toString();
  }

  private List<String> delivered(String table) {
    server.sql(
        """
        INSERT `acme-prod.web.%s` (id, received_at, timestamp, loaded_at)
        VALUES ('1', CURRENT_TIMESTAMP(), CURRENT_TIMESTAMP(), CURRENT_TIMESTAMP())
        """
            .formatted(table));
    Generate.run(deployment.workspace, new Recorder());
    deployment.converge().call("facts");
    return deployment.sql("SELECT source_table FROM mart.facts");
  }

  @Test
  void aNewEventIsNamedByThePlanAndCountedAfterAnImport() {
    create(COLUMNS, "pages", "paid");
    deployment.describe("table: [web.pages, web.paid]\n" + UNION + CONSUMER).converge();
    create(COLUMNS + ", email STRING", "joined");
    assertThat(deployment.plan())
        .startsWith("Plan for acme-prod\n\nNew tables: No descriptor has web.joined (segment), so");

    assertThat(imported())
        .contains(
            "Added web.joined to tables/t.yaml, and so to the union mart.calls.",
            "Imported 1 table ");
    assertThat(imported()).contains("Imported 0 tables");
    assertThat(file).hasContent("table: [web.pages, web.paid, web.joined]\n" + UNION + CONSUMER);
    assertThat(folder.resolve("tables/web")).doesNotExist();
    assertThat(deployment.plan())
        .contains("Data: The next call delivers the rows that are already in web.joined.");
    assertThat(delivered("joined")).containsExactly("web.joined");
    assertThat(deployment.plan()).doesNotContain("New tables");
  }

  @Test
  void theFileKeepsEveryByteAroundTheNewNames() throws IOException {
    create(COLUMNS, "a", "b", "c");
    String flow = "{preset: segment, managed: false, union: mart.calls, table: %s}";
    List<List<String>> layouts =
        List.of(
            List.of(
                "table: web.a # Ours.\n" + UNION, "table: [web.a, web.b, web.c] # Ours.\n" + UNION),
            List.of(
                "\uFEFFtable: ['web.a']\n" + UNION,
                "\uFEFFtable: ['web.a', 'web.b', 'web.c']\n" + UNION),
            List.of(
                "table:\r\n  - web.a  # web.a\r\n\r\n# Next.\r\n" + UNION,
                "table:\r\n  - web.a  # web.a\r\n  - web.b\r\n  - web.c\r\n\r\n# Next.\r\n"
                    + UNION),
            List.of(
                UNION + "table:\n- \"web.a\"",
                UNION + "table:\n- \"web.a\"\n- \"web.b\"\n- \"web.c\""),
            List.of(
                "table: [\n  web.a # First.\n  ]\n" + UNION,
                "table: [\n  web.a, # First.\n  web.b,\n  web.c\n  ]\n" + UNION),
            List.of(
                "table: [\n  web.a,\n  ]\n" + UNION,
                "table: [\n  web.a,\n  web.b,\n  web.c,\n  ]\n" + UNION),
            Stream.of("[acme-prod.web.a]", "[acme-prod.web.a, web.b, web.c]")
                .map(names -> "{table: raw.x, preset: pubsub}\n---\n" + flow.formatted(names))
                .toList());
    for (List<String> layout : layouts) {
      StagedFiles.write(file, layout.get(0));
      assertThat(imported()).contains("Imported 2 tables");
      assertThat(Files.readString(file)).isEqualTo(layout.get(1));
    }
  }

  @Test
  void aTableThatLacksADeclaredColumnGetsItsSiblingsKeysAndNoFurtherColumn() {
    create(COLUMNS + ", amount INT64, plan STRING", "paid");
    create(COLUMNS + ", plan STRING, email STRING", "joined");
    String own =
        "table: [web.paid]\ncolumns: [{name: amount, type: INT64}, {name: plan, type: STRING}]\n"
            + UNION
            + CONSUMER;
    deployment.describe(own);
    assertThat(imported()).contains("with the keys of tables/t.yaml, so it is in the union");
    assertThat(file).hasContent(own);
    assertThat(folder.resolve("tables/web/joined.yaml"))
        .hasContent(
            "table: web.joined\n"
                + UNION
                + CONSUMER
                + "columns:\n  - {name: plan, type: STRING}\n");
    assertThat(delivered("joined")).containsExactly("web.joined");
  }

  @Test
  void aFileThatCannotBeEditedStaysAndAnAliasIsWrittenOut() throws IOException {
    create(COLUMNS, "a", "b");
    StagedFiles.write(file, "");
    String own =
        "table: [web.a]\ndescription: &place mart\n" + UNION.replace(": mart\n", ": *place\n");
    Files.writeString(file, own, UTF_16);
    assertThat(imported()).contains("Imported 1 table ");
    assertThat(file).content(UTF_16).isEqualTo(own);
    assertThat(folder.resolve("tables/web/b.yaml")).hasContent("table: web.b\n" + UNION);
  }

  @Test
  void noTableJoinsAUnionThatWouldCountItTwiceOrThatHasOtherKindsOfRow() {
    create(COLUMNS, "tracks", "pages", "screens", "users", "paid");
    deployment.describe("table: [web.tracks, web.pages]\n" + UNION);
    assertThat(imported()).contains("which has its events already in web.tracks");
    assertThat(file).hasContent("table: [web.tracks, web.pages, web.screens]\n" + UNION);
    assertThat(Stream.of("users", "paid"))
        .allSatisfy(
            name ->
                assertThat(folder.resolve("tables/web/" + name + ".yaml"))
                    .content()
                    .doesNotContain("union"));
  }

  @Test
  void aUnionOfPagesTakesNoCallsAboutIdentity() {
    create(COLUMNS, "pages", "identifies", "aliases");
    deployment.describe("table: [web.pages]\n" + UNION);
    assertThat(imported()).contains("has no table of this kind of call");
    assertThat(file).hasContent("table: [web.pages]\n" + UNION);
  }

  @Test
  void aUnionOfEventsTakesNoOtherCalls() {
    create(COLUMNS, "tracks", "identifies", "paid");
    deployment.describe("table: [web.paid]\n" + UNION);
    assertThat(imported())
        .contains("has the tables of its single events", "has no table of this kind of call");
    assertThat(file).hasContent("table: [web.paid]\n" + UNION);
  }

  @Test
  void aTableWhosePlaceIsInDoubtIsLeftOutSoThatThePlanStillNamesIt() {
    create(COLUMNS, "a", "b", "c");
    for (List<String> other :
        List.of(
            List.of(UNION.replace("calls", "more"), "several unions: mart.calls, mart.more"),
            List.of(UNION + "expose: {except: [user_id]}", "are described in different ways"))) {
      String own = "table: [web.a]\n" + UNION + "---\ntable: [web.b]\n" + other.get(0);
      deployment.describe(own);
      assertThat(imported()).contains("web.c is left out", other.get(1), "Imported 0 tables");
      assertThat(file).hasContent(own);
      assertThat(deployment.plan()).contains("No descriptor has web.c");
    }
  }

  @Test
  void aTableThatTheUnionsRuleCannotReadIsLeftOutWithTheCause() {
    create(COLUMNS, "a");
    create(COLUMNS.replace("sent_at TIMESTAMP, ", ""), "b");
    deployment.describe("table: [web.a]\n" + UNION);
    assertThat(imported()).contains("web.b is left out: it can't join the union", "sent_at");
    assertThat(folder.resolve("tables/web")).doesNotExist();
  }

  @Test
  void aLinkStaysOneAndItsFileKeepsItsPermissions() throws IOException {
    create(COLUMNS, "a", "b");
    Path shared = Files.writeString(folder.resolve("shared.yaml"), "table: [web.a]\n" + UNION);
    Files.setPosixFilePermissions(shared, PosixFilePermissions.fromString("rw-rw----"));
    Files.createDirectory(file.getParent());
    Files.createSymbolicLink(file, shared);
    imported();
    assertThat(file).isSymbolicLink().hasContent("table: [web.a, web.b]\n" + UNION);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(shared)))
        .isEqualTo("rw-rw----");
  }

  @Test
  void afterAnErrorAboutAnotherTableNoListGrows() {
    create(COLUMNS, "a", "b");
    create("note STRING", "notes");
    deployment.describe("table: [web.a]\n" + UNION);
    StagedFiles.write(folder.resolve("tables/web/notes.yaml"), "{table: raw.x, preset: pubsub}");
    assertThatThrownBy(this::imported).hasMessageContaining("Nothing was changed");
    assertThat(file).hasContent("table: [web.a]\n" + UNION);
  }
}
