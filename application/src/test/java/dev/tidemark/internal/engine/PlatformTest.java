package dev.tidemark.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlatformTest {
  @ParameterizedTest
  @CsvSource({
    "Linux, amd64, true",
    "Mac OS X, x86_64, true",
    "Mac OS X, aarch64, false",
    "Linux, aarch64, false",
    "Windows 11, amd64, false"
  })
  void theEngineNeedsIntelLinuxOrMac(String system, String processor, boolean supported) {
    assertThat(Platform.hasNativeEngine(system, processor)).isEqualTo(supported);
  }

  @Test
  void elsewhereOneLineSaysHowToSkip() {
    assertThatThrownBy(() -> Platform.requireNativeEngine("Windows 11", "amd64", "Skip with -Dx."))
        .hasMessage(
            "The SQL engine runs only on x86-64, under Linux or macOS, and this is Windows 11 on"
                + " amd64. Skip with -Dx.");
  }
}
