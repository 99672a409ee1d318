/** Helpers for wording and matching text, which know nothing of the rest. */
@NullMarked
package dev.tidemark.internal.text;

import org.jspecify.annotations.NullMarked;
