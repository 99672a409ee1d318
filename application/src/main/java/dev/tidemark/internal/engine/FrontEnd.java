package dev.tidemark.internal.engine;

import dev.tidemark.internal.output.Console;

/** The command line or Maven: where a task prints, and how its user types an option. */
public interface FrontEnd extends Console {
  /** Such as {@code --allow-widen} or {@code -Dtidemark.allowWiden}. */
  String spell(Flag flag);
}
