package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.doctor.Question;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.task.RunDoctor;
import dev.tidemark.internal.testserver.Recorder;
import dev.tidemark.internal.testserver.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DoctorTest {
  @TempDir Path folder;
  private Deployment deployment;
  private Recorder told;

  @BeforeEach
  void start() throws IOException {
    deployment = new Deployment(folder);
    deployment.server.pollsUntilDone(0);
    deployment.server.followClock();
  }

  @AfterEach
  void stop() {
    deployment.close();
  }

  private int doctor(List<Question> questions, boolean confirmed) {
    told = new Recorder();
    try {
      RunDoctor.run(
          deployment.workspace,
          deployment.service(),
          new RunDoctor.Request(null, null, confirmed),
          questions,
          told);
      return 0;
    } catch (Failure failure) {
      told.error(failure.getMessage());
      return failure.exitStatus();
    } finally {
      assertThat(deployment.server.state.datasets.keySet())
          .noneMatch(name -> name.contains("doctor"));
    }
  }

  private static List<Question> about(String words) {
    List<Question> questions =
        Question.all().stream().filter(each -> each.text().contains(words)).toList();
    assertThat(questions).hasSize(1);
    return questions;
  }

  @Test
  void withoutConsentItSaysWhatItWouldDoAndSendsNothing() {
    assertThat(doctor(Question.all(), false)).isZero();
    assertThat(told.toString()).contains("acme-prod (EU)", "5 GB", "add --yes");
    assertThat(deployment.server.takeRequests()).isEmpty();
  }

  @Test
  void whereEveryAssumptionHoldsItPassesInsideItsOwnDataset() {
    deployment.describe("{table: raw.t, columns: {name: id, type: STRING}}").converge();
    deployment.server.takeRequests();
    int before = deployment.server.statements().size();
    assertThat(doctor(Question.all(), true)).as(() -> told.toString()).isZero();
    assertThat(told.messages())
        .filteredOn(each -> each.contains("What depends on it: "))
        .hasSameSizeAs(Question.all());
    assertThat(told.messages())
        .filteredOn(each -> each.startsWith("no "))
        .hasSize(3)
        .allMatch(
            each ->
                each.contains("no generated script does that")
                    || each.contains("Only a further saving"));
    assertThat(deployment.server.takeRequests())
        .filteredOn(request -> request.route().contains("datasets"))
        .isNotEmpty()
        .allMatch(request -> request.path().get(2).startsWith("tidemark_doctor_"));
    assertThat(
            deployment.server.statements().stream()
                .skip(before)
                .flatMap(sql -> Pattern.compile("`acme-prod\\.(\\w+)").matcher(sql).results())
                .map(name -> name.group(1))
                .distinct())
        .singleElement()
        .asString()
        .startsWith("tidemark_doctor_");
    assertThat(deployment.server.state.tables).containsOnlyKeys("acme-prod.raw.t");
  }

  /** The server runs other SQL, and so gives the answer that it does not give by itself. */
  private static final String OTHER_RULES =
      """
      script variables | start_at, end_at) | (SELECT start_at), end_at) | NO
      requires a partition filter | APPENDS(TABLE `DATASET.by_ingestion`, NULL, NULL) | `DATASET.by_ingestion` | NO
      up to a minute ago | INTERVAL 1 MINUTE | INTERVAL 2 MINUTE | NO
      exactly where APPENDS begins | INTERVAL 1 MICROSECOND | INTERVAL -1 MICROSECOND | NO
      CHANGES accept | NULL, CURRENT_TIMESTAMP()) | NULL, TIMESTAMP '2999-01-01') | NO
      a row that goes and | SET id = 'b' | SET id = 'c' | NO
      a renamed column | RENAME COLUMN total TO amount | ADD COLUMN amount STRING | NO
      a member that joins | ('a', [8] | ('a', [9] | NO
      keep an expired one | WHERE n = 1 | WHERE n = 0 | NO
      a list of suffixes | IN UNNEST(suffixes) | IN UNNEST(suffixes) OR payload = '' | NO
      Do packed keys | ('b', 1) | ('b', 5) | NO
      an integer range | WHERE pack IN UNNEST(packs) | WHERE pack + 0 IN UNNEST(packs) | NO
      Does a change log give | 'late'), ('b' | 'other'), ('b' | NO
      an empty window | CURRENT_TIMESTAMP(), CURRENT_TIMESTAMP() | CURRENT_TIMESTAMP(), TIMESTAMP '2000-01-01' | no
      start afresh | CREATE OR REPLACE TABLE `DATASET.replaced` AS | INSERT `DATASET.replaced` | no
      creation time | CREATE OR REPLACE TABLE | CREATE TABLE IF NOT EXISTS | NO
      columns of its own moment | FOR SYSTEM_TIME AS OF | WHERE CURRENT_TIMESTAMP() > | no
      show an UPDATE | WHERE TRUE | WHERE FALSE | NO
      _SESSION.name | _SESSION.never_made | never_made | NO
      hand an array back | SET years = ARRAY(SELECT | SET years = ARRAY(SELECT 0 * | NO
      bare name | never_made | _SESSION.never_made | yes
      replace a temporary table | (?s)BEGIN TRANSACTION;(.*)COMMIT TRANSACTION; | $1 | yes
      4,000 partitions | GENERATE_ARRAY(2001, 4001) | GENERATE_ARRAY(0, 4001) | NO
      numRows | COMMIT | ROLLBACK | NO
      EXISTS under OR | OR EXISTS | OR ERROR('not a join') AND EXISTS | NO
      another subquery filters | IS NOT TRUE | IS TRUE | NO
      the latest rate | q.day <= t.day | ERROR('not a join') | NO
      table function skip | OR t._PARTITIONTIME IS NULL | OR LENGTH(t.payload) = 0 | NO
      range of days in variables | OR t.happened IS NULL | OR t.payload IS NULL | NO
      that list also skip | UNNEST(tidemark_days) OR t.happened | UNNEST(tidemark_days) OR t.payload | no
      free to read | , MAX(_PARTITIONDATE) FROM | , (SELECT MAX(n) FROM `DATASET.hashes` FOR SYSTEM_TIME AS OF CURRENT_TIMESTAMP()) FROM | NO
      read @@script.bytes_billed | VALUES (@@script.bytes_billed) | VALUES (@@script.unknown) | NO
      COUNT(*) free | COUNT(*) | COUNT(day) | NO
      come back as they were sent | t.* | t.*, 1 AS surprise | NO
      Does a pipeline | UPDATE `DATASET.rates` SET rate = 3 | UPDATE `DATASET.rates` SET rate = 4 | NO
      """;

  static Stream<List<String>> otherRules() {
    assertThat(OTHER_RULES.lines()).hasSameSizeAs(Question.all());
    return OTHER_RULES
        .lines()
        .map(line -> Stream.of(line.split("\\|", -1)).map(String::strip).toList());
  }

  @ParameterizedTest
  @MethodSource("otherRules")
  void eachQuestionCanHaveTheOtherAnswer(List<String> rule) {
    deployment.server.rewrite(
        sql -> {
          String dataset =
              Pattern.compile("acme-prod\\.tidemark_doctor_\\w+")
                  .matcher(sql)
                  .results()
                  .map(MatchResult::group)
                  .findFirst()
                  .orElse("");
          String from = rule.get(1).replace("DATASET", dataset);
          return sql.replaceAll(
              from.startsWith("(?s)") ? from : Pattern.quote(from),
              rule.get(2).replace("DATASET", dataset));
        });
    List<Question> question = about(rule.get(0));
    assertThat(doctor(question, true))
        .as(() -> told.toString())
        .isEqualTo(rule.get(3).equals("NO") ? 1 : 0);
    assertThat(told.messages())
        .as(() -> told.toString())
        .anyMatch(
            each ->
                each.startsWith(rule.get(3) + " ") && each.contains(question.get(0).dependants()));
  }

  @Test
  void aQuestionThatIsDeniedIsNeitherPassedNorFailed() {
    deployment.server.inject(
        request ->
            request.route().endsWith("insertAll")
                ? TestServer.Fault.DENIED
                : TestServer.Fault.NONE);
    assertThat(doctor(about("up to a minute ago"), true)).isEqualTo(2);
    assertThat(told.toString())
        .contains("It could not be asked: Access Denied")
        .doesNotContain("Every assumption holds");
  }

  @Test
  void theDatasetIsDroppedAfterAFailureOfItsOwn() {
    Question broken =
        Question.harmless(
            "?",
            "Nothing.",
            lab -> {
              throw new IllegalStateException("broken");
            });
    assertThatThrownBy(() -> doctor(List.of(broken), true)).hasMessage("broken");
    assertThat(deployment.server.statements()).last().asString().startsWith("DROP SCHEMA");
  }
}
