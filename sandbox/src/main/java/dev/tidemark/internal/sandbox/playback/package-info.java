/** Plays a test's timeline, and compares its rows with the expected ones. */
@NullMarked
package dev.tidemark.internal.sandbox.playback;

import org.jspecify.annotations.NullMarked;
