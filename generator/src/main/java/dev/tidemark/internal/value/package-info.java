/** Parsers of single values, such as durations, shares and instants. */
@NullMarked
package dev.tidemark.internal.value;

import org.jspecify.annotations.NullMarked;
