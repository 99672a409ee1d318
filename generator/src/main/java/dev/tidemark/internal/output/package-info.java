/** Writes the generated SQL to its folder, or checks it there. */
@NullMarked
package dev.tidemark.internal.output;

import org.jspecify.annotations.NullMarked;
