package dev.tidemark.internal.sandbox;

import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs a class's tests with a default time zone east of Greenwich, and with one west of it. */
@ParameterizedClass
@ValueSource(strings = {"Asia/Kolkata", "America/Los_Angeles"})
public abstract class InBothZones extends Timelines {
  @Parameter protected String defaultZone;

  protected Database newDatabase(String descriptors) {
    return new Database(
        new Blueprint(Sandboxes.build(folder, descriptors), new Zone(defaultZone)),
        Sandboxes.START);
  }

  @Override
  protected String zone() {
    return defaultZone;
  }
}
