package dev.tidemark;

import dev.tidemark.internal.engine.Flag;
import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.output.Transcript;
import dev.tidemark.internal.text.Text;

/** A front end for tests, which keeps what it is told and spells flags as the command line does. */
public final class Recorder extends Transcript implements FrontEnd {
  @Override
  public String spell(Flag flag) {
    return "--" + Text.lower(flag.name()).replace('_', '-');
  }
}
