/** Plain values: the parsers of durations, shares and instants, and the joining of lists. */
@NullMarked
package dev.tidemark.internal.value;

import org.jspecify.annotations.NullMarked;
