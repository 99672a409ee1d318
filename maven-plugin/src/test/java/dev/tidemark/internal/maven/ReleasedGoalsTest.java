package dev.tidemark.internal.maven;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.maven.plugin.descriptor.MojoDescriptor;
import org.apache.maven.plugin.descriptor.Parameter;
import org.apache.maven.plugin.descriptor.PluginDescriptorBuilder;
import org.junit.jupiter.api.Test;

/** A POM that was written for an earlier release still means the same. */
class ReleasedGoalsTest {
  @Test
  void everyReleasedGoalKeepsItsPhaseAndParameters() throws Exception {
    List<String> today = new ArrayList<>();
    try (Reader xml =
        Files.newBufferedReader(Path.of("target/classes/META-INF/maven/plugin.xml"))) {
      for (MojoDescriptor goal : new PluginDescriptorBuilder().build(xml).getMojos()) {
        today.add(goal.getGoal() + " phase " + requireNonNullElse(goal.getPhase(), "-"));
        for (Parameter parameter : goal.getParameters()) {
          var given = goal.getMojoConfiguration().getChild(parameter.getName());
          today.add(
              String.join(
                  " ",
                  goal.getGoal(),
                  parameter.getName(),
                  parameter.getType(),
                  given.getValue("-"),
                  given.getAttribute("default-value", "-")));
        }
      }
    }
    assertThat(today)
        .containsAll(
            Files.readAllLines(
                Path.of(
                    System.getProperty("tidemark.root"), "compatibility/0.1.0/parameters.txt")));
  }
}
