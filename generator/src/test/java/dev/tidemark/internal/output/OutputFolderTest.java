package dev.tidemark.internal.output;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.contentOf;

import dev.tidemark.api.Tidemark;
import dev.tidemark.internal.Descriptors;
import dev.tidemark.internal.files.FileNames;
import dev.tidemark.internal.files.StagedFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutputFolderTest {
  private static final String TWO_TABLES =
      "table: [raw.a, other.b]\ncolumns: {name: id, type: STRING}\n";

  @TempDir Path folder;
  private Tidemark project;

  @BeforeEach
  void generate() {
    project = Tidemark.project(Descriptors.of(folder, TWO_TABLES));
    assertThat(project.generate().messages())
        .containsExactly("sql: 2 files written, 0 unchanged, 0 removed.");
  }

  @Test
  void unchangedFilesAreNotTouched() throws IOException {
    Path file = folder.resolve("sql/raw/a.sql");
    Files.setLastModifiedTime(file, FileTime.fromMillis(0));
    assertThat(project.generate().successful()).isTrue();
    assertThat(Files.getLastModifiedTime(file).toMillis()).isZero();
  }

  @Test
  void onlyGeneratedLeftoversAreRemoved() {
    Path own = Descriptors.write(folder, "sql/raw/mine.sql", "SELECT 1;\n");
    Descriptors.of(folder, "table: raw.a\ncolumns: {name: id, type: STRING}\n");
    assertThat(project.check().messages().get(0))
        .isEqualTo("sql/other/b.sql: leftover: no descriptor generates it");
    assertThat(project.generate().messages())
        .containsExactly("sql: 0 files written, 1 unchanged, 1 removed.");
    assertThat(own).exists();
    assertThat(folder.resolve("sql/other")).doesNotExist();
  }

  @Test
  void anOutputFolderLeavesOthersInsideItAlone() {
    assertThat(project.withOutputDirectory(folder).generate().successful()).isTrue();
    assertThat(project.check().successful()).isTrue();
  }

  @Test
  void aMisspeltDatasetInAnEnvironmentIsAnError() {
    Descriptors.write(
        folder,
        "tidemark.yaml",
        "{project: acme-prod, environments: {dev: {datasets: {rwa: raw_dev}}}}");
    assertThat(project.withEnvironment("dev").generate().messages().get(0))
        .contains("renames 'rwa'", "did you mean 'raw'?");
  }

  @Test
  void aHandWrittenFileIsNeverOverwritten() {
    Path own = Descriptors.write(folder, "sql/raw/a.sql", "CREATE TABLE a (mine INT64);\n");
    assertThat(project.generate().successful()).isFalse();
    assertThat(own).hasContent("CREATE TABLE a (mine INT64);");
  }

  @Test
  void aBadDescriptorLeavesTheFolderAsItWas() throws IOException {
    String before = Files.readString(folder.resolve("sql/raw/a.sql"));
    Descriptors.of(
        folder, TWO_TABLES.replace("STRING", "INT64") + "---\n{table: raw.c, preset: unknown}");
    assertThat(project.generate().messages())
        .last()
        .isEqualTo("1 error to fix. Nothing was changed.");
    assertThat(folder.resolve("sql/raw/a.sql")).hasContent(before);
    assertThat(folder.resolve("sql/other/b.sql")).exists();
  }

  @Test
  void aFailedWriteLeavesTheFolderAsItWas() throws IOException {
    String before = Files.readString(folder.resolve("sql/raw/a.sql"));
    Descriptors.write(folder, "sql/zone", "a file where a folder must go");
    Descriptors.of(folder, "table: [raw.a, zone.c]\ncolumns: {name: id, type: INT64}\n");
    assertThat(project.generate().successful()).isFalse();
    assertThat(folder.resolve("sql/raw/a.sql")).hasContent(before);
    assertThat(folder.resolve("sql/raw").toFile().list()).containsExactly("a.sql");
  }

  @Test
  void checkShowsOneChangedColumnAsOneLineAndWritesNothing() {
    Descriptors.of(folder, TWO_TABLES.replace("STRING", "INT64"));
    Tidemark.Result result = project.check();
    assertThat(result.successful()).isFalse();
    assertThat(result.messages().get(0))
        .contains("sql/raw/a.sql: stale", "-  id STRING\n    +  id INT64\n");
    assertThat(folder.resolve("sql/raw/a.sql")).content().contains("STRING");
  }

  @Test
  void aCheckoutWithCrlfPassesCheck() throws IOException {
    Path file = folder.resolve("sql/raw/a.sql");
    Files.writeString(file, "\uFEFF" + Files.readString(file).replace("\n", "\r\n"));
    assertThat(project.check().successful()).isTrue();
  }

  @Test
  void anEnvironmentNeverOverwritesTheCommittedSql() {
    Descriptors.write(
        folder, "tidemark.yaml", "project: acme-prod\nenvironments: {dev: {project: acme-dev}}\n");
    assertThat(project.withEnvironment("dev").generate().successful()).isTrue();
    assertThat(folder.resolve("sql-dev/raw/a.sql")).content().contains("`acme-dev.raw.a`");
    assertThat(project.check().successful()).isTrue();
    assertThat(project.withEnvironment("dev").check().successful()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"événements", "事件 表", "with space"})
  void namesInAnyScriptBecomeFilesUnderAnyLocale(String name) {
    Descriptors.write(
        folder,
        "tables/" + name + ".yaml",
        "table: raw." + name + "\ncolumns: {name: id, type: STRING}\n");
    assertThat(project.generate().successful()).isTrue();
    assertThat(FileNames.list(folder.resolve("sql"), Set.of(), ".sql"))
        .containsKey("raw/" + name + ".sql");
    assertThat(project.check().successful()).isTrue();
  }

  @Test
  void theLongestTableNameStillFitsAFile() {
    Descriptors.of(
        folder, "table: raw." + "x".repeat(1024) + "\ncolumns: {name: id, type: STRING}\n");
    assertThat(project.generate().successful()).isTrue();
    assertThat(project.check().successful()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "table: raw.../../x",
        "table: ../raw.x",
        "table: raw./x",
        "table: raw.x\nviews_in: ..",
        "table: raw.x\nname_as: ../../x",
        "table: 'raw.a\\b'"
      })
  void noNameLeavesTheOutputFolder(String lines) {
    Descriptors.of(folder, lines + "\npreset: pubsub\n");
    assertThat(project.generate().successful()).isFalse();
    assertThat(FileNames.list(folder, Set.of(), ".sql").keySet())
        .containsExactly("sql/other/b.sql", "sql/raw/a.sql");
  }

  @Test
  void theApiReturnsProblemsAsData() {
    Descriptors.of(folder, "table: raw.t\ncolumns: [{name: id, type: STRNG}]");
    assertThat(Tidemark.project(folder).generate().diagnostics())
        .containsExactly(
            new Tidemark.Diagnostic(
                true,
                "tables/t.yaml",
                2,
                28,
                "BigQuery has no type 'STRNG'",
                "did you mean 'STRING'?"));
  }

  @Test
  void whatAKilledRunLeftIsSweptUpButNotWhatARunningOneWrites() {
    Descriptors.of(folder, "{table: raw.t, columns: {name: id, type: STRING}}");
    Tidemark.project(folder).generate();
    List<Path> dead =
        List.of(
            folder.resolve("sql/raw/.tidemark-999999999999-ab12-7"),
            folder.resolve("sql/raw/.tidemark-ab12-7"));
    List<Path> kept =
        List.of(
            folder.resolve("sql/raw/.tidemark-" + ProcessHandle.current().pid() + "-ab12-7"),
            folder.resolve("sql/raw/.tidemark-notes"));
    StagedFiles.write(
        Stream.concat(dead.stream(), kept.stream())
            .collect(Collectors.toMap(file -> file, file -> "")),
        List.of());
    assertThat(dead).allMatch(Files::exists);
    assertThat(Tidemark.project(folder).generate().successful()).isTrue();
    assertThat(dead).noneMatch(Files::exists);
    assertThat(kept).allMatch(Files::exists);
  }

  @Test
  void aNewFolderThatAKilledRunLeftIsSweptUp() {
    Path left = Descriptors.write(folder, "sql/.tidemark-999999999999-ab12-0/c.sql", "CREATE");
    assertThat(project.generate().successful()).isTrue();
    assertThat(left.getParent()).doesNotExist();
  }

  @Test
  void aFailedWriteLeavesNoPartOfANewFolder() {
    Path zone = folder.resolve("sql/zone");
    assertThatThrownBy(
            () ->
                StagedFiles.write(
                    Map.of(zone.resolve("a.sql"), "", zone.resolve("b".repeat(300)), ""),
                    List.of()))
        .hasMessageContaining("Could not write");
    assertThat(folder.resolve("sql").toFile().list()).containsExactlyInAnyOrder("raw", "other");
  }

  private static final String CONSUMER =
      "{table: raw.my t, preset: pubsub, appends: {consumers: {name: c, into: mart.t}}}";

  @Test
  void theMachineryOfAConsumerIsMarkedForAsLongAsThereIsOne() {
    Path marks = folder.resolve("sql/.gitattributes");
    assertThat(marks).doesNotExist();
    Descriptors.of(folder, CONSUMER);
    assertThat(project.generate().successful()).isTrue();
    assertThat(contentOf(marks.toFile()).lines().filter(line -> !line.startsWith("#")))
        .allMatch(line -> line.endsWith(" linguist-generated gitlab-generated"))
        .map(line -> line.substring(0, line.indexOf(' ')))
        .containsExactly(
            "/mart/my[[:space:]]t_c_keys.sql",
            "/mart/my[[:space:]]t_c_packs.sql",
            "/mart/my[[:space:]]t_c_runs.sql",
            "/mart/my[[:space:]]t_c_watermark.sql",
            "/raw/my[[:space:]]t_c_audit.sql",
            "/raw/my[[:space:]]t_c_catch_up.sql",
            "/raw/my[[:space:]]t_c_replay.sql",
            "/raw/my_t_c.sql",
            "/raw/my_t_c_commit.sql");

    Descriptors.write(
        folder, "sql/.gitattributes", contentOf(marks.toFile()).replace("_audit", "_other"));
    assertThat(project.check().messages().get(0)).startsWith("sql/.gitattributes: stale");
    assertThat(project.generate().messages().get(0))
        .startsWith("sql/.gitattributes was out of date");

    Descriptors.of(folder, TWO_TABLES);
    assertThat(project.generate().successful()).isTrue();
    assertThat(marks).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "*.sql eol=lf\n",
        "",
        "*.sql eol=lf\n# Generated by Tidemark\n",
        "# Generated by Tidemark\n*.sql eol=lf\n"
      })
  void someoneElsesGitAttributesAreLeftAlone(String own) {
    Path file = Descriptors.write(folder, "sql/.gitattributes", own);
    for (String descriptor : List.of(CONSUMER, TWO_TABLES)) {
      Descriptors.of(folder, descriptor);
      Tidemark.Result result = project.generate();
      assertThat(result.successful()).isTrue();
      assertThat(result.messages().get(0).startsWith("sql/.gitattributes is not Tidemark's"))
          .isEqualTo(descriptor.equals(CONSUMER));
      assertThat(contentOf(file.toFile())).isEqualTo(own);
      assertThat(project.check().successful()).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "# Ask before you change this.",
        "/mart/t.sql linguist-generated gitlab-generated",
        "/raw/*_between.sql linguist-generated gitlab-generated",
        "/raw/mine.sql linguist-generated gitlab-generated"
      })
  void aLineThatLooksGeneratedIsStillSomeoneElses(String line) {
    Descriptors.of(folder, CONSUMER);
    assertThat(project.generate().successful()).isTrue();
    Descriptors.write(folder, "sql/raw/mine.sql", "SELECT 1");
    String own = contentOf(folder.resolve("sql/.gitattributes").toFile()) + line + "\n";
    Path file = Descriptors.write(folder, "sql/.gitattributes", own);
    assertThat(project.generate().messages().get(0))
        .startsWith("sql/.gitattributes is not Tidemark's");
    assertThat(contentOf(file.toFile())).isEqualTo(own);
  }
}
