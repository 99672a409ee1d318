package dev.tidemark.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlatformTest {
  private static Platform platform(String system, String processor, Map<String, String> settings) {
    return new Platform(system, processor, settings::get, () -> null);
  }

  @Test
  void theEngineRunsInProcessWhereItCanUnlessAnotherJavaIsNamed() {
    assertThat(platform("Linux", "amd64", Map.of("TIDEMARK_ENGINE_JAVA", "")).find())
        .isEqualTo(new EngineLaunch.InProcess());
    assertThat(platform("Mac OS X", "x86_64", Map.of()).find())
        .isEqualTo(new EngineLaunch.InProcess());
    Platform told = platform("Linux", "amd64", Map.of("TIDEMARK_ENGINE_JAVA", "/x64/java"));
    assertThat(told.find()).isEqualTo(new EngineLaunch.OtherJava("/x64/java"));
    assertThat(told.with("/goal/java", null).find())
        .isEqualTo(new EngineLaunch.OtherJava("/goal/java"));
  }

  @Test
  void aMacFindsItsIntelJava() {
    assertThat(new Platform("Mac OS X", "aarch64", name -> null, () -> "/intel/bin/java").find())
        .isEqualTo(new EngineLaunch.OtherJava("/intel/bin/java"));
  }

  @Test
  void aCommandIsSplitAtSpacesOutsideQuotes() {
    assertThat(
            platform(
                    "Windows 11",
                    "amd64",
                    Map.of(
                        "TIDEMARK_ENGINE_COMMAND", "\"C:\\Program Files\\wsl.exe\"  -e 'my java'"))
                .find())
        .isEqualTo(
            new EngineLaunch.Command(List.of("C:\\Program Files\\wsl.exe", "-e", "my java")));
  }

  @ParameterizedTest
  @CsvSource({
    "Mac OS X, aarch64, install-rosetta",
    "Linux, aarch64, docker run",
    "Windows 11, amd64, wsl java"
  })
  void withoutAnyTheMessageSaysWhatToInstallAndHowToSkip(
      String system, String processor, String advice) {
    assertThatThrownBy(() -> platform(system, processor, Map.of()).require("Skip with -Dx."))
        .hasMessageContainingAll(system, advice, "Skip with -Dx.");
  }
}
