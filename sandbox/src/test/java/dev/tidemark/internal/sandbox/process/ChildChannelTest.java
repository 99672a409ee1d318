package dev.tidemark.internal.sandbox.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.protobuf.ByteString;
import com.google.zetasql.LocalService;
import dev.tidemark.internal.engine.EngineLaunch;
import dev.tidemark.internal.engine.Platform;
import dev.tidemark.internal.problem.Failure;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Children that work, and children that don't. */
@EnabledOnOs({OS.LINUX, OS.MAC})
class ChildChannelTest {
  private static final String PARSE = "zetasql.local_service.ZetaSqlLocalService/Parse";
  private static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();

  private static ByteString request(String sql) {
    return LocalService.ParseRequest.newBuilder().setSqlStatement(sql).build().toByteString();
  }

  @Test
  void aChildBehindATalkativeWrapperAnswersConcurrentCallsAndItsDeathIsReported() {
    assumeTrue(
        Platform.current().find() instanceof EngineLaunch.InProcess,
        "this Java can't run the engine itself");
    Set<ProcessHandle> before = ProcessHandle.current().children().collect(Collectors.toSet());
    Channel child =
        Launcher.start(
            new EngineLaunch.Command(
                List.of("sh", "-c", "echo Welcome; cd '{folder}' && exec \"$@\"", "sh", JAVA)));
    IntStream.range(0, 20)
        .parallel()
        .forEach(
            i ->
                assertThat(
                        child.call(PARSE, request("SELECT marker" + i + "x")).body().toStringUtf8())
                    .contains("marker" + i + "x"));
    assertThat(child.call(PARSE, request("SELEC")).body().toStringUtf8())
        .startsWith("Syntax error");
    ProcessHandle.current()
        .children()
        .filter(each -> !before.contains(each))
        .forEach(ProcessHandle::destroy);
    assertThatThrownBy(
            () ->
                IntStream.range(0, 100_000)
                    .forEach(unused -> child.call(PARSE, request("SELECT 1"))))
        .hasMessageContainingAll("SQL engine", "ended with status 143");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          no-such-java | unused                       | could not be started
          sh           | echo Wrong CPU >&2; exit 126 | ended with status 126. It said: Wrong CPU
          sh           | sleep 600 & sleep 600        | gave no sign of life for 1 second
          """)
  void aChildThatFailsOrHangsIsNamedAndLeavesNoProcess(
      String program, String script, String message) {
    Set<ProcessHandle> before = ProcessHandle.current().children().collect(Collectors.toSet());
    // The request is larger than a pipe's buffer, so the write itself is stuck in a hung child.
    assertThatThrownBy(
            () ->
                new ChildChannel(List.of(program, "-c", script), null, Duration.ofSeconds(1))
                    .call(PARSE, request("x".repeat(1 << 20))))
        .isInstanceOfSatisfying(
            Failure.class, failure -> assertThat(failure.exitStatus()).isEqualTo(2))
        .hasMessageContainingAll(message, "Its command was: " + program);
    assertThat(ProcessHandle.current().children().filter(each -> !before.contains(each)))
        .allSatisfy(each -> assertThat(each.onExit()).succeedsWithin(Duration.ofMinutes(1)));
  }
}
