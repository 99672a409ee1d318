/**
 * Carries the engine's calls as bytes, within this process or to a child. It knows nothing of SQL.
 */
@NullMarked
package dev.tidemark.internal.sandbox.process;

import org.jspecify.annotations.NullMarked;
