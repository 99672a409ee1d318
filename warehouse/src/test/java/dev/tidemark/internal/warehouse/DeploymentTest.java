package dev.tidemark.internal.warehouse;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.internal.engine.Platform;
import dev.tidemark.internal.testserver.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a deployment of its own. */
abstract class DeploymentTest {
  @TempDir Path folder;
  Deployment deployment;
  TestServer server;

  @BeforeEach
  void start() throws IOException {
    assumeTrue(
        Platform.hasEngine(),
        "the test server needs ZetaSQL, which runs on x86-64 Linux and macOS only");
    deployment = new Deployment(folder);
    server = deployment.server;
  }

  @AfterEach
  void stop() {
    if (deployment != null) {
      deployment.close();
    }
  }
}
